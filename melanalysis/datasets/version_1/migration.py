"""Version 1 kept each photograph's rows with it, and read more words by guessing."""

from collections import defaultdict
from dataclasses import asdict, replace
from typing import Any

from melanalysis.datasets.dataset import Dataset
from melanalysis.datasets.diagnoses import covered_by
from melanalysis.datasets.edits import Edit, word_key
from melanalysis.datasets.labelling import Labelling
from melanalysis.datasets.photograph import id_from
from melanalysis.datasets.reading.columns import choose_columns
from melanalysis.datasets.version_1.words import diagnosis_of, label_of, mark_of

Saved = dict[str, Any]


def upgraded(manifest: Saved) -> Saved:
    """The manifest in today's form. Columns are proposed afresh; those that the user chose are among the edits."""
    imported = manifest["imported"]
    rows: dict[str, list[dict[str, str]]] = defaultdict(list)
    links: dict[str, dict[str, list[int]]] = defaultdict(lambda: defaultdict(list))
    for photograph in imported["photographs"]:
        for table, row in photograph["rows"]:
            links[table][_id(photograph)].append(len(rows[table]))
            rows[table].append(row)

    tables = {}
    for name, own in rows.items():
        titles = list(dict.fromkeys(title for row in own for title in row))
        whole, then = (
            [{title: row.get(title, "") for title in titles} for row in own],
            _columns(imported["tables"][name]),
        )
        now = asdict(choose_columns(tuple(then["images"]), whole))
        columns = {role: chosen or then.get(role, chosen) for role, chosen in now.items()}
        cells = [list(row.values()) for row in whole]
        tables[name] = {
            "file": name,
            "titles": titles,
            "rows": cells,
            "columns": columns,
            "links": links[name],
            "batch": 0,
        }

    photographs = [
        {key: value for key, value in p.items() if key not in ("rows", "own_rows")} for p in imported["photographs"]
    ]
    edits = [
        edit | {"values": {name: _columns(saved) for name, saved in edit["values"].items()}}
        if edit["subject"] == "columns"
        else edit
        for edit in manifest["edits"]
    ]
    imported = imported | {"photographs": photographs, "tables": tables}
    return manifest | {"imported": imported, "edits": edits, "undone": [], "earlier": {}}


def reconciled(dataset: Dataset, manifest: Saved) -> Dataset:
    """With the diagnoses that are now read otherwise noted, and with the user's answers kept in force."""
    saved = {_id(photograph): photograph for photograph in manifest["imported"]["photographs"]}
    earlier, settled = {}, {}
    for labelling in dataset.labellings.values():
        answered = labelling.edited("word")
        for key, (label, diagnosis) in _as_read_then(labelling, saved, manifest["imported"]["tables"]).items():
            now = labelling.verdicts[key]
            if key in labelling.edited("diagnosis"):
                continue
            if word_key(label) in answered and not now.diagnosis and word_key(now.label) not in answered:
                settled[key] = diagnosis  # the same cells now make another phrase
            elif now.diagnosis not in (covered_by(diagnosis) if diagnosis else (None,)):
                earlier[key] = diagnosis
    kept = [Edit("diagnosis", settled, "Earlier answers kept")] if settled else []
    return replace(dataset, earlier=earlier, edits=(*kept, *dataset.edits))


def _id(saved: Saved) -> str:
    return id_from(saved["image"], saved["file"], saved["mask_name"])


def _columns(saved: Saved) -> Saved:
    return {"images": [saved["image"]], **{role: saved[role] for role in ("diagnosis", "patient", "lesion")}}


def _as_read_then(labelling: Labelling, saved: dict[str, Saved], tables: Saved) -> dict[str, tuple[str, str | None]]:
    """By photograph id, its label and diagnosis."""
    columns, answered = {**tables, **labelling.edited("columns")}, labelling.edited("word")
    typed = {
        p.id: [label for table, row in saved[p.id]["rows"] if (label := label_of(row, columns[table]["diagnosis"]))]
        for p in labelling.photographs
    }
    every = {label for labels in typed.values() for label in labels}
    binary = bool(every) and all(mark_of(label) is not None or diagnosis_of(label) for label in every)

    def meaning(label: str) -> str | None:
        if word_key(label) in answered:
            return answered[word_key(label)]
        if binary and mark_of(label) is not None:
            return "melanoma" if mark_of(label) else "other"
        return diagnosis_of(label)

    def diagnose(labels: list[str], folder: str) -> tuple[str, str | None]:
        labels = [*labels, folder] if not labels or meaning(folder) else labels
        meant = {diagnosis: label for label in reversed(labels) if (diagnosis := meaning(label))}
        if len(meant) > 1 and "melanoma" not in meant:
            meant.pop("other", None)
        if len(meant) > 1:
            return " / ".join(reversed(meant.values())), None
        if not meant or meaning(labels[0]) is None:
            return labels[0], None
        diagnosis, label = meant.popitem()
        return label, diagnosis

    return {p.id: diagnose(typed[p.id] if saved[p.id]["own_rows"] else [], p.folder) for p in labelling.photographs}
