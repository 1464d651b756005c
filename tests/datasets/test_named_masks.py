"""Masks that only a label table ties to their photographs."""

import numpy as np
import pytest
from PIL import Image

import melanalysis as ma
from melanalysis.datasets.reading.importing import read_source
from tests.samples import disc, painted, write_mask, write_photograph


def load(folder, table, masks):
    """Two photographs, ``1`` and ``2``, with masks by name: each an array, or the radius of a disc."""
    for stem in "12":
        write_photograph(folder / f"images/{stem}.jpg")
    (folder / "masks").mkdir()
    for name, mask in masks.items():
        Image.fromarray(disc(64, mask) if isinstance(mask, int) else mask).save(folder / "masks" / name)
    (folder / "labels.csv").write_text(table)
    return ma.load(folder)


def radii(dataset):
    return [round(np.sqrt(np.count_nonzero(x.read_mask()) / np.pi)) if x.mask else None for x in dataset]


@pytest.mark.parametrize(
    ("title", "first", "second", "ending"),
    [
        ("seg_filename", "1_reader4_f00d", "2_reader4_beef", ".png"),
        ("Maske", "kx", "ky", ".png"),
        ("mask", "kx", "ky", ""),
        ("mask", "2", "1", ".png"),
    ],
)
def test_a_table_names_each_photographs_mask(tmp_path, title, first, second, ending):
    table = f"image,{title},diagnosis\n1.jpg,{first}{ending},melanoma\n2.jpg,{second}{ending},nevus\n"
    dataset = load(tmp_path, table, {f"{first}.png": 8, f"{second}.png": 12})
    assert (radii(dataset), [x.diagnosis for x in dataset]) == ([8, 12], ["melanoma", "nevus"])
    assert not dataset.skipped


def test_masks_in_colour_are_not_taken_for_photographs(tmp_path):
    masks = {name: painted(disc(64, size), (128, 0, 0), (0, 0, 0)) for name, size in (("kx.png", 8), ("ky.png", 12))}
    dataset = load(tmp_path, "image_file,mask_file,diagnosis\n1.jpg,kx.png,melanoma\n2.jpg,ky.png,nevus\n", masks)
    assert (radii(dataset), [x.diagnosis for x in dataset]) == ([8, 12], ["melanoma", "nevus"])


@pytest.mark.parametrize(
    ("table", "radius"),
    [
        ("image,mask,diagnosis\n1.jpg,kx.png,nevus\n1.jpg,ky.png,nevus\n", 10),
        ("image,mask,diagnosis\n1.jpg,kx.png,nevus\n1.jpg,ky.png,nevus\n1.jpg,kz.png,nevus\n", 11),
        ("image,mask A,mask B,diagnosis\n1.jpg,kz.png,ky.png,nevus\n", 12),
    ],
)
def test_opinions_on_one_lesion_count_once(tmp_path, table, radius):
    dataset = load(tmp_path, table, {"kx.png": 10, "ky.png": 11, "kz.png": 12})
    assert (radii(dataset), dataset[0].diagnosis) == ([radius, None], "nevus")
    assert sum("Another opinion" in skip.reason for skip in dataset.skipped) == table.count(".png") - 1


APART = {"kx.png": disc(64, 6, (16, 16)), "ky.png": disc(64, 9, (44, 44))}


def test_masks_that_lie_apart_in_rows_of_their_own_are_two_lesions(tmp_path):
    dataset = load(tmp_path, "image,mask,diagnosis\n1.jpg,kx.png,melanoma\n1.jpg,ky.png,nevus\n", APART)
    assert (radii(dataset), [x.diagnosis for x in dataset]) == ([6, 9, None], ["melanoma", "nevus", None])


@pytest.mark.parametrize(
    ("table", "masks", "problem"),
    [
        ("image,mask\n1.jpg,kx.png\n1.jpg,ky.png\n", {"kx.png": 5, "ky.png": 20}, "overlap"),
        ("image,mask A,mask B\n1.jpg,kx.png,ky.png\n", APART, "share a row"),
        ("image,mask\n1.jpg,kx.png\n", {"kx.png": disc(64, 9)[:48]}, "shapes differ"),
    ],
)
def test_a_lesion_whose_masks_cannot_be_used_waits_for_a_border(tmp_path, table, masks, problem):
    first, _ = load(tmp_path, table, masks)
    assert first.border_kind == "unusable" and problem in first.mask_problem


def test_other_columns_name_no_mask(tmp_path):
    table = "image,age,mask area,hair mask\n1.jpg,54,54,54.png\n2.jpg,61,61,\n"
    assert radii(load(tmp_path, table, {"54.png": 8, "1.png": 12})) == [12, None]


def test_a_mask_that_is_not_there_is_reported(tmp_path):
    dataset = load(tmp_path, "image,mask\n1.jpg,kx.png\n2.jpg,ky.png\n", {"kx.png": 8})
    assert radii(dataset) == [8, None] and "“ky.png”" in dataset.skipped[0].reason


def test_named_masks_may_come_after_their_photographs(tmp_path):
    write_photograph(tmp_path / "first/1.jpg")
    write_mask(tmp_path / "later/kx.png", 8)
    (tmp_path / "later/masks.csv").write_text("image,mask\n1.jpg,kx.png\n")
    assert radii(read_source(tmp_path / "later", adding_to=ma.load(tmp_path / "first"))) == [8]
