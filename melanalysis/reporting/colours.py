"""The graded map's answer in words: which colours mark melanoma, and how far to trust that."""

from collections.abc import Sequence

import numpy as np

from melanalysis.colour.graded_bins import CORE, RIM
from melanalysis.colour.graded_map import GradedMap
from melanalysis.colour.key_colours import KeyColour
from melanalysis.datasets.targets import MELANOMA, TARGETS, Target, target_named
from melanalysis.evaluation.intervals import Estimate

NAMING_NOTE = (
    "The score is the graded map's: points from colour alone. The rim is the outer 40% of a lesion's area, and the "
    "core the rest. Colours are relative to the surrounding skin, and named only if the classes differ by more than "
    "noise."
)

_PLACES = {(RIM,): "the rim", (CORE,): "the core", (RIM, CORE): "rim or core"}


def leading_colours(graded_map: GradedMap) -> list[KeyColour]:
    """The few that are worth a reader's first look: up to four, first those that raise the score."""
    raising = [key for key in graded_map.key_colours if key.raises]
    lowering = [key for key in graded_map.key_colours if not key.raises]
    raising = raising[: 3 if lowering else 4]
    return (raising + lowering)[:4]


def colours_sentence(graded_map: GradedMap, emphasis: str = "", brief: bool = False) -> str:
    """Which colours mark melanoma. Each colour's name is set between two of ``emphasis``, such as Markdown's stars."""
    leading = leading_colours(graded_map)
    raising, lowering = (_by_place([key for key in leading if key.raises == side], emphasis) for side in (True, False))
    one = target_named(graded_map.settings.target).one
    unmarked = f"No single colour marks {one} here by more than noise."
    sentences = [f"{one.capitalize()} is marked by {raising}." if raising else unmarked]
    if (share := graded_map.variegation_share) is not None:
        start = ("Also by" if brief else "It is also marked by") if raising else "It is marked by"
        more = "" if brief else f" (variegation), which makes {share:.0%} of the difference in score"
        sentences.append(f"{start} {emphasis}uneven colour{emphasis}{more}.")
    if lowering and not brief:
        sentences.append(f"{other_side(graded_map).capitalize()} are marked by {lowering}.")
    return " ".join(sentences)


def other_side(graded_map: GradedMap) -> str:
    """What a map's target is compared with, in the plural."""
    return TARGETS[against].many if (against := graded_map.settings.against) in TARGETS else "other lesions"


def contrary_note(key: KeyColour, graded_map: GradedMap) -> str:
    """That the map weighs the same colour the other way in the other part, if it clearly does."""
    weight = graded_map.weight_elsewhere(key)
    if weight is None or (weight > 0) == key.raises or abs(weight) < max(0.1, abs(key.points) / 3):
        return ""
    elsewhere = "In the core" if key.parts == (RIM,) else "At the rim"
    return f"{elsewhere} it {'lowers' if key.raises else 'raises'} the score instead."


def place_of(key: KeyColour) -> str:
    """The part of a lesion of which its cover is a share."""
    return _PLACES[key.parts]


def evidence_sentence(key: KeyColour, graded_map: GradedMap, others: str) -> str:
    """How many lesions of each class show a key colour."""
    start, target = f"It covers {key.cover:.0%} or more of {place_of(key)} in", target_named(graded_map.settings.target)
    if np.allclose(key.rates, np.divide(key.holders, graded_map.lesions)):
        return f"{start} {holders_phrase(key.holders, graded_map.lesions, others, target=target)}."
    (cases, rest), totals = key.holders, graded_map.lesions
    return (
        f"{start} {cases:,} of {totals[0]:,} {target.many} and {rest:,} of {totals[1]:,} {others} lesions: "
        f"{key.rates[0]:.0%} and {key.rates[1]:.0%}, standardised to the same mix of sources."
    )


def holders_phrase(
    counts: Sequence[int], totals: Sequence[int], others: str, emphasis: str = "", target: Target = MELANOMA
) -> str:
    """Such as "9 of 20 melanomas (45%) and 3 of 60 benign lesions (5%)"."""
    return " and ".join(
        f"{emphasis}{count:,} of {total:,} {name} ({count / total:.0%}){emphasis}"
        for count, total, name in zip(counts, totals, (target.many, f"{others} lesions"), strict=True)
    )


def trust_sentence(
    auc: Estimate, others: str, emphasis: str = "", subject: str = "colour alone", target: Target = MELANOMA
) -> str:
    """What a held-out AUC means."""
    return (
        f"On lesions that it has not seen, {subject} ranks {with_article(target.one)} above "
        f"{with_article(others)}{' lesion' * (others in ('benign', 'other', 'non-melanoma', 'vascular'))} "
        f"{emphasis}{100 * auc.value:.0f} times in 100{emphasis}, where 50 is chance "
        f"{auc_phrase(auc)}."
    )


def with_article(words: str) -> str:
    return "another" if words == "other" else f"{'an' if words[0] in 'aeiou' else 'a'} {words}"


def auc_phrase(auc: Estimate) -> str:
    return f"(AUC {auc.value:.2f}, 95% interval {auc.low:.2f} to {auc.high:.2f})"


def comparison_sentence(graded: Estimate, paper: Estimate, gain: Estimate) -> str:
    """The two maps' held-out AUCs, and their paired difference."""
    verdict = ", within noise" if gain.low <= 0 <= gain.high else ""
    return (
        f"Held-out AUC: graded map {graded}, the paper's map {paper}; "
        f"paired difference {gain.value:+.2f} ({gain.low:+.2f} to {gain.high:+.2f}){verdict}."
    )


def _by_place(keys: Sequence[KeyColour], emphasis: str) -> str:
    """Such as "black and white at the rim, and by red in the core"."""
    places: dict[str, list[str]] = {}
    for key in keys:
        places.setdefault(key.where, []).append(f"{emphasis}{key.name}{emphasis}")
    return ", and by ".join(f"{_listed(names)} {where}" for where, names in places.items())


def _listed(words: Sequence[str]) -> str:
    return f"{', '.join(words[:-1])} and {words[-1]}" if len(words) > 1 else words[0]
