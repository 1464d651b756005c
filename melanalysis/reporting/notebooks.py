"""Short notebooks that give a page's numbers again. They use a data set's key, as its name may be private."""

import json
from collections.abc import Sequence
from dataclasses import replace

from melanalysis.datasets.anonymous import Facts
from melanalysis.evaluation.plan import Plan
from melanalysis.features.cohort import Cohort
from melanalysis.features.measuring import MeasuredLesion
from melanalysis.imaging.borders import Border
from melanalysis.models.thresholds import Rule
from melanalysis.models.trained import TrainedModel

Cell = tuple[str, str]
"""A sentence, and the code that it introduces."""

MODEL_FILE = "melanalysis.model"
"""What a notebook calls a kept model, whose own name may be private."""


def colour_map_cells(paper: bool) -> list[Cell]:
    """The graded map of the notebook's lesions, or the paper's."""
    tests = 'graded, paper = (ma.evaluate(lesions, model=name) for name in ("graded", "colour"))'
    model, result = ("colour", "paper") if paper else ("graded", "graded")
    return [
        ("The map of all the lesions.", f'colour_map = ma.train(lesions, model="{model}")\ncolour_map'),
        *_map_cells(paper),
        ("How such a map does on lesions that it has not seen.", f"{tests}\n{result}"),
        ("The paper's map against the graded one, on the same folds.", "ma.compare([paper, graded], graded.rule)"),
    ]


def starter_map_notebook(starter: str, paper: bool, target: str, against: str) -> bytes:
    """A starter's graded map, or its map by the paper's method. It needs no data set."""
    call = (
        f"load_model({starter!r}).scorer.colour_map" if paper else f"starter_map({starter!r}, {target!r}, {against!r})"
    )
    start = f"import melanalysis as ma\n\ncolour_map = ma.{call}\ncolour_map"
    return _written([(_introduction("Colour map", synthetic=False), start), *_map_cells(paper)])


def _map_cells(paper: bool) -> list[Cell]:
    option = "`passes=10` to extrapolate" if paper else '`part="core"` for the core'
    return [
        (
            "How many bins have each label." if paper else "The colours that are more than noise.",
            "colour_map.summary()",
        ),
        (f"The bins. Add {option}, or `skin=(220, 180, 150)` for true colour.", "ma.plot(colour_map)"),
        ("Each bin that lesions have.", "colour_map.table()"),
    ]


def _evaluating(plan: Plan) -> str:
    return f"ma.evaluate(data, settings, {_scoring(plan)}, rule=ma.Rule({plan.rule.kind!r}, {plan.rule.value!r}))"


def _scoring(plan: Plan) -> str:
    return ", ".join(f"{name}={value!r}" for name, value in plan.scoring.items() if value)


def threshold_cells(plan: Plan, others: Sequence[str]) -> list[Cell]:
    """``others`` are the models that it is compared with."""
    prevalence = plan.prevalence
    cells = [
        (f"Held-out rates at {plan.rule}.", f"result = {_evaluating(plan)}\nresult"),
        ("The confusion matrix.", 'result.table()["outcome"].value_counts()'),
        ('What every budget gives. Try `"roc"`, `"rates"` and `"scores"` too.', 'ma.plot(result, "budget")'),
        ("Of 1,000 lesions in a clinic.", f"ma.plot(ma.in_a_clinic(result, result.rule, prevalence={prevalence:g}))"),
        (
            'By diagnosis; `"source"`, `"skin type"` or a column\'s name work too.',
            'ma.by_subgroup(result, "diagnosis")',
        ),
    ]
    if rivals := "".join(f"    {_evaluating(replace(plan, model=model, rule=Rule()))},\n" for model in others):
        cells.append(("Against other scores.", f"rivals = [\n{rivals}]\nma.compare([result, *rivals], result.rule)"))
    return cells


def trials_cells() -> list[Cell]:
    return [("The colour paper's trials.", "ma.trials(data, settings)")]


def study_cells(plan: Plan) -> list[Cell]:
    cells = [("Held out.", f"result = {_evaluating(plan)}\nresult")]
    if plan.both_kinds:
        cells.append(("Both kinds of photograph, in pairs.", f"ma.compare_kinds(data, settings, {_scoring(plan)})"))
    if plan.with_:
        cells.append(("Added value.", f"ma.added_value(result, {list(plan.with_)!r})"))
    cells += [("Subgroups. `ma.plot` draws them.", f"ma.by_subgroup(result, {by!r})") for by in plan.by or ()]
    if plan.readers:
        cells.append(("Against the readers.", f"ma.compare_reader(result, {list(plan.readers)!r})"))
    if plan.prevalence:
        cells.append(("As a risk.", f"risk = ma.risk(result, prevalence={plan.prevalence:g})\nrisk"))
        cells.append(('The decision curve. Try `"calibration"` too.', 'ma.plot(risk, "decision")'))
    return cells


def feature_cells(method: str, cutoff: float, feature: str, ranked: bool) -> list[Cell]:
    options = f"method={method!r}, cutoff={cutoff:g}"
    ranking = 'print(study.ranking().to_string(float_format="{:.2f}".format))'  # round() treats ties otherwise
    return [
        ("The summary table. `study.table` has a row a lesion.", "study = ma.study(lesions)\nstudy"),
        *([("Each feature alone, held out.", ranking)] if ranked else []),
        ("One feature by diagnosis.", f'ma.plot(study, "histograms", feature={feature!r})'),
        ("Features that repeat each other.", f"study.groups({options})"),
        ("Their correlations.", f'ma.plot(study, "correlations", {options})'),
        ("With each diagnosis.", f"study.diagnosis_correlations({method!r}).round(2)"),
    ]


