"""Roboflow's exports hold altered copies of each photograph, which only their names give away."""

import pytest

import melanalysis as ma
from melanalysis.datasets.groups import lesions_in_names
from tests.samples import write_photograph

A, B, C = "0a" * 16, "1b" * 16, "Xy3" * 6 + "Qz"


@pytest.mark.parametrize(
    ("images", "lesions"),
    [
        ([f"train/a_jpg.rf.{A}.jpg", f"valid/a_jpg.rf.{B}.jpg", f"test/images/a_JPG.rf.{C}.png"], 1),
        ([f"train/a_png.rf.{A}.jpg", f"train/a_png_jpg.rf.{B}.jpg", f"train/a.rf.{C}.jpg", "originals/a.png"], 1),
        ([f"a_jpeg.rf.{A}.jpg", f"a_jpeg-rf-{A}_jpg.rf.{B}.jpg"], 1),
        ([f"a_jpg.rf.{A}.jpg", f"b_jpg.rf.{A}.jpg", "c_rf_1.jpg", "c_rf_20.jpg"], 4),
        ([f"{stem}_jpg.rf.{copy}.jpg" for stem in ("D16", "D16_2", "D16_3") for copy in (A, B, C)], 1),
    ],
)
def test_copies_share_a_name_before_the_suffix(images, lesions):
    assert len(set(lesions_in_names(images))) == lesions


def test_copies_stay_in_one_group_across_the_splits(tmp_path):
    for split, copy in (("train", A), ("valid", B), ("test", C)):
        write_photograph(tmp_path / split / "melanoma" / f"a_jpg.rf.{copy}.png")
        write_photograph(tmp_path / split / "nevus" / f"b_jpg.rf.{copy}.png")
    groups = ma.load(tmp_path).table().groupby("group").diagnosis.agg(list)
    assert sorted(groups) == [["melanoma"] * 3, ["nevus"] * 3]
