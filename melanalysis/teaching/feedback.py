"""A lesion in a dermatologist's words: what is plain to see in it, and whether that explains its diagnosis."""

from collections.abc import Sequence

from melanalysis.teaching.cases import Case
from melanalysis.teaching.labels import Label

UNEXPLAINED = "Colour does not explain this one."

_OUTLINE = {"F2": (18, "an asymmetric outline"), "F1": (1.5, "an irregular border")}
"""From what value each is said. A border smooths much away, so none is called symmetric or regular."""


def listed(words: Sequence[str], last: str = "and") -> str:
    return f"{', '.join(words[:-1])} {last} {words[-1]}" if len(words) > 1 else "".join(words)


def description(case: Case, labels: Sequence[Label]) -> str:
    """Empty if nothing is sure. An outline is described only if somebody drew it."""
    sentences = [f"it shows {listed([label.phrase for label in labels])}" if labels else ""]
    if not case.lesion.automatic and case.lesion.measurement.parts == 1:
        sentences.insert(0, listed([words for code, (least, words) in _OUTLINE.items() if case.feature(code) >= least]))
    return " ".join(f"{sentence.capitalize()}." for sentence in sentences if sentence)


def colour_reason(case: Case) -> str:
    """Why its colours fit its diagnosis, or else ``UNEXPLAINED``."""
    reasons = case.diagnosis.colours
    if case.diagnosis.even and not case.possible_colours <= reasons.keys():
        return UNEXPLAINED
    seen = {*case.colours, *["several"] * (len(case.colours) >= 3)}
    return next((reason for colour, reason in reasons.items() if colour in seen), UNEXPLAINED)
