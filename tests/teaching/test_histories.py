import pytest

from melanalysis.datasets.anonymous import exact_diagnosis
from melanalysis.datasets.diagnoses import meaning_of
from melanalysis.teaching.histories import Histories, thickness_band
from tests.samples import cohort_with


@pytest.mark.parametrize(
    ("label", "shown"),
    [
        ("dermatofibroma", "Dermatofibroma"),
        ("DF", "Dermatofibroma"),
        ("Nevus, NOS, Compound", "Nevus, compound"),
        ("Nevus, Spitz", "Nevus, Spitz"),
        ("Melanoma Invasive", "Melanoma, invasive"),
        ("lentigo maligna", "Lentigo maligna, in situ"),
        ("melanoma (0.76 to 1.5 mm)", "Melanoma, invasive"),
        ("MEL", "Melanoma"),
        ("notmelanoma", "Not melanoma"),
    ],
)
def test_the_diagnosis_is_exact(label, shown):
    meaning = meaning_of(label)
    assert exact_diagnosis(label, meaning.diagnosis, meaning.stage) == shown


def test_words_that_are_not_understood_or_were_corrected_are_not_shown():
    for label in ("nevus of Mrs Quill", "dermatofibroma"):
        assert exact_diagnosis(label, "nevus", "") == "Nevus"


def test_thickness_is_given_only_where_its_band_is_certain():
    bands = {"<0.8": "up to 1 mm", ">1.0-2.0": "1 to 2 mm", ">4.0-Inf": "over 4 mm", "2,3 mm": "2 to 4 mm"}
    bands |= {"0.76 to 1.5": "", ">1.5": "", "850": "", "": ""}
    assert {cell: thickness_band(cell) for cell in bands} == bands


def test_only_what_is_ticked_is_told_and_coarsely():
    columns = {"Age": [67] * 9 + [93], "Sex": ["Female"] * 9 + [""], "site": ["upper_back"] * 9 + ["under the tattoo"]}
    told = Histories(cohort_with([1] * 10, **columns).variables)
    lesions = told.variables.lesions
    assert told.available() == ["age", "sex", "site"]
    assert [told.history(lesions[0], ticked) for ticked in ((), ("age", "site"))] == ["", "Age: 60s. Site: upper back."]
    assert told.history(lesions[-1], told.available()) == "Age: 80 or over."


def test_a_thickness_that_is_only_a_limit_is_told_only_within_one_band():
    told = Histories(cohort_with([1] * 5, Breslow=["0.5", "<0.8", ">1.5", "2,3 mm", "0.12 cm"]).variables)
    said = [told.diagnosis(lesion, ["thickness"]).partition(", ")[2] for lesion in told.variables.lesions]
    assert said == ["up to 1 mm thick", "up to 1 mm thick", "", "2 to 4 mm thick", "1 to 2 mm thick"]
