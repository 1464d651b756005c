"""Labels and masks that could pass for something that they are not."""

from itertools import permutations

import pytest

import melanalysis as ma
from melanalysis.datasets import edits
from melanalysis.datasets.diagnoses import diagnosis_of, stage_of
from melanalysis.datasets.reading.class_folders import folder_labels
from tests.samples import labelled_by, write_mask, write_photograph

MELANOMA, NEVUS = "melanoma", "nevus"


@pytest.mark.parametrize(
    "text",
    [
        "melanoma cannot be ruled out",
        "Verdacht auf Melanom",
        "melanoma scar",
        "pre-melanoma",
        "melanoma / not melanoma",
        "nevus / MM",
        "MEL and nevus",
        "cancerous mole",
        "benign / unknown",
        "not melanoma, no cancer",
        "malignant, other",
        "No, melanoma",
        "1 nevus, 1 MM",
        "margin negative for malignancy",
        "nevus adjacent to a melanoma",
        "scar associated with melanoma",
        "melanoma excision scar with adjacent nevus",
    ],
)
def test_doubtful_words_give_no_diagnosis(text):
    assert diagnosis_of(text) is None


@pytest.mark.parametrize(
    "parts",
    [
        ("Spitz", "nevus", "atypical"),
        ("Reed", "naevus", "with severe atypia"),
        ("blue", "nevus", "dysplastic"),
        ("spindle cell nevus", "pigmented", "atypical"),
        ("Spitz", "nevus", "high grade"),
        ("Spitznävus", "Rücken", "mit Atypien"),
        ("blauer", "Nävus", "atypischer"),
        ("bleu", "naevus", "atypique"),
        ("de Reed", "nevo", "atípico"),
        ("azul", "nevo", "com atipia"),
        ("blu", "nevo", "displastico"),
    ],
)
def test_an_atypical_spitz_reed_or_blue_nevus_is_a_question_in_any_order(parts):
    assert diagnosis_of(" ".join(parts[:2])) == NEVUS
    assert {diagnosis_of(glue.join(order)) for order in permutations(parts) for glue in (" ", ", ")} == {None}


@pytest.mark.parametrize(
    "text",
    ["nevus-associated melanoma", "melanoma with nevus remnants", "melanoma in a scar", "MM ex atypical blue nevus"],
)
def test_what_a_melanoma_arose_in_does_not_change_it(text):
    assert diagnosis_of(text) == MELANOMA


@pytest.mark.parametrize(
    ("text", "stage"),
    [
        ("melanoma (0.76 to 1.5 mm)", "invasive"),
        ("melanoma (less than 0.76 mm)", "invasive"),
        ("microinvasive melanoma", "invasive"),
        ("melanoma pT1a", "invasive"),
        ("melanoma in situ, less than 5 mm wide", "in situ"),
        ("noninvasive melanoma", "in situ"),
        ("MM in situ", "in situ"),
        ("melanoma, 6 mm", ""),
        ("melanoma in situ or invasive", ""),
        ("Melanoma in situ, invasion 0 mm", "in situ"),
        ("Melanoma in situ, invasion 0 mm, margin 3 mm", "in situ"),
        ("melanoma in situ, Breslow 0 mm, 5 mm margin", "in situ"),
        ("melanoma in situ, 0 mm thick, 5 mm margin", "in situ"),
        ("lentigo maligna, clear margins more than 2 mm", "in situ"),
        ("melanoma in situ, less than 1 mm", "in situ"),
        ("melanoma in situ, Breslow 0.4 mm", ""),
        ("lentigo maligna, thickness 0.4 mm", ""),
        ("melanoma, free margins 1.5 mm", ""),
        ("melanoma excised with 3.5 mm", ""),
        ("melanoma, margin depth 2 mm", ""),
        ("Melanom, in sano 2,5 mm", ""),
        ("melanoma, Breslow 0 mm, margin 2 mm", ""),
        ("melanoma, margins clear, thickness 0.8 mm", "invasive"),
        ("melanoma 1.2 mm thick, 10 mm wide", "invasive"),
        ("melanoma, lentigo maligna type, Breslow 0.6", "invasive"),
        ("melanoma (more than 1 mm)", "invasive"),
        ("melanoma, stage IA", "invasive"),
    ],
)
def test_stages_stay_apart(text, stage):
    assert (diagnosis_of(text), stage_of(text)) == (MELANOMA, stage)


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("set", {"melanoma_vs_nevus/a": None, "melanoma_vs_nevus/b": None}),
        ("set", {"melanoma_vs_nevus/melanoma": MELANOMA, "melanoma_vs_nevus/nevus": NEVUS}),
        ("set", {"melanoma study/unsorted": None, "melanoma study/batch": None, "nevus": NEVUS}),
        ("set", {"melanoma/unsorted": None, "melanoma/maybe nevus": None, "melanoma/x": MELANOMA, "nevus": NEVUS}),
        ("melanoma", {"benign": "other", "malignant": None}),
        ("melanoma", {"0": None, "1": None}),
        ("melanoma", {"controls": None, "unsorted": None}),
        ("set", {"malignant/other": None, "benign/other": "other", "malignant/bcc": "bcc", "cancer/others": None}),
        ("set", {"nevus/benign": NEVUS, "melanoma/malignant": MELANOMA, "non-melanoma/malignant": None}),
        ("set", {"melanoma.zip": MELANOMA, "nevus.zip/images": NEVUS}),
        ("set", {"01_Nodular melanoma images": MELANOMA, "Blue naevi": NEVUS}),
        ("set", {"Spitz/atypical": None, "atypical/blue nevus": None, "Spitz/typical": NEVUS}),
        ("moles", {"2023": None, "2024": None}),
    ],
)
def test_folders(source, expected):
    labels = folder_labels([f"{folder}/a.jpg" for folder in expected], source)
    assert dict(zip(expected, map(diagnosis_of, labels), strict=True)) == expected


