"""Finding photographs by a name as it was typed: any letter case, with or without folders and extension."""

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from urllib.parse import unquote

from melanalysis.datasets import names


class NameIndex:
    def __init__(self, images: Sequence[str]) -> None:
        self._levels: list[dict[str, list[str]]] = [defaultdict(list) for _ in range(4)]
        for image in dict.fromkeys(images):
            for level, key in zip(self._levels, self._keys(image), strict=True):
                level[key].append(image)
            if names.kind_in(names.stem(image), short=True):
                self._levels[-1][names.without_kind(names.subject(image))].append(image)
        self._folders = {folder for image in images for folder in names.plain(image).split("/")[:-1]}
        self._paths = {image[: slash.end()] for image in images for slash in re.finditer("/", image)}
        self._names_repeat = any(len(same) > 1 for same in self._levels[0].values())

    @staticmethod
    @lru_cache(maxsize=2**16)
    def _keys(name: str) -> tuple[str, str, str, str]:
        """Ever looser. The last is without the eight random digits that Label Studio puts before an upload's name."""
        subject = names.subject(name)
        number = re.sub(r"^0*(\d+?)(?:[.,]0+)?$", r"\1", subject)
        return names.stem(name), subject, number, re.sub(r"^[0-9a-f]{8}-", "", unquote(subject))

    def find(self, cell: str, beside: str = "") -> list[str]:
        """The photographs that ``cell`` may mean. Those under the folder ``beside`` come before others."""
        keys = zip(self._levels, self._keys(cell), strict=True)
        found = next((level[key] for level, key in keys if key and key in level), [])
        if not found:
            return []
        typed = names.plain(cell).split("/")
        # A row whose own photograph is missing must not pass to a namesake in another folder.
        if len(typed) > 1 and typed[-2] in self._folders:
            found = [image for image in found if typed[-2] in names.plain(image).split("/")[:-1]]
        elif self._names_repeat and beside in self._paths:
            found = [image for image in found if image.startswith(beside)]
        if len(found) > 1:
            fit = {image: (_shared_folders(typed, image), image.startswith(beside)) for image in found}
            found = [image for image in found if fit[image] == max(fit.values())]
            found = [image for image in found if names.plain(image).split("/")[-1] == typed[-1]] or found
        return found

    def find_each(self, cell: str, beside: str = "") -> list[list[str]]:
        """The same for each name in a cell that lists several. A lesion's two kinds of photograph may share a name."""
        parts = names.split_names(cell)
        several = len(parts) > 1 and (all(map(names.has_picture_extension, parts)) or not self.find(cell, beside))
        each = []
        for found in (self.find(part, beside) for part in (parts if several else [cell])):
            one_of_each_kind = (
                len(found) == 2 and len({names.kind_in(image, short=True) for image in found} - {""}) == 2
            )
            each += [[image] for image in found] if one_of_each_kind else [found] if found else []
        return each


def _shared_folders(typed: list[str], image: str) -> int:
    pairs = zip(reversed(typed[:-1]), reversed(names.plain(image).split("/")[:-1]), strict=False)
    return next((count for count, (ours, theirs) in enumerate([*pairs, ("", "/")]) if ours != theirs), 0)
