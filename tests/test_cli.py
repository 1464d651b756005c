import json
import subprocess
import sys

import pandas as pd
import pytest

from melanalysis import Settings, load_model
from melanalysis.cli import main
from tests.samples import write_class_folders


@pytest.fixture
def run(fresh_home, tmp_path, monkeypatch, capsys):
    """Runs a command beside a small data set called ``set``. Any exception but an exit fails the test."""
    write_class_folders(tmp_path / "set")
    (tmp_path / "set" / "[red]broken.jpg").write_bytes(b"?")
    (tmp_path / "empty").mkdir()
    monkeypatch.chdir(tmp_path)

    def run(command):
        monkeypatch.setattr(sys, "argv", ["melanalysis", *command.split()])
        with pytest.raises(SystemExit) as exit_:
            main()
        return exit_.value.code, *capsys.readouterr()

    return run


def test_json_is_alone_on_standard_output(run):
    code, out, err = run("trials set --json --budget 0.01 --seed 3 --set trials=2")
    result = json.loads(out, parse_constant=pytest.fail)
    assert (code, result["lesions"], result["auc"], len(result["trials"])) == (0, 12, 1, 2)
    assert (result["threshold"], result["sensitivity"], result["settings"]["seed"]) == (None, 0, 3)
    assert "at least 99" in result["note"]
    assert result["skipped_files"][0]["file"] == "[red]broken.jpg"
    assert "[red]broken.jpg" in err


def test_trials_lead_with_the_answer(run):
    code, out, _ = run("trials set --as-published --set trials=2")
    assert code == 0
    assert "sensitivity 100.0% (16 to 100), or 0 of 100 melanomas missed" in out.splitlines()[0]  # two are tested
    assert all(part in out for part in ("as published", "Average", "0.846", "invasive"))


def test_import_then_train_by_name(run):
    assert json.loads(run("import set --name clinic --json")[1])["photographs"] == 12
    assert "[red]broken.jpg" in run("import set --name again")[1]
    assert run("train clinic --out maps/a.zip --set bin-width=8 --set cross_fit=False --set working_area=none")[0] == 0
    assert load_model("maps/a.zip").settings == Settings(bin_width=8, cross_fit=False, working_area=None)


def test_train_then_predict(run):
    saved = json.loads(run("train set --model colour --budget 0.2 --out my.model --json")[1])
    assert (saved["model"], saved["threshold"]) == ("colour", 0)
    assert "Scored 12 of 13" in run("predict set --model my.model --out scores.csv")[1]
    table = pd.read_csv("scores.csv")
    assert (table["image"].iloc[-1], "damaged" in table["problem"].iloc[-1]) == ("[red]broken.jpg", True)
    table = table.head(12)
    assert table["above_threshold"].tolist() == table["image"].str.startswith("melanoma").tolist()
    assert table["trained_on"].all()
    assert "melanalysis train DIAGNOSED" in run("predict set --out starter.csv")[1]
    assert pd.read_csv("starter.csv")["above_threshold"].isna().all()


def test_evaluate_on_another_data_set_by_diagnosis(run, tmp_path):
    write_class_folders(tmp_path / "away", melanomas=3, nevi=4)
    result = json.loads(run("evaluate set --test-on away --by diagnosis --json")[1])
    counts = [[row[name] for name in ("melanomas", "found", "others", "flagged")] for row in result["by"]]
    assert counts == [[3, 3, 0, 0], [0, 0, 4, 0]]
    assert "3 melanomas against 4 benign" in run("evaluate set --test-on away --by source")[1]


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("trials nowhere", "no folder, file or stored data set called “nowhere”"),
        ("trials empty", "no photographs in empty"),
        ("trials set/melanoma", "One class only"),
        ("trials set --budget 20", "such as 0.2"),
        ("trials set --against turnip", "not a diagnosis"),
        ("trials set --labels gone.csv", "no label table"),
        ("trials set --set colour=1", "no setting “colour”"),
        ("trials set --set trials=many", "no value for trials"),
        ("trials set --set cross_fit=maybe", "no value for cross_fit"),
        ("trials set --set trials=0", "from 1 to 500"),
        ("trials set --set against=none", "against"),
        ("import set --name practice", "practice set"),
        ("train set --out set/nevus/n0.png/map.zip", "n0.png"),
        ("train set --model clinical --budget 0.2 --cautious --out a.model", "8 more are needed"),
        ("predict set --model set/nevus/n0.png --out a.csv", "damaged"),
        ("evaluate set --by height", "no column “height”"),
        ("evaluate set --test-on set", "Every photograph"),
    ],
)
def test_an_error_is_one_plain_line(run, command, message):
    code, out, err = run(command)
    assert (code, out) == (1, "")
    assert err.splitlines()[-1].startswith("Error: ")
    assert message in err.splitlines()[-1]


@pytest.mark.parametrize("command", ["trials set --set trials=1", "train set --out map.zip"])
def test_the_option_that_an_error_asks_for_exists(run, tmp_path, command):
    rows = "".join(f"{kind}{n},{kind}{(n + 1) % 6}\n" for kind in "mn" for n in range(6))
    (tmp_path / "set" / "labels.csv").write_text("clinic,derm\n" + rows)
    assert "Pass --image-column" in run(command)[2]
    assert run(f"{command} --image-column derm")[0] == 0


def test_help_from_any_folder(tmp_path):
    result = subprocess.run([sys.executable, "-m", "melanalysis", "-h"], cwd=tmp_path, capture_output=True, check=True)
    assert b"trials" in result.stdout
