import pytest

from melanalysis import MelanalysisError
from melanalysis.datasets.diagnoses import compared_with, diagnosis_of, stage_of
from melanalysis.datasets.groups import join, lesions_in_names
from melanalysis.datasets.reading.class_folders import folder_labels

WORDS = {
    "melanoma": ["MEL", "Melanomas", "melanoma (in situ)", "Lentigo maligna", "melanoma arising in a nevus"],
    "nevus": ["NEV", "naevus", "Nævus", "Blue nevus", "moles", "benign naevi", "nevus, not melanoma"],
    "dysplastic-nevus": ["dysplastic-nevus", "Clark nevus", "Nevus, Atypical, Dysplastic, or Clark"],
    "seborrheic-keratosis": ["SEK", "seborrhoeic keratosis", "SeborrheicKeratosis"],
    "vascular": ["vasc", "haemangioma"],
    "bcc": ["BCC", "Basal cell carcinoma"],
    "other-cancer": ["ACK", "SCC", "actinic keratosis", "non-melanoma skin cancer"],
    "other": ["notmelanoma", "non_melanoma", "NotMelanoma", "benign", "bkl", "solar lentigo"],
    None: ["", "malignant", "melanoma?", "rule out melanoma", "nevus vs melanoma", "benign melanoma", "melon", "1"],
}


@pytest.mark.parametrize(("text", "expected"), [(text, meant) for meant, texts in WORDS.items() for text in texts])
def test_words(text, expected):
    assert diagnosis_of(text) == expected


def test_stage():
    texts = ["Melanoma Invasive", "melanoma in situ", "non-invasive melanoma", "melanoma"]
    assert list(map(stage_of, texts)) == ["invasive", "in situ", "in situ", ""]


def test_what_melanoma_is_compared_with():
    assert compared_with("Vascular, naevus") == ("nevus", "vascular")
    assert set(compared_with("all")) - set(compared_with("benign")) == {"bcc", "other-cancer"}
    for against, message in (("melanoma", "with itself"), ("turnip", "not a diagnosis")):
        with pytest.raises(MelanalysisError, match=message):
            compared_with(against)


@pytest.mark.parametrize(
    ("folders", "source", "expected"),
    [
        (["melanoma/clinic", "notmelanoma/clinic"], "set", ["melanoma", "notmelanoma"]),
        (["train/MEL", "test/NV", "train/odd"], "set", ["MEL", "NV", "odd"]),
        (["melanoma study/nevus", "melanoma study/odd"], "set", ["nevus", "odd"]),
        (["benign/nevus", "malignant/melanoma/other"], "set", ["nevus", "melanoma"]),
        (["images", "images"], "melanoma", ["melanoma", "melanoma"]),
        (["images", "images"], "melanoma study", ["", ""]),
    ],
)
def test_class_folders(folders, source, expected):
    assert folder_labels([f"{folder}/a.jpg" for folder in folders], source) == expected


@pytest.mark.parametrize(
    ("stems", "lesions"),
    [
        (["D16_orig", "D16_2_orig", "D17_orig"], 2),
        (["a/D16", "b/D16"], 2),
        (["mole", "mole (2)", "mole - Copy"], 1),
        ([f"scan_{number}" for number in range(1, 10)], 9),
    ],
)
def test_views_of_one_lesion(stems, lesions):
    assert len(set(lesions_in_names([f"{stem}.jpg" for stem in stems]))) == lesions


def test_ties_chain():
    assert join([["a"], ["b"], ["c"], ["c", "a"]]) == [0, 1, 0, 0]
