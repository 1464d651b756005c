"""What is looked for: melanoma, any skin cancer, or one other diagnosis."""

from typing import NamedTuple

from melanalysis.datasets.diagnoses import NAMES, OTHER_CANCERS, covered_by
from melanalysis.errors import MelanalysisError


class Target(NamedTuple):
    name: str
    diagnoses: tuple[str, ...]
    one: str
    many: str
    """What a sentence calls one such lesion, and several."""


MELANOMA = Target("melanoma", ("melanoma",), "melanoma", "melanomas")
CANCER = Target("cancer", ("melanoma", *OTHER_CANCERS), "skin cancer", "skin cancers")
_IRREGULAR = {
    "nevus": ("nevus", "nevi"),
    "dysplastic-nevus": ("dysplastic nevus", "dysplastic nevi"),
    "seborrheic-keratosis": ("seborrheic keratosis", "seborrheic keratoses"),
    "vascular": ("vascular lesion", "vascular lesions"),
    "actinic-keratosis": ("actinic keratosis", "actinic keratoses"),
    "other-cancer": ("other cancer", "other cancers"),
    "unstated-cancer": ("cancer of unstated kind", "cancers of unstated kind"),
    "metastasis": ("metastasis", "metastases"),
    "other": ("other benign lesion", "other benign lesions"),
}
TARGETS = {"cancer": CANCER} | {
    name: Target(name, (name,), *_IRREGULAR.get(name, (title.lower(), f"{title.lower()}s")))
    for name, title in NAMES.items()
}


def target_named(name: str) -> Target:
    """Without a name, melanoma."""
    key = name.strip().casefold() or MELANOMA.name
    if key in TARGETS:
        return TARGETS[key]
    if key in ("skin cancer", "any skin cancer", "cancers"):
        return CANCER
    try:
        return TARGETS[covered_by(key)[-1]]
    except MelanalysisError:
        raise MelanalysisError(
            f"“{name}” is no target. Choose melanoma, cancer or one diagnosis, such as bcc."
        ) from None
