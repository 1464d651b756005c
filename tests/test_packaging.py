"""The wheel, unpacked outside the checkout, is the whole product."""

import os
import subprocess
import sys
import tomllib
import zipfile
from email import message_from_string
from pathlib import Path

import pandas as pd
import pytest

ROOT = Path(__file__).parent.parent


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    return install_wheel(tmp_path_factory.mktemp("wheel"))


def install_wheel(folder):
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", folder], cwd=ROOT, check=True)
    with zipfile.ZipFile(next(folder.glob("*.whl"))) as wheel:
        wheel.extractall(folder / "site")
    return folder / "site"


def test_the_wheel_requires_what_requirements_txt_lists(installed):
    required = message_from_string(next(installed.glob("*.dist-info/METADATA")).read_text("utf-8")).get_all(
        "Requires-Dist"
    )
    listed = (ROOT / "requirements.txt").read_text().replace('"', "'").splitlines()
    assert {line for line in required if "extra" not in line} == set(listed)


def test_the_wheel_finds_its_own_pages_and_keeps_to_this_machine(installed, tmp_path):
    code = "from melanalysis.resources import resource; print(resource('app.py'))"
    env = os.environ | {"PYTHONPATH": str(installed)}
    app = Path(subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, env=env, text=True).strip())
    assert app.is_relative_to(installed)
    assert {page.name for page in app.parent.glob("pages/*.py")} == {page.name for page in ROOT.glob("pages/*.py")}
    config = tomllib.loads((app.parent / ".streamlit/config.toml").read_text())
    assert (config["server"]["address"], config["browser"]["gatherUsageStats"]) == ("127.0.0.1", False)


def test_a_git_url_gives_the_same_wheel(installed, tmp_path):
    if not (ROOT / ".git").exists():
        pytest.skip("needs a git checkout")
    build = [sys.executable, "-m", "pip", "wheel", "--quiet", "--no-deps", "--no-build-isolation", "-w", tmp_path]
    subprocess.run([*build, f"git+{ROOT.as_uri()}"], check=True)
    names = set(zipfile.ZipFile(next(tmp_path.glob("*.whl"))).namelist())
    needed = ("app.py", "pages/data.py", "data/clinical.model", "data/borders.model", ".streamlit/config.toml")
    assert {f"melanalysis/bundled/{name}" for name in needed} <= names
    assert all((installed / name).exists() for name in names)


QUICK = "--set folds=2 --set trials=2 --set unpopulated_passes=1"
COMMANDS = f"""
import set --name one; datasets; download; check one; columns one; combine one set --name two;
rename two three;
export three --out three.zip; remove three melanoma/synthetic-001 --yes;
delete three --yes; segment one --out masks; trials one {QUICK};
features one --out features.csv {QUICK}; select one {QUICK}; report one --out report.html {QUICK};
evaluate one {QUICK}; train one --out own.model {QUICK}; predict one --model own.model --out own.csv;
predict one --out clinical.csv; predict one --model dermoscopy --out dermoscopy.csv; lesson one --out pack.html {QUICK};
import set --name one --add --patients folder; undo one; redo one; clear-previews; runs one;
colours one --out colours.csv
"""
RUN_THEM = """
import sys, melanalysis.cli, typer.main
assert melanalysis.cli.__file__.startswith(sys.argv[1])
commands = [line.split() for line in sys.argv[2].split(";")]
assert {words[0] for words in commands} == set(typer.main.get_command(melanalysis.cli.app).commands)
for words in commands:
    melanalysis.cli.app(words, standalone_mode=False)
"""


def test_every_command_and_both_starters_work_from_the_wheel(installed, practice, tmp_path):
    for lesion in [x for x in practice if x.melanoma][:12] + [x for x in practice if x.diagnosis == "nevus"][:12]:
        (path := tmp_path / "set" / lesion.image).parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(lesion.photograph.read())
    env = os.environ | {"PYTHONPATH": str(installed), "MELANALYSIS_HOME": str(tmp_path / "home")}
    subprocess.run([sys.executable, "-c", RUN_THEM, installed, COMMANDS], cwd=tmp_path, env=env, check=True)
    for name in ("own", "clinical", "dermoscopy"):
        assert pd.read_csv(tmp_path / f"{name}.csv")["score"].count() >= 20
