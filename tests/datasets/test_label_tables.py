import openpyxl
import pytest

import melanalysis as ma
from melanalysis.errors import AmbiguityError
from tests.samples import write_lesions

PLAIN = "image,patient,diagnosis\na1.png,7,melanoma\na2.png,7,nevus\né3.png,8,seborrheic keratosis\n"
DIAGNOSES = ["melanoma", "nevus", "seborrheic-keratosis"]


@pytest.fixture(scope="module")
def photographs(tmp_path_factory):
    return write_lesions(tmp_path_factory.mktemp("photographs"), "a1", "a2", "é3")


@pytest.fixture
def read(photographs, tmp_path):
    def read(content, **options):
        (tmp_path / "labels.csv").write_bytes(content if isinstance(content, bytes) else content.encode())
        return ma.load(photographs, tmp_path / "labels.csv", **options)

    return read


def assert_read_as_plain(dataset):
    first, second, third = dataset
    assert [lesion.diagnosis for lesion in dataset] == DIAGNOSES
    assert first.group == second.group != third.group


SPELLINGS = {
    "plain": PLAIN,
    "semicolons": PLAIN.replace(",", ";").replace("\n", "\r\n").encode("utf-8-sig"),
    "tabs": PLAIN.replace(",", "\t").encode("utf-16"),
    "windows": PLAIN.encode("cp1252"),
    "title and gaps": "Skin clinic, 2024\n\n" + PLAIN.replace("\n", "\n,,\n"),
    "capitals and spaces": PLAIN.upper().replace(",", " , "),
    "no extension": PLAIN.replace(".png", ""),
    "another extension and folder": PLAIN.replace(".png", ".jpg").replace("\na", "\nC:\\photos\\a"),
    "rows without a file": PLAIN.replace("\na1", "\na0.png,1,nevus\na1") + "a9.png,2,melanoma\n",
    "patient as a decimal": PLAIN.replace("7,n", "7.0,n"),
    "patient with zeros": PLAIN.replace("7,n", "007,n"),
    "patient with separators": PLAIN.replace("7,m", '"1,007.00",m').replace("7,n", "1007,n"),
    "one-hot": "image,patient,MEL,NV,SK\na1,7,1.0,0.0,0.0\na2,7,0.0,1.0,0.0\né3,8,0.0,0.0,1.0\n",
    "one-hot, other numerals": "image;patient;MEL;SK\na1;7;1,000;0\na2;7;0.00E+00;0\né3;8;0;1.00E+00\n",
    "one-hot with a total": "image,patient,MEL,SK\na1,7,1,0\na2,7,0,0\né3,8,0,1\nTotal,,12,30\n",
    "lesion numbers restart": "img_id,patient_id,lesion_id,diagnostic\na1,P1,1,MEL\na2,P1,2,NEV\né3,P2,1,SEK\n",
    "lesions only": "image_id,lesion_id,dx\na1,L1,mel\na2,L1,nv\né3,L2,sk\n",
    "pathology first": "file,pt,clinical diagnosis,histology\na1,7,nevus,MEL\na2,7,MEL,nevus\né3,8,MEL,SK\n",
}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_one_table_however_it_is_saved(read, spelling):
    assert_read_as_plain(read(SPELLINGS[spelling]))


def test_a_workbook_inside_the_folder_with_a_merged_patient(tmp_path):
    workbook = openpyxl.Workbook()
    sheet = workbook.create_sheet("Labels")
    for line in PLAIN.splitlines():
        sheet.append([int(cell) if cell.isdigit() else cell for cell in line.split(",")])
    sheet.move_range("A1:C4", rows=1, cols=1)
    sheet.merge_cells("C3:C4")
    workbook.save(write_lesions(tmp_path, "a1", "a2", "é3") / "labels.xlsx")
    assert_read_as_plain(ma.load(tmp_path))


@pytest.mark.parametrize(
    ("table", "expected"),
    [
        ("a1,melanoma\na2,nevus\né3,SK\n", DIAGNOSES),
        ("image,melanoma\na1,yes\na2,no\né3,\n", ["melanoma", "other", None]),
        ("image,label\na1,1\na2,0\né3,0\n", ["melanoma", "other", "other"]),
        ("image,MEL,SK\na1,1,0\na2,#REF!,0\né3,0,0\na4,0,1\n", ["melanoma", None, "nevus"]),
        ("image,label\na1,1\na2,0\né3,2\n", [None, None, None]),
        ("image,diagnosis\na1,melanoma\na1,nevus\na2,nevus\né3,melanoma?\n", [None, "nevus", None]),
    ],
)
def test_what_is_a_diagnosis_and_what_is_not_guessed(read, table, expected):
    assert [lesion.diagnosis for lesion in read(table)] == expected


@pytest.mark.parametrize("column", ["patient 1 1", "biopsied no yes", "site arm leg", "age 40 50"])
def test_a_lone_column_about_something_else_is_no_diagnosis(tmp_path, column):
    write_lesions(tmp_path, "melanoma/a1", "nevus/a2")
    (tmp_path / "extra.csv").write_text("image,{}\na1,{}\na2,{}\n".format(*column.split()))
    assert [lesion.diagnosis for lesion in ma.load(tmp_path)] == ["melanoma", "nevus"]


def test_a_table_that_contradicts_the_folder_gives_no_diagnosis(tmp_path):
    write_lesions(tmp_path, "nevus/a1", "melanoma/a2")
    (tmp_path / "labels.csv").write_text("image,diagnosis\na1,melanoma\na2,melanoma\n")
    assert [(x.diagnosis, x.label) for x in ma.load(tmp_path)] == [("melanoma", "melanoma"), (None, "melanoma / nevus")]


def test_two_columns_of_photographs_are_a_question(read):
    table = "before,after,diagnosis\na1,a2,melanoma\n"
    with pytest.raises(AmbiguityError, match="--image-column with one of: before, after"):
        read(table)
    assert [lesion.diagnosis for lesion in read(table, image_column="After")] == ["melanoma", None]
    with pytest.raises(ma.MelanalysisError, match="--image-column with one of"):
        read(table, image_column="photo")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "None of its columns"),
        ("image,dx\nz9,mel\n", "such as a1.png"),
        (b"PK\x03\x04 cut", "damaged"),
        (PLAIN.replace("nevus", "ne\0vus"), "damaged"),
    ],
)
def test_a_useless_table_says_why(read, content, message):
    with pytest.raises(ma.MelanalysisError, match=message):
        read(content)
