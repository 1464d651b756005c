"""A spreadsheet without photographs is a data set; any skin cancer can be the target; and readers come in panels."""

import io
import json

import docx
import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score
from typer.testing import CliRunner

import melanalysis as ma
from melanalysis.cli import app
from melanalysis.datasets import store
from melanalysis.datasets.exporting import write_dataset_zip
from melanalysis.evaluation.intervals import Resampled, over_readers
from melanalysis.evaluation.plan import Plan
from melanalysis.reporting.study_results import caught_table
from tests.samples import score_sheet, write_class_folders

CANCERS = ["melanoma", "basal cell carcinoma", "squamous cell carcinoma"]


@pytest.fixture(scope="module")
def sheet():
    return score_sheet(300)


def saved(table, folder, name="sheet.csv", **options):
    table.to_csv(folder / name, index=False, **options)
    return folder / name


def figures(result):
    return result.auc, result.sensitivity, result.specificity


@pytest.mark.parametrize(("target", "positives"), [("melanoma", CANCERS[:1]), ("cancer", CANCERS)])
def test_a_table_alone_gives_its_columns_auc_for_either_target(sheet, tmp_path, target, positives):
    result = ma.evaluate(saved(sheet, tmp_path), target=target, budget=0.2)
    compared = sheet[sheet["diagnosis"].isin([*positives, "nevus", "seborrheic keratosis"])]
    assert result.auc.value == pytest.approx(roc_auc_score(compared["diagnosis"].isin(positives), compared["score"]))
    assert result.point.found + result.point.missed == sheet["diagnosis"].isin(positives).sum()
    assert set(result.sensitivity_by_diagnosis) == {"melanoma", "bcc", "scc"}
    assert "actinic-keratosis" in result.set_aside().index
    assert ("of 100 skin cancers missed" in str(result)) == ("Other cancers" not in str(result)) == (target == "cancer")


def test_a_sheet_as_people_save_it_gives_the_same_figures(sheet, tmp_path):
    expected = figures(ma.evaluate(saved(sheet, tmp_path), budget=0.2))
    loud = sheet.assign(diagnosis=sheet["diagnosis"].str.upper()).rename(columns=str.title)
    sheet.to_excel(tmp_path / "sheet.xlsx", index=False, startrow=2)
    unnamed = saved(sheet.drop(columns="lesion"), tmp_path, "unnamed.csv")
    for path in (saved(loud, tmp_path, "other.csv", sep=";", decimal=","), tmp_path / "sheet.xlsx", unnamed):
        assert figures(ma.evaluate(path, budget=0.2)) == expected


def test_a_subgroup_of_every_lesion_has_the_figures_of_the_whole(sheet, tmp_path):
    result = ma.evaluate(saved(sheet.assign(clinic="north"), tmp_path), budget=0.2)
    row = ma.by_subgroup(result, "clinic").table.iloc[0]
    own = [ma.Estimate(row[x], row[f"{x}_low"], row[f"{x}_high"]) for x in ("auc", "sensitivity", "specificity")]
    assert tuple(own) == figures(result)


@pytest.mark.parametrize("call", [ma.train, ma.predict, ma.trials, ma.study, ma.colours, ma.teach, ma.train_model])
def test_what_needs_pixels_says_so(sheet, tmp_path, call):
    with pytest.raises(ma.MelanalysisError, match="needs photographs"):
        call(saved(sheet, tmp_path))


def test_of_two_scores_none_is_guessed(sheet, tmp_path):
    with pytest.raises(ma.MelanalysisError, match="column:score, column:risk"):
        ma.evaluate(saved(sheet.assign(risk=sheet["score"] / 2), tmp_path))


def test_a_table_is_stored_grown_corrected_exported_and_erased(sheet, tmp_path, fresh_home):
    def run(*arguments):
        return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False).stdout

    run("import", saved(sheet[:200], tmp_path), "--name", "audit")
    later = sheet.assign(diagnosis=["melanoma", *sheet["diagnosis"][1:]])
    assert "100 new" in run("import", saved(later, tmp_path), "--name", "audit", "--add")
    stored = ma.load("audit")
    assert (len(stored), stored[0].diagnosis, list((fresh_home / "files").glob("*"))) == (300, "melanoma", [])
    with (tmp_path / "export.zip").open("wb") as file:
        write_dataset_zip(stored, file)
    printed = json.loads(run("evaluate", tmp_path / "export.zip", "--target", "cancer", "--json"))
    assert printed["auc"] == ma.evaluate(saved(later, tmp_path), target="cancer").auc.value
    assert len(store.remove("audit", patients=[sheet["patient"][0]]).after) == 298
    with pytest.raises(ma.MelanalysisError, match="cannot share a data set"):
        store.add("audit", ma.load(write_class_folders(tmp_path / "photographs")))


