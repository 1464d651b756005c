"""A clinic's files, month after month."""

import shutil

import pytest

import melanalysis as ma
from melanalysis.datasets import edits, store
from melanalysis.datasets.adding import addition
from melanalysis.datasets.commands import Command
from melanalysis.datasets.exporting import write_dataset_zip
from melanalysis.datasets.in_memory import from_file
from melanalysis.imaging.borders import drawn
from tests.samples import write_lesions, write_mask, write_photograph

pytestmark = pytest.mark.usefixtures("fresh_home")
TRIANGLE = drawn([(0.3, 0.3), (0.7, 0.3), (0.5, 0.7)])


def batch(folder, stems="", **tables):
    write_lesions(folder, *stems)
    folder.mkdir(exist_ok=True)
    for name, rows in tables.items():
        (folder / f"{name}.csv").write_text("image,patient,diagnosis\n" + rows.replace(" ", "\n"))
    return folder


def add(source):
    return store.add("set", ma.load(source, adding_to=ma.load("set")))


def diagnoses():
    return {lesion.image[-5]: lesion.diagnosis for lesion in ma.load("set")}


@pytest.fixture
def first(tmp_path):
    return store.store(ma.load(batch(tmp_path / "first", "ab", labels="a,1,nevus b,2,nevus c,1,melanoma")), "set")


@pytest.mark.parametrize("name", ["labels", "corrected"])
def test_a_corrected_sheet_reaches_the_old_photographs_under_any_name(first, tmp_path, name):
    added = add(batch(tmp_path / "second", "d", **{name: "a,1,melanoma d,3,nevus"}))
    assert diagnoses() == {"a": "melanoma", "b": "nevus", "d": "nevus"}
    assert added.counts() == {"new": 1, "already here": 0, "corrected": 1, "in conflict": 0}
    add(tmp_path / "first")
    assert diagnoses()["a"] == "melanoma"


def test_a_row_waits_for_its_photograph(first, tmp_path):
    add(batch(tmp_path / "second", "c"))
    a, _, c = ma.load("set")
    assert (c.diagnosis, c.group) == ("melanoma", a.group)


def test_the_same_files_in_a_folder_are_not_doubled_and_the_addition_is_one_step(first, tmp_path):
    store.edit("set", edits.set_diagnosis(first[1].id, "bcc"), edits.set_border(first[0], TRIANGLE))
    before = ma.load("set").table()
    shutil.copytree(tmp_path / "first", tmp_path / "all/2026")
    added = add(batch(tmp_path / "all/2026", "c", labels="a,1,melanoma b,2,melanoma c,1,nevus").parent)
    after = ma.load("set").table()
    assert diagnoses() == {"a": "melanoma", "b": "bcc", "c": "nevus"}
    assert ma.load("set")[0].border == TRIANGLE
    assert added.changes["change"].tolist() == ["in conflict", "corrected", "new"]
    assert store.undo("set").table().equals(before)
    assert store.redo("set").table().equals(after)


def test_adding_nothing_new_is_no_step(first, tmp_path):
    assert add(tmp_path / "first").counts()["already here"] == 2
    assert ma.load("set").edits == ()


def test_files_that_were_undone_go_with_the_next_edit(first, tmp_path, fresh_home):
    files = set((fresh_home / "files").iterdir())
    add(batch(tmp_path / "second", "c"))
    store.undo("set")
    store.edit("set", edits.exclude(first[0].id))
    assert set((fresh_home / "files").iterdir()) == files


def test_an_older_export_reverts_nothing(first, tmp_path):
    older = first.edited(edits.set_diagnosis(first[1].id, "vascular"))
    with (tmp_path / "old.zip").open("wb") as file:
        write_dataset_zip(older, file)
    add(batch(tmp_path / "second", labels="a,1,melanoma") / "labels.csv")
    store.edit("set", edits.set_diagnosis(first[1].id, "bcc"))
    assert add(tmp_path / "old.zip").counts()["in conflict"] == 2
    assert diagnoses() == {"a": "melanoma", "b": "bcc"}


def test_a_photograph_moved_to_another_class_folder_is_corrected(tmp_path):
    store.store(ma.load(write_lesions(tmp_path / "in", "nevus/a", "nevus/b", "melanoma/c")), "set")
    (tmp_path / "in/nevus/a.png").rename(tmp_path / "in/melanoma/a.png")
    add(tmp_path / "in")
    assert diagnoses() == {"a": "melanoma", "b": "nevus", "c": "melanoma"}


