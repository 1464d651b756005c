"""A data set as a zip that people can browse, and that imports again unchanged."""

import zipfile
from pathlib import PurePosixPath
from typing import IO

from melanalysis.datasets.dataset import Dataset
from melanalysis.datasets.history import without_history
from melanalysis.datasets.manifest import EXPORTED_MANIFEST, write_manifest
from melanalysis.datasets.mask_files import mask_file, mask_names
from melanalysis.datasets.names import safe_path
from melanalysis.progress import Progress, silent, tracked
from melanalysis.storage.tables import csv_bytes


def write_dataset_zip(dataset: Dataset, target: IO[bytes], progress: Progress = silent) -> None:
    """The photographs are the originals, with their tags, so the zip is patient data."""
    places: dict[str, str] = {}
    taken: set[str] = set()

    def free(folder: str, image: str, ending: str) -> str:
        path = PurePosixPath(folder, safe_path(image))
        name = str(path.with_name(path.stem + ending))
        while name.casefold() in taken:
            name = f"{folder}/{len(taken)}/{name}"
        taken.add(name.casefold())
        return name

    with zipfile.ZipFile(target, "w") as archive:
        archive.writestr("README.txt", _readme(dataset))
        for p in tracked(dataset.photographs, len(dataset.photographs), "Packing", progress):
            for file, folder, ending in (
                (p.file, "images", PurePosixPath(p.image).suffix),
                (p.mask, "masks as imported", ".mask"),
            ):
                if file and not file.is_absent and file.sha256 not in places:
                    places[file.sha256] = free(folder, p.image, ending)
                    archive.writestr(places[file.sha256], file.read())
        table, named = dataset.table(), []
        if dataset.has_photographs:
            table = table.assign(file=[places[lesion.photograph.sha256] for lesion in dataset], mask="")
            named = list(zip(dataset, mask_names(dataset.lesions), strict=True))
        for row, (lesion, name) in enumerate(tracked(named, len(named), "Drawing masks", progress)):
            if lesion.border_kind != "unusable":
                table.loc[row, "mask"] = f"masks/{name}"
                archive.writestr(f"masks/{name}", mask_file(lesion))
        archive.writestr("labels.csv", csv_bytes(table))
        archive.writestr(
            EXPORTED_MANIFEST, write_manifest(without_history(dataset), places=places), zipfile.ZIP_DEFLATED
        )


def _readme(dataset: Dataset) -> str:
    about = f"A data set from melanalysis, which reads it back from {EXPORTED_MANIFEST}; labels.csv is for other tools."
    return "\n\n".join(
        filter(None, [about, ("These photographs are synthetic." if dataset.synthetic else ""), dataset.stated_credit])
    )
