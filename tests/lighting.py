"""The same lesions in another light."""

import numpy as np

import melanalysis as ma


def _half_the_light(levels):
    linear = np.where(levels <= 10.3, levels / 255 / 12.92, ((levels / 255 + 0.055) / 1.055) ** 2.4) / 2
    return 255 * np.where(linear <= 0.0031308, 12.92 * linear, 1.055 * linear ** (1 / 2.4) - 0.055)


LIGHTS = {
    "Half the light": _half_the_light,
    "Half the pixel values": lambda levels: levels / 2,
    "Warm cast": lambda levels: levels * (1.1, 1, 0.9),
    "Cool cast": lambda levels: levels * (0.9, 1, 1.1),
}


def score_moves(graded_map, lesions, light):
    """By how many points each lesion's score moves when its photograph is changed, and measured again."""
    photographs = [lesion.read_photograph() for lesion in lesions]
    masks = [np.asarray(x.read_mask().resize(p.size)) > 127 for x, p in zip(lesions, photographs, strict=True)]
    changed = [light(np.asarray(p, np.float32)).clip(0, 255).round().astype(np.uint8) for p in photographs]
    before, after = (
        ma.predict(ma.from_arrays(images, masks), graded_map)["score"].to_numpy()
        for images in ([np.asarray(p) for p in photographs], changed)
    )
    return np.abs(after - before)
