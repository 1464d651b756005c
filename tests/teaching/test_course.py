import base64
import io
import json
import re
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image
from typer.testing import CliRunner

import melanalysis as ma
from melanalysis.cli import app
from melanalysis.datasets.review import review_queue
from melanalysis.reporting.lesson.bundle import bundle_of
from melanalysis.reporting.lesson.cards import image
from melanalysis.reporting.lesson.pack import build_pack, draw_part, headline
from melanalysis.reporting.lesson.slides import slide
from melanalysis.resources import resource
from melanalysis.teaching import findings
from melanalysis.teaching.course import Course
from melanalysis.teaching.lesson_text import change_text, own_copy, read_text, text_for
from melanalysis.teaching.picks import Pick, save_pick, saved_picks
from tests.samples import with_columns, write_class_folders


def names_in(page, course):
    """The ids, groups and file names that a pack holds."""
    words = re.sub(r"base64,[^\"]+|data-bundle=\"[^\"]+", "", page) + json.dumps(bundle_of(course))
    lesions = [x for own in course.cohort.by_id.values() for x in (own, *own.other_kind)]
    names = {name for x in lesions for name in (x.id, x.group, x.image.rpartition("/")[2][:-4], x.photograph.sha256)}
    return [name for name in names if name in words]


def test_the_pack_heeds_the_teacher_and_names_nobody(course):
    picked, markup = course.cases[12], "<script>alert(1)</script>"
    own = replace(course, picks={picked.id: Pick("always", markup, ("fold", "map"))}, credit=f"Clinic {markup}")
    page = build_pack(own).to_bytes().decode()
    assert markup not in page and page.count("&lt;script&gt;") == 2
    assert "These pictures are synthetic" in page and names_in(page, own) == []
    assert page.index('class="worksheet"') < page.index('id="atlas"') < page.index('id="lesson"')
    for picture in re.findall(r"base64,([^\"]+)", page):
        assert all(key.startswith("jfif") for key in Image.open(io.BytesIO(base64.b64decode(picture))).info)


def test_a_bar_holds_the_lesions_that_it_counts(course):
    for colour, evidence in course.findings.own_rates.evidence.items():
        melanomas, counted = course.findings.behind_bar(colour, True)
        assert len(counted) / len(melanomas) == pytest.approx(evidence.in_melanomas.value)


def test_a_grainy_photograph_is_held_to_its_allowance():
    grain = Image.fromarray(np.random.default_rng(0).integers(90, 150, (260, 260, 3), np.uint8)).resize((520, 520))
    assert len(image(grain, letters=50_000)) < 50_100 < len(image(grain))


def test_a_large_data_set_is_sampled_and_keeps_its_rare_diagnoses(course, monkeypatch):
    monkeypatch.setattr(findings, "MOST_GROUPS", 32)
    monkeypatch.setattr(findings, "MOST_OF_A_DIAGNOSIS", 3)
    sampled = Course(findings.find(course.cohort))
    assert sampled.findings.own_rates.groups == (32, 32) and sampled.choices == course.choices
    assert "In a random sample: " in draw_part(sampled, "atlas")


def test_with_few_lesions_the_atlas_teaches_the_starters_evidence_and_says_so(course):
    few = ma.teach(replace(course.cohort, lesions=course.cohort.lesions[::4]), cases=8)
    assert headline(course.findings).startswith("In these synthetic pictures")
    assert re.match(r"In the starter's public photographs \(MILK10k\), .*black are commoner", headline(few.findings))
    atlas = draw_part(few, "atlas")
    assert "Commoner in melanomas (starter)" in atlas and "data-colour" not in atlas


def test_a_colour_is_headed_commoner_in_melanomas_only_over_a_melanoma(course):
    def headed(own):
        return re.findall(r"([\w -]+)</h3><span[^>]*>Commoner in melanomas", draw_part(own, "atlas"))

    colour = headed(course)[0]
    others = {x.id: Pick(colours=()) for x in course.findings.cases if x.melanoma}
    assert colour not in headed(replace(course, picks=others))


def test_a_slide_fills_a_projector(course):
    assert Image.open(io.BytesIO(slide(course, course.cases[0], "red"))).size == (1920, 1080)


