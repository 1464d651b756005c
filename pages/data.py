"""Data: bring photographs in, see what was made of every file, and put it right."""

from collections import Counter
from dataclasses import replace

import pandas as pd
import streamlit as st

from melanalysis.dashboard import imports, writing
from melanalysis.dashboard.choices import kept
from melanalysis.dashboard.components import plot
from melanalysis.dashboard.data.adding import adding_form
from melanalysis.dashboard.data.columns import column_types
from melanalysis.dashboard.data.labels import patients_from_names, table_columns, words_table
from melanalysis.dashboard.data.managing import editable, managing
from melanalysis.dashboard.data.proposal import proposal_screen
from melanalysis.dashboard.data.questions import questions
from melanalysis.dashboard.editing import undo_button
from melanalysis.dashboard.filtering import arranged, without_failing_filter
from melanalysis.dashboard.frame import answer, download, fragment, link, marks, page, tabbed
from melanalysis.dashboard.gallery import file_name, gallery, plain_photograph, with_skin_sample
from melanalysis.dashboard.study import Study
from melanalysis.dashboard.text import counted, plain
from melanalysis.datasets import edits
from melanalysis.datasets.anonymous import patients_phrase
from melanalysis.datasets.dataset import NO_DIAGNOSIS
from melanalysis.datasets.diagnoses import NAMES
from melanalysis.datasets.stored_files import damaged_lesions
from melanalysis.errors import MelanalysisError
from melanalysis.evaluation.data_check import REREAD, Finding, check_data, findings_table
from melanalysis.imaging.lesion import Lesion
from melanalysis.reporting.figures.counts import counts_figure

ORDER = [*NAMES, None]


def overview(study: Study) -> None:
    dataset, cohort = study.dataset, study.cohort
    unused = len(dataset) - len(study.whole.lesions) - len(study.whole.set_aside)
    waiting = f" {unused:,} cannot be used yet: see **Skipped**." if unused else ""
    with st.container(horizontal=True, vertical_alignment="center"):
        held = counted(len(dataset), "lesion") + patients_phrase(
            list(study.measured.values()) if len(study.measured) == len(dataset) else dataset.lesions
        )
        answer(f"**{plain(dataset.name)}** holds {held}.{waiting}")
        undo_button(study.dataset)
    try:
        replace(cohort, questions=()).require(study.settings.folds)  # those are asked below
    except MelanalysisError as error:
        st.warning(plain(error), icon=":material/info:")
    questions(editable(study))


def labels(study: Study) -> None:
    target = editable(study)
    st.subheader("Words", anchor=False)
    words_table(target)
    if stages := Counter(lesion.stage for lesion in study.dataset if lesion.stage):
        st.caption(f"Melanomas, where the label says: {', '.join(f'{n:,} {stage}' for stage, n in stages.items())}.")
    if study.dataset.tables:
        st.subheader("Tables", anchor=False)
    for name in study.dataset.tables:
        table_columns(target, name)
    st.subheader("Patients", anchor=False)
    patients_from_names(target)


@fragment
def lesions(study: Study) -> None:
    dataset, key, left_out = study.dataset, f"diagnosis-{study.name}", study.left_out
    counts = study.analysis("counts", lambda _: dataset.counts(without=left_out))
    if len(counts):
        figure = study.analysis("counts figure", lambda _: counts_figure(counts, dataset.synthetic).to_json())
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
            "Search", placeholder="File name, patient or any column", label_visibility="collapsed", width=260
        )
        marked = dataset.has_photographs and st.toggle(
            "Border and skin", help="White: the border. Hatched: the skin sample.", **kept("marked", False)
        )
        download("Table", dataset.table, "lesions", study.dataset.synthetic)

    measured = study.measured

    def fits(lesion: Lesion) -> bool:
        states = {"all", lesion.diagnosis or NO_DIAGNOSIS, "" if lesion.id in measured else "not measured"}
        said = [
            lesion.image,
            lesion.label,
            lesion.patient,
            lesion.source,
            *dataset.rows[lesion.id].values(),
            *(x.image for x in lesion.other_kind),
        ]
        found = not text or text.strip().casefold() in "\n".join(said).casefold()
        return found and lesion.id not in left_out and shown in ({"excluded"} if lesion.excluded else states)

    def caption(lesion: Lesion) -> str:
        return file_name(lesion) if lesion.id in measured or lesion.excluded else f"Not measured: {file_name(lesion)}"

    chosen = study.analysis(
        ("shown", shown, text),
        lambda _: sorted(filter(fits, dataset.all_lesions), key=lambda x: ORDER.index(x.diagnosis)),
    )
    with st.container(horizontal=True, vertical_alignment="center"):
        chosen = arranged(study, chosen, "lesions")
        st.caption(f"{counted(len(chosen), 'lesion')}. Open one to correct, tag or exclude it.")
    gallery(study, chosen, "lesions", caption, with_skin_sample if marked else plain_photograph, 18)


