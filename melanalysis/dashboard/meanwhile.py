"""Photographs to look at while a data set is measured."""

from collections.abc import Iterable
from contextlib import suppress
from itertools import islice

import streamlit as st
from PIL import Image, ImageOps

from melanalysis.dashboard.study import Study
from melanalysis.errors import MelanalysisError
from melanalysis.features.cohort import Cohort
from melanalysis.imaging.lesion import Lesion
from melanalysis.imaging.photographs import decode_photograph


def first_photographs(lesions: Iterable[Lesion], count: int, side: int) -> dict[str, Image.Image]:
    """Square, and each under its alt text."""
    pictures = {}
    for number, lesion in enumerate(islice(lesions, count), start=1):
        with suppress(MelanalysisError):
            photograph = decode_photograph(lesion.photograph.read(), side / max(min(lesion.size), side))
            pictures[f"Skin lesion {number} of this data set"] = ImageOps.fit(photograph, (side, side))
    return pictures


def awaited_cohort(study: Study) -> Cohort:
    slot, dataset = st.empty(), study.dataset
    waits = dataset.has_photographs and not (study.is_measured or dataset.synthetic)
    if waits and (pictures := first_photographs(dataset.lesions[:: 1 + len(dataset) // 6], 6, 170)):
        slot.image(list(pictures.values()), alt=list(pictures))
    try:
        return study.cohort
    finally:
        slot.empty()
