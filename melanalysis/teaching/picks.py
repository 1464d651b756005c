"""What the teacher has said about single lesions. It is kept by lesion, so the command line heeds it too."""

import json
from dataclasses import asdict, dataclass, replace
from typing import Any, Literal

from filelock import BaseFileLock, FileLock

from melanalysis.errors import MelanalysisError, StaleError
from melanalysis.storage.workspace import workspace, write_atomically


@dataclass(frozen=True)
class Pick:
    use: Literal["auto", "always", "example", "swapped", "never"] = "auto"
    """``always`` puts it in the practice round, and ``example`` in the atlas. Another lesion takes the place of one
    that is ``swapped``. ``never`` keeps its patient out of the whole class."""
    note: str = ""
    """Shown with the answer."""
    overlays: tuple[str, ...] = ("colours",)
    """Keys of ``illustrations.OVERLAYS``, shown with the answer."""
    colours: tuple[str, ...] | None = None
    """The colours that the teacher sees in it, which overrule those that were found."""

    @classmethod
    def from_saved(cls, saved: dict[str, Any]) -> "Pick":
        lists: dict[str, Any] = {name: tuple(value) for name, value in saved.items() if isinstance(value, list)}
        return cls(**saved | lists)


def saved_picks() -> dict[str, Pick]:
    """By lesion id."""
    path = workspace("teaching") / "picks.json"
    try:
        saved = json.loads(path.read_bytes()) if path.exists() else {}
        return {key: Pick.from_saved(pick) for key, pick in saved.items()}
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        # Going on without it would hand out the very photographs that the teacher has vetoed.
        raise MelanalysisError(f"The choices of cases in {path} cannot be read. Delete it to start again.") from error


def change_pick(lesion_id: str, name: str, seen: Any, new: Any) -> None:
    """Set one of a lesion's fields, unless it is no longer the one that was ``seen``."""
    with _locked():
        pick = saved_picks().get(lesion_id, Pick())
        if getattr(pick, name) not in (seen, new):
            raise StaleError
        if getattr(pick, name) != new:
            _write(lesion_id, replace(pick, **{name: new}))


def save_pick(lesion_id: str, pick: Pick) -> None:
    with _locked():
        _write(lesion_id, pick)


def _locked() -> BaseFileLock:
    return FileLock(workspace("teaching") / "picks.lock")


def _write(lesion_id: str, pick: Pick) -> None:
    picks = {key: asdict(own) for key, own in (saved_picks() | {lesion_id: pick}).items() if own != Pick()}
    write_atomically(workspace("teaching") / "picks.json", json.dumps(picks).encode())
