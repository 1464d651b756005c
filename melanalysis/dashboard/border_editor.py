"""The Python side of the review queue and the border editor."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import lru_cache, partial
from threading import Lock
from typing import Any

import numpy as np
import streamlit as st

from melanalysis.dashboard import components
from melanalysis.dashboard.writing import attempt
from melanalysis.imaging import borders, outlines
from melanalysis.imaging.borders import Border
from melanalysis.imaging.drawing import data_url
from melanalysis.imaging.lesion import Lesion
from melanalysis.imaging.region import working_scale
from melanalysis.imaging.skin import skin_area
from melanalysis.settings import Settings
from melanalysis.storage.files import FileRef

Decision = Callable[[str, Lesion | None, Border], None]
"""Given ``save``, ``another``, ``exclude``, ``next``, ``undo`` or ``redo``; the lesion on show; and its border."""

_RECEIVING = Lock()
_SIDE = 1600
_LEAST_FOR_A_CLICK = 0.3


def border_editor(
    key: str,
    lesions: Sequence[Lesion],
    settings: Settings,
    decide: Decision,
    describe: Callable[[Lesion], tuple[str, str]],
    **options: bool | str,
) -> None:
    """Show the first of ``lesions``, with the rest ready behind it.

    ``queue`` opens each for review, not for editing; ``undo`` and ``redo`` name the steps that are offered there;
    ``several`` allows more lesions.
    """
    confirmed = st.session_state.setdefault(f"{key}-confirmed", {"sender": "", "number": 0, "picked": None})
    shown = st.session_state.setdefault(f"{key}-shown", {})
    shown.update({_version(lesion): lesion for lesion in lesions})

    def receive(outbox: dict[str, Any]) -> None:
        # A quick second key press stops this run at its next use of Streamlit, and starts another beside it. So one
        # receives at a time, and an action counts as done only once it has been carried out.
        with _RECEIVING:
            if outbox["sender"] != confirmed["sender"]:
                confirmed.update(sender=outbox["sender"], number=0)
            for action in outbox["actions"]:
                if action["number"] > confirmed["number"]:
                    attempt(partial(carry_out, action, shown.get(action.get("version"))))
                    confirmed["number"] = action["number"]

    def carry_out(action: dict[str, Any], lesion: Lesion | None) -> None:
        if action["action"] == "pick" and lesion:
            found = borders.find(lesion.photograph, action["place"] and tuple(action["place"]))
            usable = found.certainty >= _LEAST_FOR_A_CLICK if action["place"] else found.visible
            confirmed["picked"] = usable and outlines.unpacked(found.outline).tolist()
        elif action["action"] == "save" and lesion:
            decide("another" if action.get("another") else "save", lesion, _border(action, lesion))
        else:
            decide(action["action"], lesion, Border())

    cards = [
        _card(lesion, settings) | dict(zip(("title", "caption"), describe(lesion), strict=True)) for lesion in lesions
    ]
    components.mount("borders", key, {"cards": cards, "confirmed": confirmed, **options}, outbox=receive)


def _border(action: dict[str, Any], lesion: Lesion) -> Border:
    skin = action["skin"] and tuple(action["skin"])
    if action["points"]:
        return borders.drawn(action["points"], skin)
    if action["outline"]:
        return Border(outlines.packed(action["outline"]), skin=skin)
    return replace(lesion.accepted(), skin=skin)


def _version(lesion: Lesion) -> str:
    """An action names it, and so is about the lesion as it was on show."""
    return str(hash(lesion))


def _card(lesion: Lesion, settings: Settings) -> dict[str, Any]:
    outline = lesion.outline()
    x, y = (outline * lesion.size).T
    area = max(1.0, abs(x @ np.roll(y, 1) - y @ np.roll(x, 1)) / 2)
    scale = working_scale(area, settings)
    radius = math.sqrt((area + skin_area(round(area * scale**2), settings) / scale**2) / math.pi)
    return {
        "id": lesion.id,
        "version": _version(lesion),
        "picture": (_picture.__wrapped__ if lesion.photograph.in_memory else _picture)(lesion.photograph),
        "size": lesion.size,
        "outline": outline.round(5).tolist(),
        "points": lesion.border.points,
        "skin": lesion.border.skin,
        "ring": [*outline.mean(axis=0).tolist(), radius / lesion.size[0]],
        "others": [other.outline().round(5).tolist() for other in lesion.neighbours],
    }


@lru_cache(maxsize=8)
def _picture(photograph: FileRef) -> str:
    picture = borders.reduced(photograph)
    picture.thumbnail((_SIDE, _SIDE))
    return data_url(picture)