def test_a_mended_file_leaves_skipped(tmp_path):
    (batch(tmp_path / "first", "a") / "b.png").write_bytes(b"cut short")
    assert [skip.file for skip in store.store(ma.load(tmp_path / "first"), "set").skipped] == ["b.png"]
    write_photograph(tmp_path / "second/b.png")
    assert add(tmp_path / "second").after.skipped == ()


def test_a_namesake_and_another_mask_are_conflicts_that_replace_nothing(first, tmp_path):
    write_photograph(tmp_path / "second/a.png")
    write_mask(tmp_path / "second/b_mask.png", 15)
    assert add(tmp_path / "second").counts()["in conflict"] == 2
    a, b, namesake = ma.load("set")
    assert (a.diagnosis, b.mask, namesake.diagnosis) == ("nevus", first[1].mask, None)


def test_storing_a_photograph_that_is_there_keeps_its_border(first):
    photo = from_file("upload.png", first[0].photograph.read())
    store.add("set", photo.edited(edits.set_border(photo[0], TRIANGLE)))
    assert [lesion.border_kind for lesion in ma.load("set")] == ["given", "given"]


def test_a_photograph_or_a_table_is_removed_for_good(first, tmp_path, fresh_home):
    add(batch(tmp_path / "second", corrected="a,1,melanoma"))
    store.remove("set", "corrected.csv", "B")
    assert diagnoses() == {"a": "nevus"}
    assert not (fresh_home / "files" / first[1].photograph.sha256).exists()
    assert [row["image"] for row in ma.load("set").tables["labels.csv"].rows] == ["a", "c"]
    with pytest.raises(ma.MelanalysisError, match="no photograph or table called"):
        store.remove("set", "z")


def test_tables_join_through_lesions_and_patients(tmp_path):
    write_lesions(tmp_path, *"abc")
    (tmp_path / "photographs.csv").write_text("image,lesion_id\na,L1\nb,L1\nc,L2")
    (tmp_path / "lesions.csv").write_text("lesion_id,patient_id,histology\nL1,P1,melanoma\nL2,P2,nevus")
    (tmp_path / "patients.csv").write_text("patient_id,age\nP1,61\nP2,34")
    table = ma.load(tmp_path).table()
    assert table[["diagnosis", "patient", "age"]].to_numpy().tolist() == [
        ["melanoma", "P1", "61"],
        ["melanoma", "P1", "61"],
        ["nevus", "P2", "34"],
    ]


@pytest.mark.parametrize("name", ["labels", "february"])
def test_a_row_that_has_not_changed_reverts_no_correction(first, tmp_path, name):
    add(batch(tmp_path / "second", fix="a,1,melanoma"))
    added = add(batch(tmp_path / "third", "d", **{name: "a,1,nevus b,2,nevus d,3,nevus"}))
    assert (diagnoses()["a"], added.counts()["in conflict"]) == ("melanoma", 1)


def test_a_sheet_can_take_its_own_correction_back(first, tmp_path):
    for month, word in enumerate(("melanoma", "nevus")):
        add(batch(tmp_path / str(month), labels=f"a,1,{word} z,{month},nevus"))
        assert diagnoses()["a"] == word


def test_lesion_numbers_that_start_again_stay_with_their_own_delivery(tmp_path):
    for month, stems, words in (("jan", "ab", ("melanoma", "nevus")), ("feb", "cd", ("nevus", "pending"))):
        folder = write_lesions(tmp_path / month, *stems)
        (folder / f"{month}.csv").write_text("Photo,Lesion ID\n{},1\n{},2".format(*stems))
        (folder / f"{month} histology.csv").write_text("Lesion ID,Histology\n1,{}\n2,{}".format(*words))
    store.store(ma.load(tmp_path / "jan"), "set")
    add(tmp_path / "feb")
    assert diagnoses() == {"a": "melanoma", "b": "nevus", "c": "nevus", "d": None}


def test_histology_that_comes_later_displaces_opinions_and_is_not_displaced(tmp_path):
    (write_lesions(tmp_path / "in", *"ab") / "seen.csv").write_text("Photo,Clinical diagnosis\na,melanoma\nb,melanoma")
    store.store(ma.load(tmp_path / "in"), "set")
    (tmp_path / "lab.csv").write_text("Photo,Histology\na,nevus\nb,pending")
    (tmp_path / "fix.csv").write_text("Photo,Diagnosis\na,melanoma")
    add(tmp_path / "lab.csv")
    assert add(tmp_path / "fix.csv").counts()["in conflict"] == 1
    assert diagnoses() == {"a": "nevus", "b": None}


