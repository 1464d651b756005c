"""A study through the command line: its runs, its columns, and a report that names nobody."""

import io
import json
import re

import docx
import pytest
from typer.testing import CliRunner

import melanalysis as ma
from melanalysis.cli import app
from melanalysis.datasets import edits, store
from melanalysis.features import measuring


@pytest.fixture
def clinic(tmp_path, practice, fresh_home):
    rows = ["image,diagnosis,patient,age,site,notes,rival"]
    for number, lesion in enumerate(
        [x for x in practice if x.melanoma][:18] + [x for x in practice if x.diagnosis == "nevus"][:18]
    ):
        (tmp_path / f"{number}x.jpg").write_bytes(lesion.photograph.read())
        (tmp_path / f"{number}x_mask.png").write_bytes(lesion.mask.read())
        site = "Quill's farm" if number == 3 else ("back", "arm", "=leg")[number % 3]
        rows.append(
            f"{number}x,{lesion.diagnosis},Quill{number},{30 + number % 7 * 8},{site},saw Dr Quill,{number % 5}"
        )
    (tmp_path / "labels.csv").write_text("\n".join(rows))
    return store.store(ma.load(tmp_path, kind="clinical"), "clinic")


def command(line, *more):
    result = CliRunner().invoke(app, [*line.split(), *more], catch_exceptions=False)
    assert result.exit_code == 0
    return result.stdout


def test_the_command_gives_the_figures_of_the_functions(clinic):
    printed = json.loads(command("evaluate clinic --with age,site --where age>=38 --prevalence 0.02 --by site --json"))
    added = ma.evaluate(clinic, with_=["age", "site"], where="age>=38")
    assert [printed[name] for name in ("auc", "baseline_auc", "auc_gain")] == [
        added.auc.value,
        added.baseline.auc.value,
        added.gain.value,
    ]
    assert printed["left_out"] == [{"unless": "age is at least 38", "lesions": 6, "missing": 0}]
    merged = json.loads(command("evaluate clinic --merge site:arm,back=upper --by site --json"))
    assert [row["site"] for row in merged["by"]] == ["=leg", "upper", "all others"]


def test_runs_add_up_are_compared_and_go_with_their_data_set(clinic, fresh_home):
    for options in ("--run mine", "--model column:rival --run theirs", "--where age>=38", "--where age>=38"):
        command(f"evaluate clinic {options}")
    assert ma.runs("clinic")["name"].tolist() == ["mine", "theirs", ""]
    assert "3 runs have been tried" in command("runs clinic --compare mine theirs")
    gain = ma.compare([ma.evaluate(clinic), ma.evaluate(clinic, model="column:rival")], ma.Rule())["difference"][1]
    assert ma.compare_runs(clinic, "mine", "theirs").difference.value == pytest.approx(gain)
    assert (ma.compare_runs(clinic, 1, 3).lesions, ma.compare_runs(clinic, 1, 3).unpaired) == (30, 6)
    store.delete("clinic")
    assert list((fresh_home / "runs").iterdir()) == []


def test_a_tag_is_a_column_and_no_filter_measures_again(clinic, monkeypatch):
    ma.measure(clinic)
    monkeypatch.setattr(measuring, "measure_lesion", None)
    tagged = store.edit("clinic", edits.set_tags(clinic[2].id, ["Hair"]))
    assert [x.id for x in ma.measure(tagged, where="hair=yes").lesions] == [clinic[2].id]


def test_the_report_names_nobody_and_its_word_file_says_the_same(clinic, tmp_path):
    where = "patient!=Quill7"
    report = ma.report(clinic, with_="age,site", by=["site"], prevalence=0.02, where=where, trials=2, folds=2)
    page = re.search(r"<main>.*</main>", report.html.decode(), re.DOTALL)[0]
    document = docx.Document(io.BytesIO(report.word()))
    text = "\n".join(
        [*(p.text for p in document.paragraphs), *(c.text for t in document.tables for r in t.rows for c in r.cells)]
    )
    assert "Quill" not in page + text and "patient is not as chosen" in text and "STARD 18" in text
    assert str(report.evaluation) in text and len(document.inline_shapes) == page.count('<div class="chart"') == 14
    for kind in ("Figure", "Table"):
        numbers = [int(n) for n in re.findall(rf"<figcaption>{kind} (\d+)\.", page)]
        assert numbers == list(range(1, len(numbers) + 1))
    assert b"Quill" not in ma.train_model(clinic, "graded", where=where).state()[0].__repr__().encode()
    command("report clinic --no-appendix --out", str(tmp_path / "short.docx"))
    assert "Appendix" not in "".join(p.text for p in docx.Document(tmp_path / "short.docx").paragraphs)


def test_two_budgets_are_two_runs(clinic):
    for budget, name in (("0.1", "strict"), ("0.4", "loose")):
        command(f"evaluate clinic --model column:rival --budget {budget} --run {name}")
    assert ma.runs(clinic)["name"].tolist() == ["strict", "loose"]


def test_lesions_that_are_set_aside_have_no_specificity(practice):
    table = ma.by_subgroup(ma.evaluate(practice, against="nevus"), "diagnosis").table
    assert table["specificity"].dropna().index.tolist() == ["Nevus"]
    assert table["others"].sum() > table.loc["Nevus", "others"]
