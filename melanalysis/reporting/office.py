"""What text must be like to enter a Word or PowerPoint file."""

import re

_UNPRINTABLE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


def printable(text: str) -> str:
    """With a space for each character that XML forbids, and for every other control but the tab and the line feed."""
    return _UNPRINTABLE.sub(" ", text)
