from dataclasses import replace

import pytest

from melanalysis.datasets.diagnoses import meaning_of
from melanalysis.teaching.histories import Histories, exact_diagnosis, thickness_band


@pytest.mark.parametrize(
    ("label", "shown"),
    [
        ("dermatofibroma", "Dermatofibroma"),
        ("DF", "Dermatofibroma"),
        ("Nevus, NOS, Compound", "Nevus, Compound"),
        ("Melanoma Invasive", "Melanoma, invasive"),
        ("lentigo maligna", "Lentigo maligna, in situ"),
        ("melanoma (0.76 to 1.5 mm)", "Melanoma, invasive"),
        ("MEL", "Melanoma"),
        ("notmelanoma", "Not melanoma"),
    ],
)
def test_the_diagnosis_is_exact(practice, label, shown):
    meaning = meaning_of(label)
    assert exact_diagnosis(replace(practice[0], label=label, diagnosis=meaning.diagnosis, stage=meaning.stage)) == shown


def test_words_that_are_not_understood_or_were_corrected_are_not_shown(practice):
    for label in ("nevus of Mrs Quill", "dermatofibroma"):
        assert exact_diagnosis(replace(practice[0], label=label, diagnosis="nevus", stage="")) == "Nevus"


def test_thickness_is_given_only_where_its_band_is_certain():
    bands = {"<0.8": "up to 1 mm", ">1.0-2.0": "1 to 2 mm", ">4.0-Inf": "over 4 mm", "2,3 mm": "2 to 4 mm"}
    bands |= {"0.76 to 1.5": "", ">1.5": "", "850": "", "": ""}
    assert {cell: thickness_band(cell) for cell in bands} == bands


def test_only_what_is_ticked_is_told_and_coarsely(practice):
    rows = [{"Age": "67", "Sex": "Female", "site": "upper_back"}] * 9 + [{"Age": "93", "site": "under the tattoo"}]
    lesions = [replace(x, columns=row, group=x.id) for x, row in zip(practice, rows, strict=False)]
    told = Histories(lesions)
    assert told.available() == ["age", "sex", "site"]
    assert [told.history(lesions[0], ticked) for ticked in ((), ("age", "site"))] == ["", "Age: 60s. Site: upper back."]
    assert told.history(lesions[-1], told.available()) == "Age: 80 or over."