def test_two_sheets_with_the_same_ids_are_not_the_same_lesions(sheet, tmp_path):
    away = saved(score_sheet(300, seed=1), tmp_path, "away.csv")
    assert ma.evaluate(saved(sheet, tmp_path), test_on=away, budget=0.2).already_seen == 0


def test_photographs_that_cannot_be_read_never_pass_for_a_table_alone(sheet, tmp_path):
    (tmp_path / "L0.jpg").write_bytes(b"damaged")
    with pytest.raises(ma.MelanalysisError, match="no usable photograph"):
        ma.load(saved(sheet, tmp_path).parent)


def test_its_report_has_every_analysis_and_no_word_of_photographs(sheet, tmp_path):
    options = {"with_": "age", "by": "sex", "reader": "reader a, checklist", "prevalence": 0.05, "target": "cancer"}
    word = docx.Document(io.BytesIO(ma.report(saved(sheet, tmp_path), budget=0.2, **options).word()))
    text = " ".join(paragraph.text for paragraph in word.paragraphs)
    assert all(part in text for part in ("Added value", "Subgroups", "Against the readers", "net benefit"))
    assert not any(word in text for word in ("photograph", "colour", "melanomas"))


def test_what_is_only_known_to_be_no_melanoma_is_not_counted_as_benign(sheet, tmp_path):
    path = saved(sheet.replace({"diagnosis": {"nevus": "not melanoma"}}), tmp_path)
    unsure = (sheet["diagnosis"] == "nevus").sum()
    answered = ma.load(path, diagnoses={"not melanoma": "benign"})
    assert len(ma.measure(answered, target="cancer").lesions) - len(ma.measure(path, target="cancer").lesions) == unsure


def test_a_model_keeps_its_target(practice):
    halves = [ma.measure(practice, target="cancer", where=f"diagnosis!={x}") for x in ("nevus", "vascular")]
    model = ma.TrainedModel.load(ma.train(halves[0], model="graded", budget=0.2).to_bytes())
    assert (model.target, len(model.known_scores[0])) == ("cancer", 58)
    assert "58 skin cancers" in str(model.graded_map)
    with pytest.raises(ma.MelanalysisError, match="melanoma alone"):
        ma.trials(halves[1])


def test_readers_in_columns_or_in_rows_have_the_same_mean(sheet, tmp_path):
    wide = ma.compare_reader(ma.evaluate(saved(sheet, tmp_path), budget=0.2), "reader a, reader b")
    calls = ["reader a", "reader b"]
    long = sheet.melt(sheet.columns.difference(calls), calls, "reader", "call").rename(columns={"lesion": "study id"})
    in_rows = ma.compare_reader(ma.evaluate(saved(long, tmp_path, "long.csv"), budget=0.2), "call")
    found = (sheet[sheet["diagnosis"] == "melanoma"][calls] == "yes").mean()
    assert [one.sensitivity.value for one in wide.readers()] == pytest.approx(found.tolist())
    assert wide.sensitivity.value == pytest.approx(found.mean())
    assert (in_rows.sensitivity, in_rows.difference) == (wide.sensitivity, wide.difference)


def test_a_checklist_is_a_curve_or_with_a_cut_off_a_point(sheet, tmp_path):
    result = ma.evaluate(saved(sheet, tmp_path), budget=0.2)
    own = sheet[sheet["diagnosis"].isin(["melanoma", "nevus", "seborrheic keratosis"])]
    melanoma, curve, point = (
        own["diagnosis"] == "melanoma",
        *(ma.compare_reader(result, x) for x in ("checklist", "checklist>=3")),
    )
    assert curve.auc.value == pytest.approx(roc_auc_score(melanoma, own["checklist"]))
    turned = ma.evaluate(saved(sheet.assign(checklist=20 - sheet["checklist"]), tmp_path, "turned.csv"))
    assert ma.compare_reader(turned, "-checklist").auc.value == pytest.approx(curve.auc.value)
    assert point.sensitivity.value == pytest.approx((own["checklist"][melanoma] >= 3).mean())
    caught = caught_table(point).iloc[:, 1:].to_numpy()
    assert caught.sum(axis=1).tolist() == [
        result.point.found,
        result.point.missed,
        result.point.flagged,
        result.point.cleared,
    ]
    assert caught[:2, 0].sum() == (own["checklist"][melanoma] >= 3).sum()
    assert curve.table().query("not positive")["reader_flags"].mean() <= 1 - result.specificity.value


def test_the_mean_of_readers_who_share_no_error_has_students_interval():
    each = [Resampled(ma.Estimate(x, x, x), np.full(10, x)) for x in (0.5, 0.5, 0.7, 0.7)]
    assert str(over_readers(each, (0, 1))) == "0.60 (0.42 to 0.78)"  # 0.6 ± 3.182 × 0.1155 / 2


