"""Whose maps are on show: the chosen data set's, or a starter's."""

from dataclasses import dataclass, replace
from typing import cast

import streamlit as st

from melanalysis.api import load_model
from melanalysis.colour.colour_map import ColourMap
from melanalysis.colour.graded_map import GradedMap
from melanalysis.dashboard.choices import bound, kept, remember, remembered
from melanalysis.dashboard.study import Study
from melanalysis.datasets.diagnoses import NAMES
from melanalysis.datasets.targets import MELANOMA, TARGETS, Target, target_named
from melanalysis.evaluation.intervals import Estimate
from melanalysis.evaluation.starter_maps import starter_maps
from melanalysis.imaging.skin import SKIN_TONES
from melanalysis.models.starters import STARTERS, TITLES, starter_for

OWN_SKIN = "These lesions' mean"
_FEWEST_LESIONS = 10


@dataclass(frozen=True)
class MapSource:
    study: Study
    starter: str = ""
    """Empty for the data set's own maps. A starter's lesions do not come with it."""

    @property
    def graded_map(self) -> GradedMap:
        return self._carried[0] if self.starter else self.study.graded_map

    @property
    def starter_auc(self) -> Estimate:
        return self._carried[1]

    @property
    def is_usual(self) -> bool:
        """Whether it is the starter's map of melanoma against benign lesions, of which most is known."""
        return self.target == MELANOMA and not self.graded_map.settings.against

    @property
    def _carried(self) -> tuple[GradedMap, Estimate]:
        maps, settings = starter_maps(self.starter), self.study.settings
        target = target_named(settings.target).name
        return maps.get((target, settings.against)) or maps[target, ""]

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
        if (against := self.graded_map.settings.against) in TARGETS:
            return TARGETS[against].one.removesuffix(" lesion")
        return ("non-melanoma" if self.is_usual else "benign") if self.starter else self.study.cohort.others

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
        **{name: TITLES[name] for name in STARTERS},
    }
    dataset, starter = remembered("map-of", ("", ""))
    if dataset != study.name:
        starter = first_source(study).starter
    st.selectbox(
        "Map of",
        titles,
        format_func=titles.__getitem__,
        width=200,
        **bound("map-of", starter, lambda new: remember("map-of", (study.name, new))),
    )
    return MapSource(study, starter)


def pair_picker(source: MapSource) -> MapSource:
    """Which diagnosis is mapped, against which. It starts as the sidebar has it."""
    study, settings = source.study, source.study.settings
    if source.starter:
        known = [name for name in NAMES if (name, "") in starter_maps(source.starter)]
    else:
        known = [name for name in NAMES if study.diagnoses[name] >= _FEWEST_LESIONS]
    titles = {name: NAMES.get(name, "Any skin cancer") for name in (settings.target, "cancer", *known)}
    shown = kept(f"map-target-{settings.target}", settings.target, titles)
    target = st.selectbox("Colours that mark", titles, format_func=titles.__getitem__, width=200, **shown)
    usual = settings.against if target == settings.target and not source.starter else ""
    others = {"": "As in the sidebar" if usual else "Benign lesions"}
    others |= {name: NAMES[name] for name in known if name != target and target != "cancer"}
    against = st.selectbox(
        "Against", others, format_func=others.__getitem__, width=200, **kept("map-against", "", others)
    )
    return replace(source, study=replace(study, settings=replace(settings, target=target, against=against or usual)))


def skin_picker() -> None:
    tones = [OWN_SKIN, *SKIN_TONES]
    about = "Colours are relative to the skin, so they can be shown on any. On another skin they are simulated."
    st.selectbox("Show colours on skin", tones, help=about, width=180, **kept("skin", OWN_SKIN, tones))