def test_a_stage_in_a_deeper_folder_is_kept():
    labels = folder_labels(["melanoma/in situ/a.jpg", "melanoma/invasive/b.jpg", "nevus/c.jpg"], "set")
    assert list(map(stage_of, labels)) == ["in situ", "invasive", ""]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("image,diagnosis,scar\na,melanoma,yes\nb,,yes\nc,nevus,no", [MELANOMA, None, NEVUS]),
        ("image,diagnosis 1,diagnosis 2\na,MEL,NV\nb,NV,NV\nc,MEL,", ["disputed", NEVUS, MELANOMA]),
        ("image,dx,benign_malignant\na,NV,malignant\nb,MEL,malignant\nc,,benign", ["disputed", MELANOMA, "other"]),
        ("image,diagnosis,malignant\na,nevus,True\nb,lipoma,False\nc,MEL,True", ["disputed", "other", MELANOMA]),
        ("image,Klinische Diagnose,Histologie\na,Naevus,Melanom\nb,Melanom,D22.5\nc,Melanom,", [MELANOMA, NEVUS, None]),
        (
            "image,Diagnosis (choice=Melanoma),Diagnosis (choice=Nevus)\na,Checked,Unchecked\nb,Unchecked,Checked",
            [MELANOMA, NEVUS, None],
        ),
        ("photographs,diagnosis\na.jpg; b.jpg,melanoma\nc.jpg,nevus", [MELANOMA, MELANOMA, NEVUS]),
        (
            "image,choice\n/data/upload/1/0a1b2c3d-a.jpg,Melanoma\n/data/upload/1/9f8e7d6c-b.jpg,Nevus",
            [MELANOMA, NEVUS, None],
        ),
        ("image,dx,Histology comment\na,NV,melanoma\nb,NV,no melanoma\nc,MEL,deep", ["disputed", NEVUS, MELANOMA]),
        ("image,dx,Laudo\na,NV,SSM of 0.8 mm without mitoses\nb,NV,fine\nc,NV,fine", ["disputed", NEVUS, NEVUS]),
        ("image,dx,Subtype\na,lentigo,maligna\nb,lentigo,solar\nc,NV,", ["disputed", "other", NEVUS]),
        ("image,histology,notes,family history\na,NV,melanoma?,\nb,NV,,melanoma\nc,NV,,", [NEVUS] * 3),
        ("image,histology,age\na,yes,40\nb,no,50\nc,no,60", [None, None, None]),
        ("image,cancer diagnosis\na,1\nb,0\nc,0", [None, None, None]),
    ],
)
def test_rows(text, expected):
    dataset = labelled_by(text.encode(), ["a.jpg", "b.jpg", "c.jpg"])
    assert ["disputed" if lesion.disputed else lesion.diagnosis for lesion in dataset] == expected


def test_a_fuller_column_settles_a_word_for_two_classes():
    text = b"image,AKIEC,MEL,diagnosis\na,1,0,Bowen's disease\nb,1,0,solar keratosis\nc,1,0,\n"
    dataset = labelled_by(text, ["a.jpg", "b.jpg", "c.jpg"])
    assert [lesion.diagnosis for lesion in dataset] == ["scc", "actinic-keratosis", "other-cancer"]


def test_an_answer_of_other_cancer_stands_and_starts_no_dispute():
    text = b"image,dx,second dx\na,PEK,Bowen\nb,AK,\nc,malignant,SCC\nd,PEK,nevus\n"
    dataset = labelled_by(text, ["a.jpg", "b.jpg", "c.jpg", "d.jpg"])
    answered = dataset.edited(edits.set_meaning(["PEK", "AK", "malignant"], "other-cancer"))
    assert [lesion.diagnosis for lesion in answered] == ["other-cancer", "other-cancer", "scc", None]
    assert [bool(lesion.disputed) for lesion in answered] == [False, False, False, True]


