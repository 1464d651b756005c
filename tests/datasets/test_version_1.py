"""Data sets of format version 1, whose words were read by other rules."""

import json

import melanalysis as ma
from melanalysis.datasets import edits, store
from melanalysis.datasets.photograph import id_from


def as_version_1(home, rows, columns, answers):
    photographs = [
        {"image": f"{row['image']}.jpg", "file": f"{number:064}", "size": [64, 64], "mask": None, "mask_name": ""}
        | {"rows": [["labels.csv", row]], "own_rows": True}
        for number, row in enumerate(rows)
    ]
    tables = {"labels.csv": {"image": "image", "diagnosis": columns, "patient": None, "lesion": None}}
    manifest = {"format": "melanalysis data set", "version": 1, "name": "old", "synthetic": False, "credit": ""}
    manifest |= {"kind": "", "key": "0", "imported": {"photographs": photographs, "tables": tables, "skipped": []}}
    manifest["edits"] = [{"subject": s, "values": v, "description": "", "origins": []} for s, v in answers.items()]
    (home / "datasets").mkdir()
    (home / "datasets/set-old.json").write_text(json.dumps(manifest))
    return ma.load("old")


def test_what_is_read_otherwise_is_shown_until_it_is_accepted(fresh_home):
    words = ["lentigo maligno", "melanoma", "odd", "nevus of Ota xyz", "Nävus", "naevus bleu malin"]
    answers = {"word": {"odd": "vascular"}, "diagnosis": {id_from("5.jpg", f"{5:064}", ""): "bcc"}}
    dataset = as_version_1(fresh_home, [{"image": str(n), "dx": word} for n, word in enumerate(words)], ["dx"], answers)
    assert [lesion.diagnosis for lesion in dataset] == ["melanoma", "melanoma", "vascular", None, "nevus", "bcc"]
    expected = {dataset[0].id: "other", dataset[3].id: "nevus", dataset[4].id: None}
    assert dataset.reread() == expected and list(dataset.unsettled_words()) == ["nevus of Ota xyz"]
    store.edit("old", edits.exclude(dataset[1].id))
    assert ma.load("old").reread() == expected
    assert store.edit("old", edits.accept_rereading()).reread() == {}


def test_a_contradiction_that_was_settled_is_not_asked_again(fresh_home):
    rows = [{"image": "a", "dx 1": "MEL", "dx 2": "NV"}]
    dataset = as_version_1(fresh_home, rows, ["dx 2", "dx 1"], {"word": {"nv or mel?": "melanoma"}})
    assert (dataset[0].diagnosis, dataset.reread(), dataset.disputes()) == ("melanoma", {}, {})


def test_histology_that_was_passed_over_is_now_read(fresh_home):
    rows = [{"image": "a", "Klinische Diagnose": "Naevus", "Histologie": "C43.5"}]
    dataset = as_version_1(fresh_home, rows, ["Klinische Diagnose"], {})
    assert (dataset[0].diagnosis, dataset.reread()) == ("melanoma", {dataset[0].id: "nevus"})


def test_a_class_that_other_cancer_covered_is_not_read_otherwise(fresh_home):
    rows = [{"image": str(n), "dx": word} for n, word in enumerate(["SCC", "ACK", "akiec", "odd", "Spinaliom"])]
    dataset = as_version_1(fresh_home, rows, ["dx"], {"word": {"odd": "other-cancer"}})
    assert [x.diagnosis for x in dataset] == ["scc", "actinic-keratosis", "other-cancer", "other-cancer", "scc"]
    assert dataset.reread() == {dataset[4].id: None}
