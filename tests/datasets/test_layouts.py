"""Public collections load as they come: the real ones where they are at hand, else small made-up copies."""

import shutil
import zipfile
from collections import Counter

import openpyxl
import pytest
from PIL import Image

import melanalysis as ma
from melanalysis.datasets.diagnoses import stage_of
from melanalysis.datasets.reading.sheets import read_sheets
from melanalysis.errors import AmbiguityError
from tests.samples import disc, labelled_by, painted, write_mask, write_photograph


def problems(dataset):
    return [skip for skip in dataset.skipped if not skip.clutter]


def test_ph2(tmp_path):
    workbook = openpyxl.Workbook()
    for row in (
        [None, "Legends"],
        [None, "Asymmetry", "0 - Fully symmetric", "1 - Symmetric in 1 axis", "2 - Fully asymmetric"],
        [],
        [None, None, "Clinical Diagnosis", None, None, None, "Colors"],
        ["Image Name", "Histological Diagnosis", "Common Nevus", "Atypical Nevus", "Melanoma", "Asymmetry", "Red"],
        ["IMD002", None, "X", None, None, 0, "X"],
        ["IMD003", None, None, "X", None, 1, None],
        ["IMD004", "Lentigo Maligna", None, None, "X", 2, "X"],
    ):
        workbook.active.append(row)
    workbook.save(tmp_path / "PH2_dataset.xlsx")
    for name in ("IMD002", "IMD003", "IMD004"):
        folder = tmp_path / "PH2 Dataset images" / name
        write_photograph(folder / f"{name}_Dermoscopic_Image/{name}.bmp")
        write_mask(folder / f"{name}_lesion/{name}_lesion.bmp")
        Image.fromarray(disc(64, 10)).convert("L").save(folder / f"{name}_lesion/{name}_lesion.jpg")
        Image.open(photograph := folder / f"{name}_Dermoscopic_Image/{name}.bmp").save(
            photograph.with_suffix(".jpg"), quality=98, subsampling=0
        )
        write_mask(folder / f"{name}_roi/{name}_R1_Label4.bmp", 5)
        Image.fromarray(painted(disc(64, 6), (255, 0, 0), (0, 0, 0))).save(folder / f"{name}_roi/{name}_R2_Label3.bmp")
    dataset = ma.load(tmp_path)
    assert [lesion.diagnosis for lesion in dataset] == ["nevus", "dysplastic-nevus", "melanoma"]
    assert all(lesion.mask.path.endswith("_lesion.bmp") for lesion in dataset)
    assert stage_of(dataset[2].label) == "in situ"
    assert not problems(dataset)


def test_med_node(tmp_path):
    for name in ("melanoma/2016.jpg", "naevus/19085.jpg", "naevus/21457.jpg"):
        write_photograph(tmp_path / "complete_mednode_dataset" / name, radius=30)
    assert [(x.diagnosis, x.mask) for x in ma.load(tmp_path)] == [("melanoma", None), ("nevus", None), ("nevus", None)]


def test_derm7pt(tmp_path):
    for name in ("NEL/Nel025.jpg", "NEL/Nel026.jpg", "A1l/Aal001.JPG", "A1l/Aal002.jpg"):
        write_photograph(tmp_path / "release_v0/images" / name)
    (meta := tmp_path / "release_v0/meta").mkdir()
    (meta / "train_indexes.csv").write_text("indexes\n0\n1\n")
    (meta / "meta.csv").write_text(
        "case_num,diagnosis,seven_point_score,vascular_structures,management,clinic,derm,case_id,notes\n"
        "1,melanoma (in situ),3,absent,excision,NEL/NEL025.JPG,NEL/nel026.jpg,,\n"
        "2,clark nevus,0,dotted,no further examination,A1L/aal001.jpg,a1l/AAL002.JPG,,\n"
    )
    with pytest.raises(AmbiguityError, match="--kind with one of: clinical, dermoscopic"):
        ma.load(tmp_path)
    beside = [(x.image[-10:], x.other_kind[0].image[-10:]) for x in ma.load(tmp_path, kind="clinical")]
    assert beside == [("Aal001.JPG", "Aal002.jpg"), ("Nel025.jpg", "Nel026.jpg")]
    found = [(x.image[-10:], x.diagnosis, stage_of(x.label)) for x in ma.load(tmp_path, image_column="derm")]
    assert found == [("Aal002.jpg", "dysplastic-nevus", ""), ("Nel026.jpg", "melanoma", "in situ")]


