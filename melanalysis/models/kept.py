"""Finished models that are kept in the workspace. Each is known by a key, as its title may name a data set."""

from functools import lru_cache
from itertools import count
from pathlib import Path
from urllib.parse import unquote

from melanalysis.errors import MelanalysisError
from melanalysis.models.trained import TrainedModel
from melanalysis.storage.files import digest
from melanalysis.storage.workspace import as_file_name, workspace, write_atomically


def kept_models() -> dict[str, str]:
    """Each one's title, by its key."""
    return {key: unquote(path.stem) for key, path in _paths().items()}


def keep(model: TrainedModel, title: str) -> str:
    """Keep a model under a title that no other has, unless it is kept already. Returns its key."""
    content = model.to_bytes()
    if (key := _key(content)) not in _paths():
        title, taken = " ".join(title.split())[:70], {other.casefold() for other in kept_models().values()}
        title = title.encode(errors="replace")[:120].decode(errors="ignore")
        titles = (title if number == 1 else f"{title} ({number})" for number in count(1))
        free = next(other for other in titles if other.casefold() not in taken)
        write_atomically(workspace("models") / f"{as_file_name(free)}.model", content)
    return key


def kept_model(key: str) -> TrainedModel:
    if key not in (paths := _paths()):
        raise MelanalysisError(f"No model with the key {key} is kept here. Give the path of its file instead.")
    return _opened(paths[key], key)


def remove(key: str) -> None:
    while path := _paths().get(key):
        path.unlink()


def _paths() -> dict[str, Path]:
    return {_key_of(path, path.stat().st_mtime_ns): path for path in sorted(workspace("models").glob("*.model"))}


def _key(content: bytes) -> str:
    return f"#{digest(content)[:10]}"


@lru_cache(maxsize=256)
def _key_of(path: Path, modified: int) -> str:
    return _key(path.read_bytes())


@lru_cache(maxsize=16)
def _opened(path: Path, key: str) -> TrainedModel:
    return TrainedModel.load(path)