@pytest.mark.parametrize(
    "change", [{"model": "abcd"}, {"kind": "clinical"}, {"settings": ma.Settings(target="cancer")}]
)
def test_a_plan_drops_a_picked_threshold_with_its_scale_and_keeps_the_budget(change):
    plan = Plan(model="colour").changed(rule=ma.Rule("budget", 0.3)).changed(rule=ma.Rule("threshold", 40))
    assert plan.changed(by=("sex",)).rule == ma.Rule("threshold", 40)
    for other in (plan.changed(**change), plan.for_another_data_set()):
        assert (other.rule.kind != "threshold", other.budget) == (True, ma.Rule("budget", 0.3))


def test_a_sheet_of_marks_and_calls_needs_no_ids(tmp_path):
    table = pd.DataFrame({"melanoma": [1] * 10 + [0] * 10, "call": ["yes"] * 8 + ["no"] * 9 + ["yes"] * 3})
    result = ma.evaluate(saved(table, tmp_path))
    assert (result.sensitivity.value, result.specificity.value) == (0.8, 0.7)


@pytest.fixture(scope="module")
def opinions(sheet):
    """Another diagnosis for every third lesion."""
    return sheet["diagnosis"].mask(sheet.index % 3 == 0, np.roll(sheet["diagnosis"], 1))


@pytest.mark.parametrize("title", ["Dr A", "call", "Resident 2"])
def test_a_readers_diagnoses_are_no_rival_to_the_truth(sheet, opinions, tmp_path, title):
    plain = sheet[["diagnosis", "score"]]
    result = ma.evaluate(saved(plain.assign(**{title: opinions}), tmp_path))
    assert result.auc.value == pytest.approx(ma.evaluate(saved(plain, tmp_path, "plain.csv")).auc.value)
    assert 0.6 < ma.compare_reader(result, title).sensitivity.value < 1


def test_no_result_comes_from_only_the_lesions_on_which_two_columns_agree(sheet, opinions, tmp_path):
    file = saved(sheet[["diagnosis", "score"]].assign(Meyer=opinions), tmp_path)
    with pytest.raises(ma.MelanalysisError, match=r"flattering.*Meyer"):
        ma.evaluate(file)
    assert not ma.evaluate(ma.load(file, diagnosis_column="diagnosis")).cohort.skipped


@pytest.mark.parametrize(("title", "no", "yes"), [("Histology", "benign", "malignant"), ("cancer", 0, 1)])
def test_benign_and_malignant_are_enough_where_any_cancer_is_looked_for(sheet, tmp_path, title, no, yes):
    cancer = sheet["diagnosis"].isin(CANCERS)
    file = saved(pd.DataFrame({title: np.where(cancer, yes, no), "score": sheet["score"]}), tmp_path)
    result = ma.evaluate(file, target="cancer")
    assert result.auc.value == pytest.approx(roc_auc_score(cancer, sheet["score"]))
    assert list(result.sensitivity_by_diagnosis) == ["unstated-cancer"]
    with pytest.raises(ma.MelanalysisError, match="no melanomas"):
        ma.evaluate(ma.load(file, diagnoses={"malignant": "cancer"}), against="all")


def test_a_row_for_each_reader_needs_the_lesions_ids(sheet, tmp_path):
    long = pd.concat([sheet[["diagnosis", "score"]].assign(reader=name) for name in "AB"])
    with pytest.raises(ma.MelanalysisError, match="once for every “reader”"):
        ma.load(saved(long, tmp_path))


def test_calls_that_cannot_be_read_say_how_to_go_on(sheet, tmp_path):
    found = sheet["diagnosis"] == "melanoma"
    table = sheet[["diagnosis", "score"]].assign(coded=2 - found, plan=np.where(found, "excise", "leave"))
    result = ma.evaluate(saved(table, tmp_path))
    for typed, message in [("coded", "other way"), ("plan", "excise, leave"), ("-coded>=2", "minus")]:
        with pytest.raises(ma.MelanalysisError, match=message):
            ma.compare_reader(result, typed)
    assert ma.compare_reader(result, "coded=1, plan=excise").sensitivity.value == 1


def test_a_total_under_the_score_is_asked_about_and_no_other_column_stands_in(sheet, tmp_path):
    table = sheet[["diagnosis", "score", "checklist"]]
    total = pd.DataFrame({"diagnosis": ["Total"], "score": [table["score"].sum()]})
    with pytest.raises(ma.MelanalysisError, match="under “score”"):
        ma.evaluate(saved(pd.concat([table, total]), tmp_path))
