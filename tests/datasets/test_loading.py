import shutil

import numpy as np
import pytest
from PIL import Image

import melanalysis as ma
from tests.samples import disc, painted, write_class_folders, write_lesions, write_mask, write_photograph


@pytest.mark.parametrize(
    "pairs",
    [
        {"a_orig.jpg": "a_contour.png", "a_2_orig.jpg": "a_2_contour.png"},
        {"img/a1.jpg": "mask/a1.png", "img/a10.jpg": "mask/a10.png"},
        {"A.JPG": "a_Segmentation.png", "b.png": "mask_b.png"},
        {"melanoma/x/a.jpg": "melanoma/x/a_mask.png", "melanoma/y/a.jpg": "melanoma/y/a_mask.png"},
        {"images/nevus/1.jpg": "masks/nevus/1.png", "images/melanoma/1.jpg": "masks/melanoma/1.png"},
    ],
)
def test_each_photograph_gets_its_own_mask(tmp_path, pairs):
    for radius, (photograph, mask) in enumerate(pairs.items(), start=10):
        write_photograph(tmp_path / photograph)
        write_mask(tmp_path / mask, radius)
    found = {lesion.image: lesion.mask.read() for lesion in ma.load(tmp_path)}
    assert found == {photograph: (tmp_path / mask).read_bytes() for photograph, mask in pairs.items()}


@pytest.mark.parametrize(
    ("photographs", "masks", "reason"),
    [
        (["x/a.jpg", "y/a.jpg"], ["masks/a.png"], "could belong to"),
        (["a.jpg"], ["a_mask.png", "a_seg.png"], "2 different masks"),
        (["nevus/a.jpg"], ["melanoma/a_mask.png"], "no readable photograph"),
    ],
)
def test_a_doubtful_mask_is_not_guessed(tmp_path, photographs, masks, reason):
    for photograph in photographs:
        write_photograph(tmp_path / photograph)
    for radius, mask in enumerate(masks, start=10):
        write_mask(tmp_path / mask, radius)
    dataset = ma.load(tmp_path)
    assert {lesion.mask for lesion in dataset} == {None}
    assert [skip.file for skip in dataset.skipped if reason in skip.reason] == masks


def test_a_smooth_photograph_is_not_taken_for_the_mask_of_its_namesake(tmp_path):
    for folder, grain in (("x", 0), ("y", 20)):
        pixels = painted(disc(64, 10)) + np.random.default_rng(0).integers(-grain, grain + 1, (64, 64, 3))
        (tmp_path / folder).mkdir()
        Image.fromarray(pixels.astype(np.uint8)).save(tmp_path / folder / "a.jpg")
    dataset = ma.load(tmp_path)
    assert [(lesion.image[0], lesion.mask) for lesion in dataset] == [("x", None), ("y", None)]
    assert dataset.skipped == ()


def test_a_zip_reads_as_its_folder_does(tmp_path):
    folder = write_class_folders(tmp_path / "set", 2, 3)
    table = ma.load(shutil.make_archive(tmp_path / "packed", "zip", folder)).table()
    assert table.equals(ma.load(folder).table())
    assert table.diagnosis.tolist() == ["melanoma"] * 2 + ["nevus"] * 3


def test_copies_and_a_patients_photographs_form_groups(tmp_path):
    write_lesions(tmp_path, "a", "b", "patient 7 arm", "patient 07 leg")
    shutil.copy(tmp_path / "a.png", tmp_path / "z.png")
    groups = ma.load(tmp_path).table().groupby("group").image.agg(list)
    assert sorted(groups) == [["a.png", "z.png"], ["b.png"], ["patient 07 leg.png", "patient 7 arm.png"]]


@pytest.mark.parametrize(
    ("file", "spoil", "reason"),
    [
        ("m0.png", lambda path: path.write_bytes(b"not a picture"), "damaged"),
        ("m0.png", lambda path: path.write_bytes(b""), "damaged"),
        ("m0.png", lambda path: path.write_bytes(path.read_bytes()[:900]), "cut short"),
        ("m0.png", lambda path: Image.linear_gradient("L").save(path), "greyscale"),
        ("m0_mask.png", lambda path: Image.new("L", (64, 64)).save(path), "mask is empty"),
        ("m0_mask.png", lambda path: Image.open(path).resize((64, 32)).save(path), "shapes differ"),
        ("m0_mask.png", lambda path: write_mask(path, radius=1), "under 20 pixels"),
    ],
)
def test_a_bad_file_gets_its_reason_and_the_rest_load(tmp_path, file, spoil, reason):
    spoil(write_class_folders(tmp_path, 2, 2) / "melanoma" / file)
    cohort = ma.measure(tmp_path)
    assert [x.image for x in cohort.lesions] == ["melanoma/m1.png", "nevus/n0.png", "nevus/n1.png"]
    assert any(skip.file.startswith("melanoma/m0") and reason in skip.reason for skip in cohort.skipped)


@pytest.mark.parametrize("analyse", [ma.evaluate, ma.trials])
@pytest.mark.parametrize(
    ("melanomas", "nevi", "message"),
    [
        (0, 0, "no photographs"),
        (6, 0, "only melanomas"),
        (0, 6, "no melanomas"),
        (2, 6, "Too few.*from 2, and others from 6"),
    ],
)
def test_too_little_to_learn_from(tmp_path, analyse, melanomas, nevi, message):
    with pytest.raises(ma.MelanalysisError, match=message):
        analyse(write_class_folders(tmp_path, melanomas, nevi))


@pytest.mark.parametrize("analyse", [ma.evaluate, ma.trials])
def test_five_of_each_are_enough(tmp_path, analyse):
    assert analyse(write_class_folders(tmp_path, 5, 5), bin_width=16, trials=2).auc.value == 1


def test_a_damaged_zip(tmp_path):
    (tmp_path / "set.zip").write_bytes(b"PK\x03\x04 and no more")
    with pytest.raises(ma.MelanalysisError, match="zip is damaged"):
        ma.load(tmp_path / "set.zip")
