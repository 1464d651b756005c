"""Rebuild data/colour-names.json from the marks in MELANALYSIS_TEST_DATA, and print its cross-validated figures.

Marks say only whether a lesion shows a colour. Each network names single shades, and is trained so that a name's share
of the lesion passes 5% where it was marked. Raise the version in teaching/named_colours.py afterwards.
"""

import json
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import torch
from scipy.stats import binomtest, bootstrap
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GroupKFold

import melanalysis as ma
from benchmarks.timing import data_folder
from melanalysis.colour.names import COLOURS, PRESENT, UNNAMED, Appearance, Namer, naming_inputs
from melanalysis.resources import resource
from melanalysis.teaching.named_colours import NETWORKS, SHADES, naming_of
from training.colour_prior import usual_names

TITLES = ["white", "red", "light_brown", "dark_brown", "blue_grey", "black"]
HIDDEN, STEPS, DECAY, PRIOR, NAMELESS = 12, 250, 1e-3, 0.08, 0.1
CREDIT = (
    "Fitted to dermatologists' marks from PH2 (Mendonça et al. 2013) and Derm7pt (Kawahara et al. 2019), both for "
    "research use, and to model-labelled photographs from Waterloo and MILK10k (CC BY-NC)."
)


@dataclass(frozen=True)
class Marked:
    """Lesions as ``SHADES`` colours each. In ``marks``, NaN is not assessed."""

    marks: pd.DataFrame
    inputs: np.ndarray
    shares: np.ndarray
    prior: np.ndarray
    seen: list[tuple]
    """Each lesion's arguments for ``Namer.names``."""


def marked_lesions() -> Marked:
    folder = data_folder()
    experts = pd.read_csv(folder / "expert-colours/lesions.csv").set_index("lesion")
    colours = pd.read_csv(folder / "expert-colours/colours.csv").groupby("lesion")
    lesions = []
    for number, row in experts.iterrows():
        own = colours.get_group(number).reset_index().reindex(range(SHADES), fill_value=0)
        skin = row[["skin_r", "skin_g", "skin_b"]].to_numpy(float)
        lesions.append((own[["r", "g", "b"]].to_numpy(float), own["share"] / own["share"].sum(), own["depth"], skin))
    # Derm7pt marks structures. A veil is blue-grey, and white regression white; blue regression may be either way.
    derm7pt = experts["source"] == "Derm7pt"
    unsure = (experts["blue_white_veil"] == 0) & (experts["regression_blue"] == 1)
    experts.loc[derm7pt, "blue_grey"] = experts["blue_white_veil"].mask(unsure)
    experts.loc[derm7pt, "white"] = experts["regression_white"]

    sheets = pd.read_csv(Path(__file__).with_name("model-labelled-colours.csv"))
    datasets = {kind: ma.load(folder / "milk10k", kind=kind) for kind in ("clinical", "dermoscopic")}
    measured = {
        lesion.image: lesion
        for dataset in (ma.load(folder / "waterloo"), *datasets.values())
        for lesion in ma.measure(dataset).by_id.values()
    }
    lesions += [(*naming_of(measured[image]).shades(), measured[image].measurement.skin) for image in sheets["image"]]
    sheets = sheets.assign(source="model-labelled", group=[measured[image].group for image in sheets["image"]])
    return Marked(
        pd.concat([experts.assign(group=experts.index.astype(str)), sheets], ignore_index=True),
        np.array([naming_inputs(rgb, skin, np.asarray(shares), depth) for rgb, shares, depth, skin in lesions]),
        np.array([shares for _, shares, _, _ in lesions]),
        np.array([usual_names(Appearance.of(rgb, skin)) for rgb, _, _, skin in lesions]),
        [(rgb, skin, np.asarray(shares), depth) for rgb, shares, depth, skin in lesions],
    )


def mark_weights(marks: pd.DataFrame) -> np.ndarray:
    """Within each source, a colour's presence and its absence weigh alike, unless one is very rare."""
    weights = np.zeros((len(marks), len(TITLES)))
    for place, title in enumerate(TITLES):
        alike = marks.groupby(["source", title])[title].transform("size")
        weights[:, place] = (1 / (alike + 8)).fillna(0)
    return weights


