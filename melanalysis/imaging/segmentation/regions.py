"""From a map of how likely each pixel is to be lesion, to one region, its outline and how far to trust it."""

import math
from collections.abc import Sequence

import cv2
import numpy as np
import scipy
from skimage.measure import find_contours

from melanalysis.imaging.morphology import labelled, without_holes
from melanalysis.imaging.outlines import Point
from melanalysis.imaging.segmentation.views import opponent

OUTLINE_POINTS = 200


def main_region(probability: np.ndarray, point: Point | None = None) -> np.ndarray:
    """One piece without holes, never empty: the one at the point, or else the weightiest, favouring the middle."""
    labels = labelled(probability >= min(0.5, 0.7 * probability.max()))
    if labels.max() == 1:
        return without_holes(labels == 1)
    height, width = probability.shape
    x, y = point or (0.5, 0.5)
    away = np.hypot((np.arange(width) + 0.5) / width - x, (np.arange(height)[:, None] + 0.5) / height - y)
    if point:
        chosen = labels.flat[np.where(labels, away, np.inf).argmin()]
    else:
        chosen = 1 + np.bincount(labels.ravel(), (probability**2 * np.exp(-4 * away)).ravel())[1:].argmax()
    return without_holes(labels == chosen)


def outline_of(region: np.ndarray, probability: np.ndarray | None = None) -> np.ndarray:
    """Evenly spaced points round a region, as fractions of its array. Probabilities place them between pixels."""
    heights = region if probability is None else np.where(region, probability.clip(0.51), probability.clip(0, 0.49))
    line = max(find_contours(np.pad(heights.astype(float), 1), 0.5), key=len)[:, ::-1] - 0.5
    along = np.r_[0, np.cumsum(np.hypot(*np.diff(line, axis=0).T))]
    places = np.linspace(0, along[-1], OUTLINE_POINTS, endpoint=False)
    points = np.column_stack([np.interp(places, along, axis) for axis in line.T])
    return np.clip(scipy.ndimage.gaussian_filter1d(points, 1, axis=0, mode="wrap") / region.shape[::-1], 0, 1)


def dice(first: np.ndarray, second: np.ndarray) -> float:
    """The overlap of two masks; for probabilities, about the overlap to be expected."""
    return float(2 * (first * second).sum() / max(first.sum() + second.sum(), 1e-9))


def expected_dice(region: np.ndarray, opinions: Sequence[np.ndarray]) -> float:
    """Low where the probabilities are soft, spread beyond the region, or differ from one view to another."""
    overlaps = [dice(region, opinion) for opinion in opinions]
    return float(np.mean(overlaps) + min(overlaps)) / 2


def share_of(region: np.ndarray, probability: np.ndarray) -> float:
    """How much of all that looks like lesion lies in the region: less than 1 where another spot could be meant."""
    likely = probability * (region | (probability >= 0.5))
    return float(likely[region].sum() / max(likely.sum(), 1e-9))


def visibility(region: np.ndarray, pixels: np.ndarray) -> float:
    """0 if the region has just the colour of what surrounds it, rising to 1 at a difference of a few percent."""
    around = cv2.dilate(region.view(np.uint8), np.ones((17, 17), np.uint8)).view(bool) & ~region
    if not around.any():
        return 0.0
    colours = opponent(pixels)
    inside, outside = (cv2.mean(colours, part.view(np.uint8)) for part in (region, around))
    return min(1.0, math.dist(inside, outside) / 0.08)
