from types import SimpleNamespace

import pytest

from melanalysis.datasets import belongings
from melanalysis.teaching.class_results import ClassResults
from melanalysis.teaching.hand_ins import check_of, erase_results, hand_in, record_quiz, recorded_quizzes

KEY = "0A1B2"
# A: not melanoma, guessing, reassure. H: not melanoma, certain, reassure. W: melanoma, certain, biopsy.


def code(resident, letters, key=KEY):
    return f"MEL-{key}-{resident}-{letters}-{check_of(key, resident, letters)}"


@pytest.fixture(autouse=True)
def quiz(fresh_home):
    parts = [("before", True), ("before", False), ("after", True), ("after", False)]
    cases = [SimpleNamespace(id=str(n), part=part, melanoma=melanoma) for n, (part, melanoma) in enumerate(parts)]
    record_quiz(SimpleNamespace(key=KEY, cases=cases))


def test_the_summary_is_the_one_worked_by_hand():
    lines = [f"Ana: {code('AAAA', 'HAWA')}", f" Bo - {code('CCCC', 'AWWA').lower()}. ", code("DDDD", "WAXX")]
    assert hand_in(KEY, "\n\n".join(lines)) == (3, [])
    results = ClassResults(recorded_quizzes()[0])
    assert [results.rates("before")[name].value for name in ("Right", "Sensitivity", "Specificity")] == [0.25, 0, 0.5]
    gain = results.gain()
    assert gain.value == 0.75 and gain.low < 0
    assert results.missed().to_dict("index") == {
        1: {"answered": 3, "wrong": 2, "certain": 1},
        2: {"answered": 3, "wrong": 1, "certain": 1},
    }
    assert results.residents().loc["Resident DDDD"].tolist() == ["2 of 2", "–", "–"]


@pytest.mark.parametrize(
    ("line", "problem"),
    [
        ("Cy: " + code("AAAA", "HAXX"), "given already, by Ana"),
        ("Ana: " + code("AAAA", "WAWA"), "given already"),
        ("ANA: " + code("CCCC", "WAWA"), "that name has handed in"),
        (code("CCCC", "WAWA").replace("WAWA", "WAAW"), "mistyped"),
        (code("CCCC", "WAWA", "FFFFF"), "another pack"),
        (code("CCCC", "WAWA")[:-7], "no whole code"),
    ],
)
def test_a_bad_code_is_caught(line, problem):
    taken, (told,) = hand_in(KEY, f"Ana: {code('AAAA', 'HAXX')}\n{line}")
    assert taken == 1 and problem in told


def test_a_resident_may_hand_in_again_with_more_and_results_can_be_erased():
    assert hand_in(KEY, f"Ana: {code('AAAA', 'HAXX')}\nAna: {code('AAAA', 'HAWA')}") == (2, [])
    assert [x.letters for x in recorded_quizzes()[0].hand_ins.values()] == ["HAWA"]
    erase_results(recorded_quizzes()[0])
    belongings.erase(lambda key: key == "0")
    assert [quiz.hand_ins for quiz in recorded_quizzes()] == [{}]
    belongings.erase(lambda key: True)
    assert recorded_quizzes() == []
