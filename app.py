"""Home: which colours mark melanoma, the method in four pictures, and the next step."""

import streamlit as st
from starlette.middleware import Middleware

from melanalysis.dashboard.choices import chosen, kept, remembered
from melanalysis.dashboard.colour_map.answer import graded_answer
from melanalysis.dashboard.colour_map.paper import paper_answer
from melanalysis.dashboard.colour_map.sources import MapSource, first_source
from melanalysis.dashboard.data.public import offers
from melanalysis.dashboard.frame import fragment, link, marks, page
from melanalysis.dashboard.jobs import lifespan
from melanalysis.dashboard.meanwhile import awaited_cohort
from melanalysis.dashboard.origin import SameOriginOnly
from melanalysis.dashboard.study import Study
from melanalysis.dashboard.text import plain
from melanalysis.datasets.diagnoses import NAMES
from melanalysis.datasets.targets import target_named
from melanalysis.errors import MelanalysisError
from melanalysis.features import overlays
from melanalysis.models.starters import starter_for
from melanalysis.reporting.figures.heat_maps import HEAT_LEGEND, HeatMap, with_rim_and_core


@fragment
def method(study: Study) -> None:
    lesions = sorted(
        study.cohort.by_id.values(),
        key=lambda x: (not x.melanoma, -min(x.histogram.area, 10_000) // 5000, x.id),
    )
    if not lesions:
        st.info("No photograph in this data set has a border yet, so there is nothing to measure.")
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        st.subheader("The method", anchor=False, width="content")
        if study.dataset.synthetic:
            st.badge("Synthetic data", icon=":material/science:", color="orange")
        if st.button("Another", icon=":material/refresh:", type="tertiary"):
            st.session_state["example"] = st.session_state.get("example", 0) + 1
    lesion = lesions[st.session_state.get("example", 0) % len(lesions)]
    view = lesion.view()
    picture = overlays.close_up(lesion.read_photograph(), view, 440)
    relative = overlays.on_standard_skin(picture, lesion)
    steps = [
        (
            overlays.with_skin_sample(picture, view),
            "Sample the skin",
            "The hatched ring gives this person's skin colour, in this light.",
        ),
        (
            relative,
            "Divide by it",
            "Every lesion is then seen on one standard skin, whatever the exposure or the cast.",
        ),
        (
            with_rim_and_core(relative, lesion, view),
            "Count its colours",
            "At the rim and in the core (inside the yellow line), and how they spread about their own mean.",
        ),
    ]
    columns = st.columns(4)
    try:
        heat_map = HeatMap.of(study.evaluation_of("graded").scorer_for(lesion).map_, lesion, view)
        text = "Its pixels' points are added up, by a map that never saw it. 0 leans neither way."
        steps.append(
            (
                heat_map.over(picture) if remembered("heat-map", True) else picture,
                f"Score it: {heat_map.score:+.1f}",
                text,
            )
        )
    except MelanalysisError:
        columns[3].markdown("**Score it**  \nThat takes more lesions of both classes.")
    for column, (image, title, text) in zip(columns, steps, strict=False):
        column.image(image, width="stretch", alt=title)
        column.markdown(f"**{title}**", help=text)
    if len(steps) == len(columns) and columns[3].toggle("Heat map", **kept("heat-map", True)):
        columns[3].html(HEAT_LEGEND)
    diagnosis = NAMES.get(lesion.diagnosis or "", "Undiagnosed")
    st.caption(f"{diagnosis}, from the data set “{plain(study.name)}”.")


def next_steps(study: Study) -> None:
    if study.dataset.synthetic:
        steps = {"Data": "Bring your own photographs", "Analyse a photo": "Analyse a photo"}
    else:
        steps = {"Colour map": "Explore every colour", "Thresholds": "Tune a threshold", "Teach": "Teach a class"}
    with st.container(horizontal=True, vertical_alignment="center", gap="medium", key="next"):
        st.markdown("**Next**", width="content")
        for name, label in steps.items():
            link(name, label)


def home() -> None:
    with page("Home", f"Which colours mark {target_named(chosen().plan.settings.target).one}?", marked=False) as study:
        source = first_source(study)
        with st.container():
            too_few = not source.starter and min(awaited_cohort(study).group_counts()) < study.settings.folds
        if too_few:
            source = MapSource(study, starter_for(study.dataset.kind))
            whose = "Too few lesions meet the filter" if study.settings.where else "This data set has too few lesions"
            st.info(f"{whose} to test a map of their own. The colours and figures below are the starter's.")
        if not study.dataset.has_photographs:
            st.info("This data set is a table without photographs, so the colours below are the starter's.")
        with st.container():
            if not source.starter:
                marks(study)
            if study.settings.published:
                paper_answer(MapSource(study.for_melanoma, source.starter))
            else:
                graded_answer(source)
        next_steps(study)
        if study.dataset.synthetic:
            with st.container(border=True):
                offers()
        if study.dataset.has_photographs:
            method(study)


if __name__ == "__main__":
    home()
else:  # `streamlit run` imports this file to find the server, which then runs it as the first page
    app = st.App(__file__, middleware=[Middleware(SameOriginOnly)], lifespan=lifespan)
