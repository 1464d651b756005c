import random

import pytest

from melanalysis import MelanalysisError
from melanalysis.datasets.diagnoses import BENIGN, compared_with, covered_by, diagnosis_of, likely_diagnoses, stage_of
from melanalysis.datasets.groups import join, lesions_in_names
from melanalysis.datasets.reading.class_folders import folder_labels
from melanalysis.datasets.vocabulary import terms_in

WORDS = {
    "melanoma": ["MEL", "Melanomas", "melanoma (in situ)", "Lentigo maligna", "melanoma arising in a nevus"],
    "nevus": ["NEV", "naevus", "Nævus", "Blue nevus", "moles", "benign naevi", "nevus, not melanoma"],
    "dysplastic-nevus": ["dysplastic-nevus", "Clark nevus", "Nevus, Atypical, Dysplastic, or Clark"],
    "seborrheic-keratosis": ["SEK", "seborrhoeic keratosis", "SeborrheicKeratosis"],
    "vascular": ["vasc", "haemangioma"],
    "bcc": ["BCC", "Basal cell carcinoma"],
    "scc": ["SCC", "Bowen's disease", "keratoacanthoma", "Plattenepithelkarzinom", "SCCKA", "carcinoma, SCC"],
    "actinic-keratosis": ["ACK", "actinic-keratosis", "Solar or actinic keratosis", "kératose actinique", "L57.0"],
    "other-cancer": ["akiec", "actinic keratosis / Bowen's disease", "AK with carcinoma", "NMSC", "Kaposi sarcoma"],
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
    assert set(compared_with("all")) - set(compared_with("benign")) == {"bcc", *covered_by("other-cancer")}
    assert compared_with("other-cancer") == ("scc", "actinic-keratosis", "other-cancer")
    assert compared_with("Bowen, bcc") == ("bcc", "scc")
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


@pytest.mark.parametrize(
    ("text", "diagnosis", "stage"),
    [
        ("lentigo maligno", "melanoma", "in situ"),
        ("Hutchinson's melanotic freckle", "melanoma", "in situ"),
        ("nevo azul maligno", "melanoma", ""),
        ("NM with vascular invasion", "melanoma", "invasive"),
        ("melanoma pT2a with melanoma in situ", "melanoma", "invasive"),
        ("SSM Breslow 0,8 mm", "melanoma", "invasive"),
        ("C43.5", "melanoma", "invasive"),
        ("8720/2", "melanoma", "in situ"),
        ("Melanoma metastasis", "metastasis", ""),
        ("Nevus, Clark", "dysplastic-nevus", ""),
        ("compound nevus with moderate atypia", "dysplastic-nevus", ""),
        ("seb wart", "seborrheic-keratosis", ""),
        ("carcinoma basocelular", "bcc", ""),
        ("spider nevus", "vascular", ""),
        ("squamous cell papilloma", "other", ""),
        ("nevus, negative for melanoma", "nevus", ""),
    ],
)
def test_whole_phrases(text, diagnosis, stage):
    assert (diagnosis_of(text), stage_of(text)) == (diagnosis, stage)


def test_a_known_term_beside_an_unknown_word_or_a_cancer_is_never_benign():
    terms = [term for term, _ in terms_in("diagnoses.csv") if diagnosis_of(term)]
    cancers = [term for term in terms if diagnosis_of(term) not in BENIGN]
    rng = random.Random(0)
    for _ in range(5000):
        unknown = "".join(rng.choices("bcdfgjkqvwxz", k=rng.randint(5, 9)))
        for other in (unknown, rng.choice(cancers)):
            phrase = rng.choice([" ", ", ", " / ", " - ", " with ", " and "]).join(
                rng.sample([rng.choice(terms), other], 2)
            )
            assert diagnosis_of(phrase) not in BENIGN, phrase
            assert other != unknown or diagnosis_of(phrase) is None, phrase


def test_likely_answers_are_offered_for_a_slip():
    assert (diagnosis_of("melanomma"), likely_diagnoses("melanomma")[0]) == (None, "melanoma")


def test_nothing_benign_is_offered_for_an_unknown_word():
    for term, _ in terms_in("diagnoses.csv"):
        if diagnosis_of(term) in BENIGN and len(term) < 12:
            assert set(likely_diagnoses(f"{term}x") + likely_diagnoses(f"qzx {term}")).isdisjoint(BENIGN), term
