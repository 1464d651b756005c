import zipfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

import melanalysis as ma
from melanalysis.datasets import edits, store
from melanalysis.datasets.exporting import write_dataset_zip
from melanalysis.datasets.groups import patient_in_name
from tests.samples import disc, write_class_folders, write_lesions, write_mask, write_photograph

pytestmark = pytest.mark.usefixtures("fresh_home")


def diagnoses(dataset):
    return {lesion.image: lesion.diagnosis for lesion in dataset}


def groups(dataset):
    return len({lesion.group for lesion in dataset})


def labelled(folder, table, *stems):
    write_lesions(folder, *stems)
    (folder / "labels.csv").write_text(table)
    return folder


def test_each_edit_is_stored_and_undone_in_turn(tmp_path):
    table = "image,dx,previous,who\na1,odd,mel,x\nb1,nevus,mel,x\nb2,nevus,nv,y\n"
    imported = store.store(ma.load(labelled(tmp_path, table, "a1", "b1", "b2")), "set")
    a1, b1, _ = (lesion.id for lesion in imported)
    columns = imported.columns()["labels.csv"]
    steps = [
        (edits.set_meaning("ODD", "bcc"), ["bcc", "nevus", "nevus"], 3),
        (
            edits.set_columns("labels.csv", replace(columns, diagnosis=("previous",), patient="who")),
            ["melanoma", "melanoma", "nevus"],
            2,
        ),
        (edits.set_diagnosis(b1, None), ["melanoma", None, "nevus"], 2),
        (edits.set_patients("^([a-z])"), ["melanoma", None, "nevus"], 1),
        (edits.exclude(a1), [None, "nevus"], 1),
    ]
    for edit, expected, group_count in steps:
        store.edit("set", edit)
        assert (list(diagnoses(ma.load("set")).values()), groups(ma.load("set"))) == (expected, group_count)
    for _, expected, _ in [*reversed(steps[:-1]), (None, [None, "nevus", "nevus"], 3)]:
        assert list(diagnoses(store.undo("set")).values()) == expected
    with pytest.raises(ma.MelanalysisError, match="nothing to undo"):
        store.undo("set")


def test_two_tabs_lose_none_of_each_others_edits(tmp_path):
    dataset = store.store(ma.load(write_class_folders(tmp_path)), "set")
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda lesion: store.edit("set", edits.set_diagnosis(lesion.id, "bcc")), dataset))
    assert set(diagnoses(ma.load("set")).values()) == {"bcc"}
    with pytest.raises(ma.MelanalysisError, match="somewhere else"):
        store.undo("set", (edits.exclude(dataset[0].id),))


@pytest.mark.parametrize(
    ("rule", "patient"),
    [
        ("first-part", "smith"),
        ("first-two-parts", "smith 4"),
        ("folder", "clinic"),
        (r"_(\d+)_", "4"),
        ("none", ""),
        ("automatic", ""),
    ],
)
def test_patients_from_names(rule, patient):
    assert patient_in_name("clinic/Smith_04_left.jpg", rule) == patient


def test_masks_and_a_table_that_come_later_find_their_photographs(tmp_path):
    for stem in "ab":
        write_photograph(tmp_path / "first" / f"{stem}.png")
        write_mask(tmp_path / "masks" / f"{stem}_mask.png")
    waiting = store.store(ma.load(tmp_path / "first"), "set")
    assert [lesion.mask for lesion in waiting] == [None, None]
    store.add("set", ma.load(tmp_path / "masks", adding_to=waiting))
    for words in (("nevus", "nevus"), ("melanoma", "nevus")):
        (tmp_path / "table.csv").write_text("image;diagnosis\na;{}\nb;{}\n".format(*words))
        dataset = store.add("set", ma.load(tmp_path / "table.csv", adding_to=ma.load("set"))).after
        assert diagnoses(dataset) == {"a.png": words[0], "b.png": words[1]}
    assert all(lesion.mask for lesion in dataset)


def test_combined_parts_keep_their_own_meanings_and_names(tmp_path):
    first = ma.load(labelled(tmp_path / "one", "image,dx\np,odd\nq,nv\n", "p", "q"), diagnoses={"odd": "melanoma"})
    second = ma.load(labelled(tmp_path / "two", "image,dx\np,odd\nr,nv\n", "p", "r"), diagnoses={"odd": "vascular"})
    both = store.store(ma.combined([first, second, first], "both"), "both")
    assert diagnoses(both) == {"one/p.png": "melanoma", "q.png": "nevus", "two/p.png": "vascular", "r.png": "nevus"}
    assert [lesion.source for lesion in both] == ["one", "one", "two", "two"]
    with pytest.raises(ma.MelanalysisError, match="Clinical and dermoscopic"):
        ma.combined([replace(first, kind="clinical"), replace(second, kind="dermoscopic")], "mixed")
    with pytest.raises(ma.MelanalysisError, match="Synthetic and real"):
        ma.combined([first, replace(second, synthetic=True)], "mixed")


