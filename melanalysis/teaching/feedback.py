"""The two sentences that follow an answer, from the lesion's own measurements."""

from collections.abc import Sequence

import numpy as np

from melanalysis.colour.names import COLOURS, UNNAMED
from melanalysis.evaluation.held_out import Evaluation
from melanalysis.features.catalogue import CLINICAL
from melanalysis.teaching.cases import Case
from melanalysis.teaching.named_colours import PRESENT

# Which way a feature is taught to point, and how to say that it is marked, and that it is slight.
_SIGNS = {
    "outline_asymmetry": (1, "its outline is more lopsided", "its outline is more symmetric"),
    "lightness_asymmetry": (1, "its darkness is more one-sided", "its darkness is more evenly spread"),
    "hue_asymmetry": (1, "its colours are more one-sided", "its colours are more evenly spread"),
    "disorder": (1, "its colours are more disordered", "its colours lie more neatly in rings"),
    "outline_irregularity": (1, "its border is more irregular", "its border is smoother"),
    "edge_notches": (1, "its border is more notched", "its border is less notched"),
    "colour_variety": (1, "it has more shades", "it has fewer shades"),
    "patchiness": (1, "it is patchier", "it is less patchy"),
    "hue_patchiness": (1, "its hue is patchier", "its hue is more uniform"),
    "texture_coarse": (1, "it is blotchier", "it is less blotchy"),
    "lightness_low": (-1, "its darkest part is darker", "its darkest part is lighter"),
    "yellowness_low": (-1, "part of it is greyer or bluer", "it has less grey or blue"),
}
_MARKED = 0.6


def listed(words: Sequence[str], last: str = "and") -> str:
    return f"{', '.join(words[:-1])} {last} {words[-1]}" if len(words) > 1 else "".join(words)


def colours_sentence(shares: np.ndarray) -> str:
    """From one lesion's ``colour_shares``."""
    own, hidden = dict(zip(COLOURS, shares[0].tolist(), strict=False)), shares[0, -1]
    seen = sorted((colour for colour in own if own[colour] >= PRESENT), key=own.__getitem__, reverse=True)
    aside = f", leaving out {hidden:.0%} of it as glare, hair or ink" if hidden >= 0.1 else ""
    aside += f"; {shares[0, UNNAMED]:.0%} of it fits none of them" if shares[0, UNNAMED] >= 0.3 else ""
    if not seen:
        return f"None of the six colours covers {PRESENT:.0%} of it{aside}."
    count = ("one", "two", "three", "four", "five", "all")[len(seen) - 1]
    return (
        f"It shows {count} of the six colours: {listed([f'{colour} ({own[colour]:.0%})' for colour in seen])}{aside}."
    )


def model_sentence(case: Case, evaluation: Evaluation) -> str:
    """The call of the model that never saw the lesion's group, and the taught sign that pushed it most that way.

    A model also learns quirks of its data. Those are not passed on as reasons, lest a resident learn them too.
    """
    model, flagged = evaluation.scorer_for(case.lesion), case.margin > 0
    table = model.explain(case.lesion).set_index("feature")
    reasons = []
    for code, (way, suspicious, calm) in _SIGNS.items():
        rank, points = table.loc[CLINICAL[code].name, ["rank", "points"]]
        share = rank if (way > 0) == flagged else 1 - rank
        if share >= _MARKED and (points > 0) == flagged:
            reasons.append((abs(points), f"{suspicious if flagged else calm} than in {min(share, 0.99):.0%}"))
    verdict = "was right" if flagged == case.melanoma else "was wrong"
    call = f"The model, which never saw this lesion, {verdict}: it said {'' if flagged else 'not '}melanoma"
    if not reasons:
        return f"{call}, but for no reason that matches a taught sign."
    return f"{call}, partly because {max(reasons)[1]} of the lesions that it learned from."
