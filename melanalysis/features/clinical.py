"""Features that a dermatologist would recognise, measured so as not to depend on light, size or border style."""

import math
from collections.abc import Iterator, Sequence

import cv2
import numpy as np
from numpy.typing import ArrayLike

from melanalysis.colour.standard_skin import SKIN_LAB
from melanalysis.features.catalogue import BROAD, CLINICAL
from melanalysis.features.feature_set import FeatureSet
from melanalysis.features.measurement import View
from melanalysis.features.measuring import MeasuredLesion
from melanalysis.features.pixel_values import median, percentile, values_in
from melanalysis.features.shape import Shape
from melanalysis.features.standardised import Standardised
from melanalysis.features.structures import CLOSE_AREA, in_deviations, slopes_of, structures
from melanalysis.imaging.blurring import blurred
from melanalysis.imaging.morphology import depth_in, dilated, eroded
from melanalysis.imaging.segmentation.layers import logistic
from melanalysis.parallel import on_workers
from melanalysis.progress import Progress, silent

CHANNELS = ("lightness", "redness", "yellowness")
_CELL_SIZE, _CELL_NUMBER = np.array([[8], [4], [4]], np.float32), np.array([10_000, 100, 1], np.float32)
"""Colour variety is the entropy over cells of this size in L*, a* and b*."""
_NORMALS = [np.array([math.cos(angle), math.sin(angle)]) for angle in np.arange(8) * math.pi / 8]


def clinical_features(view: View, skin: ArrayLike, cover: float) -> dict[str, float]:
    lesion = Standardised.of(view, skin)
    shape = Shape(lesion.pigmented)
    depth = depth_in(shape.inside)
    values = (
        _outline(lesion, shape)
        | _colours(lesion, shape.inside)
        | _pattern(lesion, shape, depth)
        | _texture(lesion, depth)
    )
    values |= _extremes(lesion) | _folded(lesion) | structures(lesion, Standardised.of(view, skin, CLOSE_AREA))
    values |= _whole(lesion) | {"apparent_size": math.log(max(cover, 1e-6))}
    return {code: float(value) for code, value in values.items()}


def _whole(lesion: Standardised) -> dict[str, float]:
    """Within the softened border, which also takes in parts with little pigment; and the skin beyond it."""
    softened, lightness = lesion.softened, lesion.smooth[0]
    outline, within = lesion.within(0.5), lesion.within(0.8)
    skin = softened <= max(0.02, percentile(softened.ravel(), 3))
    mottling = np.abs(values_in(lesion.sharp - lesion.smooth, skin))
    places = np.array(np.nonzero(within), float)
    places -= places.mean(axis=1, keepdims=True)
    slopes = values_in(slopes_of(lightness), within)
    darkness = lightness[within].max() - lightness[within] + 0.001
    shape = Shape(outline)
    return {
        "outline_irregularity": math.log(max(shape.irregularity() - 0.97, 0.01)),
        "outline_asymmetry": math.sqrt(max(0, shape.asymmetry())),
        "dark_irregularity": math.log(Shape(within & (lightness <= median(lightness[within]))).irregularity()),
        "darkening_inwards": ((slopes * places).sum(axis=0) / (np.sqrt(np.square(places).sum(axis=0)) + 1)).sum()
        / (np.hypot(*slopes).sum() + 0.001),
        "off_centre": math.sqrt(np.hypot(*(places @ darkness)) / darkness.sum()),
        "skin_texture": math.log(mottling[0].mean() + 0.05),
        "skin_mottling": math.log(mottling[1:].mean() + 0.05),
    }


def _outline(lesion: Standardised, shape: Shape) -> dict[str, float]:
    inside = shape.inside
    edge = dilated(inside) & ~eroded(inside)
    slope = np.hypot(*values_in(slopes_of(lesion.contrast), edge)) / (median(lesion.contrast[inside]) + 1)
    return {
        "edge_irregularity": math.log(shape.irregularity()),
        "edge_notches": math.sqrt(
            max(0, 1 - shape.area / cv2.contourArea(cv2.convexHull(cv2.findNonZero(edge.view(np.uint8)))))
        ),
        "edge_asymmetry": math.sqrt(max(0, shape.asymmetry())),
        "elongation": math.log(shape.radii[0] / shape.radii[1]),
        "edge_sharpness": math.log(slope.mean() + 0.001),
        "edge_unevenness": slope.std() / (slope.mean() + 0.001),
    }


def _colours(lesion: Standardised, inside: np.ndarray) -> dict[str, float]:
    lab = values_in(lesion.lab, inside)
    values: dict[str, float] = {}
    for name, channel in zip(CHANNELS, lab, strict=True):
        levels = percentile(channel, [5, 50, 95])
        values |= dict(zip((f"{name}_low", f"{name}_middle", f"{name}_high"), levels, strict=True))
        values[f"{name}_spread"] = math.log(channel.std() + 0.5)
    light, red, yellow = lab + SKIN_LAB[:, None]
    _, cells = np.unique(_CELL_NUMBER @ np.floor(lab / _CELL_SIZE), return_counts=True)
    shares = cells / cells.sum()
    blue_grey = logistic((8 - yellow) / 2) * logistic((8 - red) / 2) * logistic((58 - light) / 3)
    return values | {
        "colour_variety": -(shares @ np.log(shares)),
        "colour_independence": np.log(np.linalg.eigvalsh(np.cov(lab))[:2] + 0.1).mean(),
        "blue_grey": math.sqrt(blue_grey.mean()),
        "black": math.sqrt(logistic((24 - light) / 3).mean()),
        "red": math.sqrt((logistic((red - 22) / 2) * logistic((red - yellow) / 2)).mean()),
    }


