import base64
import io
import json
import re
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image
from typer.testing import CliRunner

import melanalysis as ma
from melanalysis.cli import app
from melanalysis.reporting.lesson.cards import image
from melanalysis.reporting.lesson.pack import build_pack, draw_part
from melanalysis.reporting.lesson.slides import slide
from melanalysis.resources import resource
from melanalysis.teaching import course as courses
from melanalysis.teaching.course import Course, find
from melanalysis.teaching.examples import holding
from melanalysis.teaching.lesson_text import own_copy, read_text
from melanalysis.teaching.palette import Palette
from melanalysis.teaching.picks import Pick, save_pick, saved_picks
from tests.samples import write_class_folders


@pytest.fixture(scope="module")
def course(practice_cohort):
    return Course(find(ma.evaluate(practice_cohort, model="abcd")))


def test_the_tests_match_each_other_and_no_patient_comes_twice(course):
    assert len({case.group for case in course.cases}) == len(course.cases) == 40
    assert not {case.group for case in course.cases} & {example.case.group for example in course.pool}
    before, after = (Counter((x.melanoma, x.level) for x in course.cases if x.part == p) for p in ("before", "after"))
    assert before == after and len(before) == 6
    assert np.count_nonzero(np.diff([case.melanoma for case in course.cases])) > 10
    assert {case.level for case in replace(course, count=8, difficulty="hard").cases} == {"hard"}


def test_the_feedback_is_the_held_out_models_and_owns_its_errors(course):
    outcomes = course.findings.evaluation.table().set_index("id")["outcome"]
    ranked = sorted(course.findings.cases, key=lambda case: case.margin * (1 if case.melanoma else -1))
    for case, verdict in ((ranked[0], "was wrong"), (ranked[-1], "was right")):
        assert (outcomes[case.id] in ("found", "cleared")) == (verdict == "was right")
        assert verdict in course.sentences(case)[1]
    assert (ranked[0].level, ranked[-1].level) == ("hard", "easy")


def test_a_veto_hides_the_rest_of_its_group(course):
    vetoed, other = course.cases[0], course.cases[1].lesion
    same_patient = replace(other, lesion=replace(other.lesion, group=vetoed.group))
    vetoing = replace(course, picks={vetoed.id: Pick("never")})
    assert [vetoing.allows(lesion) for lesion in (vetoed.lesion, same_patient, other)] == [False, False, True]


def test_the_pack_heeds_the_teacher_and_names_nobody(course):
    vetoed, picked = course.cases[0], course.pool[0].case
    markup = "<script>alert(1)</script>"
    picks = {vetoed.id: Pick("never"), picked.id: Pick("always", markup, ("fold",))}
    pack = build_pack(replace(course, picks=picks, credit=f"Clinic {markup}"))
    page = pack.to_bytes().decode()
    assert all(vetoed.lesion not in part.lesions for part in pack.parts.values())
    assert [case.part for case in pack.course.cases if case.id == picked.id] == ["practice"]
    assert not set(pack.parts["quiz"].lesions) & {*pack.parts["atlas"].lesions, *pack.parts["lesson"].lesions}
    assert markup not in page and page.count("&lt;script&gt;") == 2
    assert "These pictures are synthetic" in page and "Simulated" in page
    assert len(page) < 10_000_000

    words = re.sub(r"base64,[^\"]+", "", page) + json.dumps(pack.course.bundle)
    for lesion in (x.lesion for x in course.cohort.lesions):
        assert not any(name in words for name in (lesion.id, lesion.group, lesion.image, lesion.photograph.sha256))
    for picture in re.findall(r"base64,([^\"]+)", page):
        assert all(key.startswith("jfif") for key in Image.open(io.BytesIO(base64.b64decode(picture))).info)


def test_a_bar_holds_the_lesions_that_it_counts(course):
    melanomas = int(course.cohort.melanoma.sum())
    for colour, evidence in course.findings.evidence.items():
        held = holding(course.findings.examples, colour, True)
        assert len(held) / melanomas == pytest.approx(evidence.in_melanomas.value)


def test_a_grainy_photograph_is_held_to_its_allowance():
    grain = Image.fromarray(np.random.default_rng(0).integers(90, 150, (260, 260, 3), np.uint8)).resize((520, 520))
    assert len(image(grain)) < 0.21 * 520**2 < len(image(grain, allowance=1))


def test_an_empty_palette_is_said_plainly(course):
    empty = replace(course, findings=replace(course.findings, palette=Palette((), 40)))
    assert "No colour stands out" in draw_part(empty, "atlas").html


def test_a_large_data_set_is_sampled_and_says_so(course, monkeypatch):
    monkeypatch.setattr(courses, "MOST_GROUPS", 10)
    sampled = Course(find(course.findings.evaluation))
    assert sampled.findings.sample.group_counts() == (10, 10)
    assert "A random sample: " in draw_part(sampled, "atlas").html


def test_a_slide_fills_a_projector(course):
    assert Image.open(io.BytesIO(slide(course, course.cases[0].lesion, "red"))).size == (1920, 1080)


def test_missing_skin_types_are_named(course):
    lesions = [
        replace(
            x, synthetic=False, lesion=replace(x.lesion, columns={"fitzpatrick": "2" if x.lesion.melanoma else "4"})
        )
        for x in course.cohort.lesions
    ]
    evaluation = replace(course.findings.evaluation, cohort=replace(course.cohort, lesions=lesions))
    told = Course(replace(course.findings, evaluation=evaluation)).skin_types()
    assert told.endswith("There is no lesion on type I, III, V or VI. There is no melanoma on type IV.")


def test_the_command_teaches_from_a_small_folder_in_the_teachers_words(tmp_path, fresh_home):
    folder, out = write_class_folders(tmp_path / "Smith clinic"), tmp_path / "class.html"
    own_copy().write_bytes(resource("data/lesson.toml").read_bytes().replace(b"The colours of", b"Tuesday's"))
    save_pick(ma.load(folder)[0].id, Pick("always", "Look at the rim"))
    result = CliRunner().invoke(app, ["lesson", str(folder), "--out", str(out), "--json"])
    summary, page = json.loads(result.stdout), out.read_text(encoding="utf-8")
    assert (summary["lesions"], summary["cases"], summary["colours"]["black"]) == (12, 8, "too few")
    assert "Tuesday&#39;s melanoma" in page and "Look at the rim" in page and "Smith" not in page

    tiny = write_class_folders(tmp_path / "tiny", 2, 2)
    assert "Too few lesions" in str(CliRunner().invoke(app, ["lesson", str(tiny), "--out", str(out)]).exception)


def test_broken_text_and_lost_vetoes_are_explained(fresh_home):
    original = resource("data/lesson.toml").read_bytes()
    for old, new, words in (
        (b"[colours.red]", b"[colours.pink]", "lacks 'red'"),
        (b'"bins"', b'"bin"', "no exercise"),
        (b"title =", b"title", "cannot be read"),
    ):
        with pytest.raises(ma.MelanalysisError, match=words):
            read_text(original.replace(old, new))
    own_copy().with_name("picks.json").write_text("{")
    with pytest.raises(ma.MelanalysisError, match="cannot be read"):
        saved_picks()
