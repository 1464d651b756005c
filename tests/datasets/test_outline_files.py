import json

import numpy as np
import pytest
from PIL import ExifTags, Image, ImageDraw

import melanalysis as ma
from tests.samples import BROWN, disc, painted, write_photograph

BOX = [[20, 10], [40, 10], [40, 30], [20, 30]]
OUTLINE = [[20, 10], [40, 10], [40, 24], [34, 30], [20, 30]]
LOWER = np.add(OUTLINE, (0, 28)).tolist()
RULER = [[0, 60], [60, 58], [60, 63], [0, 63]]
BOUNDS = (20, 10, 40, 30)


def labelme(*shapes, size=(64, 64), group=None):
    shapes = [{"label": label, "points": xy, "shape_type": "polygon", "group_id": group} for label, xy in shapes]
    return json.dumps({"imagePath": "a.png", "imageWidth": size[0], "imageHeight": size[1], "shapes": shapes})


def coco(*segmentations, size=(64, 64), image_id=4, **more):
    images = [{"id": 4, "file_name": "a.png", "width": size[0], "height": size[1]}]
    annotations = [{"image_id": image_id, "category_id": 1, "segmentation": own} for own in segmentations]
    return json.dumps({"images": images, "categories": [{"id": 1, "name": "spot"}], "annotations": annotations, **more})


def cvat(*outlines, more=""):
    points = [";".join(f"{x},{y}" for x, y in outline) for outline in outlines]
    polygons = "".join(f'<polygon label="lesion" points="{own}" {more}/>' for own in points)
    return f'<annotations><image name="a.png" width="64" height="64">{polygons}</image></annotations>'


def qupath(*shapes):
    features = [
        {"geometry": {"type": "Polygon", "coordinates": [[*xy, xy[0]]]}, "properties": {"classification": named}}
        for named, xy in shapes
    ]
    return json.dumps({"features": features})


def yolo(number, outline, size=(64, 64)):
    return f"{number} " + " ".join(f"{place:.6f}" for place in np.divide(outline, size).ravel()) + "\n"


def flat(outline, scale=1):
    return np.multiply(outline, scale).ravel().tolist()


def load(folder, files, photograph="a.png"):
    if photograph:
        write_photograph(folder / photograph)
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(content)
    return ma.load(folder)


def write_turned(path, turn):
    """96 × 64 as it is stored, with the lesion at OUTLINE."""
    stored = Image.fromarray(painted(np.zeros((64, 96), bool)))
    ImageDraw.Draw(stored).polygon(flat(OUTLINE), BROWN)
    noise = np.random.default_rng(0).integers(0, 6, (64, 96, 3), np.uint8)
    (exif := Image.Exif())[ExifTags.Base.Orientation] = turn
    Image.fromarray(stored + noise).save(path, exif=exif)


def lies_on_the_lesion(lesion):
    inside, dark = np.asarray(lesion.read_mask()) > 0, np.asarray(lesion.read_photograph())[..., 0] < 175
    return lesion.border_kind == "given" and (inside & dark).sum() > 0.85 * (inside | dark).sum()


FILES = {
    "a.json": labelme(("ruler", RULER), ("Lesion", OUTLINE)),
    "annotations/instances.json": coco([flat(OUTLINE, 2)], size=(128, 128)),
    "via.json": coco(flat(OUTLINE), flat(OUTLINE), image_id="4"),
    "annotations.xml": cvat(OUTLINE),
    "a.png.geojson": qupath((None, OUTLINE)),
    "labels/a.txt": yolo(0, OUTLINE),
    "a.txt": yolo(3, OUTLINE).replace("\n", " 0.93\r\n"),
}


@pytest.mark.parametrize("name", FILES)
def test_an_outline_becomes_the_border(tmp_path, name):
    (lesion,) = load(tmp_path, {name: FILES[name]})
    assert (lesion.border_kind, lesion.read_mask().resize((64, 64), 0).getbbox()) == ("given", BOUNDS)


def test_labels_that_are_diagnoses_go_with_their_own_outlines(tmp_path):
    dataset = load(tmp_path, {"a.json": labelme(("melanoma", OUTLINE), ("nevus", LOWER), group=1)})
    assert [(x.diagnosis, x.read_mask().getbbox()[1]) for x in dataset] == [("melanoma", 10), ("nevus", 38)]


@pytest.mark.parametrize(
    ("name", "content", "bottoms"),
    [
        ("a.json", labelme(("lesion", OUTLINE), ("lesion", LOWER), group=0), [58]),
        ("a.json", labelme(("lesion", OUTLINE), ("lesion", LOWER)), [30, 58]),
        ("a.xml", cvat(OUTLINE, LOWER, more='group_id="2"'), [58]),
        ("a.xml", cvat(OUTLINE, LOWER, more='group_id="0"'), [30, 58]),
        ("a.json", coco([flat(OUTLINE), flat(LOWER), [1, 11, 2, 11, 2, 12, 1, 12]]), [58]),
    ],
)
def test_grouped_shapes_are_one_lesion(tmp_path, name, content, bottoms):
    assert [lesion.read_mask().getbbox()[3] for lesion in load(tmp_path, {name: content})] == bottoms