def test_missing_skin_types_are_named(course):
    real = replace(course.cohort, lesions=[replace(x, synthetic=False) for x in course.cohort.lesions])
    typed = with_columns(real, [{"fitzpatrick": "2" if melanoma else "4"} for melanoma in real.melanoma])
    told = Course(replace(course.findings, cohort=typed)).skin_types()
    assert told.endswith("There is no lesion on type I, III, V or VI. There is no melanoma on type IV.")


def test_the_command_teaches_from_a_small_folder_in_the_teachers_words(tmp_path, fresh_home):
    folder, out = write_class_folders(tmp_path / "Smith clinic"), tmp_path / "class.html"
    own_copy().write_bytes(resource("data/lesson.toml").read_bytes().replace(b"Melanoma and its", b"Tuesday's"))
    save_pick(ma.load(folder)[0].id, Pick("always", "Look at the rim"))
    result = CliRunner().invoke(app, ["lesson", str(folder), "--out", str(out), "--json"])
    summary, page = json.loads(result.stdout), out.read_text(encoding="utf-8")
    assert (summary["lesions"], summary["cases"], summary["colours"]["black"]) == (12, 8, "too few")
    assert "Tuesday&#39;s mimics" in page and "Look at the rim" in page and "Smith" not in page

    tiny = write_class_folders(tmp_path / "tiny", 2, 2)
    assert "Too few lesions" in str(CliRunner().invoke(app, ["lesson", str(tiny), "--out", str(out)]).exception)


def test_broken_text_and_lost_vetoes_are_explained(fresh_home):
    original = resource("data/lesson.toml").read_bytes()
    for old, new, words in (
        (b"[colours.red]", b"[colours.pink]", "lacks 'red'"),
        (b'"shape"', b'"shap"', "no exercise"),
        (b"[colours.red]", b'[typical]\nmole = "round"\n[colours.red]', "no diagnosis"),
        (b"title =", b"title", "cannot be read"),
    ):
        with pytest.raises(ma.MelanalysisError, match=words):
            read_text(original.replace(old, new))
    own_copy().with_name("picks.json").write_text("{")
    with pytest.raises(ma.MelanalysisError, match="cannot be read"):
        saved_picks()


@pytest.mark.slow
def test_milk10k_gives_a_differential_and_a_long_course_that_can_be_mailed(real_data):
    folders = [ma.load(real_data / name, kind="clinical") for name in ("milk10k", "milk10k-carcinomas")]
    course = ma.teach(ma.combined(folders, "milk"))
    assert len({case.diagnosis for case in course.cases}) >= 6 and "MILK study team (CC-BY-NC)" in course.credit
    paired = replace(course, details=("both-kinds",))
    assert len(paired.other_photographs) == len(paired.cases)
    beside_a_lentigo = next(x for x in course.findings.cases if "ISIC_1362488" in x.lesion.image)
    assert not beside_a_lentigo.fit
    without_threshold = replace(course.text, steps=course.text.steps[:-1])
    long = replace(course, count=300, text=without_threshold)
    page, bundle = build_pack(long).to_bytes().decode(), bundle_of(long)
    assert len(long.cases) == 300 and len(page) < 14_500_000 and names_in(page, long) == []
    for case, asked in zip(long.cases, bundle["cases"], strict=True):
        if case.lesion.diagnosis in ("melanoma", "bcc", "scc"):
            assert [bundle["marks"][mark]["passes"] for mark in asked["marks"]] == [False, False, True]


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
    mine = replace(text_for("clinical"), title='The "ugly duckling" \\ """', typical=(("nevus", "dull"),))
    change_text(mine, "clinical", b"")
    assert text_for("clinical") == mine != text_for("dermoscopic")


def test_a_lesion_with_an_uncertain_automatic_border_is_neither_asked_nor_shown(real_data):
    whole = ma.load(real_data / "milk10k", kind="clinical")
    part = replace(whole, photographs=whole.photographs[:240])
    uncertain = {lesion.id for lesion, certainty in review_queue(part) if certainty < 0.7}
    course = ma.teach(part, cases=120)
    used = {case.id for cases in course.sections.values() for case in cases}
    assert len(uncertain) >= 5 and len(used) > 40 and not used & uncertain
