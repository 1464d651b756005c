"""Data: bring photographs in, see what was made of every file, and put it right."""

import pandas as pd
import streamlit as st

from melanalysis.api import findings_table
from melanalysis.dashboard.components import plot
from melanalysis.dashboard.data.adding import adding_form
from melanalysis.dashboard.data.labels import labels, word_boxes
from melanalysis.dashboard.data.managing import kind_control, managing
from melanalysis.dashboard.editing import apply, undo_button
from melanalysis.dashboard.frame import answer, download, fragment, link, page, tabbed
from melanalysis.dashboard.gallery import file_name, gallery
from melanalysis.dashboard.study import Study
from melanalysis.dashboard.text import counted, plain
from melanalysis.datasets import edits
from melanalysis.datasets.dataset import NO_DIAGNOSIS, patients_phrase
from melanalysis.datasets.diagnoses import NAMES
from melanalysis.errors import MelanalysisError
from melanalysis.features import overlays
from melanalysis.imaging.lesion import Lesion
from melanalysis.reporting.figures.counts import counts_figure

ORDER = [*NAMES, None]


def overview(study: Study) -> None:
    dataset, cohort = study.dataset, study.cohort
    unused = len(dataset) - len(cohort.lesions) - len(cohort.set_aside)
    waiting = f" {unused:,} cannot be used yet: see **Skipped**." if unused else ""
    with st.container(horizontal=True, vertical_alignment="center"):
        held = counted(len(dataset), "lesion") + patients_phrase(dataset.lesions)
        answer(f"**{plain(dataset.name)}** holds {held}.{waiting}")
        undo_button(study)
    try:
        cohort.require(study.settings.folds)
    except MelanalysisError as error:
        st.warning(plain(error), icon=":material/info:")
    else:
        st.caption(f"In use: {cohort}")
    words = study.analysis("words", lambda _: dataset.words())
    unsettled = words[words["diagnosis"].isna() & words["label"].isin({x.label for x in dataset if not x.diagnosis})]
    if len(unsettled) or not dataset.kind:
        with st.container(border=True, key="questions"):
            if len(unsettled):
                st.markdown("**What do these words mean?** Until you say, their lesions are left out.")
                word_boxes(study, unsettled.head(6), "unsettled")
            if not dataset.kind:
                kind_control(study, "**Which kind of photograph are these?**", "unsettled-kind")


@fragment
def lesions(study: Study) -> None:
    dataset, key = study.dataset, f"diagnosis-{study.name}"
    counts = study.analysis("counts", lambda _: dataset.counts())
    if len(counts):
        figure = study.analysis("counts figure", lambda _: counts_figure(dataset).to_json())
        plot(figure, "counts", lambda point: st.session_state.update({key: point["customdata"]}))
    with st.container(horizontal=True, vertical_alignment="center"):
        shown = st.selectbox(
            "Show",
            ["all", *counts.index, "not measured", "excluded"],
            format_func=lambda name: NAMES.get(name, "All diagnoses" if name == "all" else name.capitalize()),
            key=key,
            label_visibility="collapsed",
            width=220,
        )
        text = st.text_input(
            "Search", placeholder="File name, label or source", label_visibility="collapsed", width=260
        )
        st.caption(
            "White: the border. Hatched: the skin sample. Open a lesion to correct or exclude it.", width="stretch"
        )
        download("Table", dataset.table, "lesions", study.dataset.synthetic)

    measured = study.measured

    def fits(lesion: Lesion) -> bool:
        states = {"all", lesion.diagnosis or NO_DIAGNOSIS, "" if lesion.id in measured else "not measured"}
        found = text.strip().casefold() in f"{lesion.image} {lesion.label} {lesion.source}".casefold()
        return found and shown in ({"excluded"} if lesion.excluded else states)

    def caption(lesion: Lesion) -> str:
        return file_name(lesion) if lesion.id in measured or lesion.excluded else f"Not measured: {file_name(lesion)}"

    chosen = study.analysis(
        ("shown", shown, text),
        lambda _: sorted(filter(fits, dataset.all_lesions), key=lambda x: ORDER.index(x.diagnosis)),
    )
    if not chosen:
        st.caption("No lesion fits.")
    gallery(study, chosen, "lesions", caption, lambda picture, _, view: overlays.with_skin_sample(picture, view), 18)


def data_check(study: Study) -> None:
    if not study.findings:
        st.success(
            "No copies, conflicting diagnoses or doubtful masks, and neither source nor size gives the diagnosis away."
        )
        return
    for number, finding in enumerate(study.findings):
        st.subheader(f"{finding.title}: {len(finding.lesions):,}", anchor=False)
        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown(plain(finding.advice), width="stretch")
            if finding.surplus:
                edit = edits.exclude(*finding.surplus)
                st.button(
                    f"Exclude {len(finding.surplus):,}", key=f"exclude-{number}", on_click=apply, args=(study, edit)
                )
        concerned = [study.dataset.by_id[lesion_id] for lesion_id in finding.lesions]
        remarks = {study.dataset.by_id[lesion_id]: remark for lesion_id, remark in finding.lesions.items()}
        gallery(study, concerned, f"finding-{number}", remarks.__getitem__, page_size=6)
    download("All findings", lambda: findings_table(study.findings, study.dataset), "findings", study.dataset.synthetic)


def skipped(study: Study) -> None:
    table = pd.DataFrame([(skip.file, skip.reason) for skip in study.cohort.skipped], columns=["File", "Reason"])
    if table.empty:
        st.success("Every file is in use.")
        return
    wide = {"Reason": st.column_config.TextColumn(width="large")}
    st.dataframe(
        table, hide_index=True, column_config=wide, row_height=56 if table["Reason"].str.len().max() > 90 else None
    )
    download("This list", lambda: table, "skipped", study.dataset.synthetic)


with page("Data") as study:
    adding = f"adding-photographs-{st.session_state.get('arrived', 0)}"
    with st.expander("Add photographs", study.dataset.synthetic, key=adding, icon=":material/add_photo_alternate:"):
        adding_form(study)
    overview(study)
    serious = sum(not skip.clutter for skip in study.cohort.skipped)
    badges = {"Data check": len(study.findings), "Skipped": serious}
    if notes := [f":orange-badge[{name}: {count:,}]" for name, count in badges.items() if count]:
        st.markdown("Worth a look: " + " ".join(notes))
    parts = {
        "Lesions": lesions,
        "Diagnoses and patients": labels,
        "Data check": data_check,
        "Skipped": skipped,
        "Manage": managing,
    }
    tabbed(study, parts, "view-of-data")
    link("Colour map", "Next: see the melanoma colours")
