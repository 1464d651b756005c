"""The manual's commands and code run as they are printed, and its links lead somewhere."""

import re
import shlex
import shutil
from pathlib import Path

import numpy as np
import pytest

from melanalysis.cli import app

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]
WALK_THROUGHS = [ROOT / "docs" / f"{user}.md" for user in ("researcher", "clinician", "teacher")]


def blocks(language):
    pattern = rf"(?s)```{language}\n(.*?)```"
    return [block for page in WALK_THROUGHS for block in re.findall(pattern, page.read_text("utf-8"))]


def write_clinic(folder, practice):
    rng, rows = np.random.default_rng(0), ["image,diagnosis,patient,age,sex,site"]
    folder.mkdir()
    for number, lesion in enumerate(practice):
        (folder / f"photo{number}.jpg").write_bytes(lesion.photograph.read())
        about = rng.integers(20, 90), rng.choice(["female", "male"]), rng.choice(["back", "arm", "leg"])
        rows.append(",".join(map(str, (f"photo{number}.jpg", lesion.diagnosis, f"P{number}", *about))))
    (folder / "labels.csv").write_text("\n".join(rows))


@pytest.mark.slow
def test_the_walk_throughs_run(practice, fresh_home, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_clinic(tmp_path / "new-photographs", practice)
    shutil.make_archive("my-photographs", "zip", "new-photographs")
    for line in "".join(blocks("sh")).splitlines():
        program, *arguments = shlex.split(line)
        assert (program, app(arguments, standalone_mode=False)) == ("melanalysis", None)
    for code in blocks("python"):
        exec(code, {})
    assert {"study.docx", "mine.model", "scores.csv", "class.html"} <= {path.name for path in tmp_path.iterdir()}


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", page.read_text("utf-8"))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / file if file else page
        assert target.exists() and (not anchor or anchor in anchors(target)), f"{file}#{anchor}"
