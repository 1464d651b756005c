"""Pictures that show no lesion, as files' contents."""

import io
from pathlib import Path

import numpy as np
import skimage.data
import sklearn.datasets
from PIL import Image, ImageDraw
from scipy.ndimage import gaussian_filter

_BUNDLED = {
    Path(skimage.data.__file__).parent: (
        "astronaut.png chelsea.png coffee.png color.png hubble_deep_field.jpg ihc.png logo.png motorcycle_left.png "
        "retina.jpg rocket.jpg"
    ),
    Path(sklearn.datasets.__file__).parent / "images": "china.jpg flower.jpg",
}


def png(picture):
    if isinstance(picture, np.ndarray):
        picture = Image.fromarray(picture.clip(0, 255).astype(np.uint8))
    picture.save(content := io.BytesIO(), "PNG", compress_level=1)
    return content.getvalue()


def bundled_paths():
    """The colour pictures that come with scikit-image and scikit-learn."""
    return [folder / name for folder, names in _BUNDLED.items() for name in names.split()]


def bundled():
    return {path.name: path.read_bytes() for path in bundled_paths()}


def drawn():
    rng = np.random.default_rng(0)
    grain, light = rng.normal(0, 3, (300, 400, 3)), np.linspace(0.85, 1.05, 400)[:, None]
    text, window = Image.new("RGB", (400, 300), (250, 240, 220)), Image.new("RGB", (400, 300), "white")
    ImageDraw.Draw(text).text((20, 20), "The quick brown fox jumps over the lazy dog.\n" * 12, "navy", font_size=17)
    pen = ImageDraw.Draw(window)
    pen.rectangle((0, 0, 400, 30), "steelblue")
    pen.rectangle((0, 30, 80, 300), "gainsboro")
    pen.rounded_rectangle((170, 140, 290, 180), 6, "firebrick")
    pen.text((100, 50), "Settings\nSave your changes?", "black", font_size=18)
    pictures = {
        "pale skin": (225, 180, 160) * light + grain,
        "dark skin": (95, 62, 48) * light + grain,
        "noise": rng.integers(0, 256, (300, 400, 3)),
        "clouds of colour": 128 + gaussian_filter(rng.normal(0, 2500, (300, 400, 3)), (15, 15, 0)),
        "text": text,
        "window": window,
    }
    return {f"{name}.png": png(picture) for name, picture in pictures.items()}