def _extremes(lesion: Standardised) -> dict[str, float]:
    """The hue of the darkest and lightest parts. In a lesion of one pigment, hue simply follows lightness."""
    lab = values_in(lesion.grainless, lesion.within(0.6))
    low, high = percentile(lab[0], [15, 85])
    darkest, lightest = (values_in(lab[1:], part).mean(axis=1) for part in (lab[0] <= low, lab[0] >= high))
    light, red, yellow = map(in_deviations, lab)
    return {
        **dict(zip(("darkest_redness", "darkest_yellowness"), darkest, strict=True)),
        **dict(zip(("lightest_redness", "lightest_yellowness"), lightest, strict=True)),
        "lightness_skew": (light * light**2).mean(),
        "lightness_tails": math.log(np.square(light**2).mean() + 0.1),
        "red_with_light": (light * red).mean(),
        "yellow_with_light": (light * yellow).mean(),
        "yellow_with_red": (red * yellow).mean(),
    }


def _folded(lesion: Standardised) -> dict[str, float]:
    """How far the colours differ from their own image: folded along the best of eight axes, and turned half round."""
    inside = lesion.within(0.6)
    places = np.array(np.nonzero(inside))[:, ::3]
    centre = places.mean(axis=1, keepdims=True)
    offsets, colours = places - centre, lesion.smooth.reshape(3, -1)
    own = colours.take(np.ravel_multi_index(tuple(places), inside.shape), axis=1)

    def mismatch(moved: np.ndarray) -> np.ndarray:
        there = np.ravel_multi_index(tuple(np.rint(centre + moved).astype(int)), inside.shape, mode="clip")
        return np.abs(own - colours.take(there, axis=1)).mean(axis=1)

    folded = np.min([mismatch(offsets - 2 * normal[:, None] * (normal @ offsets)) for normal in _NORMALS], axis=0)
    turned, contrast = mismatch(-offsets), median(lesion.contrast[inside]) + 3
    return {
        **{f"folded_{name}": math.log(value + 0.1) for name, value in zip(CHANNELS, folded, strict=True)},
        **{f"turned_{name}": math.log(value + 0.1) for name, value in zip(CHANNELS, turned, strict=True)},
        "folded_for_contrast": math.log(folded[0] / contrast + 0.01),
        "turned_for_contrast": math.log(turned[0] / contrast + 0.01),
        "folded_for_spread": folded[0] / (own[0].std() + 0.3),
    }


def _pattern(lesion: Standardised, shape: Shape, depth: np.ndarray) -> dict[str, float]:
    """How the colours are laid out. A nevus tends to look the same all the way round."""
    inside = shape.inside
    lab, level = values_in(lesion.smooth, inside), depth[inside] / depth.max()
    rim = level <= median(level)
    core = values_in(lab, ~rim).mean(axis=1) - values_in(lab, rim).mean(axis=1) if not rim.all() else np.zeros(3)
    ring = np.minimum((level * 6).astype(int), 5)
    means = np.array([np.bincount(ring, channel, 6) for channel in lab]) / np.maximum(np.bincount(ring, minlength=6), 1)
    uneven = (lab - means.take(ring, axis=1)).var(axis=1)
    quarters = (shape.quadrants @ lab.T) / np.maximum(shape.quadrants.sum(axis=1), 1)[:, None]
    return {
        **dict(zip(("core_lightness", "core_redness", "core_yellowness"), core, strict=True)),
        "lightness_asymmetry": math.log(quarters[:, 0].std() + 0.3),
        "hue_asymmetry": math.log(np.linalg.norm(quarters[:, 1:].std(axis=0)) + 0.3),
        "patchiness": math.log(math.sqrt(uneven[0]) + 0.3),
        "hue_patchiness": math.log(math.sqrt(uneven[1:].sum()) + 0.3),
        "disorder": uneven.sum() / (lab.var(axis=1).sum() + 0.1),
    }


def _texture(lesion: Standardised, depth: np.ndarray) -> dict[str, float]:
    within = depth >= min(4, depth.max())
    scales = [values_in(scale, within) for scale in (lesion.sharp, *(blurred(lesion.lab, x) for x in (1.5, 3, 6)))]
    values = {}
    for name, fine, coarse in zip(("fine", "medium", "coarse"), scales, scales[1:], strict=False):
        detail = fine - coarse
        values[f"texture_{name}"] = math.log(detail[0].std() + 0.05)
        values[f"hue_texture_{name}"] = math.log(np.linalg.norm(detail[1:].std(axis=1)) + 0.05)
    return values


def _row(arguments: tuple[View, tuple[float, float, float], float]) -> list[float]:
    values = clinical_features(*arguments)
    return [values[code] for code in CLINICAL]


def _rows(lesions: Sequence[MeasuredLesion], views: Iterator[View]) -> Iterator[list[float]]:
    items = ((view, x.measurement.skin, x.measurement.cover) for x, view in zip(lesions, views, strict=True))
    return on_workers(_row, items, len(lesions), "", silent)


CLINICAL_FEATURES = FeatureSet("clinical", 3, tuple(CLINICAL), "Measuring clinical features", _rows)


def broad_features(lesions: Sequence[MeasuredLesion], progress: Progress = silent) -> np.ndarray:
    """(n, d): the columns in ``BROAD``, by which lesions are called alike or unlike."""
    return CLINICAL_FEATURES.of(lesions, progress)[:, [code in BROAD for code in CLINICAL]]
