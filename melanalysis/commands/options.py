"""The options that commands share."""

import inspect
import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

import melanalysis
from melanalysis.commands.terminal import progress_bars, say, show_skipped
from melanalysis.errors import MelanalysisError
from melanalysis.settings import Settings

if TYPE_CHECKING:
    from melanalysis.datasets.dataset import Dataset
    from melanalysis.features.cohort import Cohort

Budget = Annotated[float | None, Option(help="False-positive budget, such as 0.2. Without it: equal rates.")]
With = Annotated[str | None, Option("--with", help="The score with and without these columns, such as age,sex,site.")]
By = Annotated[list[str] | None, Option(help="Also give results by diagnosis, stage, source, 'skin type' or a column.")]
Reader = Annotated[list[str] | None, Option(help="Readers' calls or ratings to test against: a,b or 'total>=3'.")]
Prevalence = Annotated[float | None, Option(help="Your share of what is looked for, such as 0.02, for net benefit.")]
BothKinds = Annotated[bool, Option("--both-kinds", help="Compare clinical with dermoscopic photographs, in pairs.")]
Json = Annotated[bool, Option("--json", help="Print one JSON object.")]
Out = Annotated[Path, Option(help="The file to write.", dir_okay=False)]
Stored = Annotated[str, Argument(help="A stored data set.")]


def _reading(text: str, *names: str, **more: Any) -> Any:
    return Option(*names, help=text, rich_help_panel="Reading SOURCE", **more)


def _pairs(entries: list[str] | None, form: str) -> list[tuple[str, str]]:
    pairs = [entry.rpartition("=")[::2] for entry in entries or ()]
    if not all(name.strip() for name, _ in pairs):
        raise MelanalysisError(f"Give {form}.")
    return [(name.strip(), value.strip()) for name, value in pairs]


@dataclass(frozen=True)
class Source:
    source: Annotated[str, Argument(help="A folder, a zip, a photograph, a table, a stored data set, or 'practice'.")]
    labels: Annotated[Path | None, _reading("A table of diagnoses that lies outside SOURCE.")] = None
    image_column: Annotated[str | None, _reading("The table's column of photographs, where several could be.")] = None
    diagnosis_column: Annotated[str | None, _reading("Its column of diagnoses, if that is not found.")] = None
    patient_column: Annotated[str | None, _reading("Its column of patients, if that is not found.")] = None
    diagnosis: Annotated[list[str] | None, _reading("What a word in the files means.", metavar="WORD=DIAGNOSIS")] = None
    patients: Annotated[str | None, _reading("Patients from names: first-part, folder, or a regular expression.")] = (
        None
    )
    kind: Annotated[str | None, _reading("clinical, dermoscopic, or both together.")] = None
    merge: Annotated[list[str] | None, _reading("Call a column's levels by one name.", metavar="COLUMN:A,B=NAME")] = (
        None
    )
    type: Annotated[
        list[str] | None, _reading("A column is a number, category, date, identifier or text.", metavar="COLUMN=TYPE")
    ] = None
    missing: Annotated[
        list[str] | None, _reading("A code that means not recorded, such as age=999.", metavar="COLUMN=CODE")
    ] = None
    rows: Annotated[
        list[str] | None, _reading("Of a photograph's several rows: first, last or mean.", metavar="COLUMN=WHICH")
    ] = None
    fill_down: Annotated[list[str] | None, _reading("An empty cell repeats the one above it.", metavar="COLUMN")] = None
    scheduler: Annotated[str | None, _reading("Send the photographs to this Dask cluster to be measured.")] = None

    def load(self, adding_to: "Dataset | None" = None) -> "Dataset":
        from melanalysis.datasets.loading import means_stored

        if means_stored(self.source) and Path(self.source).exists() and not self.labels:
            say(f"Using the stored data set {self.source}. For the folder or file, write ./{self.source}", error=True)
        words = dict(_pairs(self.diagnosis, form := "--diagnosis as WORD=DIAGNOSIS, such as malignant=melanoma"))
        if not all(words.values()):
            raise MelanalysisError(f"Give {form}.")
        missing: dict[str, list[str]] = {}
        for column, code in _pairs(self.missing, "--missing as COLUMN=CODE, such as age=999"):
            missing.setdefault(column, []).append(code)
        with progress_bars() as progress:
            dataset = melanalysis.load(
                self.source,
                self.labels,
                image_column=self.image_column,
                diagnoses=words,
                patients=self.patients,
                diagnosis_column=self.diagnosis_column,
                patient_column=self.patient_column,
                kind=self.kind,
                type=dict(_pairs(self.type, "--type as COLUMN=TYPE, such as site=category")),
                missing=missing,
                rows=dict(_pairs(self.rows, "--rows as COLUMN=WHICH, such as rating=mean")),
                fill_down=self.fill_down or (),
                adding_to=adding_to,
                progress=progress,
            )
        for merge in self.merge or ():
            if not (parts := re.fullmatch(r"(.+):([^:]+)=(.+)", merge)):
                raise MelanalysisError("Give --merge as COLUMN:A,B=NAME, such as skin_tone:1,2=dark.")
            dataset = dataset.with_merged_levels(parts[1], parts[2].split(","), parts[3])
        if reread := dataset.reread():
            advice = "`melanalysis check` lists them, and the Data page lets you accept or correct them."
            say(f"The diagnoses of {len(reread):,} lesions are now read otherwise. {advice}", error=True)
        return dataset


