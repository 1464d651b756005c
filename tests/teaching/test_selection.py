import random
from collections import Counter
from dataclasses import replace

import pytest

import melanalysis as ma
from melanalysis.colour.names import COLOURS
from melanalysis.teaching.picks import Pick, change_pick, save_pick, saved_picks
from tests.samples import write_lesions


def standing(course):
    return {(name, number): x.id for name, cases in course.sections.items() for number, x in enumerate(cases)}


def test_the_tests_match_each_other_and_no_patient_comes_twice(course):
    groups = [case.group for cases in course.sections.values() for case in cases]
    assert len(groups) == len(set(groups)) > len(course.cases) == 40
    assert not {case.group for case in course.cases} & {case.group for case in course.pool}
    before, after = (Counter(x.diagnosis.code for x in course.cases if x.part == part) for part in ("before", "after"))
    assert before == after and before.total() == 10
    assert "bcc" in {case.diagnosis.code for case in course.cases}
    assert {case.level for case in replace(course, count=8, difficulty="hard").cases} == {"hard"}


def test_each_colour_is_shown_in_several_diagnoses_and_look_alikes_differ(course):
    for colour in COLOURS:
        assert all(colour in case.colours for case in course.sections.get(colour, ()))
    assert len({case.diagnosis for case in course.sections["light brown"][:3]}) > 1
    assert course.look_alikes and all(first.diagnosis is not second.diagnosis for first, second in course.look_alikes)


@pytest.mark.parametrize("seed", range(3))
def test_after_any_vetoes_and_swaps_only_the_replacement_is_new(course, seed):
    rng, now = random.Random(seed), replace(course, count=20)
    for _ in range(8):
        before = standing(now)
        gone = rng.choice([x for name in ("before", "practice", "after", "light brown") for x in now.sections[name]])
        now = replace(now, picks={**now.picks, gone.id: Pick(rng.choice(["never", "swapped"]))})
        after = standing(now)
        assert [before[place] for place in before if after.get(place) != before[place]] == [gone.id]
        assert gone.group not in {case.group for cases in now.sections.values() for case in cases}


def test_when_no_lesion_is_left_the_tests_stay_as_long_as_each_other(course):
    now = replace(course, count=300)
    checked = set(standing(now).values())
    for number in range(7):
        now = replace(now, picks={**now.picks, now.cases[number].id: Pick("never")})
    assert [len(now.sections[part]) for part in ("before", "after")] == [10, 10]
    assert len(set(standing(now).values()) - checked) <= 4


def test_nothing_brings_a_vetoed_patient_back(course):
    vetoed, other = course.cases[0], course.cases[1].lesion
    lesions = [replace(x, group=vetoed.group) if x is other else x for x in course.cohort.by_id.values()]
    own = ma.teach(replace(course.cohort, lesions=lesions, set_aside=()))
    for picks in (
        {vetoed.id: Pick("never"), other.id: Pick("always")},
        {other.id: Pick("example"), vetoed.id: Pick("never")},
    ):
        assert not {vetoed.id, other.id} & set(standing(replace(own, picks=picks)).values())
    both = [own.cohort.by_id[key] for key in (vetoed.id, other.id)]
    assert [*map(replace(own, picks=picks).why_left_out, both)] == ["Vetoed", "Its patient is vetoed"]


def test_the_teachers_own_choices_each_touch_one_place(course):
    used = set(standing(course).values())
    practised, shown = [case for case in course.pool if case.id not in used and case.colours][:2]
    own = replace(course, picks={practised.id: Pick("always"), shown.id: Pick("example")})
    changed = {place: key for place, key in standing(own).items() if standing(course).get(place) != key}
    assert {place[0]: key for place, key in changed.items()} == {"practice": practised.id, shown.colours[0]: shown.id}
    plate = course.sections["light brown"][0]
    corrected = replace(course, picks={plate.id: Pick(colours=("black",))})
    assert corrected.key == course.key and plate.id not in standing(corrected).values()


def test_choices_are_kept_in_the_order_in_which_they_moved_lesions(fresh_home):
    save_pick("a", Pick(note="First"))
    save_pick("b", Pick("swapped"))
    change_pick("a", Pick(note="First"), {"use": "never"})
    change_pick("b", Pick("swapped"), {"note": "Later"})
    assert list(saved_picks()) == ["b", "a"]
    with pytest.raises(ma.MelanalysisError):
        change_pick("a", Pick(), {"use": "swapped"})


@pytest.mark.parametrize("folders", [("melanoma", "bcc"), ("bcc", "seborrheic keratosis")])
def test_any_two_diagnoses_make_a_class(tmp_path, folders):
    for folder, colour in zip(folders, [(60, 60, 80), (140, 90, 60)], strict=True):
        write_lesions(tmp_path / folder, *(f"{folder[0]}{number}" for number in range(7)), colour=colour)
    own = ma.teach(tmp_path)
    assert len(own.choices) == 2 == len({case.diagnosis for case in own.cases})
    assert b"the starter&#39;s public photographs" in ma.lesson(own).to_bytes()
    assert own.findings.evaluation is None and set(own.findings.table()["verdict"]) == {"too few"}
