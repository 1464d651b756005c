"""A lesion in a dermatologist's words: what is plain to see in it, and whether that explains its diagnosis."""

from collections.abc import Collection, Sequence

from melanalysis.teaching.cases import Case
from melanalysis.teaching.labels import Label

UNEXPLAINED = "Colour alone does not explain this one."
UNSURE = "Judge its colours yourself: not all could be named for certain."

_OUTLINE = {"F2": (18, "an asymmetric outline"), "F1": (1.5, "an irregular border")}
"""From what value each is said. A border smooths much away, so none is called symmetric or regular."""


def listed(words: Sequence[str], last: str = "and") -> str:
    return f"{', '.join(words[:-1])} {last} {words[-1]}" if len(words) > 1 else "".join(words)


def outline(case: Case) -> str:
    """Empty unless it is remarkable, and somebody drew it."""
    if case.lesion.automatic or case.lesion.measurement.parts > 1:
        return ""
    signs = [words for code, (least, words) in _OUTLINE.items() if case.feature(code) >= least]
    return f"{listed(signs).capitalize()}." if signs else ""


def description(case: Case, labels: Sequence[Label]) -> str:
    """Empty if nothing is sure."""
    colours = f"Plain to see: {listed([label.phrase for label in labels])}." if labels else ""
    return f"{outline(case)} {colours}".strip()


def colour_reason(case: Case) -> str:
    """Why its plain colours fit its diagnosis. ``UNEXPLAINED`` only if none that it may have would."""
    if case.diagnosis.even and not case.possible_colours <= case.diagnosis.colours.keys():
        return UNEXPLAINED
    possible = case.possible_colours
    if reason := _reason(case, case.colours, case.colour_count):
        return reason
    return UNSURE if _reason(case, possible, len(possible)) else UNEXPLAINED


def _reason(case: Case, colours: Collection[str], count: int) -> str:
    seen = {*colours, "several"} if count >= 3 else colours
    return next((reason for colour, reason in case.diagnosis.colours.items() if colour in seen), "")
