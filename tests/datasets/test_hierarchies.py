"""Diagnoses that are given at several levels."""

import pytest

from melanalysis.datasets.diagnoses import BENIGN, diagnosis_of, stage_of
from tests.samples import labelled_by


def read(titles, rows):
    images = [f"p{number}.jpg" for number in range(len(rows))]
    text = "\n".join([f"image;{titles}", *map(";".join, zip(images, rows, strict=True))])
    return [x.diagnosis and f"{x.diagnosis} {x.stage}".strip() for x in labelled_by(text.encode(), images)]


@pytest.mark.parametrize(
    ("titles", "expected"),
    [
        (
            "parent category;malignancy;main category;subcategory;label",
            {
                "melanocytic;benign;common;junctional;q1": "nevus",
                "melanocytic;benign;dysplastic;compound;q2": "dysplastic-nevus",
                "melanocytic;benign;dysplastic;Spitz;q3": None,
                "melanocytic;benign;atypical;blue;q4": None,
                "melanocytic;benign;lentigo;solar lentigo;q5": "other",
                "melanocytic;malignant;melanoma;verrucous;q6": "melanoma",
                "melanocytic;malignant;melanoma;in situ;mel": "melanoma in situ",
                "melanocytic;malignant;common;nevus;q7": None,
                "melanocytic;benign;nevus;invasive;q0": None,
                "non-melanocytic;benign;vascular;tufted;q8": "vascular",
                "non-melanocytic;benign;fibrous;congenital;q9": "other",
                "non-melanocytic;malignant;vascular;angiosarcoma;r1": "other-cancer",
                "non-melanocytic;malignant;vascular;retiform;r2": None,
                "non-melanocytic;malignant;vascular;haemangioma;r3": None,
                "non-melanocytic;malignant;keratinocytic;Bowen;r4": "scc",
            },
        ),
        (
            "class;subclass",
            {
                "melanoma;invasive": "melanoma invasive",
                "nevus;atypical": "dysplastic-nevus",
                "blue nevus;atypical": None,
                "nevus;in situ": None,
                "vascular;retiform": None,
                "BCC;adenoid": "bcc",
                "BCC;with melanoma nests": None,
            },
        ),
        ("dx 1;dx 2", {"BCC;adenoid": None, "MEL;MEL": "melanoma"}),
        (
            "diagnosis_1;diagnosis_2;diagnosis_3",
            {
                "Malignant;Malignant melanocytic proliferations (Melanoma);Melanoma Invasive, Odd": "melanoma",
                "Malignant;Malignant epidermal proliferations;Bowenoid papulosis": "other-cancer",
                "Indeterminate;Indeterminate melanocytic proliferations;Atypical Spitz tumor": None,
                "Indeterminate;Indeterminate epidermal proliferations;Solar or actinic cheilitis": "actinic-keratosis",
                "Benign;Cysts;Milium": "other",
            },
        ),
    ],
)
def test_levels_are_read_together(titles, expected):
    assert dict(zip(expected, read(titles, list(expected)), strict=True)) == expected


@pytest.mark.parametrize(
    "phrase", ["Spitz nevus, atypical", "SCC, adenoid", "melanoma?", "myxofibrosarcoma", "8728/3", "atypical Reed"]
)
def test_a_benign_class_settles_no_phrase_that_speaks_of_a_cancer(phrase):
    assert read("diagnosis;melanoma", [f"{phrase};0", "milium;0", "MEL;1"]) == [None, "other", "melanoma"]


@pytest.mark.parametrize(
    "subtype",
    [
        "Acral or Acral-lentiginous",
        "Arising in a congenital nevus",
        "Associated with a nevus",
        "Blue nevus-like",
        "Desmoplastic",
        "Heavily pigmented",
        "Heavily pigmented, resembling epithelioid blue nevus or melanoma developing in animals",
        "Mucosal",
        "Neurotropic",
        "Nevoid",
        "Nodular",
        "On chronically sun-exposed skin or lentigo maligna melanoma",
        "originating from blue nevus",
        "Pigmented spindle cell nevus like",
        "Recurrent or persistent",
        "resembling blue nevus",
        "Spitzoid",
        "Superficial spreading",
    ],
)
def test_every_invasive_melanoma_of_the_isic_archive(subtype):
    name = f"Melanoma Invasive, {subtype}"
    assert (diagnosis_of(name), stage_of(name)) == ("melanoma", "invasive")
    assert diagnosis_of(f"Malignant, {subtype}") not in BENIGN
