"""What the shape and clustering features measured, drawn on the lesion."""

import numpy as np
from PIL import Image, ImageDraw
from scipy.ndimage import binary_erosion

from melanalysis.features.overlays import LIT, SKIN_SAMPLE
from melanalysis.features.shape import Shape, solid_pigment
from melanalysis.imaging.drawing import Colour, outlined, tinted
from melanalysis.imaging.region import Region


def with_ellipse(picture: Image.Image, shape: Shape) -> Image.Image:
    """F1: the border against the ellipse with the same second moments."""
    turn = np.linspace(0, 2 * np.pi, 181)
    return _line(outlined(picture, shape.inside), shape, np.c_[np.cos(turn), np.sin(turn)], LIT)


def with_fold(picture: Image.Image, shape: Shape) -> Image.Image:
    """F2: the major axis, and what the fold leaves uncovered."""
    mismatch = shape.inside & (shape.mirrored(shape.inside) < 0.5)
    marked = outlined(tinted(picture, mismatch, LIT, 0.75), shape.inside)
    return _line(marked, shape, np.array([[-1.25, 0], [1.25, 0]]))


def with_quadrants(picture: Image.Image, shape: Shape, region: Region) -> Image.Image:
    """F3: the solid pigment, in the four quadrants of the principal axes."""
    pigment = np.zeros_like(shape.inside)
    pigment[shape.inside] = solid_pigment(region.lesion_pixels)
    marked = outlined(tinted(picture, pigment, LIT, 0.55), shape.inside)
    for axis in np.eye(2):
        marked = _line(marked, shape, np.outer([-1.25, 1.25], axis))
    return marked


def with_clusters(picture: Image.Image, inside: np.ndarray, melanoma: np.ndarray) -> Image.Image:
    """F6: melanoma colour whose neighbours all share it, against its specks and edges."""
    solid = melanoma & binary_erosion(melanoma | ~inside, np.ones((3, 3)), border_value=1)
    return outlined(tinted(tinted(picture, melanoma & ~solid, SKIN_SAMPLE, 0.7), solid, LIT, 0.75), inside)


def _line(picture: Image.Image, shape: Shape, points: np.ndarray, colour: Colour = (255, 255, 255)) -> Image.Image:
    """``points`` are along the two axes, in units of their radii."""
    places = (shape.centre + (points * shape.radii) @ shape.axes) * picture.size / shape.inside.shape[::-1]
    draw, width = ImageDraw.Draw(picture), max(1, picture.width // 130)
    for fill, extra in (((20, 20, 20), 2), (colour, 0)):
        draw.line(places.ravel().tolist(), fill, width + extra, joint="curve")
    return picture
