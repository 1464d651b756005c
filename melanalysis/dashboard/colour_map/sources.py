"""Whose maps are on show: the chosen data set's, or a starter's."""

from dataclasses import dataclass
from typing import cast

import streamlit as st

from melanalysis.api import load_model
from melanalysis.colour.colour_map import ColourMap
from melanalysis.colour.graded_map import GradedMap
from melanalysis.dashboard.choices import bound, kept, remember, remembered
from melanalysis.dashboard.study import Study
from melanalysis.datasets.targets import Target, target_named
from melanalysis.imaging.skin import SKIN_TONES
from melanalysis.models.starters import STARTERS, starter_for

OWN_SKIN = "These lesions' mean"


@dataclass(frozen=True)
class MapSource:
    study: Study
    starter: str = ""
    """Empty for the data set's own maps. A starter's lesions do not come with it."""

    @property
    def graded_map(self) -> GradedMap:
        return cast(GradedMap, load_model(self.starter).graded_map) if self.starter else self.study.graded_map

    @property
    def paper_map(self) -> ColourMap:
        return (
            cast(ColourMap, load_model(self.starter).scorer.colour_map)
            if self.starter
            else self.study.for_melanoma.colour_map
        )

    @property
    def target(self) -> Target:
        return target_named(self.graded_map.settings.target)

    @property
    def others(self) -> str:
        return "non-melanoma" if self.starter else self.study.cohort.others

    @property
    def skin(self) -> tuple[float, ...]:
        """The skin on which the user wants colours shown."""
        if (tone := remembered("skin", OWN_SKIN)) in SKIN_TONES:
            return tuple(SKIN_TONES[tone])
        return self.graded_map.skin if self.starter else self.study.mean_skin


def first_source(study: Study) -> MapSource:
    """Synthetic lesions say nothing about melanoma, so a starter stands in for them, as it does for a table."""
    real = study.dataset.has_photographs and not study.dataset.synthetic
    return MapSource(study, "" if real else starter_for(study.dataset.kind))


def source_picker(study: Study) -> MapSource:
    """The choice holds until another data set is chosen."""
    titles = {
        **({"": f"“{study.name}”"} if study.dataset.has_photographs else {}),
        **{name: f"Starter: real {kind} photographs" for name, kind in STARTERS.items()},
    }
    dataset, starter = remembered("map-of", ("", ""))
    if dataset != study.name:
        starter = first_source(study).starter
    st.selectbox(
        "Map of",
        titles,
        format_func=titles.__getitem__,
        width=310,
        **bound("map-of", starter, lambda new: remember("map-of", (study.name, new))),
    )
    return MapSource(study, starter)


def skin_picker() -> None:
    tones = [OWN_SKIN, *SKIN_TONES]
    about = "Colours are relative to the skin, so they can be shown on any. On another skin they are simulated."
    st.selectbox("Show colours on skin", tones, help=about, width=180, **kept("skin", OWN_SKIN, tones))