def test_an_export_imports_again_unchanged_and_its_table_is_inert(tmp_path):
    source = labelled(tmp_path / "in", "image,dx\np,=odd()\nq,nv\nr,nv\n", "p", "q", "r")
    dataset = ma.load(source, diagnoses={"=odd()": "melanoma"}, kind="dermoscopic")
    dataset = store.store(replace(dataset, credit="Ours").edited(edits.exclude(dataset[2].id)), "set")
    with (tmp_path / "out.zip").open("wb") as file:
        write_dataset_zip(dataset, file)
    table, scores = dataset.table(), ma.study(dataset).table
    store.delete("set")
    again = store.store(ma.load(tmp_path / "out.zip"), "again")
    assert again.table().equals(table)
    assert ma.study(again).table.equals(scores)
    assert (again.kind, again.credit, again.edits, len(store.undo("again"))) == (
        "dermoscopic",
        "Ours",
        dataset.edits,
        3,
    )
    assert b",'=odd()," in zipfile.ZipFile(tmp_path / "out.zip").read("labels.csv")


def test_deleting_erases_files_and_cache_but_not_what_another_data_set_uses(tmp_path, fresh_home):
    write_lesions(tmp_path / "a" / "nevus", "own")
    shared = store.store(ma.load(write_lesions(tmp_path / "a" / "melanoma", "shared")), "kept")
    own = ma.measure(store.store(ma.load(tmp_path / "a"), "gone")).lesions[1]
    trace = own.view().preview[-200:]
    assert trace in (fresh_home / "cache/cache.sqlite").read_bytes()
    assert store.rename("GONE", "Going") == "Going"
    store.delete("going")
    assert store.stored_names() == ["kept"]
    assert {path.name for path in (fresh_home / "files").iterdir()} == {
        shared[0].photograph.sha256,
        shared[0].mask.sha256,
    }
    assert trace not in (fresh_home / "cache/cache.sqlite").read_bytes()


def test_the_data_check_finds_what_was_planted(tmp_path, practice):
    def save(lesion, name, change=lambda picture: picture):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        change(lesion.read_photograph()).save(tmp_path / f"{name}.jpg", quality=80)
        change(lesion.read_mask()).save(tmp_path / f"{name}_mask.png")

    for number, name in enumerate(["melanoma/first", "melanoma/second", "nevus/plain", "nevus/filled", "nevus/parted"]):
        save(practice[number], name)
    save(
        practice[0], "melanoma/turned", lambda picture: picture.resize((240, 240)).transpose(Image.Transpose.ROTATE_90)
    )
    save(practice[1], "nevus/relabelled")
    Image.fromarray(disc(288, 182)).save(tmp_path / "nevus/filled_mask.png")
    Image.fromarray(disc(288, 30) | disc(288, 20, (60, 60))).save(tmp_path / "nevus/parted_mask.png")
    found = ma.check(tmp_path).groupby("finding")["image"].agg(lambda images: {i.split("/")[1][:-4] for i in images})
    assert found.to_dict() == {
        "Conflicting diagnoses": {"second", "relabelled"},
        "Copies and near-copies": {"first", "turned", "second", "relabelled"},
        "Doubtful masks": {"filled", "parted"},
        "Too little skin": {"filled"},
    }
    assert groups(ma.load(tmp_path)) == 5
    assert "Copies and near-copies" not in set(ma.check(practice)["finding"])


@pytest.mark.parametrize("what", ["source", "image size"])
def test_the_data_check_says_when_source_or_size_gives_the_diagnosis_away(practice, what):
    def told(telling):
        change = {
            "source": lambda yes: {"origin": "AB"[yes]},
            "image size": lambda yes: {"size": (288 + 100 * yes, 288)},
        }[what]
        photographs = tuple(
            replace(p, **change(bool(yes))) for p, yes in zip(practice.photographs, telling, strict=True)
        )
        return f"The {what} predicts the diagnosis" in set(
            ma.check(replace(practice, photographs=photographs))["finding"]
        )

    assert told([lesion.melanoma for lesion in practice])
    assert not told(np.arange(len(practice)) % 2)


def test_an_output_never_replaces_a_file_of_another_kind(tmp_path):
    colour_map, photograph = ma.train(write_class_folders(tmp_path)), tmp_path / "nevus/n0.png"
    before = photograph.read_bytes()
    with pytest.raises(ma.MelanalysisError, match="not replaced"):
        colour_map.save(photograph)
    assert photograph.read_bytes() == before
    for _ in range(2):
        colour_map.save(tmp_path / "map")
    assert ma.ColourMap.load(tmp_path / "map").lesions == (6, 6)


def test_beside_a_table_the_name_of_the_whole_source_is_no_diagnosis(tmp_path):
    source = labelled(tmp_path / "melanoma", "image,dx\np,\nq,nevus\n", "p", "q")
    assert diagnoses(ma.load(source)) == {"p.png": None, "q.png": "nevus"}


def test_a_stored_data_set_comes_before_a_folder_of_its_name(tmp_path, monkeypatch):
    dataset = store.store(ma.load(write_lesions(tmp_path / "clinic", "p", "q")), "clinic")
    store.edit("clinic", edits.exclude(dataset[0].id))
    monkeypatch.chdir(tmp_path)
    assert (len(ma.load("clinic")), len(ma.load("./clinic"))) == (1, 2)


def test_columns_can_be_named_and_rows_that_fit_nothing_are_shown(tmp_path):
    source = labelled(tmp_path, 'Photo,Hospital No,Who,Dx\np,7,a,mel\nq,7,b,mel\n"r s",8,c,nv\n', "p", "q", "r")
    assert (groups(ma.load(source)), groups(ma.load(source, patient_column="who"))) == (2, 3)
    assert "“r s”" in ma.load(source).skipped[0].reason
