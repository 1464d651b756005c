"""People read words, and programs keep their codes."""

import json

import pytest
from typer.testing import CliRunner

import melanalysis as ma
from melanalysis.cli import app
from melanalysis.datasets import edits
from melanalysis.datasets.readable import readable
from melanalysis.reporting.study_results import odds_ratio_table, subgroups_table
from tests.samples import score_sheet

SITES = ["upper_extremity", "head_neck_face", "TRUNK"]
CODES = [*SITES, "age_approx", "anatom_site", "actinic-keratosis"]


@pytest.fixture
def sheet(tmp_path):
    table = score_sheet(300)[["diagnosis", "score", "age"]].rename(columns={"age": "age_approx"})
    table.assign(anatom_site=SITES * 100).to_csv(tmp_path / "sheet.csv", index_label="lesion id")
    return str(tmp_path / "sheet.csv")


def printed(*words):
    result = CliRunner().invoke(app, words, catch_exceptions=False)
    assert result.exit_code == 0
    return result.stdout


@pytest.mark.parametrize(
    ("code", "words"),
    [
        ("upper_extremity", "Upper limb"),
        ("Left Lower Extremity", "Left lower limb"),
        ("head_neck_face", "Head, neck and face"),
        ("palms/soles", "Palms and soles"),
        ("back_hand", "Back hand"),
        ("FOREARM", "Forearm"),
        ("age_approx", "Age"),
        ("skin_tone_class", "Skin tone"),
        ("social_class", "Social class"),
        ("family_hx", "Family history"),
        ("reader_2", "Reader 2"),
        ("größe_der_läsion", "Größe der läsion"),
        ("dysplastic-nevus", "Dysplastic nevus"),
        ("bcc", "Basal cell carcinoma"),
    ],
)
def test_a_code_is_put_into_words(code, words):
    assert readable(code) == words


@pytest.mark.parametrize("text", ["", "IV", "BRAF", "pT1a", "p53", "≤ 40", "-1.5", "1_2", "<b>x</b>", "=leg", "AT"])
def test_what_no_rule_knows_keeps_its_spelling(text):
    assert readable(text) == text


def test_two_that_would_read_alike_stay_apart():
    titles = ["age", "age_approx", "skin_tone_class"]
    assert [readable(title, titles) for title in titles] == ["age", "age_approx", "Skin tone"]


def test_results_show_words_and_their_frames_keep_the_codes(sheet):
    added = ma.evaluate(sheet, with_="age,site")
    parts = ma.by_subgroup(added.alone, "site")
    assert subgroups_table(parts)["Anatomical site"].tolist() == ["Head, neck and face", "Trunk", "Upper limb"]
    assert ma.plot(parts).layout.yaxis.ticktext[2].startswith("Upper limb (")
    assert odds_ratio_table(added)["Variable"].unique().tolist() == ["The score", "Age", "Anatomical site"]
    assert (parts.by, set(parts.table.index)) == ("anatom_site", set(SITES))
    assert set(added.odds_ratios()["variable"][1:]) == {"age_approx", "anatom_site"}


def test_commands_and_reports_show_no_code_but_in_json(sheet):
    where = "anatom_site=upper_extremity,head_neck_face"
    line = ["evaluate", sheet, "--with", "age,site", "--by", "site", "--where", where]
    page = ma.report(sheet, with_="age,site", by="site", where=where).html.decode().partition("</main>")[0]
    for text in (printed(*line), page):
        assert "Only where anatomical site is upper limb or head, neck and face" in text
        assert [code for code in CODES if code in text] == []
    assert "<td>Anatomical site: Upper limb</td>" in page
    summary = json.loads(printed(*line, "--json"))
    assert summary["left_out"][0]["unless"] == "anatom_site is upper_extremity or head_neck_face"
    assert {row["anatom_site"] for row in summary["by"]} == set(SITES[:2])
    assert summary["score"].endswith("with age_approx, anatom_site")


def test_an_import_and_an_edit_name_the_diagnosis(sheet, fresh_home):
    assert "\nBasal cell carcinoma " in printed("import", sheet, "--name", "sheet")
    assert edits.set_diagnosis("x", "dysplastic-nevus").description == "Diagnosis set to dysplastic nevus"
