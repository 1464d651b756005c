"""Nothing private can be printed: analyses are given no cell, and what is passed on holds none."""

import ast
import base64
import gc
import io
import re
import zipfile
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from types import FunctionType, ModuleType

import numpy as np
import pandas as pd
import pytest

import melanalysis as ma
from melanalysis.api.studies import analyses, plan_for
from melanalysis.datasets.columns.conditions import written
from melanalysis.reporting import notebooks
from melanalysis.reporting.report import build_report
from melanalysis.teaching.histories import DETAILS

PACKAGE = Path(ma.__file__).parent
PLANTED = re.compile(r"(?i)zq[a-z]{6}|\b770\d{4}\b|\b191[0-4]-?\d\d-?\d\d\b")
"""Every planted word, chart number and birth date fits this."""


@pytest.fixture(params=[0, pytest.param(1, marks=pytest.mark.slow)])
def clinic(request, practice, tmp_path):
    """Its columns' titles are shuffled among those that a clinic might use, so that some give no hint."""
    rng = np.random.default_rng(request.param)

    def secret():
        return "Zq" + "".join(rng.choice(list("abcdefghijklmnopqrstuvwxyz"), 6))

    def seldom(usual):
        return secret() if rng.random() < 0.08 else usual

    def title(*choices):
        return str(rng.choice(choices))

    titles = {
        "family": title("surname", "who", "Familie"),
        "chart": title("MRN", "chart", "ref"),
        "born": title("dob", "d1", "birth date"),
        "note": title("notes", "story", "x"),
    }
    rows, frequent = [], secret()
    lesions = [x for x in practice if x.melanoma][:24] + [x for x in practice if x.diagnosis == "nevus"][:24]
    for number, lesion in enumerate(rng.permutation(np.array(lesions, object))):
        name = f"{secret()} {secret()}"
        (tmp_path / f"{name}.jpg").write_bytes(lesion.photograph.read())
        (tmp_path / f"{name}_mask.png").write_bytes(lesion.mask.read())
        # One patient has six lesions, so that a level of theirs alone is common among lesions.
        regular = number < 6
        rows.append(
            {
                "image": name,
                "diagnosis": f"{lesion.diagnosis} {7700000 + number}" if number == 7 else lesion.diagnosis,
                "patient": frequent if regular else secret(),
                titles["family"]: frequent if regular else secret(),
                titles["chart"]: 7700000 + int(rng.integers(10**4)),
                titles["born"]: f"191{number % 5}-{1 + number % 12:02}-{1 + number % 28:02}",
                titles["note"]: f"lives with {secret()} next door",
                "age": seldom(int(rng.integers(20, 90))),
                "sex": seldom(title("female", "male")),
                "site": frequent if regular else seldom(title("back", "arm")),
                "clinic": seldom(title("north", "south")),
                "skin type": seldom(title("II", "III")),
                "skin tone": seldom(title("1", "2")),
                "thickness": seldom(title("0.5", "1.5", "3")),
                "reader": seldom(title("yes", "no")),
                "rival": seldom(round(rng.random(), 2)),
            }
        )
    pd.DataFrame(rows).to_csv(tmp_path / "labels.csv", index=False)
    return replace(ma.load(tmp_path, kind="clinical"), name=secret())


def text_of(content):
    """With its zips unpacked and its base64 decoded, less pictures and the library that draws charts."""
    if content.startswith(b"PK"):
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            parts = [part for part in archive.namelist() if not part.endswith((".jpg", ".png", ".npy"))]
            return "\n".join([*archive.namelist(), *(text_of(archive.read(part)) for part in parts)])
    text = re.sub(r"(?s)<script>/\*\*\s*\* plotly\.js.*?</script>", "", content.decode("utf-8", "replace"))
    bundles = [base64.b64decode(bundle).decode() for bundle in re.findall(r'data-bundle="([^"]*)"', text)]
    return "\n".join([re.sub(r"[A-Za-z0-9+/\\]{40,}|\d*\.\d+", " ", text), *bundles])