@pytest.mark.parametrize("turn", range(1, 9))
@pytest.mark.parametrize("extension", ["jpg", "tif"])
def test_qupath_draws_on_the_picture_as_it_is_stored(tmp_path, turn, extension):
    write_turned(tmp_path / f"a.{extension}", turn)
    (lesion,) = load(tmp_path, {"a.geojson": qupath((None, OUTLINE))}, None)
    assert lies_on_the_lesion(lesion)


HALF_TURNED = [[96 - x, 64 - y] for x, y in OUTLINE]
QUARTER_TURNED = [[64 - y, x] for x, y in OUTLINE]
LABEL_STUDIO = {"contributor": "Label Studio"}


@pytest.mark.parametrize(
    ("turn", "name", "content"),
    [
        (3, "a.json", labelme(("lesion", HALF_TURNED), size=(96, 64))),
        (6, "a.json", labelme(("lesion", QUARTER_TURNED), size=(64, 96))),
        (6, "a.json", labelme(("lesion", OUTLINE), size=(96, 64))),
        (6, "a.json", coco([flat(QUARTER_TURNED, (96 / 64, 64 / 96))], size=(96, 64), info=LABEL_STUDIO)),
        (6, "a.txt", yolo(0, QUARTER_TURNED, (64, 96))),
    ],
)
def test_other_tools_draw_on_the_upright_picture_unless_its_size_says_not(tmp_path, turn, name, content):
    write_turned(tmp_path / "a.jpg", turn)
    (lesion,) = load(tmp_path, {name: content}, None)
    assert lies_on_the_lesion(lesion)


@pytest.mark.parametrize(
    ("name", "content", "tool"),
    [
        ("a.geojson", qupath((None, BOX)), "QuPath"),
        ("a.geojson", qupath(({"name": "Tumor"}, [[20, 10], [50, 20], [45, 35], [15, 25]])), "QuPath"),
        ("a.json", coco(flat(BOX)), "COCO"),
        ("a.json", coco([]), "COCO"),
        ("a.txt", "0 0.5 0.5 0.25 0.25\n", "YOLO"),
        ("a.txt", "0 0.5 0.5 0.25 0.25 0.4 0.4 2 0.6 0.6 2\n", "YOLO"),
        ("a.txt", yolo(0, [[20, 10], [50, 20], [45, 35], [15, 25]], (96, 64)), "YOLO"),
    ],
)
def test_a_box_is_reported_and_not_used(tmp_path, name, content, tool):
    write_turned(tmp_path / "a.jpg", 1)
    dataset = load(tmp_path, {name: content}, None)
    (skip,) = dataset.skipped
    assert dataset[0].mask is None and not skip.clutter
    assert skip.reason.startswith(f"A box, line or painted area in {tool} is no outline")


@pytest.mark.parametrize(
    ("classification", "diagnosis", "stage"),
    [
        ({"names": ["Tumor", "Positive"]}, None, ""),
        ({"names": ["Tumor", "Melanoma"]}, "melanoma", ""),
        ({"names": ["Melanoma", "In situ"]}, "melanoma", "in situ"),
        ({"names": ["Melanoma", "Favoured over Spitz"]}, None, ""),
        ({"name": "Lesion: Nevus"}, "nevus", ""),
    ],
)
def test_a_subclass_is_a_label(tmp_path, classification, diagnosis, stage):
    others = [({"name": "Stroma"}, LOWER), ({"names": ["Lesion", "Hair"]}, RULER)]
    (lesion,) = load(tmp_path, {"a.geojson": qupath((classification, OUTLINE), *others)})
    assert (lesion.read_mask().getbbox(), lesion.diagnosis, lesion.stage) == (BOUNDS, diagnosis, stage)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("data.yaml", "nc: 2\nnames: ['Melanoma, NOS', \"nevus\"]  # two\nval: valid/images\n"),
        ("data.yaml", "names: [melanoma,\n  nevus]\n"),
        ("data.yaml", "names:\n- melanoma\n- nevus\nnc: 2\n"),
        ("data.yml", "names:\n  1: nevus\n  # the rarer\n  0: melanoma\nroboflow:\n  version: 1\n"),
        ("data.yaml", "names: {0: melanoma, 1: nevus}"),
        ("classes.txt", "melanoma\nnevus\n"),
    ],
)
def test_yolo_classes_are_named_by_their_list(tmp_path, name, content):
    write_photograph(tmp_path / "valid/images/a.png")
    files = {name: content, "train/labels/a.txt": yolo(0, OUTLINE), "valid/labels/a.txt": yolo(1, LOWER)}
    dataset = load(tmp_path, files, "train/images/a.png")
    assert [(x.diagnosis, x.read_mask().getbbox()[1]) for x in dataset] == [("melanoma", 10), ("nevus", 38)]
    assert not dataset.skipped


@pytest.mark.parametrize(
    ("name", "content", "reason"),
    [
        ("a.json", labelme(("x", OUTLINE), ("y", RULER)), "not taken for lesions"),
        ("a.json", '{"shapes": [', "damaged"),
        ("a.txt", yolo(0, OUTLINE) + yolo(1, LOWER), "“YOLO class 0” are not taken for lesions"),
        ("via.json", '{"a.png9": {"regions": [{"shape_attributes": {}}]}}', "VIA's own format"),
        ("tasks.json", '[{"annotations": [{"result": [{"type": "polygonlabels"}]}]}]', "Label Studio's own format"),
    ],
)
def test_what_is_unclear_is_reported(tmp_path, name, content, reason):
    dataset = load(tmp_path, {name: content})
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