def test_a_camera_name_that_is_used_again_is_told_apart_by_its_patient(first, tmp_path):
    add(batch(tmp_path / "second", "a", labels="a,8,nevus"))
    add(batch(tmp_path / "third", fix="a,1,BCC"))
    old, _, new = ma.load("set")
    assert (old.diagnosis, new.diagnosis) == ("bcc", "nevus") and old.group != new.group


@pytest.mark.parametrize("name", ["labels", "another"])
def test_pending_withdraws_a_diagnosis_and_an_empty_cell_says_nothing(first, tmp_path, name):
    added = add(batch(tmp_path / "second", **{name: "a,1,pending b,2,"}))
    assert diagnoses() == {"a": None, "b": "nevus"}
    assert added.changes.to_numpy().tolist() == [["a.png", "corrected", "nevus → no diagnosis"]]


@pytest.mark.parametrize("others", ["", " b,2,nevus c,1,melanoma"])
def test_a_sheet_restores_an_earlier_diagnosis(first, tmp_path, others):
    for month, word in enumerate(("melanoma", "nevus", "melanoma", "nevus")):
        added = add(batch(tmp_path / str(month), **{f"month{month}": f"a,1,{word}{others}"}))
        assert (diagnoses()["a"], added.counts()["corrected"]) == (word, 1)


def test_a_repeated_row_brings_back_a_cancer(first, tmp_path):
    add(batch(tmp_path / "second", "c"))
    add(batch(tmp_path / "third", fix="c,1,nevus"))
    assert add(tmp_path / "first").counts()["corrected"] == 1 and diagnoses()["c"] == "melanoma"


def test_the_preview_says_what_stands_in_a_sheets_way(tmp_path):
    (write_lesions(tmp_path / "in", *"ab") / "lab.csv").write_text("Photo,Histology\na,melanoma\nb,nevus")
    store.store(ma.load(tmp_path / "in"), "set")
    (tmp_path / "fix.csv").write_text("Photo,Diagnosis\na,pending")
    (detail,) = add(tmp_path / "fix.csv").changes["detail"]
    assert detail == "These files say “pending”. Histology says “melanoma”, which stands."


def test_a_chosen_patient_column_holds_for_a_sheet_with_one_more_column(tmp_path):
    (write_lesions(tmp_path / "in", *"abc") / "t.csv").write_text("image,who,dx\na,X,nv\nb,X,nv\nc,Y,mel")
    store.store(ma.load(tmp_path / "in", patient_column="who"), "set")
    (tmp_path / "t.csv").write_text("image,who,dx,age\na,X,nv,50\nb,X,nv,50\nc,Y,mel,60")
    after = add(tmp_path / "t.csv").after
    assert ([x.patient for x in ma.load("set")], list(after.tables)) == (["X", "X", "Y"], ["t.csv"])
    assert "age" not in store.undo("set").table() and [x.patient for x in ma.load("set")] == ["X", "X", "Y"]


def test_a_second_lesion_has_its_photographs_patient(first):
    both = store.edit("set", edits.add_lesion(first[0], TRIANGLE))
    assert [both.rows[x.id].get("patient") for x in both] == ["1", "1", "2"] and "diagnosis" not in both.rows[
        both[1].id
    ]


def test_a_new_version_of_a_photograph_replaces_it_or_is_skipped(first, tmp_path, fresh_home):
    store.edit("set", edits.set_diagnosis(first[0].id, "bcc"), edits.set_border(first[0], TRIANGLE))
    write_photograph(tmp_path / "second/a.png")
    version = ma.load(tmp_path / "second")
    assert store.add("set", version, same_name="skip").after.table().equals(ma.load("set").table())
    assert ma.load("set")[0].photograph.sha256 == first[0].photograph.sha256
    (detail,) = store.add("set", version, same_name="replace").changes["detail"]
    a, _ = ma.load("set")
    assert (a.id, a.diagnosis, a.patient, a.border_kind) == (first[0].id, "bcc", "1", "automatic")
    assert a.photograph.sha256 == version[0].photograph.sha256 and "replaced" in detail
    assert add(tmp_path / "second").counts()["already here"] == 1
    assert store.undo("set")[0].border == TRIANGLE and len(store.redo("set")) == 2
    add(tmp_path / "first")
    assert len({lesion.id for lesion in ma.load("set")}) == 3