def fit(lesions: Marked, rows: np.ndarray) -> Namer:
    torch.manual_seed(0)
    marks, networks = lesions.marks.iloc[rows], NETWORKS
    resample = np.random.default_rng(0).gamma(3, 1 / 3, (networks, len(rows), 1))
    inputs, shares, truth, weights = (
        torch.tensor(array, dtype=torch.float32)
        for array in (
            lesions.inputs[rows],
            lesions.shares[rows],
            marks[TITLES].fillna(0).to_numpy(),
            resample * mark_weights(marks),
        )
    )
    # The prior's rarer names count for more, and its "unnamed" for little.
    prior = torch.nn.functional.one_hot(torch.tensor(lesions.prior[rows])) * torch.tensor([3, 2, 1, 1, 2, 1, 0.3])
    prior = prior * shares[..., None] / (prior * shares[..., None]).sum()
    shapes = (inputs.shape[-1], HIDDEN), (1, HIDDEN), (HIDDEN, UNNAMED + 1), (1, UNNAMED + 1)
    arrays = [(0.2 * torch.randn(networks, *shape)).requires_grad_() for shape in shapes]
    optimiser = torch.optim.Adam(arrays, 0.04)
    for step in range(STEPS):
        scores = torch.tanh(inputs.flatten(0, 1) @ arrays[0] + arrays[1]) @ arrays[2] + arrays[3]
        scores = scores.unflatten(1, shares.shape).movedim(-1, 1).contiguous()
        # A shade gets one name in the end, so the soft names harden as training goes on.
        named = ((scores * (1 + step / STEPS)).softmax(1) * shares).sum(-1).movedim(1, -1)
        odds = 1.5 * torch.log((named[..., :UNNAMED] + 0.005) / (PRESENT + 0.005))
        loss = torch.nn.functional.binary_cross_entropy_with_logits(
            odds, truth.expand_as(odds), weights, reduction="sum"
        )
        loss = loss / len(TITLES) - PRIOR * (scores.log_softmax(1) * prior.movedim(-1, 0)).sum()
        loss = loss + NAMELESS * named[..., UNNAMED].mean(1).sum() + DECAY * sum(x.square().sum() for x in arrays[::2])
        optimiser.param_groups[0]["lr"] = 0.04 * min(1, 2 * (1 - step / STEPS))
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
    return Namer(*(array.detach().double().numpy().round(4) for array in arrays))


def held_out_shares(lesions: Marked) -> np.ndarray:
    """(lesions, 7), from five folds that keep a patient's lesions together."""
    found = np.zeros((len(lesions.marks), UNNAMED + 1))
    for train, test in GroupKFold(5, shuffle=True, random_state=0).split(found, groups=lesions.marks["group"]):
        namer = fit(lesions, train)
        for row in test:
            found[row] = np.bincount(namer.names(*lesions.seen[row])[0], lesions.shares[row], UNNAMED + 1)
    return found


def print_figures(marks: pd.DataFrame, found: np.ndarray) -> None:
    def rate(right: np.ndarray) -> str:
        low, high = binomtest(int(right.sum()), len(right)).proportion_ci(method="wilson")
        return f"{right.sum()}/{len(right)}, {right.mean():.0%} ({100 * low:.0f} to {100 * high:.0f})"

    for source in ("PH2", "model-labelled"):
        for place, title in enumerate(TITLES):
            shown, truth = found[:, place] >= PRESENT, marks[title].where(marks["source"] == source)
            hits, clears = shown[truth == 1], ~shown[truth == 0]
            print(
                f"{source} | {COLOURS[place]} | {rate(hits)} | {rate(clears)} | {(hits.mean() + clears.mean()) / 2:.2f}"
            )
    derm7pt = marks["source"] == "Derm7pt"
    for structure, colour in (("blue_white_veil", "blue-grey"), ("regression_white", "white")):
        pair = marks[structure][derm7pt].to_numpy(), found[derm7pt, COLOURS.index(colour)]
        low, high = bootstrap(
            pair, roc_auc_score, paired=True, n_resamples=500, method="percentile", rng=0
        ).confidence_interval
        print(f"Derm7pt | {structure} | AUC {roc_auc_score(*pair):.3f} ({low:.2f} to {high:.2f})")
    print(f"Unnamed: {found[:, UNNAMED].mean():.0%} of a lesion, on average")


def main() -> None:
    lesions = marked_lesions()
    print_figures(lesions.marks, held_out_shares(lesions))
    arrays = {name: array.tolist() for name, array in asdict(fit(lesions, np.arange(len(lesions.marks)))).items()}
    resource("data/colour-names.json").write_text(json.dumps({"credit": CREDIT, "arrays": arrays}) + "\n")


if __name__ == "__main__":
    main()
