"""Pictures for training and testing the border check: real lesions, bare skin and other things, spoilt at random."""

import numpy as np
from PIL import Image, ImageDraw, ImageEnhance, ImageFilter

from melanalysis.imaging.outlines import filled

LIGHT_SKIN, DARK_SKIN = np.array([235, 195, 175]), np.array([70, 46, 36])


def cropped(photograph, outline, rng):
    """Part of the photograph that holds most of the lesion, and the outline within it. A third are tight crops."""
    low, high = outline.min(axis=0), outline.max(axis=0)
    if rng.random() < 1 / 3:
        box = np.clip([low, high] + [[-1], [1]] * rng.uniform(-0.12, 0.1, (2, 2)) * (high - low), 0, 1)
    else:
        low, high = low + 0.1 * (high - low), high - 0.1 * (high - low)
        box = np.array([low * rng.uniform(0, 0.9, 2), 1 - (1 - high) * rng.uniform(0, 0.9, 2)])
    corners = np.rint(box * photograph.size).astype(int)
    if np.ptp(corners, axis=0).min() < 60:
        return photograph, outline
    return photograph.crop(corners.ravel().tolist()), np.clip((outline - box[0]) / np.ptp(box, axis=0), 0, 1)


def bare_skin(photograph, outline, rng):
    """A part of the photograph that is well clear of its lesion, or None if there is no room for one."""
    size = np.array(photograph.size)
    low, high = outline.min(axis=0) * size - 12, outline.max(axis=0) * size + 12
    for _ in range(30):
        span = size.min() * rng.uniform(0.2, 0.7) * rng.uniform(0.8, 1.25, 2)
        corner = (size - span) * rng.uniform(0, 1, 2)
        if ((corner > high) | (corner + span < low)).any() and span.min() >= 50:
            return photograph.crop(np.r_[corner, corner + span].astype(int).tolist())
    return None


def with_frame(photograph, outline, rng, colour=None):
    """With a black or white margin on two sides or on four."""
    size = np.array(photograph.size)
    margin = (
        size.min() * rng.uniform(0.02, 0.25) * np.array([[1, 1], [1, 1], [0, 1], [1, 0]][rng.integers(4)])
    ).astype(int)
    framed = Image.new("RGB", (size + 2 * margin).tolist(), colour or str(rng.choice(["black", "black", "white"])))
    framed.paste(photograph, margin.tolist())
    return framed, (outline * size + margin) / framed.size


