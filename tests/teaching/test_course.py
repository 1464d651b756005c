import base64
import io
import json
import re
from collections import Counter
from dataclasses import replace

import numpy as np
import pptx
import pytest
from PIL import Image
from typer.testing import CliRunner

import melanalysis as ma
from melanalysis.cli import app
from melanalysis.datasets.review import review_queue
from melanalysis.reporting.lesson.cards import image
from melanalysis.reporting.lesson.deck import deck
from melanalysis.reporting.lesson.pack import build_pack, draw_part
from melanalysis.reporting.lesson.slides import slide
from melanalysis.resources import resource
from melanalysis.teaching import course as courses
from melanalysis.teaching.course import Course, find
from melanalysis.teaching.examples import holding
from melanalysis.teaching.lesson_text import change_text, own_copy, read_text, text_for
from melanalysis.teaching.palette import Palette
from melanalysis.teaching.picks import Pick, save_pick, saved_picks
from tests.samples import with_columns, write_class_folders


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
    same_patient = replace(other, group=vetoed.group)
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
    for lesion in course.cohort.lesions:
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
    real = replace(course.cohort, lesions=[replace(x, synthetic=False) for x in course.cohort.lesions])
    typed = with_columns(real, [{"fitzpatrick": "2" if melanoma else "4"} for melanoma in real.melanoma])
    evaluation = replace(course.findings.evaluation, cohort=typed)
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


def test_a_swap_changes_one_case_and_nobody_is_shown_twice(course):
    old = next(case for case in course.cases if case.part == "after")
    swapped = replace(course, picks={old.id: Pick("swapped")})
    ((before, after),) = [pair for pair in zip(course.cases, swapped.cases, strict=True) if pair[0].id != pair[1].id]
    assert (before, after.part, after.melanoma) == (old, "after", old.melanoma) and swapped.key != course.key
    groups = [case.group for case in (*swapped.cases, *(x.case for x in swapped.selection.examples()))]
    assert len(groups) == len(set(groups)) > 45 and old.group not in groups


def test_the_teacher_overrules_a_colour_in_the_pack_and_the_deck(course):
    case, noted = course.cases[0], course.selection.steps[0][0].case
    picks = {case.id: Pick(colours=("white",)), noted.id: Pick(note="Note on step one")}
    own = replace(course, picks=picks, credit="Lent by =SUM(A1) & co")
    seen = own.bundle[0]["sentences"][0]
    assert own.key == course.key and "White" in seen and "brown" not in seen and "black" not in seen
    assert "Note on step one" in draw_part(own, "lesson").html
    slides = pptx.Presentation(io.BytesIO(deck(own))).slides
    notes = "\n".join(x.notes_slide.notes_text_frame.text for x in slides if x.has_notes_slide)
    shown = "\n".join(shape.text for x in slides for shape in x.shapes if shape.has_text_frame)
    assert seen in notes and "Note on step one" in notes and own.credit in shown
    assert shown.count(": case ") == len(own.cases)


@pytest.mark.slow
def test_a_veto_holds_for_the_other_kind_and_a_disputed_lesion_is_not_shown(real_data):
    clinical, dermoscopic = (ma.load(real_data / "milk10k", kind=kind) for kind in ("clinical", "dermoscopic"))
    vetoed = dermoscopic.of_either_kind[clinical[0].other_kind[0].id]
    cohort = ma.measure(clinical)
    assert cohort.group_of[vetoed.id] == cohort.by_id[clinical[0].id].group
    taught = ma.teach(real_data / "waterloo")
    hidden = [x.image for x in taught.cohort.lesions if not taught.allows(x)]
    assert {"SSM74_orig.jpg", "D53_2_orig.jpg"} <= {image.rpartition("/")[2] for image in hidden}


def test_any_words_can_be_saved_and_dermoscopy_has_its_own(fresh_home):
    assert "naked" not in repr(text_for("dermoscopic")) and "naked" in repr(text_for("clinical"))
    mine = replace(text_for("clinical"), title='The "ugly duckling" \\ """')
    change_text(mine, "clinical", b"")
    assert text_for("clinical") == mine != text_for("dermoscopic")


def test_a_lesion_with_an_uncertain_automatic_border_is_neither_asked_nor_shown(real_data):
    whole = ma.load(real_data / "milk10k", kind="clinical")
    part = replace(whole, photographs=whole.photographs[:240])
    uncertain = {lesion.id for lesion, certainty in review_queue(part) if certainty < 0.7}
    course = ma.teach(part, cases=120)
    used = {case.id for case in course.cases} | {example.case.id for example in course.selection.examples()}
    assert len(uncertain) >= 5 and len(used) > 40 and not used & uncertain
