"""Home: which colours mark melanoma, the method in four pictures, and the next step."""

import streamlit as st
from starlette.middleware import Middleware

from melanalysis.dashboard.choices import chosen, kept, remembered
from melanalysis.dashboard.colour_map.answer import graded_answer
from melanalysis.dashboard.colour_map.paper import paper_answer
from melanalysis.dashboard.colour_map.sources import MapSource, first_source
from melanalysis.dashboard.data.public import offers
from melanalysis.dashboard.frame import fragment, link, marks, page
from melanalysis.dashboard.origin import SameOriginOnly
from melanalysis.dashboard.reporting import report_button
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
        st.subheader("The method, on one lesion", anchor=False)
        if st.button("Another lesion", icon=":material/refresh:", type="tertiary"):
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
        text = (
            f"Its pixels' points add up to **{heat_map.score:+.1f}**, by a map that never saw it. 0 leans neither way."
        )
        steps.append((heat_map.over(picture) if remembered("heat-map", True) else picture, "Score it", text))
    except MelanalysisError:
        columns[3].markdown("**4. Score it**  \nThat takes more lesions of both classes.")
    for number, (column, (image, title, text)) in enumerate(zip(columns, steps, strict=False), start=1):
        column.image(image, width="stretch")
        column.markdown(f"**{number}. {title}**  \n{text}")
    if len(steps) == len(columns) and columns[3].toggle("Heat map", **kept("heat-map", True)):
        columns[3].html(HEAT_LEGEND)
    diagnosis = NAMES.get(lesion.diagnosis or "", "Undiagnosed")
    st.caption(f"{diagnosis}, from the data set “{plain(study.name)}”.")


def home() -> None:
    with page("Home", f"Which colours mark {target_named(chosen().plan.settings.target).one}?", marked=False) as study:
        source = first_source(study)
        if not source.starter and min(study.cohort.group_counts()) < study.settings.folds:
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
        if study.dataset.synthetic:
            with st.container(border=True):
                st.markdown("**See these colours in real photographs.** More collections are on the Data page.")
                offers()
        with st.container():
            if source.starter:
                marks(study, where="below")
        if study.dataset.has_photographs:
            method(study)
        st.subheader("Next", anchor=False)
        own = "Bring your own photographs" if study.dataset.synthetic else "Check the photographs"
        steps = (
            ("Data", own, "A zip, a folder or a path. Masks are optional."),
            ("Colour map", "Explore every colour", "Turn the map in 3D, and open the lesions behind any colour."),
            ("Thresholds", "Tune a threshold", "Set a false-positive budget, and see how many melanomas it misses."),
            ("Study", "Answer your own question", "Subgroups, added value to age and site, net benefit, and a report."),
            ("Analyse a photo", "Analyse a photo", "Flagged or not, the likeliest diagnoses, and why."),
            ("Teach", "Teach a class", "An atlas, a lesson and a quiz, with a pack to hand out."),
        )
        for start in (0, 3):
            for column, (name, label, text) in zip(st.columns(3, border=True), steps[start:], strict=False):
                with column:
                    link(name, f"**{label}**")
                    st.caption(text)
        st.subheader("Report", anchor=False)
        report_button(study)


if __name__ == "__main__":
    home()
else:  # `streamlit run` imports this file to find the server, which then runs it as the first page
    app = st.App(__file__, middleware=[Middleware(SameOriginOnly)])
