import json

import numpy as np
import pytest
from PIL import Image

import melanalysis as ma
from tests.samples import disc, write_photograph

SQUARE = [[20, 10], [40, 10], [40, 30], [20, 30]]
RULER = [[0, 60], [60, 60], [60, 63], [0, 63]]


def labelme(*shapes):
    shapes = [{"label": label, "points": points, "shape_type": "polygon"} for label, points in shapes]
    return json.dumps({"imagePath": "a.png", "imageWidth": 64, "imageHeight": 64, "shapes": shapes})


FILES = {
    "a.json": labelme(("ruler", RULER), ("Lesion", SQUARE)),
    "annotations/instances.json": json.dumps(
        {
            "images": [{"id": 4, "file_name": "a.png", "width": 128, "height": 128}],
            "categories": [{"id": 1, "name": "spot"}],
            "annotations": [{"image_id": 4, "category_id": 1, "segmentation": [(2 * np.ravel(SQUARE)).tolist()]}],
        }
    ),
    "annotations.xml": '<annotations><image name="a.png" width="64" height="64">'
    '<polygon label="lesion" points="20,10;40,10;40,30;20,30"/></image></annotations>',
    "a.png.geojson": json.dumps(
        {"features": [{"geometry": {"type": "Polygon", "coordinates": [SQUARE]}, "properties": {}}]}
    ),
}


@pytest.mark.parametrize("name", FILES)
def test_an_outline_becomes_the_border(tmp_path, name):
    write_photograph(tmp_path / "a.png")
    (tmp_path / name).parent.mkdir(exist_ok=True)
    (tmp_path / name).write_text(FILES[name])
    (lesion,) = ma.load(tmp_path)
    assert (lesion.border_kind, lesion.read_mask().resize((64, 64), 0).getbbox()) == ("given", (20, 10, 40, 30))


def test_labels_that_are_diagnoses_go_with_their_own_outlines(tmp_path):
    write_photograph(tmp_path / "a.png")
    (tmp_path / "a.json").write_text(labelme(("melanoma", SQUARE), ("nevus", (np.add(SQUARE, (0, 28))).tolist())))
    assert [(x.diagnosis, x.read_mask().getbbox()[1]) for x in ma.load(tmp_path)] == [("melanoma", 10), ("nevus", 38)]


@pytest.mark.parametrize(
    ("content", "reason"),
    [(labelme(("x", SQUARE), ("y", RULER)), "not taken for lesions"), ('{"shapes": [', "damaged")],
)
def test_what_is_unclear_is_reported(tmp_path, content, reason):
    write_photograph(tmp_path / "a.png")
    (tmp_path / "a.json").write_text(content)
    dataset = ma.load(tmp_path)
    assert dataset[0].mask is None and reason in dataset.skipped[0].reason


def test_a_mask_with_a_second_class_is_refused(tmp_path):
    write_photograph(tmp_path / "a.png")
    levels = disc(64, 10).astype(np.uint8)
    levels[56:] = 255
    Image.fromarray(levels).save(tmp_path / "a_mask.png")
    assert "more than one thing" in ma.load(tmp_path)[0].mask_problem


def test_labelme_folders(tmp_path):
    for name in ("melanoma/a_json", "nevus/b_json"):
        for picture in ("img", "label_viz"):
            write_photograph(tmp_path / name / f"{picture}.png")
        Image.fromarray(disc(64, 10)).save(tmp_path / name / "label.png")
    assert [(x.diagnosis, x.border_kind) for x in ma.load(tmp_path)] == [("melanoma", "given"), ("nevus", "given")]