def test_a_cumulative_sheet_is_stored_once(first, tmp_path, fresh_home):
    rows, sizes = "a,1,nevus b,2,nevus c,1,melanoma", []
    for month in range(24):
        rows += "".join(f" later{month}x{n},{month},nevus" for n in range(50))
        add(batch(tmp_path / str(month), **{f"sheet{month % 3}": rows}))
        sizes.append((fresh_home / "datasets/set-set.json").stat().st_size)
    assert len(ma.load("set").tables) == 1 and sizes[23] - sizes[11] < 1.1 * sizes[11]
    for _ in range(24):
        store.undo("set")
    assert ma.load("set").tables["labels.csv"].rows == first.tables["labels.csv"].rows


def test_a_preview_is_not_stored_over_another_change(first, tmp_path):
    previewed = addition(first, ma.load(batch(tmp_path / "second", "d"), adding_to=first))
    store.edit("set", edits.exclude(first[0].id))
    with pytest.raises(ma.MelanalysisError, match="somewhere else"):
        store.store_addition(previewed)


def test_a_command_does_nothing_when_it_is_repeated_or_stale(first):
    command, rival = (Command.of(first, edits.set_diagnosis(first[0].id, name)) for name in ("bcc", "vascular"))
    assert store.apply(command).stamp == store.apply(command).stamp
    with pytest.raises(ma.MelanalysisError, match="somewhere else"):
        store.apply(rival)
    store.apply(Command.of(first, edits.exclude(first[1].id)))
    step = ma.load("set").edits[-1:]
    assert store.undo("set", step).stamp == store.undo("set", step).stamp and diagnoses() == {"a": "bcc", "b": "nevus"}


def test_a_removal_leaves_no_name_word_copy_or_row_and_undoes_nothing(tmp_path, fresh_home):
    folder = batch(
        tmp_path / "in", ["quill", "b", "c"], labels="quill,1,seen_by_Quill b,2,nevus c,3,nevus quilp,4,nevus"
    )
    shutil.copy(folder / "quill.png", folder / "copy.png")
    (folder / "quilp.png").write_bytes(b"cut short")
    (folder / "quill_overlay.png").write_bytes((folder / "quill_mask.png").read_bytes())
    data = store.store(ma.load(folder, diagnoses={"seen_by_Quill": "nevus"}), "set")
    store.edit("set", edits.set_diagnosis(data[0].id, "bcc"))
    add(batch(tmp_path / "second", "d"))
    assert (
        str(store.remove("set", "quill.png", "quilp.png"))
        == "Photographs that go: copy.png, quill.png. Other rows that go: 2."
    )
    assert b"quil" not in (fresh_home / "datasets/set-set.json").read_bytes().lower()
    with pytest.raises(ma.MelanalysisError, match="nothing to undo"):
        store.undo("set")
    assert diagnoses() == {"b": "bcc", "c": "nevus", "d": None}


@pytest.mark.parametrize("name", ["labels", "wrong"])
def test_removing_a_sheet_brings_back_the_one_that_it_replaced(first, tmp_path, name):
    add(batch(tmp_path / "second", **{name: "a,1,BCC b,2,nevus"}))
    add(batch(tmp_path / "third", "c"))
    told = str(store.remove("set", list(ma.load("set").tables)[-1]))
    assert diagnoses() == {"a": "nevus", "b": "nevus", "c": "melanoma"}
    assert "count again: labels.csv" in told and "a.png: bcc → nevus" in told


def test_a_repeated_row_never_displaces_a_melanoma(first, tmp_path):
    add(master := batch(tmp_path / "second", labels="a,1,BCC b,2,nevus c,1,melanoma"))
    add(batch(tmp_path / "third", fix="a,1,melanoma"))
    add(master)
    assert diagnoses()["a"] == "melanoma"


def test_removing_a_patient_keeps_the_diagnosis_of_a_lesion_that_was_given_their_id_by_mistake(tmp_path, fresh_home):
    (write_lesions(tmp_path / "in", *"abc") / "lab.csv").write_text(
        "image,patient,histology\na,P2,melanoma\nb,P2,nevus\nc,P3,nevus"
    )
    (tmp_path / "in/P2_referral.pdf").write_bytes(b"%PDF")
    store.store(ma.load(tmp_path / "in"), "set")
    add(batch(tmp_path / "second", fix="a,P1,"))
    store.remove("set", patients=["P2"])
    assert (
        diagnoses() == {"a": "melanoma", "c": "nevus"}
        and b"P2" not in (fresh_home / "datasets/set-set.json").read_bytes()
    )