def selection_cells(features: Sequence[str], eliminated: bool) -> list[Cell]:
    elimination = [
        ("Backward elimination. It takes a while.", "selection = ma.select(lesions)\nselection"),
        ("Why each feature went.", "selection.features()"),
    ]
    return [
        *(elimination if eliminated else []),
        (
            "A tree on the ticked features. If they were picked on these lesions, its error is flattered.",
            f"features = {list(features)!r}\nerrors = ma.tree_errors(lesions, features)\nerrors",
        ),
        ("Fold by fold.", "errors.folds()"),
        (
            "The tree of all the lesions. `tree.rules()` gives it in words.",
            "tree = ma.tree(lesions, features)\nma.plot(tree, depth=4)",
        ),
    ]


def teaching_cells(cases: int, difficulty: str, show: Sequence[str]) -> list[Cell]:
    return [
        (
            "The class. It heeds the vetoes, notes and text that are saved on this computer.",
            f"course = ma.teach(lesions, cases={cases}, difficulty={difficulty!r}, "
            f"show={show!r}, credit=data.stated_credit)\ncourse",
        ),
        ("The percent of lesions that show each colour, with 95% intervals.", "course.findings.table().round()"),
        (
            'The held-out score in the lesson\'s last step. `ma.lesson(course).save("class.html")` writes the class.',
            "course.findings.evaluation",
        ),
    ]


def photo_notebook(
    starter: str, border: Border | None, model: TrainedModel, lesion: MeasuredLesion, synthetic: bool
) -> bytes:
    """``starter`` is empty for a kept model, and ``border`` is None unless the user corrected it."""
    start = 'path = "photograph.jpg"  # type the path of your photograph here; on Windows, as r"C:\\Photos\\mole.jpg"'
    kept = " It is your own: save it beside this notebook with **Download this model**, under **About**."
    target = f".for_target({model.target!r})" if starter and model.target != "melanoma" else ""
    opening = ("The photograph, with its automatic border.", "photo = ma.photograph(path)")
    if border:
        opening = (
            "The photograph, with the border that you gave it. For any other photograph, leave the border out.",
            f"border = ma.Border({border.outline!r}, skin={border.skin!r})\nphoto = ma.photograph(path, border)",
        )
    reasons = [
        (
            "What drove it, in points that add up to the score.",
            'points = ma.explain(photo, model)\npoints.groupby("heading")["points"].sum().sort_values().round(2)',
        ),
        ("In full.", "points.round(2)"),
    ]
    cells = [
        (_introduction("Analyse a photo", synthetic), start),
        (
            "The model." if starter else f"The model.{kept}",
            f"import melanalysis as ma\n\nmodel = ma.load_model({starter or MODEL_FILE!r}){target}\nmodel",
        ),
        opening,
        (
            "Its scores. `rank` is the share of known other lesions that score lower. Cancers can score low.",
            "ma.predict(photo, model).iloc[0]",
        ),
        *([] if model.scorer.explain(lesion) is None else reasons),
    ]
    if model.scorer.colour_weights(lesion) is not None:
        cells.append(("Where its colours raise the score (pink) and lower it (blue).", "ma.heat_map(photo, model)"))
    return _written(cells)


def notebook(title: str, dataset: Facts, cohort: Cohort, cells: Sequence[Cell]) -> bytes:
    """A condition that may identify a patient is left for the reader to type."""
    settings = cohort.settings
    where = tuple(step.condition or f"TYPE THE CONDITION ON {step.title}" for step in cohort.exclusions)
    changes = ", ".join(f"{name}={value!r}" for name, value in replace(settings, where=where).changed().items())
    kind = f", kind={cohort.kind!r}" if dataset.has_both_kinds else ""
    start = (
        "import melanalysis as ma\n\n"
        f'data = ma.load("#{dataset.key}"{kind})  # on another computer, give the path of its export\n'
        f'if data.fingerprint != "{dataset.fingerprint}":\n'
        '    print("The data set has changed since this notebook was made, so the numbers may differ.")\n'
        f"settings = ma.Settings{'.as_published' if settings.published else ''}({changes})\n"
        "lesions = ma.measure(data, settings)\nlesions"
    )
    return _written([(_introduction(title, dataset.synthetic), start), *cells])


def _introduction(title: str, synthetic: bool) -> str:
    mark = " **The data is synthetic.**" if synthetic else ""
    return f"# {title}\n\nThe numbers of the dashboard's page. For research and teaching, not diagnosis.{mark}"


def _written(cells: Sequence[Cell]) -> bytes:
    entries = []
    for number, (text, code) in enumerate(cells):
        entries.append({"cell_type": "markdown", "id": f"text-{number}", "metadata": {}, "source": text})
        unrun: dict = {"execution_count": None, "outputs": []}
        entries.append({"cell_type": "code", "id": f"code-{number}", "metadata": {}, "source": code, **unrun})
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    return json.dumps(
        {"cells": entries, "metadata": {"kernelspec": kernel}, "nbformat": 4, "nbformat_minor": 5}, indent=1
    ).encode()
