import pytest

from melanalysis.datasets.anonymous import exact_diagnosis
from melanalysis.datasets.diagnoses import NAMES, meaning_of
from melanalysis.datasets.targets import CANCER
from melanalysis.datasets.vocabulary import terms_in
from melanalysis.imaging.lesion import Lesion
from melanalysis.teaching.differential import DIFFERENTIAL, MARKS, diagnosis_of, marks_of, offered


def lesion(label, diagnosis=None):
    diagnosis = diagnosis or meaning_of(label).diagnosis
    return Lesion("", "", None, None, "", diagnosis, exact_diagnosis(label, diagnosis, ""))


@pytest.mark.parametrize(
    ("label", "name", "right"),
    [
        ("lentigo maligna", "Melanoma", "..B"),
        ("Bowen's disease", "Squamous cell carcinoma", "..B"),
        ("solar keratosis", "Actinic keratosis", ".MB"),
        ("AKIEC", "Other cancer or precancer", "..B"),
        ("compound nevus", "Nevus", "RM."),
        ("Clark nevus", "Nevus", "RMB"),
        ("Nevus, Spitz", "Nevus", ".MB"),
        ("blauer Nävus", "Blue nevus", "RM."),
        ("SK", "Seborrheic keratosis", "R.."),
        ("bkl", "Benign keratosis or lentigo", "RM."),
        ("Lichen planus like keratosis", "Benign keratosis or lentigo", "RM."),
        ("DF", "Dermatofibroma", "R.."),
        ("angioma", "Vascular lesion", "R.."),
        ("pyogenic granuloma", "Vascular lesion", "..B"),
        ("benign", "Benign lesion", "RM."),
        ("notmelanoma", "Not melanoma", "..."),
    ],
)
def test_each_label_has_its_diagnosis_and_its_right_actions(label, name, right):
    marked = "".join(
        letter if mark == "right" else "." for letter, mark in zip("RMB", marks_of(lesion(label)), strict=True)
    )
    assert (diagnosis_of(lesion(label)).name, marked) == (name, right)


def test_whatever_its_label_no_cancer_passes_without_a_biopsy():
    for label in ["", "0", *(term for term, _ in terms_in("diagnoses.csv"))]:
        for diagnosis in CANCER.diagnoses:
            own = lesion(label, diagnosis)
            assert [MARKS[mark].passes for mark in marks_of(own)] == [False, False, True]
            assert diagnosis_of(own).cancer
    assert {diagnosis for x in DIFFERENTIAL.values() for diagnosis in x.diagnoses} == set(NAMES)


def test_no_lesion_fits_two_of_the_choices():
    def codes(**counts):
        return [x.code for x in offered(lesion(label) for label, count in counts.items() for _ in range(count))]

    assert codes(melanoma=5, notmelanoma=9, bcc=1) == ["melanoma", "not-melanoma"]
    assert codes(melanoma=5, notmelanoma=3, bcc=2, nevus=2) == ["melanoma", "bcc", "nevus"]
    assert codes(metastasis=3, SK=4, bkl=2, benign=1, AKIEC=2) == ["other-cancer", "seborrheic-keratosis"]
