from types import SimpleNamespace

import numpy as np
import pytest

import melanalysis as ma
from melanalysis.datasets import belongings
from melanalysis.teaching.class_results import ClassResults
from melanalysis.teaching.codes import check_of, lines_of, read_code
from melanalysis.teaching.hand_ins import Question, Quiz, hand_in, recorded_quizzes, remove_hand_ins

pytestmark = pytest.mark.usefixtures("fresh_home")

MONDAY = 20822  # 4 January 2027
CHOICES = ["melanoma", "bcc", "nevus"]
CANCER, BENIGN = ("unsafe", "unsafe", "right"), ("right", "right", "needless")


def quiz(key="0A1B2"):
    truths = [
        ("before", "bcc", CANCER),
        ("before", "nevus", BENIGN),
        ("after", "bcc", CANCER),
        ("after", "nevus", BENIGN),
    ]
    return Quiz(key, "2027-01-04", CHOICES, [Question(str(n), *truth) for n, truth in enumerate(truths)])


def code(resident, *days, key="0A1B2"):
    """Each day is its number from Monday, then answers such as "0bR": place, diagnosis and action. All are certain."""
    runs = [
        [
            MONDAY + day,
            *(9 * (3 * int(place) + "mbn".index(said)) + 6 + "RWB".index(action) for place, said, action in own),
        ]
        for day, *own in days
    ]
    runs = ["".join(np.base_repr(number, 36).zfill(3) for number in run) for run in runs]
    return f"MEL2-{key}-{resident}-{'-'.join(runs)}-{check_of(key, resident, ''.join(runs))}"


def take(*lines):
    return hand_in("\n".join(lines), [quiz(), quiz("FFFFF")])


def test_the_summary_is_the_one_worked_by_hand():
    ana = code("AAAA", (0, "0bR", "1nR"), (8, "0bB", "2bB", "3nW"))
    dee = code("CCCC", (1, "0nW", "1mB", "2bB", "3nR")).lower()
    assert take(f"Ana: {ana}", "", f" Dee (PGY2) - {dee}. ", code("DDDD", (0, "0mB"))) == (["0A1B2"] * 3, [])
    results = ClassResults(recorded_quizzes()[0])
    assert {name: rate.value for name, rate in results.rates("before").items()} == {
        "Right": 0.25,
        "Diagnosis named": 0.5,
        "Cancers biopsied": 0,
        "Others biopsied": 0.5,
    }
    assert results.gain().value == 0.75 and results.gain().low < 0
    assert results.confusion().to_numpy().tolist() == [[0, 0, 0], [1, 3, 1], [1, 0, 3]]
    assert results.by_case(results.answers["unsafe"]).to_dict("index") == {1: {"answers": 4, "chosen": 2, "certain": 2}}
    missed_at_first = results.by_case(~results.first_answers["right"])
    assert missed_at_first.to_dict("index") == {
        1: {"answers": 3, "chosen": 3, "certain": 3},
        2: {"answers": 2, "chosen": 1, "certain": 1},
    }
    weeks = results.weeks().loc["Ana"]
    assert (weeks.index.day.tolist(), weeks.to_numpy().tolist()) == ([4, 11], [[2, 1, 1], [3, 3, 0]])
    assert results.residents().index.tolist() == ["Ana", "Dee (PGY2)", "Resident DDDD"]


def test_a_cancer_that_is_missed_again_counts_once_at_first_sight():
    take("Ana: " + code("AAAA", (0, "0nR"), (1, "0nR")))
    results = ClassResults(recorded_quizzes()[0])
    assert (results.residents()["unsafe"].tolist(), results.weeks()["unsafe"].tolist()) == ([1], [2])


@pytest.mark.parametrize(
    ("line", "problem"),
    [
        ("Cy: " + code("AAAA", (0, "0nR")), "given already, by Ana"),
        ("Ana: " + code("AAAA", (0, "0bB")), "given already"),
        ("ANA: " + code("CCCC", (0, "0bB")), "another browser"),
        (code("CCCC", (0, "0bB")).replace("G2E", "G2F"), "mistyped"),
        (code("CCCC", (0, "0bB"), key="12345"), "not made on this computer"),
        (code("CCCC", (0, "7bB")), "not made on this computer"),
        (code("CCCC", (0, "0bB"))[:-6], "cut short"),
        ("Mel-Anne: to follow", "no whole code"),
        (f"{code('CCCC', (0, '0bB'))} {code('DDDD', (0, '0bB'))}", "a line of their own"),
    ],
)
def test_a_bad_code_is_caught(line, problem):
    taken, (told,) = take(f"Ana: {code('AAAA', (0, '0nR'))}", line)
    assert len(taken) == 1 and problem in told


def test_each_code_finds_its_pack_though_a_mail_program_has_broken_it():
    line = code("AAAA", (0, "0bB"), (1, "1nR"))
    for width in range(6, len(line)):
        broken = "\r\n> ".join(line[start : start + width] for start in range(0, len(line), width))
        assert lines_of(f"Ana:\n{broken}\nThanks") == [f"Ana:{line}", "Thanks"]
    assert take(f"Ana: {broken}", f"Ana: {code('AAAA', (0, '0bB'), key='FFFFF')}") == (["0A1B2", "FFFFF"], [])


@pytest.mark.parametrize("name", ['O\'Brien "Bo"', "Mel-Anne", "Zoë [PGY3]", "=1+1"])
def test_a_name_stays_whole_and_spaces_in_a_code_do_no_harm(name):
    line = code("AAAA", (0, "0bB"))
    assert read_code(f"{name}: {line[:19]} {line[19:]}")[:2] == (name, "0A1B2")


def test_two_devices_add_up_and_one_hand_in_can_be_removed():
    take(f"Ana: {code('AAAA', (0, '0nR'), (3, '1nR'))}", code("AAAA", (0, "0nR"), (1, "0bB")), code("CCCC", (0, "0bB")))
    seen = recorded_quizzes()[0].hand_ins
    assert (seen["AAAA"].name, [x.day - MONDAY for x in seen["AAAA"].answers]) == ("Ana", [0, 1, 3])
    remove_hand_ins("0A1B2", {"CCCC": seen["CCCC"]})
    take(code("AAAA", (9, "2bB")))
    with pytest.raises(ma.MelanalysisError):
        remove_hand_ins("0A1B2", seen)
    belongings.erase(lambda key: key == "0")
    assert [list(quiz.hand_ins) for quiz in recorded_quizzes()] == [["AAAA"]]
    belongings.erase(lambda key: True)
    assert recorded_quizzes() == []


def test_a_carcinoma_that_a_pack_knew_only_as_no_melanoma_is_not_cleared():
    old = Quiz(
        "0A1B2", "", ["melanoma", "not-melanoma"], [Question("x", "practice", "not-melanoma", ("unmarked",) * 3)]
    )
    hand_in(f"MEL-0A1B2-AAAA-H-{check_of('0A1B2', 'AAAA', 'H')}", [old])
    known = recorded_quizzes()[0].knowing({"x": SimpleNamespace(diagnosis="bcc")})
    assert ClassResults(known).answers[["action", "named", "right"]].to_numpy().tolist() == [["reassure", True, False]]
