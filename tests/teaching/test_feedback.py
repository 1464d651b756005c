from dataclasses import replace

import pytest

import melanalysis as ma
from melanalysis.teaching.feedback import UNEXPLAINED, UNSURE, colour_reason
from melanalysis.teaching.picks import Pick
from melanalysis.teaching.signs import Signs
from tests.samples import cohort_with


@pytest.mark.parametrize(
    ("diagnosis", "colours", "reason"),
    [
        ("melanoma", ("light brown",), UNEXPLAINED),
        ("melanoma", (), UNEXPLAINED),
        ("melanoma", ("dark brown", "blue-grey"), "Blue-grey means"),
        ("melanoma", ("light brown", "dark brown", "red"), "In all it has several"),
        ("nevus", ("light brown",), "Brown alone"),
        ("nevus", ("light brown", "black"), UNEXPLAINED),
        ("bcc", ("blue-grey",), "In a basal cell"),
    ],
)
def test_colour_is_given_as_a_reason_only_where_it_is_one(course, diagnosis, colours, reason):
    case = next(case for case in course.cases if case.diagnosis.code == diagnosis)
    assert colour_reason(replace(case, pick=Pick(colours=colours))).startswith(reason)


def test_a_colour_that_is_found_but_not_plain_is_neither_claimed_nor_denied(course):
    case = next(case for case in course.findings.cases if case.melanoma and case.share("blue-grey") > 0.1)
    assert colour_reason(replace(case, colouring=replace(case.colouring, patches={}))) == UNSURE


def test_findings_are_told_as_they_were_typed_and_counted():
    signs = Signs(
        cohort_with(
            [1] * 6 + [0] * 6,
            blue_white_veil=["Yes"] * 5 + ["no"] * 7,
            Network=["atypical"] * 6 + ["Absent"] * 6,
            Vessels=["arborizing", "Dotted, linear irregular", "by Mrs Quill", "nil", "not seen", "negative", "0"]
            + ["none"] * 5,
            streaks=[0] * 11 + [1],
            age=range(40, 52),
            surname=[f"Name{letter}" for letter in "abcdefghijkl"],
        ).variables
    )
    first, *_, last = signs.variables.lesions
    assert (
        signs.available() == ["blue_white_veil", "Network", "Vessels", "streaks"]
        and signs.title_for("veil") == "blue_white_veil"
    )
    assert signs.sentences(first, ["blue_white_veil", "streaks"]) == [
        "Findings: blue white veil. Not seen: streaks.",
        "Here, 5 of 6 melanomas show blue white veil, against 0 of 6 other lesions.",
    ]
    assert signs.sentences(first, ["Network"])[0] == "Findings: atypical network."
    assert signs.sentences(last, ["Network"]) == ["Not seen: network."] and signs.sentences(last, []) == []
    told = ["".join(signs.sentences(lesion, ["Vessels"])[:1]) for lesion in signs.variables.lesions]
    assert (
        told
        == ["Findings: arborising vessels.", "Findings: dotted and linear irregular vessels.", ""]
        + ["Not seen: vessels."] * 9
    )
    for name, refusal in (("surname", "could identify a patient"), ("globules", "Choose from: age")):
        with pytest.raises(ma.MelanalysisError, match=refusal):
            signs.title_for(name)


def test_a_label_stands_where_the_teacher_clicked(course):
    case = course.cases[0]
    point = course.illustration(case, 400).in_photograph(0.3, 0.6)
    own = replace(case, pick=Pick(colours=("white", "black"), labels=(("white", *point),)))
    (pointer,) = course.illustration(own, 400).pointers()
    assert pointer.word == "white" and pointer.point == pytest.approx((0.3, 0.6), abs=0.001)
    assert "black" in course.description(own)