def test_no_planted_string_is_in_anything_that_is_passed_on(clinic, tmp_path):
    whole = ma.measure(clinic)
    result, titles = ma.evaluate(whole, model="column:rival"), whole.variables.titles
    subgroups, covariates, conditions, shown = [], [], [], []
    for title in titles:
        with suppress(ma.MelanalysisError):
            shown.append(ma.by_subgroup(result, title))
            subgroups.append(title)
        with suppress(ma.MelanalysisError):
            shown.append(ma.added_value(result, [title]))
            covariates.append(title)
    table = clinic.table()
    for title in (title for title in titles if title in table and title != "diagnosis"):
        planted = table[title][table[title].map(lambda cell: bool(PLANTED.search(cell)))]
        for cell in planted[:1]:
            with suppress(ma.MelanalysisError):
                whole.where([condition := written(title, "!=", [cell])])
                conditions.append(condition)
    assert {"age", "sex", "site", "source"} <= {*subgroups} & {*covariates} and len(conditions) >= 8

    kept = whole.where(conditions)
    filtered = analyses(ma.evaluate(kept, model="column:rival"))
    everything = analyses(result, plan := plan_for(result.cohort, covariates, subgroups, "reader", None))
    reports = [
        build_report(clinic.facts, whole, everything, True, False),
        build_report(clinic.facts, kept, filtered, False, False),
    ]
    course = ma.teach(whole, cases=10, show=list(DETAILS))
    ma.train_model(kept, "graded").save(tmp_path / "model")
    ma.train(kept).save(tmp_path / "map")
    for name in ("class.html", "class.pptx"):
        ma.lesson(course).save(tmp_path / name)
    passed_on = {
        "reports": b"\n".join(report.html for report in reports),
        "word": reports[0].word(),
        "charts": "\n".join(f"{one!r}{one._repr_html_()}{ma.plot(one).to_json()}" for one in shown).encode(),
        "notebook": notebooks.notebook("Study", clinic.facts, kept, notebooks.study_cells(plan)),
        **{name: (tmp_path / name).read_bytes() for name in ("model", "map", "class.html", "class.pptx")},
    }
    assert [(name, found) for name, own in passed_on.items() for found in PLANTED.findall(text_of(own))] == []
    assert "Site: back" in text_of(passed_on["class.html"]) and "is not as chosen" in text_of(passed_on["reports"])


def strings_within(root):
    """Every string that can be reached from it."""
    seen, waiting = set(), [root]
    while waiting:
        thing = waiting.pop()
        if id(thing) in seen or isinstance(thing, type | ModuleType | FunctionType):
            continue
        seen.add(id(thing))
        if isinstance(thing, str):
            yield thing
        elif isinstance(thing, pd.DataFrame):
            yield from map(str, thing.select_dtypes(exclude="number").to_numpy().flat)
        else:
            waiting += gc.get_referents(thing)


def test_a_cohort_holds_no_cell(clinic):
    """It does hold its files' names, for tables of results, and what the user is told of skipped files."""
    cohort = replace(ma.measure(clinic), skipped=())
    names = {lesion.image.removesuffix(".jpg") for lesion in clinic}
    found = {text for text in strings_within(cohort) if re.search("(?i)zq[a-z]{6}|^77\\d{5}$| 77\\d{5}|^191.-", text)}
    assert found and {text for text in found if not any(name in text for name in names)} == set()
    assert any(PLANTED.search(text) for text in strings_within(clinic.cells) if not any(x in text for x in names))


def test_reports_and_classes_are_made_from_cohorts_alone():
    """They import nothing that holds cells, and touch neither the names of files nor a filter as it was typed."""
    allowed = r"melanalysis\.datasets\.(anonymous|diagnoses|readable|targets|columns\.(types|variables))$"
    forbidden = (
        r"\.(skipped|typed_columns)\b|settings\.where|(lesion|\bx)\.image\b|lesion\.name\b|\.photograph\.(path|member)"
    )
    wrong = []
    for path in (path for layer in ("reporting", "teaching") for path in (PACKAGE / layer).rglob("*.*")):
        if path.suffix in (".py", ".html"):
            wrong += [f"{path.name}: {found[0]}" for found in re.finditer(forbidden, path.read_text("utf-8"))]
        for node in ast.walk(ast.parse(path.read_text("utf-8"))) if path.suffix == ".py" else ():
            modules = (
                [node.module]
                if isinstance(node, ast.ImportFrom)
                else [x.name for x in node.names]
                if isinstance(node, ast.Import)
                else []
            )
            wrong += [
                f"{path.name}: {x}"
                for x in modules
                if x.startswith("melanalysis.datasets") and not re.match(allowed, x)
            ]
    assert wrong == []