def with_ruler(photograph, outline, rng):
    """With a ruler or a label along one side, or across a corner."""
    side = max(photograph.size)
    layer = Image.new("RGBA", (side, side))
    draw, depth = ImageDraw.Draw(layer), side * rng.uniform(0.05, 0.22)
    paper = tuple((rng.uniform(190, 255) + rng.normal(0, 8, 3)).clip(0, 255).astype(int))
    start, stop = (0, side) if rng.random() < 0.6 else side * np.array([rng.uniform(-0.2, 0.3), rng.uniform(0.5, 1)])
    draw.rectangle([start, 0 if rng.random() < 0.7 else depth / 3, stop, depth], paper)
    if rng.random() < 0.75:
        for place, x in enumerate(np.arange(start, stop, side * rng.uniform(0.012, 0.05))):
            draw.line([x, depth, x, depth * (0.65 if place % 5 else 0.4)], "black", max(1, side // 250))
    layer = layer.rotate(90 * rng.integers(4) + rng.normal(0, 8), Image.Resampling.BILINEAR).resize(photograph.size)
    return _beside(photograph, outline, layer.convert("RGB"), layer.getchannel("A")), outline


def with_dark_corners(photograph, outline, rng):
    """As seen through a dermatoscope's round window."""
    size = np.array(photograph.size)
    window = _ellipse(size, size / 2, size.min() * rng.uniform(0.48, 0.75) * np.ones(2), rng.uniform(1, 8))
    return _beside(photograph, outline, Image.new("RGB", photograph.size), window.point(lambda x: 255 - x)), outline


def on_a_body_part(photograph, outline, rng):
    """The skin about the lesion is a finger, a nose or a lip: beyond it lies the room, or skin of another colour."""
    size = np.array(photograph.size)
    centre = (outline.mean(axis=0) + rng.normal(0, 0.06, 2)) * size
    radii = np.maximum(size * rng.uniform(0.2, 0.55, 2), np.ptp(outline, axis=0) * size)
    if rng.random() < 0.5:
        beyond = _tinted(photograph, np.exp(rng.normal(0.1, 0.15) + rng.uniform(0, 1) * np.array([0, 0.25, 0.15])))
    else:
        patches = rng.uniform(0, 220) + rng.normal(0, 30, 3) + rng.normal(0, 35, (3, 3, 1))
        beyond = Image.fromarray(patches.clip(0, 255).astype(np.uint8)).resize(photograph.size)
    part = _ellipse(size, centre, radii, size.min() * rng.uniform(0.005, 0.04))
    return _beside(photograph, outline, beyond, part.point(lambda x: 255 - x)), outline


def with_hollow(photograph, outline, rng):
    """With the deep, reddish shadow of an ear or a nostril, or with a patch of glare."""
    size = np.array(photograph.size)
    radii = size.min() * rng.uniform(0.08, 0.35, 2)
    patch = _ellipse(size, size * rng.uniform(0.1, 0.9, 2), radii, radii.min() * rng.uniform(0.05, 0.4))
    gain = (
        rng.uniform(1.2, 1.6) * np.array([1, 1.1, 1.15])
        if rng.random() < 0.3
        else rng.uniform(0.05, 0.6) ** np.array([0.8, 1.1, 1.2])
    )
    return _beside(photograph, outline, _tinted(photograph, gain), patch), outline


SPOILERS = (*[cropped] * 3, with_frame, with_ruler, with_ruler, with_dark_corners, on_a_body_part, with_hollow)


def with_eye(skin, rng):
    """An open eye, drawn on bare skin."""
    side = 240
    eye, centre = skin.resize((side, side)), side * (0.5 + rng.normal(0, 0.06, 2))
    width = side * rng.uniform(0.15, 0.45)
    height, along = width * rng.uniform(0.3, 0.5), np.linspace(-1, 1, 30)
    socket = _ellipse(np.array(eye.size), centre, np.array([1.3 * width, 2 * height]), width / 4)
    eye.paste(_tinted(eye, rng.uniform(0.55, 1) ** np.array([1, 1.2, 1.2])), mask=socket)
    upper, lower = (centre + np.c_[along * width, lid * height * (1 - along**2)] for lid in (-1, 0.7))
    ball = _tinted(Image.new("RGB", eye.size, "white"), rng.uniform(0.5, 0.95) * np.array([1, 0.93, 0.9]))
    iris, gaze = height * rng.uniform(0.8, 1.2), centre + np.array([rng.normal(0, 0.15) * width, -0.15 * height])
    colour = np.array([[70, 40, 25], [30, 20, 15], [80, 105, 130], [95, 100, 60]][rng.integers(4)]) * rng.uniform(
        0.5, 1.3
    )
    ImageDraw.Draw(ball).circle(gaze.tolist(), iris, tuple(colour.astype(int)))
    ImageDraw.Draw(ball).circle(gaze.tolist(), iris * rng.uniform(0.3, 0.6), (10, 8, 8))
    ImageDraw.Draw(ball).circle((gaze + rng.normal(0, 0.3 * iris, 2)).tolist(), iris * rng.uniform(0, 0.2), "white")
    eye.paste(ball, mask=filled(np.r_[upper, lower[::-1]] / side, eye.size))
    dark = tuple((np.array([45, 28, 22]) * rng.uniform(0.3, 2)).astype(int))
    ImageDraw.Draw(eye).line(upper.ravel().tolist(), dark, int(1 + width * rng.uniform(0.03, 0.15)))
    if rng.random() < 0.6:
        brow = upper * [1.3, 1] - [0.3 * centre[0], width * rng.uniform(0.5, 0.9)]
        ImageDraw.Draw(eye).line(brow.ravel().tolist(), (*(2 * level for level in dark),), int(width / 5))
    return eye.rotate(rng.normal(0, 8)).crop((15, 15, 225, 225)).filter(ImageFilter.GaussianBlur(rng.uniform(0.7, 4)))


def part_of(picture, background, rng):
    """A picture of something else, whole or cropped, sometimes in the colours of skin. Cut-outs get the background."""
    picture = Image.alpha_composite(background.resize(picture.size).convert("RGBA"), picture).convert("RGB")
    size = np.array(picture.size)
    if rng.random() < 0.7:
        span = np.minimum(size, np.maximum(40, size.min() * rng.uniform(0.15, 1) * rng.uniform(0.8, 1.25, 2)))
        corner = (size - span) * rng.uniform(0, 1, 2)
        picture = picture.crop(np.r_[corner, corner + span].astype(int).tolist())
    if rng.random() < 0.3:
        picture = ImageEnhance.Color(picture).enhance(rng.uniform(0.1, 0.7))
        picture = _tinted(picture, skin_tone(rng) / (np.asarray(picture).mean(axis=(0, 1)) + 10))
    return picture


def skin_tone(rng):
    return (LIGHT_SKIN + rng.uniform(0, 1) ** 2 * (DARK_SKIN - LIGHT_SKIN)) * np.exp(rng.normal(0, 0.04, 3))


def diagram(rng, lesion):
    """Flat skin as a textbook would draw it, with or without a flat lesion; and the lesion's outline."""
    angles = np.linspace(0, 2 * np.pi, 80, endpoint=False)
    reach = rng.uniform(0.03, 0.36) * (1 + rng.uniform(0, 0.2) * np.sin(rng.integers(2, 6) * angles + rng.normal()))
    outline = np.clip(0.5 + rng.normal(0, 0.07, 2) + reach[:, None] * np.c_[np.cos(angles), np.sin(angles)], 0, 1)
    tone, size = skin_tone(rng), rng.integers(150, 320, 2).tolist()
    inside = np.asarray(filled(outline, size).filter(ImageFilter.GaussianBlur(rng.uniform(0, 2))))[..., None] / 255
    pigment = rng.uniform(0.2, 0.85) ** (np.array([0.8, 1, 1.1]) + rng.normal(0, 0.15, 3))
    pixels = (
        tone * (1 + lesion * inside * (pigment - 1)) * (1 + rng.normal(0, 0.08) * np.linspace(-1, 1, size[0])[:, None])
    )
    pixels += rng.normal(0, rng.uniform(0, 5), pixels.shape)
    return Image.fromarray(pixels.clip(0, 255).astype(np.uint8)), outline


def noise(rng):
    """Random colours, from single pixels to clouds."""
    cells = rng.integers(0, 256, (*[int(np.exp(rng.uniform(1, 5.5)))] * 2, 3), np.uint8)
    return Image.fromarray(cells).resize((240, 240), Image.Resampling.BICUBIC)


def _ellipse(size, centre, radii, blur):
    mask = Image.new("L", size.tolist())
    ImageDraw.Draw(mask).ellipse([*(centre - radii), *(centre + radii)], 255)
    return mask.filter(ImageFilter.GaussianBlur(float(blur)))


def _tinted(picture, gain):
    return picture.point((np.outer(gain, np.arange(256)).clip(0, 255).astype(int)).ravel().tolist())


def _beside(photograph, outline, other, where):
    """``other`` in place of the photograph, where the mask says so and no lesion lies."""
    where = where.copy()
    ImageDraw.Draw(where).polygon((outline * photograph.size).ravel().tolist(), 0)
    return Image.composite(other, photograph, where)
