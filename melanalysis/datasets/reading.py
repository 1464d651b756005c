"""How photographs' labels and names are read: our own choices, overruled by the user's edits."""

from collections import defaultdict
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from melanalysis.datasets import groups
from melanalysis.datasets.columns import Columns, means_melanoma
from melanalysis.datasets.diagnoses import diagnosis_of, is_unknown
from melanalysis.datasets.edits import Edit, Subject, border_from, photograph_id, word_key
from melanalysis.datasets.photograph import Photograph
from melanalysis.imaging.lesion import Lesion
from melanalysis.storage.files import FileRef


@dataclass(frozen=True, eq=False)
class Reading:
    """For the photographs of one origin."""

    photographs: Sequence[Photograph]
    imported_tables: Mapping[str, Columns]
    edits: Sequence[Edit]

    def edited(self, subject: Subject) -> dict[str, Any]:
        """The values in force."""
        return self._edited[subject]

    @cached_property
    def _edited(self) -> dict[str, dict[str, Any]]:
        values: dict[str, dict[str, Any]] = defaultdict(dict)
        for edit in self.edits:
            values[edit.subject].update(edit.values)
        return values

    @cached_property
    def tables(self) -> dict[str, Columns]:
        return {**self.imported_tables, **{name: columns_from(saved) for name, saved in self.edited("columns").items()}}

    @property
    def patient_rule(self) -> str:
        return self.edited("patients").get("rule", "automatic")

    def meaning(self, label: str) -> str | None:
        """The diagnosis that a word in the files stands for."""
        if word_key(label) in self.edited("word"):
            return self.edited("word")[word_key(label)]
        positive = means_melanoma(label)
        if positive is not None and self._labels_are_binary:
            return "melanoma" if positive else "other"
        return diagnosis_of(label)

    def labels(self, photograph: Photograph) -> list[str]:
        """The tables' words, then the folder's if it means something or is all there is."""
        rows = photograph.rows if photograph.own_rows else ()
        labels = [label for table, row in rows if (label := self.tables[table].label(row))]
        return [*labels, photograph.folder] if not labels or self.meaning(photograph.folder) else labels

    def diagnose(self, photograph: Photograph) -> tuple[str, str | None]:
        """Its label and diagnosis. Sources that contradict each other give none."""
        labels = self.labels(photograph)
        meant = {diagnosis: label for label in reversed(labels) if (diagnosis := self.meaning(label))}
        if len(meant) > 1 and "melanoma" not in meant:
            meant.pop("other", None)
        if len(meant) > 1:
            return " / ".join(reversed(meant.values())), None
        if not meant or self.meaning(labels[0]) is None:
            return labels[0], None
        diagnosis, label = meant.popitem()
        return label, diagnosis

    def lesions(self, photograph: Photograph, image: str, group: str, source: str) -> list[Lesion]:
        """The lesion that the files describe, then those that the user added, to which nothing in the files applies."""
        own = photograph.id
        label, diagnosis = self.diagnose(photograph)

        cells = (row.get(self.tables[table].patient or "", "") for table, row in photograph.rows)
        patient = next((cell for cell in cells if not is_unknown(cell)), "")
        patient = patient or groups.patient_in_name(photograph.image, self.patient_rule)

        def lesion(key: str, diagnosis: str | None, mask: FileRef | None = None, **more: Any) -> Lesion:
            return Lesion(
                key,
                image,
                photograph.file,
                mask,
                group,
                self.edited("diagnosis").get(key, diagnosis),
                source=source,
                patient=patient,
                size=photograph.size,
                fingerprint=photograph.fingerprint,
                excluded=self.edited("excluded").get(key, False),
                border=border_from(self.edited("border").get(key)),
                **more,
            )

        about = {name: getattr(photograph, name) for name in ("mask_turn", "mask_problem", "mask_automatic")}
        columns = {name: cell for _, row in photograph.rows for name, cell in row.items()}
        first = lesion(own, diagnosis, photograph.mask, label=label, columns=columns, **about)
        return [first, *(lesion(key, None, added=True) for key in self._added.get(own, ()))]

    @cached_property
    def _added(self) -> dict[str, list[str]]:
        added = defaultdict(list)
        for key, border in self.edited("border").items():
            if border and key != photograph_id(key):
                added[photograph_id(key)].append(key)
        return added

    def ties(self) -> list[list[Hashable]]:
        """For each photograph, the patient or lesion that it shows, as far as anything says."""
        ties: list[list[Hashable]] = []
        by_name = groups.lesions_in_names([photograph.image for photograph in self.photographs])
        for photograph, named_lesion in zip(self.photographs, by_name, strict=True):
            own: list[Hashable] = []
            for table, row in photograph.rows:
                columns = self.tables[table]
                patient, lesion = row.get(columns.patient or "", ""), row.get(columns.lesion or "", "")
                # Lesion numbers may start again for each patient, so they count only where there is no patient.
                if not is_unknown(patient):
                    own.append(("patient", groups.identity(patient)))
                elif not is_unknown(lesion):
                    own.append(("lesion", groups.identity(lesion)))
            if patient := groups.patient_in_name(photograph.image, self.patient_rule):
                own.append(("patient", patient))
            ties.append(own or ([("name", photograph.origin, named_lesion)] if self.patient_rule != "none" else []))
        return ties

    @cached_property
    def _labels_are_binary(self) -> bool:
        """Among codes 0, 1 and 2, or folders named by number, nothing says that 1 is melanoma."""
        labels = {self.tables[table].label(row) for p in self.photographs for table, row in p.rows} - {""}
        return bool(labels) and all(means_melanoma(label) is not None or diagnosis_of(label) for label in labels)


def columns_from(saved: Mapping[str, Any]) -> Columns:
    return Columns(saved["image"], tuple(saved["diagnosis"]), saved["patient"], saved["lesion"])
