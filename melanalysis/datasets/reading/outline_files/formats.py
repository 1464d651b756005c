"""The shapes in LabelMe's and COCO's JSON, CVAT's XML and QuPath's GeoJSON."""

import json
import re
from collections.abc import Iterator
from typing import Any
from xml.etree import ElementTree

import numpy as np

from melanalysis.datasets.reading.outline_files.shapes import Shape, ellipse, polygons_from
from melanalysis.datasets.reading.sources import SourceFile
from melanalysis.errors import MelanalysisError

EXTENSIONS = (".json", ".geojson", ".xml")
_UNREAD = {b'"shape_attributes"': "VIA", b'"polygonlabels"': "Label Studio"}
"""Tools whose own JSON is not read, by a word that it holds."""


def read_shapes(entry: SourceFile) -> list[Shape]:
    """Empty for a file in none of the formats."""
    content = entry.file.read()
    try:
        if entry.name.casefold().endswith(".xml"):
            return list(_cvat(ElementTree.fromstring(content)))
        saved = json.loads(content)
        if isinstance(saved, dict) and "shapes" in saved:
            return list(_labelme(saved))
        if isinstance(saved, dict) and {"images", "annotations"} <= saved.keys():
            return list(_coco(saved))
        shapes = list(_geojson(saved, re.sub(r"\.\w+$", "", entry.name)))
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError, ElementTree.ParseError) as error:
        raise MelanalysisError("The file is damaged or cut short, so no outline is taken from it.") from error
    for word, tool in _UNREAD.items():
        if not shapes and word in content:
            raise MelanalysisError(f"It is in {tool}'s own format, which is not read. Export the outlines as COCO.")
    return shapes


def _labelme(saved: dict[str, Any]) -> Iterator[Shape]:
    image, size = str(saved.get("imagePath") or ""), _size(saved.get("imageWidth"), saved.get("imageHeight"))
    for shape in saved["shapes"]:
        points, form = np.array(shape["points"], float), shape.get("shape_type") or "polygon"
        if form == "circle":
            points = ellipse(points[0], np.full(2, np.linalg.norm(points[1] - points[0])))
        polygons = polygons_from([points] if form in ("polygon", "circle") else [])
        group = None if shape.get("group_id") is None else str(shape["group_id"])
        yield Shape("LabelMe", image, str(shape.get("label") or ""), polygons, size, group=group)


def _coco(saved: dict[str, Any]) -> Iterator[Shape]:
    """Some versions of VIA write an id now as a number and now as text, and one polygon without a list around it."""
    images = {str(image["id"]): image for image in saved["images"]}
    labels = {str(category["id"]): str(category["name"]) for category in saved.get("categories") or ()}
    # Label Studio scales places on the upright picture by the width and height of the picture as it is stored.
    label_studio = isinstance(info := saved.get("info"), dict) and info.get("contributor") == "Label Studio"
    for annotation in saved["annotations"]:
        image, parts = images[str(annotation["image_id"])], annotation.get("segmentation")
        if not isinstance(parts, list):
            parts = []
        elif parts and not isinstance(parts[0], list):
            parts = [parts]
        yield Shape(
            "COCO",
            str(image["file_name"]),
            labels.get(str(annotation.get("category_id")), ""),
            polygons_from(parts),
            _size(image.get("width"), image.get("height")),
            "upright" if label_studio else "by size",
        )


def _cvat(root: ElementTree.Element) -> Iterator[Shape]:
    for image in root.findall("image"):
        size = _size(image.get("width"), image.get("height"))
        for shape in (child for child in image if child.tag != "tag"):
            parts: list[Any] = []
            if shape.tag == "polygon":
                parts = [re.split("[,;]", shape.attrib["points"])]
            elif shape.tag == "ellipse":
                x, y, *radii = (float(shape.attrib[name]) for name in ("cx", "cy", "rx", "ry"))
                parts = [ellipse(np.array([x, y]), np.array(radii), float(shape.get("rotation", 0)))]
            group = int(shape.get("group_id") or 0) or None
            yield Shape("CVAT", image.attrib["name"], shape.get("label", ""), polygons_from(parts), size, group=group)


def _geojson(saved: Any, image: str) -> Iterator[Shape]:
    """QuPath writes a file for each picture, under its name, and ignores EXIF orientation. Holes count as lesion."""
    features = saved.get("features", [saved]) if isinstance(saved, dict) else saved
    for feature in features if isinstance(features, list) else ():
        if isinstance(feature, dict) and (geometry := feature.get("geometry")):
            about, coordinates = feature.get("properties") or {}, geometry.get("coordinates")
            parts = {"Polygon": [coordinates], "MultiPolygon": coordinates}.get(geometry["type"], [])
            rims = [[point[:2] for point in rings[0]] for rings in parts if rings]
            label = _class_name(about.get("classification") or "") or str(about.get("name") or "")
            yield Shape("QuPath", image, label, polygons_from(rims), frame="stored")


def _class_name(classification: str | dict[str, Any]) -> str:
    if isinstance(classification, str):
        return classification
    return str(classification.get("name") or ": ".join(classification.get("names") or ()))


def _size(width: Any, height: Any) -> tuple[float, float] | None:
    size = float(width or 0), float(height or 0)
    return size if all(0 < side < np.inf for side in size) else None