def data_check(study: Study) -> None:
    findings = study.findings
    about = "Reads every photograph and mask, to find any that is damaged."
    if study.dataset.has_photographs and st.button("Check the stored files", help=about):
        dataset, cohort = study.dataset, study.whole
        with st.spinner("Reading"):
            damaged = damaged_lesions(dataset)
        findings = check_data(dataset, cohort, damaged)
        if not damaged:
            st.success("Every file is whole.")
    if not findings:
        st.success(
            "No copies, conflicting diagnoses or doubtful masks, and neither source nor size gives the diagnosis away."
        )
        return
    for finding in findings:
        count = counted(len(finding.pairs), "pair") if finding.pairs else f"{len(finding.lesions):,}"
        st.subheader(f"{finding.title}: {count}", anchor=False)
        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown(plain(finding.advice), width="stretch")
            if finding.surplus:
                edit = edits.exclude(*finding.surplus)
                writing.button(
                    f"Exclude {len(finding.surplus):,}", writing.editing(study.dataset, edit), beside=finding.title
                )
            if finding.title == REREAD:
                writing.button("Accept the new readings", writing.editing(study.dataset, edits.accept_rereading()))
        if finding.pairs:
            pairs(study, finding)
        else:
            remarks = {study.dataset.by_id[lesion_id]: remark for lesion_id, remark in finding.lesions.items()}
            gallery(study, list(remarks), f"finding-{finding.title}", remarks.__getitem__, page_size=6)
    download("All findings", lambda: findings_table(findings, study.dataset), "findings", study.dataset.synthetic)


def pairs(study: Study, finding: Finding) -> None:
    """The first few. Each leaves the list when it is answered."""
    for column, (first, second, _) in zip(st.columns(2, gap="medium"), finding.pairs, strict=False):
        with column:
            both = [study.dataset.by_id[first], study.dataset.by_id[second]]
            gallery(study, both, f"pair-{first}-{second}", draw=plain_photograph)
            with st.container(horizontal=True):
                for label, same in (("One lesion", True), ("Two lesions", False)):
                    edit = edits.set_same_lesion(first, second, same)
                    writing.button(label, writing.editing(study.dataset, edit))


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


with page("Data", marked=False) as study:
    if (pending := imports.proposed()) and pending.proposal:
        proposal_screen(pending, pending.proposal)
        st.stop()
    study = without_failing_filter(study)
    adding = f"adding-photographs-{imports.round_number()}"
    with st.expander("Add photographs", study.dataset.synthetic, key=adding, icon=":material/add_photo_alternate:"):
        adding_form(study)
    marks(study)
    overview(study)
    serious = sum(not skip.clutter for skip in study.cohort.skipped)
    badges = {"Data check": len(study.findings), "Skipped": serious}
    if notes := [f":orange-badge[{name}: {count:,}]" for name, count in badges.items() if count]:
        st.markdown("Worth a look: " + " ".join(notes))
    parts = {
        "Lesions": lesions,
        "Diagnoses and patients": labels,
        "Columns": lambda study: column_types(editable(study)),
        "Data check": data_check,
        "Skipped": skipped,
        "Manage": managing,
    }
    tabbed(study, parts, "view-of-data")
    if study.dataset.has_photographs:
        link("Colour map", "Next: see the melanoma colours")
    else:
        link("Thresholds", "Next: tune a threshold")
