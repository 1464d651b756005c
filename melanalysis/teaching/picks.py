"""What the teacher has said about single lesions. It is kept by lesion, so the command line heeds it too."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from typing import Any, Literal

from filelock import BaseFileLock, FileLock

from melanalysis.errors import MelanalysisError, StaleError
from melanalysis.storage.workspace import workspace, write_atomically


@dataclass(frozen=True)
class Pick:
    use: Literal["auto", "always", "example", "swapped", "never"] = "auto"
    """``always`` puts it in the practice round, and ``example`` in the atlas. Another patient takes the place of one
    that is ``swapped``. ``never`` keeps its patient out of the whole class, whatever is said of their other lesions."""
    note: str = ""
    """Shown with the answer."""
    overlays: tuple[str, ...] = ("colours",)
    """Keys of ``illustrations.OVERLAYS``, shown with the answer."""
    colours: tuple[str, ...] | None = None
    """The colours that the teacher sees in it, which overrule those that were found."""
    labels: tuple[tuple[str, float, float], ...] = ()
    """Where the teacher has pointed at a colour: across and down, as fractions of the photograph."""

    @property
    def is_out(self) -> bool:
        return self.use in ("swapped", "never")

    @classmethod
    def from_saved(cls, saved: dict[str, Any]) -> "Pick":
        lists: dict[str, Any] = {name: tuple(value) for name, value in saved.items() if isinstance(value, list)}
        lists["labels"] = tuple(map(tuple, saved.get("labels", ())))
        return cls(**saved | lists)


def saved_picks() -> dict[str, Pick]:
    """By lesion id, in the order in which they were made."""
    path = workspace("teaching") / "picks.json"
    try:
        saved = json.loads(path.read_bytes()) if path.exists() else {}
        return {key: Pick.from_saved(pick) for key, pick in saved.items()}
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        # Going on without it would hand out the very photographs that the teacher has vetoed.
        raise MelanalysisError(f"The choices of cases in {path} cannot be read. Delete it to start again.") from error


def change_pick(lesion_id: str, seen: Pick, changes: Mapping[str, Any]) -> None:
    """Set some of a lesion's fields, unless one of them is no longer as it was ``seen``."""
    with _locked():
        pick = saved_picks().get(lesion_id, Pick())
        if any(getattr(pick, name) not in (getattr(seen, name), new) for name, new in changes.items()):
            raise StaleError
        if (changed := replace(pick, **changes)) != pick:
            _write(lesion_id, changed)


def save_pick(lesion_id: str, pick: Pick) -> None:
    with _locked():
        _write(lesion_id, pick)


def _locked() -> BaseFileLock:
    return FileLock(workspace("teaching") / "picks.lock")


def _effect(pick: Pick) -> object:
    return pick.is_out or (pick.use, pick.colours)


def _write(lesion_id: str, pick: Pick) -> None:
    """A change that moves lesions about goes last, so that it is carried out after those that came before it."""
    saved = saved_picks()
    if lesion_id in saved and _effect(saved[lesion_id]) != _effect(pick):
        del saved[lesion_id]
    picks = {key: asdict(own) for key, own in (saved | {lesion_id: pick}).items() if own != Pick()}
    write_atomically(workspace("teaching") / "picks.json", json.dumps(picks).encode())