def test_waterloo_as_downloaded(tmp_path):
    for number, label in ((1, "melanoma"), (2, "notmelanoma")):
        root = tmp_path / str(number)
        for radius, source in enumerate(("dermIS", "dermquest"), start=8 + 2 * number):
            folder = root / f"Skin Image Data Set-{number}/skin_data" / label / source
            write_photograph(folder / "7_orig.jpg")
            write_mask(folder / "7_contour.png", radius)
            (folder / "Thumbs.db").write_bytes(b"x")
        shutil.make_archive(tmp_path / f"downloads/skin_image_data_set-{number}", "zip", root)
    both = ma.load(tmp_path / "downloads")
    assert [lesion.diagnosis for lesion in both] == ["melanoma", "melanoma", "other", "other"]
    assert all(lesion.image.endswith(lesion.mask.members[0].replace("contour.png", "orig.jpg")) for lesion in both)
    for number, diagnosis in ((1, "melanoma"), (2, "other")):
        alone = ma.load(tmp_path / f"downloads/skin_image_data_set-{number}.zip")
        assert [lesion.diagnosis for lesion in alone] == [diagnosis] * 2


@pytest.mark.parametrize(("folder", "counts"), [("isic-2017", (124, 34, 396)), ("full-size", (1, 1, 1))])
def test_isic_2017(real_data, folder, counts):
    dataset = ma.load(real_data / folder)
    expected = dict(zip(("melanoma", "seborrheic-keratosis", "nevus"), counts, strict=True))
    assert Counter(lesion.diagnosis for lesion in dataset) == expected
    assert all(lesion.mask for lesion in dataset)
    assert not problems(dataset)


def test_a_slice_of_ham10000(real_data, tmp_path):
    with zipfile.ZipFile(real_data / "ham10000.zip") as whole, zipfile.ZipFile(tmp_path / "slice.zip", "w") as part:
        for name in whole.namelist():
            if name.endswith((".csv", "00.jpg", "00_segmentation.png")):
                part.writestr(name, whole.read(name))
    dataset = ma.load(tmp_path / "slice.zip")
    meant = {"mel": "melanoma", "nv": "nevus", "bcc": "bcc", "akiec": "other-cancer", "vasc": "vascular"}
    assert len(dataset) == 100
    assert all(x.mask and x.diagnosis == meant.get(dataset.rows[x.id]["dx"], "other") for x in dataset)


def test_milk10k(real_data):
    dataset = ma.load(real_data / "milk10k", kind="dermoscopic")
    counts = Counter(lesion.diagnosis for lesion in dataset)
    assert (len(dataset), counts["melanoma"] + counts["metastasis"], counts["nevus"], counts[None]) == (
        1446,
        325,
        527,
        0,
    )
    assert [counts[name] for name in ("bcc", "scc", "actinic-keratosis", "metastasis")] == [72, 29, 4, 9]
    assert {
        (dataset.rows[x.id]["image_type"], *(dataset.rows[o.id]["image_type"] for o in x.other_kind)) for x in dataset
    } == {("dermoscopic", "clinical: close-up")}
    assert {x.stage for x in dataset if x.melanoma} == {"in situ", "invasive"}
    assert not problems(dataset)


def test_milk10k_parts_bowens_disease_from_actinic_keratosis(real_data):
    dataset = ma.load(real_data / "milk10k-carcinomas", kind="dermoscopic")
    assert Counter(lesion.diagnosis for lesion in dataset) == {"bcc": 320, "scc": 222, "actinic-keratosis": 48}


TABLES = {
    "ISBI2016_ISIC_Part3_Training_GroundTruth": {"other": 727, None: 173},
    "ISIC_2019_Training_GroundTruth": {
        "melanoma": 388, "nevus": 1080, "bcc": 270, "scc": 54, "actinic-keratosis": 59, "vascular": 17, "other": 243,
    },
    "ISIC_2020_Training_GroundTruth": {"melanoma": 60, "nevus": 434, "seborrheic-keratosis": 14, "other": 2253},
    "isic-archive-benign-metadata": {
        "nevus": 710, "dysplastic-nevus": 297, "seborrheic-keratosis": 6, "vascular": 8, "other": 536,
    },
    "isic-archive-melanoma-metadata": {"melanoma": 481, "metastasis": 21},
}  # fmt: skip


@pytest.mark.parametrize("name", TABLES)
def test_isic_label_tables(real_data, name):
    (grid,) = read_sheets(content := (real_data / "label-tables" / f"{name}.csv").read_bytes())
    dataset = labelled_by(content, [f"{row[0]}.jpg" for row in grid if row[0].startswith("ISIC_")])
    assert Counter(lesion.diagnosis for lesion in dataset) == TABLES[name]
    assert dataset.columns()["labels.csv"].patient == ("patient_id" if "patient_id" in grid[0] else None)
