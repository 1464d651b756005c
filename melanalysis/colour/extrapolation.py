"""Labelling unpopulated and uncertain bins from their 26 neighbours."""

from enum import IntEnum
from itertools import product

import numpy as np

from melanalysis.settings import Settings

_BENIGN_MARK = 16


class Label(IntEnum):
    UNPOPULATED = 0
    MELANOMA = 1
    BENIGN = 2
    UNCERTAIN = 3


def extrapolate(labels: np.ndarray, settings: Settings) -> tuple[np.ndarray, np.ndarray]:
    """Run both kinds of pass over a 3D block of labels, beyond which there are no bins.

    Returns the new labels, and for each bin the pass that labelled it (0 if none did). Passes are numbered through:
    with the paper's constants, 1-10 fill unpopulated bins and 11-20 settle uncertain ones. Each reads only the labels
    left by the one before.
    """
    # With a blank margin, a neighbour is a fixed step away in the flattened block, and every sum is contiguous.
    padded = np.pad(labels, 1, constant_values=255)
    flat = padded.ravel()
    strides = (padded.shape[1] * padded.shape[2], padded.shape[2], 1)
    melanoma, benign = flat == Label.MELANOMA.value, flat == Label.BENIGN.value
    passes = _fill_unpopulated(melanoma, benign, flat == Label.UNPOPULATED.value, strides, settings)
    _settle_uncertain(melanoma, benign, np.flatnonzero(flat == Label.UNCERTAIN.value), passes, strides, settings)
    flat *= ~(melanoma | benign)
    flat += melanoma.view(np.uint8) * Label.MELANOMA.value + benign.view(np.uint8) * Label.BENIGN.value
    return padded[1:-1, 1:-1, 1:-1], passes.reshape(padded.shape)[1:-1, 1:-1, 1:-1]


def _fill_unpopulated(
    melanoma: np.ndarray, benign: np.ndarray, empty: np.ndarray, strides: tuple[int, ...], settings: Settings
) -> np.ndarray:
    passes = np.zeros(len(empty), np.uint8)
    plane, row, _ = strides
    first = sum(strides)
    # A 3 x 3 square holds at most nine of a class, so one byte counts both: melanoma bins in ones, benign in sixteens.
    marks = melanoma + benign * np.uint8(_BENIGN_MARK)
    for number in range(1, settings.unpopulated_passes + 1):
        squares = _with_neighbours(_with_neighbours(marks, 1), row)
        bordering = _with_neighbours(squares > 0, plane)
        bordering &= empty[first:-first]
        edge = np.flatnonzero(bordering)
        around = np.array([squares[step * plane :].take(edge) for step in range(3)])
        near_melanoma, near_benign = (
            x.sum(axis=0, dtype=np.int8) for x in (around % _BENIGN_MARK, around // _BENIGN_MARK)
        )
        lead = near_melanoma - near_benign
        to_melanoma = (lead >= settings.melanoma_margin) | (near_benign == 0)
        to_benign = (lead <= -settings.benign_margin) | (near_melanoma == 0)
        for chosen, mark in ((to_melanoma, 1), (to_benign, _BENIGN_MARK)):
            places = first + edge.compress(chosen)
            marks[places], empty[places], passes[places] = mark, False, number
    melanoma[:], benign[:] = marks == 1, marks == _BENIGN_MARK
    return passes


def _with_neighbours(values: np.ndarray, stride: int) -> np.ndarray:
    """Each value plus those a stride before and after it. The result starts a stride later, and ends one sooner."""
    total = values[: -2 * stride] + values[stride:-stride]
    total += values[2 * stride :]
    return total


def _settle_uncertain(
    melanoma: np.ndarray,
    benign: np.ndarray,
    uncertain: np.ndarray,
    passes: np.ndarray,
    strides: tuple[int, ...],
    settings: Settings,
) -> None:
    steps = np.array(list(product((-1, 0, 1), repeat=3))) @ strides
    for number in range(1, settings.uncertain_passes + 1):
        neighbours = uncertain[:, None] + steps
        lead = melanoma[neighbours].sum(axis=1) - benign[neighbours].sum(axis=1)
        melanoma[uncertain[lead > 0]] = True
        benign[uncertain[lead < 0]] = True
        passes[uncertain[lead != 0]] = settings.unpopulated_passes + number
        uncertain = uncertain[lead == 0]