def test_the_user_says_which_of_two_columns_to_believe():
    dataset = labelled_by(b"image,dx,second dx\na,MEL,NV\nb,NV,\n", ["a.jpg", "b.jpg"])
    assert dataset.disputes() == {("dx", "second dx"): 1}
    assert [lesion.diagnosis for lesion in dataset.edited(edits.believe_source("second dx"))] == [NEVUS, NEVUS]


@pytest.mark.parametrize(
    "title",
    [
        "Study ID",
        "Patient ref",
        "anon_patient_id",
        "Patienten-ID",
        "ID do paciente",
        "N° patient",
        "MRN",
        "IPP",
        "Codice fiscale",
    ],
)
def test_patient_columns(title):
    a, b, c = labelled_by(f"image,{title},dx\na,7,MEL\nb,7,NV\nc,8,NV".encode(), ["a.jpg", "b.jpg", "c.jpg"])
    assert (a.group == b.group != c.group) and a.patient == "7"


@pytest.mark.parametrize(
    ("title", "cells"),
    [("NHS number", ("943 476 5919", "943-476-5919", "9434765918")), ("Surname", ("Ng", "NG", "Li"))],
)
def test_one_patient_however_typed(title, cells):
    a, b, c = labelled_by(
        "image,{},dx\na,{},MEL\nb,{},NV\nc,{},NV".format(title, *cells).encode(), ["a.jpg", "b.jpg", "c.jpg"]
    )
    assert a.group == b.group != c.group


def test_names_that_differ_in_kinds_of_space_match():
    images = ["Screen\u202f1.jpg", "a b.jpg"]
    assert [x.diagnosis for x in labelled_by("image,dx\nScreen 1,MEL\na\xa0b,NV".encode(), images)] == [MELANOMA, NEVUS]


@pytest.mark.parametrize(("name", "folder"), [("labels.csv", "train/"), ("train/labels.csv", "")])
def test_a_row_does_not_pass_to_a_namesake_in_another_folder(name, folder):
    text = f"image,dx\n{folder}1.jpg,MEL\n{folder}2.jpg,NV"
    dataset = labelled_by(text.encode(), ["train/1.jpg", "test/1.jpg", "test/2.jpg"], name)
    assert [lesion.diagnosis for lesion in dataset] == [MELANOMA, None, None]


def test_only_a_column_of_photographs_is_a_rival(tmp_path):
    for name in ("1", "2", "40"):
        write_photograph(tmp_path / f"{name}.jpg")
    (tmp_path / "labels.csv").write_text("clinic,derm,age,dx\n1.jpg,2.jpg,40,MEL")
    assert [lesion.image for lesion in ma.load(tmp_path, image_column="derm")] == ["2.jpg", "40.jpg"]


@pytest.mark.parametrize(
    ("photographs", "mask", "owner"),
    [
        (["x/a.jpg", "y/a.jpg"], "y/a_mask.png", "y/a.jpg"),
        (["x/a.jpg", "y/z/a.jpg"], "a_mask.png", None),
        (["images/test/a.jpg", "images/train/b.jpg"], "masks/train/a.png", None),
        (["images/benign/a.jpg", "images/malignant/b.jpg"], "masks/malignant/a.png", None),
    ],
)
def test_a_mask_does_not_pass_to_a_namesake(tmp_path, photographs, mask, owner):
    for photograph in photographs:
        write_photograph(tmp_path / photograph)
    write_mask(tmp_path / mask)
    dataset = ma.load(tmp_path)
    assert [lesion.image for lesion in dataset if lesion.mask] == ([owner] if owner else [])
    assert [skip.file for skip in dataset.skipped] == ([] if owner else [mask])


@pytest.mark.parametrize(
    "text",
    [
        "melanoma neg.",
        "melanoma -ve",
        "melanoma (-)",
        "melanoma nil",
        "melanoma 0",
        "pas de mélanome",
        "sin melanoma",
        "h/o melanoma",
        "FHx melanoma",
        "susp melanoma",
        "melanoma TBC",
        "melanoma screening",
        "mole check",
    ],
)
def test_an_unfamiliar_word_beside_melanoma_makes_it_ask(text):
    assert diagnosis_of(text) is None


def test_routine_pathology_wording_is_understood():
    assert diagnosis_of("nevus, no atypia") == "nevus"
    assert diagnosis_of("Nodular melanoma of left arm, Breslow 2.1 mm") == "melanoma"
    assert (diagnosis_of(text := "melanoma in situ, no invasion"), stage_of(text)) == ("melanoma", "in situ")
