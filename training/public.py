"""The public photographs that the starters learn from, each with its class, collection and fold."""

from dataclasses import dataclass, replace
from functools import cache
from itertools import compress

import numpy as np
from PIL import ImageOps
from sklearn.metrics.pairwise import cosine_similarity

import melanalysis as ma
from benchmarks.timing import data_folder
from melanalysis.datasets.anonymous import NOT_MELANOMA
from melanalysis.datasets.groups import join
from melanalysis.features.embeddings import EMBEDDINGS
from melanalysis.features.measuring import MeasuredLesion, measure
from melanalysis.imaging.photographs import encode
from melanalysis.models.additive import Additive
from melanalysis.models.differential import CLASSES
from melanalysis.splits import grouped_folds
from melanalysis.storage.files import FileRef

MILK, HAM = "MILK10k", "HAM10000"
FOLDERS = {
    "clinical": {"Waterloo": ["waterloo"], "PAD-UFES-20": ["pad-ufes-20"], MILK: ["milk10k", "milk10k-carcinomas"]},
    "dermoscopic": {"ISIC 2017": ["isic-2017"], MILK: ["milk10k", "milk10k-carcinomas"]},
}
"""Both MILK10k folders are one collection. Taken as two, the source would give the diagnosis away."""

_CLASS_OF = {
    "melanoma": "melanoma",
    "bcc": "basal cell carcinoma",
    "scc": "squamous cell carcinoma",
    "other-cancer": "squamous cell carcinoma",  # HAM10000's class of Bowen's disease and actinic keratosis
    "actinic-keratosis": "actinic keratosis",
    "nevus": "nevus",
    "dysplastic-nevus": "nevus",
    "seborrheic-keratosis": "benign keratosis",
    "vascular": "vascular lesion",
    "other": "other benign lesion",
}
_SMALL_SIDE = 224


@dataclass(frozen=True, eq=False)
class Example:
    lesion: MeasuredLesion
    kind: str
    collection: str
    skin_tone: float = np.nan
    """MILK10k's, from 0 (darkest) to 5. Otherwise NaN."""
    is_copy: bool = False

    @property
    def source(self):
        return f"{self.kind} {self.collection}"

    @property
    def label(self):
        """Its place among ``CLASSES``. Waterloo's other lesions count as nevi."""
        if self.lesion.label == NOT_MELANOMA:
            return CLASSES.index("nevus")
        if self.lesion.diagnosis == "other" and any(word in self.lesion.label for word in ("keratosis", "lentigo")):
            return CLASSES.index("benign keratosis")
        return CLASSES.index(_CLASS_OF[self.lesion.diagnosis])


@cache
def dataset(kind, collection):
    if collection == HAM:
        return ma.load(data_folder() / "ham10000.zip", kind=kind)
    parts = [ma.load(data_folder() / folder, kind=kind) for folder in FOLDERS[kind][collection]]
    return replace(ma.combined(parts, collection) if len(parts) > 1 else parts[0], name=collection)


@cache
def examples(kind):
    """With a fifth of them given again at a small size.

    Small lesions are both blurred and mostly benign, so without those copies any blur would count as a benign sign.
    """
    found = []
    for collection in FOLDERS[kind]:
        cohort = ma.measure(dataset(kind, collection))
        tones = cohort.all_variables["skin_tone_class"].numbers if collection == MILK else {}
        for lesion in cohort.by_id.values():
            if lesion.diagnosis in _CLASS_OF:
                found.append(Example(lesion, kind, collection, tones.get(lesion.id, np.nan)))
    return [*found, *_shrunken([x for x in found if int(x.lesion.photograph.sha256, 16) % 5 == 0])]


@cache
def small_examples():
    """HAM10000, for the image network alone: a photograph a lesion, and a quarter of its nevi.

    About 1% of MILK10k's dermoscopy is in it, recoloured, so the 3% that look most like one of those are left out.
    """
    whole = dataset("dermoscopic", HAM)
    firsts = {lesion.group: lesion for lesion in whole.lesions[::-1]}.values()
    kept = {x.id for x in firsts if x.diagnosis != "nevus" or int(x.photograph.sha256, 16) % 4 == 0}
    part = replace(whole, photographs=tuple(photograph for photograph in whole.photographs if photograph.id in kept))
    lesions = list(ma.measure(part).by_id.values())
    milk = EMBEDDINGS.of([x.lesion for x in examples("dermoscopic") if x.collection == MILK])
    standard = Additive.unweighted(milk).deviations
    likeness = cosine_similarity(standard(EMBEDDINGS.of(lesions)), standard(milk)).max(axis=1)
    return [Example(x, "dermoscopic", HAM) for x in compress(lesions, likeness < np.quantile(likeness, 0.97))]


def folds_of(everything, seed):
    """(n,) from 0 to 4. A patient stays whole, and so does a lesion with both its photographs and their copies."""
    ties = [[x.lesion.group, dataset(x.kind, x.collection).by_id[x.lesion.id].group] for x in everything]
    strata, folds = [f"{x.collection} {x.label}" for x in everything], np.empty(len(everything), int)
    melanoma = np.array([x.lesion.melanoma for x in everything])
    for fold, (_, test) in enumerate(grouped_folds(melanoma, join(ties), 5, seed, strata)):
        folds[test] = fold
    return folds


def _shrunken(originals):
    def small(lesion):
        picture = ImageOps.contain(lesion.read_photograph(), (_SMALL_SIDE, _SMALL_SIDE))
        return replace(lesion, photograph=FileRef.holding(encode(picture)), size=picture.size, border=lesion.accepted())

    copies = {x.id: x for x in measure([small(x.lesion) for x in originals], ma.Settings())[0]}
    return [replace(x, lesion=copies[x.lesion.id], is_copy=True) for x in originals if x.lesion.id in copies]
