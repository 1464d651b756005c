"""Outlines from LabelMe, COCO, CVAT and QuPath's GeoJSON, as masks that pair with their photographs by name."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple
from xml.etree import ElementTree

import numpy as np
from PIL import ImageChops

from melanalysis.datasets import names
from melanalysis.datasets.diagnoses import diagnosis_of
from melanalysis.datasets.photograph import Skipped
from melanalysis.datasets.reading.inspection import Picture, PictureInfo
from melanalysis.datasets.reading.name_index import NameIndex
from melanalysis.datasets.reading.sources import SourceFile
from melanalysis.datasets.table import Columns, Table
from melanalysis.datasets.vocabulary import words
from melanalysis.errors import MelanalysisError
from melanalysis.imaging.outlines import filled
from melanalysis.imaging.photographs import encode
from melanalysis.storage.files import FileRef

OUTLINE_EXTENSIONS = (".json", ".geojson", ".xml")
_LONGEST_SIDE = 1600
_LESION = re.compile(
    r"(?:(?:skin|pigmented) )?(?:lesi(?:on|one)|lasion|lesao|tumou?r|border|outline|mask|roi)s?(?: ?\d+)?"
)
_NO_LESION = re.compile(r"\b(?:rulers?|scale|hairs?|skin|background|ink|pen|stickers?|glare|arti?e?facts?|ignore)\b")


class Shape(NamedTuple):
    image: str
    label: str
    polygons: list[np.ndarray]
    """Each (n, 2), in pixels. Empty for a shape that is no outline, such as a box."""
    size: tuple[float, float] | None = None
    """Of the picture that it was drawn on, if the file says."""


def read_outlines(
    files: Sequence[SourceFile], pictures: Sequence[Picture]
) -> tuple[list[Picture], Table | None, list[Skipped]]:
    """A mask for each outlined lesion; a table of any diagnoses among their labels; and what was passed over."""
    if not files:
        return [], None, []
    photographs = {p.name: p for p in pictures if p.info.tones != "grey" and not names.named_as_mask(p.name)}
    index, found, skipped = NameIndex(list(photographs)), [], []
    for entry in files:
        try:
            shapes = _shapes(entry)
        except MelanalysisError as error:
            skipped.append(Skipped(entry.name, str(error)))
            continue
        found += [(entry.name, shape) for shape in shapes]
        skipped += (
            [] if shapes else [Skipped(entry.name, "It holds no outline from LabelMe, COCO, CVAT or QuPath.", True)]
        )

    labels = {words(shape.label) for _, shape in found if shape.polygons and not _NO_LESION.search(words(shape.label))}
    outlined: dict[tuple[str, str], list[Shape]] = defaultdict(list)
    for file, shape in found:
        beside = file[: file.rfind("/") + 1]
        images = index.find(shape.image, beside) or index.find(re.sub(r"\.\w+$", "", file), beside)
        if not (_LESION.fullmatch(words(shape.label)) or diagnosis_of(shape.label) or labels == {words(shape.label)}):
            reason = f"Outlines labelled “{shape.label}” are not taken for lesions. If they are, label them “lesion”."
            skipped.append(Skipped(file, reason, bool(_NO_LESION.search(words(shape.label)))))
        elif not shape.polygons:
            skipped.append(Skipped(file, "A box, line or painted area is no outline. Export polygons, or masks."))
        elif len(images) != 1:
            skipped.append(Skipped(file, f"Its outline of {shape.image} fits {len(images) or 'no'} photographs."))
        else:
            outlined[images[0], file].append(shape)

    masks, rows = [], []
    for (image, _), shapes in outlined.items():
        for number, shape in enumerate(shapes, start=1):
            name = re.sub(r"\.\w+$", "", image) + (f"_mask_{number}.png" if number > 1 else "_mask.png")
            masks.append(_mask(name, shape, photographs[image]))
            rows.append({"photograph": image, "outline": name, "outline label": shape.label})
    labelled = tuple(row for row in rows if diagnosis_of(row["outline label"]))
    table = Table("outlines", labelled, Columns(("photograph",), ("outline label",))) if labelled else None
    return masks, table, list(dict.fromkeys(skipped))


def _mask(name: str, shape: Shape, photograph: Picture) -> Picture:
    drawn_on = np.array(shape.size or (photograph.info.width, photograph.info.height))
    width, height = np.maximum(1, np.rint(drawn_on * min(1, _LONGEST_SIDE / drawn_on.max()))).astype(int).tolist()
    mask, *parts = (filled(np.clip(polygon / drawn_on, -1, 2), (width, height)) for polygon in shape.polygons)
    for part in parts:
        mask = ImageChops.lighter(mask, part)
    problem = "" if mask.getextrema() == (0, 255) else "The outline lies outside the photograph, or around all of it."
    return Picture(
        name, FileRef.holding(encode(mask, "PNG", compress_level=1)), PictureInfo(width, height, 1, "grey", problem)
    )


def _shapes(entry: SourceFile) -> list[Shape]:
    content = entry.file.read()
    try:
        if entry.name.casefold().endswith(".xml"):
            return list(_cvat(ElementTree.fromstring(content)))
        saved = json.loads(content)
        if isinstance(saved, dict) and "shapes" in saved:
            return list(_labelme(saved))
        if isinstance(saved, dict) and {"images", "annotations"} <= saved.keys():
            return list(_coco(saved))
        return list(_geojson(saved, re.sub(r"\.\w+$", "", entry.name)))
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError, ElementTree.ParseError) as error:
        raise MelanalysisError("The file is damaged or cut short, so no outline is taken from it.") from error


def _labelme(saved: dict[str, Any]) -> Iterator[Shape]:
    for shape in saved["shapes"]:
        points, form = np.array(shape["points"], float), shape.get("shape_type") or "polygon"
        if form == "circle":
            points = _ellipse(points[0], np.full(2, np.linalg.norm(points[1] - points[0])))
        polygons = _polygons([points] if form in ("polygon", "circle") else [])
        size = _size(saved.get("imageWidth"), saved.get("imageHeight"))
        yield Shape(saved.get("imagePath") or "", str(shape.get("label") or ""), polygons, size)


def _coco(saved: dict[str, Any]) -> Iterator[Shape]:
    images = {image["id"]: image for image in saved["images"]}
    labels = {category["id"]: str(category["name"]) for category in saved.get("categories", ())}
    for annotation in saved["annotations"]:
        image, parts = images[annotation["image_id"]], annotation.get("segmentation")
        polygons = _polygons(parts if isinstance(parts, list) else [])
        size = _size(image.get("width"), image.get("height"))
        yield Shape(image["file_name"], labels.get(annotation.get("category_id"), ""), polygons, size)


def _cvat(root: ElementTree.Element) -> Iterator[Shape]:
    for image in root.findall("image"):
        for shape in (child for child in image if child.tag != "tag"):
            parts: list[Any] = []
            if shape.tag == "polygon":
                parts = [re.split("[,;]", shape.attrib["points"])]
            elif shape.tag == "ellipse":
                x, y, *radii = (float(shape.attrib[name]) for name in ("cx", "cy", "rx", "ry"))
                parts = [_ellipse(np.array([x, y]), np.array(radii), float(shape.get("rotation", 0)))]
            size = _size(image.get("width"), image.get("height"))
            yield Shape(image.attrib["name"], shape.get("label", ""), _polygons(parts), size)


def _geojson(saved: Any, image: str) -> Iterator[Shape]:
    """QuPath writes a file for each picture, under its name. Holes count as lesion."""
    features = saved.get("features", [saved]) if isinstance(saved, dict) else saved
    for feature in features if isinstance(features, list) else ():
        if isinstance(feature, dict) and (geometry := feature.get("geometry")):
            about, coordinates = feature.get("properties") or {}, geometry.get("coordinates")
            parts = {"Polygon": [coordinates], "MultiPolygon": coordinates}.get(geometry["type"], [])
            label = (about.get("classification") or {}).get("name") or about.get("name") or ""
            yield Shape(image, str(label), _polygons([rings[0] for rings in parts]))


def _polygons(parts: Sequence[Any]) -> list[np.ndarray]:
    polygons = [np.asarray_chkfinite(part, float).reshape(-1, 2) for part in parts]
    return [polygon for polygon in polygons if len(polygon) >= 3]


def _size(width: Any, height: Any) -> tuple[float, float] | None:
    size = float(width or 0), float(height or 0)
    return size if all(0 < side < np.inf for side in size) else None


def _ellipse(centre: np.ndarray, radii: np.ndarray, degrees: float = 0) -> np.ndarray:
    angles = np.linspace(0, 2 * np.pi, 120, endpoint=False)
    points = (radii[0] * np.cos(angles) + 1j * radii[1] * np.sin(angles)) * np.exp(1j * np.radians(degrees))
    return centre + np.column_stack([points.real, points.imag])