def test_a_patient_who_is_only_in_an_undone_addition_can_be_removed(first, tmp_path, fresh_home):
    add(batch(tmp_path / "second", "d", more="d,Quill,nevus"))
    store.undo("set")
    store.remove("set", patients=["quill"])
    assert (
        b"Quill" not in (fresh_home / "datasets/set-set.json").read_bytes()
        and len(list((fresh_home / "files").iterdir())) == 3
    )


def test_a_copy_under_another_patient_stays_and_is_named(tmp_path):
    folder = batch(tmp_path / "in", "ab", labels="a,1,nevus b,2,nevus misfiled,2,nevus")
    shutil.copy(folder / "a.png", folder / "misfiled.png")
    store.store(ma.load(folder), "set")
    assert "Copies that stay: a.png" in str(store.remove("set", "misfiled.png")) and len(ma.load("set")) == 2


def test_a_photograph_that_is_skipped_takes_its_row_with_it(first, tmp_path):
    store.add("set", ma.load(batch(tmp_path / "second", "a", labels="a,8,melanoma"), adding_to=first), same_name="skip")
    assert ma.load("set").table().equals(first.table())


@pytest.mark.parametrize(
    "corrections",
    [
        ["a,1,melanoma", "ALL", "a,1,melanoma b,2,BCC"],  # a growing list of corrections
        ["a,1,nevus", "a,1,melanoma"],  # of all that a small delivery said
    ],
)
def test_a_growing_sheet_undoes_no_upgrade_however_that_came(tmp_path, corrections):
    rows = " ".join(f"{stem},{number},nevus" for number, stem in enumerate("abcdef", start=1))
    store.store(ma.load(batch(tmp_path / "in", "abcdef", labels=rows)), "set")
    for number, sheet in enumerate([*corrections, "ALL g,7,nevus"]):
        add(batch(tmp_path / str(number), sheet=sheet.replace("ALL", rows.replace("nevus", "Naevus"))))
    assert diagnoses()["a"] == "melanoma"
    add(batch(tmp_path / "back", back="a,1,nevus"))
    assert diagnoses()["a"] == "nevus"


def test_a_sheet_that_comes_back_leaves_a_later_one_of_its_name(first, tmp_path):
    add(batch(tmp_path / "second", feb="a,1,BCC b,2,nevus c,1,melanoma"))
    add(batch(tmp_path / "third", "d", labels="d,4,melanoma"))
    store.remove("set", "feb.csv")
    assert diagnoses() == {"a": "nevus", "b": "nevus", "d": "melanoma"}


def test_a_skipped_photographs_name_in_anothers_row_finds_no_stored_photograph(first, tmp_path):
    more = ma.load(batch(tmp_path / "second", "ad", labels="a.png;d.png,8,melanoma"), adding_to=first)
    store.add("set", more, same_name="skip")
    assert diagnoses() == {"a": "nevus", "b": "nevus", "d": "melanoma"}


def test_a_patient_goes_with_their_folder_and_their_name_on_a_sheet_and_with_nothing_of_others(tmp_path, fresh_home):
    folder = batch(tmp_path / "in", **{"71_histology": "a,71,nevus b,72,nevus"})
    for stem, name in (("a", "Quill"), ("b", "Quince")):
        (write_lesions(folder / name, stem) / "letter 71.pdf").write_bytes(b"%PDF")
    store.store(ma.load(folder), "set")
    store.remove("set", patients=["71"])
    assert [skip.file for skip in ma.load("set").skipped] == ["Quince/letter 71.pdf"]
    assert list(ma.load("set").tables) == ["table 1"] and diagnoses() == {"b": "nevus"}


def test_another_cell_of_an_earlier_sheet_is_no_patient(first, tmp_path):
    add(batch(tmp_path / "second", labels="a,1,BCC b,2,BCC c,1,BCC"))
    with pytest.raises(ma.MelanalysisError, match="no patient"):
        store.remove("set", patients=["nevus"])


def test_a_hospital_number_goes_from_anywhere_in_a_files_name(tmp_path, fresh_home):
    (batch(tmp_path / "in", "ab", labels="a,480211,nevus b,2,nevus") / "consent 480211.pdf").write_bytes(b"%PDF")
    store.store(ma.load(tmp_path / "in"), "set")
    store.remove("set", patients=["480211"])
    assert b"480211" not in (fresh_home / "datasets/set-set.json").read_bytes()