@dataclass(frozen=True)
class Analysis(Source):
    as_published: Annotated[bool, Option("--as-published", help="Run the papers' own protocol, to compare.")] = False
    target: Annotated[str | None, Option(help="What is looked for: melanoma (default) or cancer.")] = None
    against: Annotated[str | None, Option(help="Compare it with: benign (default), all, or nevus,vascular.")] = None
    where: Annotated[
        list[str] | None, Option(help='Only these lesions: "age>=60", site=back,chest, stage=invasive.')
    ] = None
    seed: Annotated[int, Option(help="Fixes every random split.")] = 0
    changes: Annotated[list[str] | None, Option("--set", metavar="NAME=VALUE", help="Change a setting.")] = None

    def settings(self) -> Settings:
        values: dict[str, Any] = {
            "seed": self.seed,
            "target": self.target or Settings.target,
            "against": self.against or Settings.against,
            "where": self.where or (),
        }
        for name, text in self._changes().items():
            default = Settings.default_of(name)
            if name == "where":
                raise MelanalysisError("Give a condition with --where.")
            words = {"true": True, "false": False} if isinstance(default, bool) else {"none": None}
            try:
                spelt = isinstance(default, bool) or text.lower() in words
                values[name] = words[text.lower()] if spelt else type(default)(text)
            except (KeyError, ValueError):
                raise MelanalysisError(f"“{text}” is no value for {name}, whose default is {default}.") from None
        return Settings.as_published(**values) if self.as_published else Settings(**values)

    def default_model(self, cohort: "Cohort") -> str:
        from melanalysis.models.registry import default_model

        return default_model(cohort, self._changes())

    def _changes(self) -> dict[str, str]:
        pairs = (change.partition("=") for change in self.changes or ())
        return {name.strip().replace("-", "_"): text.strip() for name, _, text in pairs}

    def cohort(
        self, dataset: "Dataset | None" = None, undiagnosed_count: bool = False, settings: Settings | None = None
    ) -> "Cohort":
        settings = settings or self.settings()
        dataset = self.load() if dataset is None else dataset
        with progress_bars() as progress:
            cohort = melanalysis.measure(dataset, settings, progress=progress)
        if undiagnosed_count:
            counted = {lesion.name for lesion in cohort.undiagnosed}
            cohort = replace(cohort, skipped=[skip for skip in cohort.skipped if skip.file not in counted])
        show_skipped(cohort.skipped)
        return cohort


def with_shared_options(command: Callable[..., None]) -> Callable[..., None]:
    """If the command's first parameter is a ``Source`` or an ``Analysis``, offer each of its fields as an option."""
    first, *own = inspect.signature(command).parameters.values() or [None]
    if first is None or first.annotation not in (Source, Analysis):
        return command
    shared = inspect.signature(first.annotation).parameters

    @wraps(command)
    def run(**given: Any) -> None:
        from melanalysis.parallel import cluster

        with cluster(given["scheduler"]):
            command(first.annotation(**{name: given.pop(name) for name in shared}), **given)

    parameters = [p.replace(kind=p.KEYWORD_ONLY) for p in (*own, *shared.values()) if p]
    run.__dict__["__signature__"] = inspect.Signature(parameters)
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return run
