"""A resident's course on a phone, offline, with the clock moved."""

import base64
import json
import textwrap
from datetime import datetime, timedelta

import pytest
from playwright.sync_api import expect

import melanalysis as ma
from melanalysis.reporting.lesson.pack import teach_script
from melanalysis.teaching.class_results import ClassResults
from melanalysis.teaching.hand_ins import hand_in, quiz_of, recorded_quizzes

MONDAY = datetime(2027, 1, 4, 9)


@pytest.fixture(scope="module")
def course(practice_cohort):
    return ma.teach(practice_cohort, cases=70)


@pytest.fixture(scope="module")
def pack(course, tmp_path_factory):
    ma.lesson(course).save(path := tmp_path_factory.mktemp("weeks") / "lesson.html")
    return path


class Phone:
    def __init__(self, browser, pack):
        self.page = browser.new_page(viewport={"width": 360, "height": 700}, has_touch=True, offline=True)
        self.page.goto(f"{pack.as_uri()}#quiz")
        self.quiz = json.loads(base64.b64decode(self.page.locator(".quiz").get_attribute("data-bundle")))
        self.given = []

    def button(self, name):
        return self.page.get_by_role("button", name=name)

    def truth(self, number):
        return self.quiz["choices"][self.quiz["cases"][number - 1]["truth"]]

    def round_on(self, day, missing=()):
        """Call each of the ``missing`` cases a nevus, and reassure it. Returns the round's cases."""
        self.page.clock.set_fixed_time(MONDAY + timedelta(day))
        self.page.reload()
        self.button("Start practice").tap()
        numbers = []
        while self.page.locator(".case").count():
            numbers.append(number := int(self.page.locator(".quiz h3").inner_text().split()[1]))
            truth = self.truth(number)
            for key in "n3r" if number in missing else truth["key"] + ("2b" if truth["cancer"] else "2r"):
                self.page.keyboard.press(key)
            verdict = "✗ A cancer was reassured." if number in missing else "✓ You were right."
            assert self.page.get_by_role("status").inner_text() == verdict
            self.given.append(((MONDAY + timedelta(day)).date(), number, number not in missing))
            self.page.keyboard.press("Enter")
        self.button("Menu").tap()
        return numbers

    def code(self):
        self.button("Hand in").tap()
        self.page.get_by_label("Your name").fill("Dee (PGY2)")
        return self.page.get_by_label("Your code").input_value()


def test_four_weeks_on_two_devices(browser, pack, course, fresh_home):
    phone = Phone(browser, pack)
    first, second = [number for number in range(11, 21) if phone.truth(number)["cancer"]][:2]
    assert phone.round_on(0, {first, second}) == list(range(11, 21))
    expect(phone.page.locator(".rounds")).to_contain_text("Missed cases come back on Tuesday")
    expect(phone.page.locator(".progress")).to_contain_text("taken for nevus")
    nevus = next(place for place, choice in enumerate(phone.quiz["choices"]) if choice["name"] == "Nevus")
    look_alike = next(place + 1 for place in phone.quiz["cases"][first - 1]["alike"][nevus] if place >= 20)
    assert {first, second, look_alike} <= set(phone.round_on(1, {second}))

    tablet = Phone(browser, pack)
    tablet.button("Load progress").tap()
    line = phone.code()
    for code, problem in (("Dee", "no code"), (line[:-1], "cut short"), (line.replace("-G2E", "-G2D"), "mistyped")):
        tablet.page.get_by_label("Or paste its code").fill(code)
        tablet.button("Load").tap()
        expect(tablet.page.get_by_role("alert")).to_contain_text(problem)
    tablet.page.get_by_label("Or paste its code").fill("\n> ".join(textwrap.wrap(line, 31, break_on_hyphens=False)))
    tablet.button("Load").tap()
    back = {day: {first, second} & set(tablet.round_on(day)) for day in (4, 5, 8, 19, 22)}
    assert back == {4: {second}, 5: {first}, 8: {second}, 19: {first}, 22: {second}}
    expect(tablet.page.locator(".rounds")).not_to_contain_text("Missed cases")

    assert hand_in(f"{line}\n{tablet.code()}", [quiz_of(course)]).problems == []
    answers = ClassResults(recorded_quizzes()[0]).answers
    assert (
        list(zip(answers["date"].dt.date, answers["case"], answers["right"], strict=True)) == phone.given + tablet.given
    )
    assert set(answers["resident"]) == {"Dee (PGY2)"} and answers["unsafe"].sum() == 3
    for device in (phone, tablet):
        device.page.close()


def test_no_answer_that_leaves_a_cancer_unbiopsied_is_right(page, pack, course):
    page.goto(pack.as_uri())
    quiz = json.loads(base64.b64decode(page.locator(".quiz").get_attribute("data-bundle")))
    cancers = [id for id, case in enumerate(course.cases) if case.lesion.diagnosis in ("melanoma", "bcc")]
    answers = [
        {"id": id, "said": said, "action": action}
        for id in cancers
        for said in range(len(quiz["choices"]))
        for action in range(3)
    ]
    page.goto("about:blank")
    praised = "answers.filter((x) => isRight(quiz, x) || verdictOf(quiz, x).includes('✓'))"
    script = f"([quiz, answers]) => {{ {teach_script()}; return {praised}; }}"
    right = [{"id": id, "said": quiz["cases"][id]["truth"], "action": 2} for id in cancers]
    assert len(cancers) > 20 and page.evaluate(script, [quiz, answers]) == right

    # What is known only as no melanoma may be a carcinoma.
    for case in quiz["cases"]:
        case["marks"] = ["unmarked"] * 3
    ticked = (
        f"([quiz, answers]) => {{ {teach_script()}; return answers.filter((x) => verdictOf(quiz, x).includes('✓')); }}"
    )
    assert page.evaluate(ticked, [quiz, answers]) == []


def test_a_double_tap_does_one_thing(browser, pack):
    phone = Phone(browser, pack)
    phone.button("Start practice").tap()
    phone.button("Melanoma").tap()
    for name in ("Certain", "Biopsy"):
        expect(phone.page.get_by_role("status")).to_have_count(0)
        expect(phone.button(name)).to_be_in_viewport(ratio=1)
        box = phone.button(name).bounding_box()
        for _ in range(2):
            phone.page.touchscreen.tap(box["x"] + box["width"] / 2, box["y"] + box["height"] - 4)
    expect(phone.page.locator(".marked")).to_contain_text("You would biopsy")
    phone.page.close()
