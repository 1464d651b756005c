"""ICD-10 and ICD-O, in one cell and across columns."""

import pytest

from melanalysis.datasets.diagnoses import diagnosis_of
from tests.samples import labelled_by

IN_SITU, INVASIVE = "melanoma in situ", "melanoma invasive"
CODES = {
    "bcc": ["C44.319", "C44.01", "C44.1121", "C44519", "BCC, C44.3", "C44.3 M8090/3"],
    "scc": ["C44.329", "C44.42", "c44.622", "D04.3", "8081/2"],
    "other-cancer": ["C44.131", "C44.599", "C4A.3"],
    "melanoma": ["C44.5 8720/3", "melanoma C44.5", "C44.5 8743/2"],
    "nevus": ["8720/0, C44.6"],
    None: ["C44", "C44.5", "C445", "C44.300", "nevus C44.5", "melanoma C44.319", "C44.319 8720/0", "8720", "8720/1"],
}


@pytest.mark.parametrize(("text", "expected"), [(text, meant) for meant, texts in CODES.items() for text in texts])
def test_a_site_is_no_diagnosis(text, expected):
    assert diagnosis_of(text) == expected


@pytest.mark.parametrize(
    ("titles", "rows", "expected"),
    [
        (
            "topography,morphology,behaviour",
            ["C44.2,8721,3", "C44.7,8720,2", "C44.7,8760,0", "C44.3,8090,3", "C44.3,8720,1", "C44.3,8720,"],
            [INVASIVE, IN_SITU, "nevus", "bcc", None, None],
        ),
        (
            "Primary Site,Histologic Type ICD-O-3,Behavior code ICD-O-3",
            ["C445,8743,Malignant", "C443,8742,In situ", "C443,8720,Benign"],
            [INVASIVE, IN_SITU, "nevus"],
        ),
        ("Lokalisation,Morphologie,Dignität", ["C44.51,M-8720,/3", "C44.52,8720,0"], [INVASIVE, "nevus"]),
        ("ICD,morphology", ["C44.5,M87203", "C44.5,8720/0"], [INVASIVE, "nevus"]),
        ("morphology,behaviour", ["melanoma,2", "nevus,0", "nevus,3", "8720/0,3"], [IN_SITU, "nevus", None, None]),
        ("topography,morphology", ["C44.5,8720", "C44.5,8743"], [None, None]),
        ("code,diagnosis", ["C44.5,melanoma", "C44.3,nevus"], ["melanoma", "nevus"]),
        ("ICD-10,diagnosis", ["C44.3,BCC", "C44.3,benign", "C44.3,", "C44.722,"], ["bcc", None, None, "scc"]),
        ("diagnosis,morphology", ["nevus,papule", "melanoma,plaque"], ["nevus", "melanoma"]),
    ],
)
def test_columns_of_a_registry(titles, rows, expected):
    images = [f"p{number}.jpg" for number in range(len(rows))]
    text = "\n".join([f"image,{titles}", *map(",".join, zip(images, rows, strict=True))])
    dataset = labelled_by(text.encode(), images)
    assert [x.diagnosis and f"{x.diagnosis} {x.stage}".strip() for x in dataset] == expected
