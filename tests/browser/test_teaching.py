import base64
import json
import re
from dataclasses import asdict

import pptx
import pytest
from playwright.sync_api import expect

import melanalysis as ma
from melanalysis.dashboard.choices import Choices
from melanalysis.teaching.hand_ins import recorded_quizzes
from melanalysis.teaching.picks import Pick, save_pick, saved_picks
from tests.browser.driving import chart, press, select, settle, visit
from tests.notebooks import cell_values


@pytest.fixture(scope="module")
def pack(practice_cohort, tmp_path_factory):
    path = tmp_path_factory.mktemp("pack") / "lesson.html"
    ma.lesson(ma.teach(practice_cohort, cases=16)).save(path)
    return path


def look_through_atlas(page):
    shown = page.locator(".colour:visible > .plates img:visible")
    expect(shown.first).to_be_in_viewport(ratio=0.5)
    expect(page.locator(".rates:visible")).to_have_count(0)
    page.get_by_role("button", name="Light brown", exact=True).click()
    page.reload()
    label = page.locator(".colour:visible > .plates .pointers").first
    expect(label).to_have_text("light brown")
    page.get_by_role("checkbox", name="Labels").uncheck()
    expect(label).to_be_hidden()
    page.locator(".colour:visible .verdict").click()
    expect(page.locator(".rates:visible")).to_have_count(6)
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def work_through_lesson(page):
    for number in range(1, 7):
        step = page.locator(".step:visible")
        expect(step.locator("h3")).to_contain_text(f"{number}. ")
        switch = step.locator(".switch").last
        switch.get_by_role("radio").last.check()
        assert [frame.is_visible() for frame in switch.locator(".frame").all()][-2:] == [False, True]
        step.get_by_text("What to notice").click()
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
        if number < 6:
            page.get_by_role("button", name="Next step").click()
    expect(page.get_by_text("That is the lesson")).to_be_visible()


def take_test(page, name, reload):
    """Reassure the first cancer, though it is named; be right about the rest."""
    quiz = json.loads(base64.b64decode(page.locator(".quiz").get_attribute("data-bundle")))
    truths = [quiz["choices"][case["truth"]] for case in quiz["cases"] if case["part"] == name]
    first = next(place for place, truth in enumerate(truths) if truth["cancer"])
    page.get_by_role("button", name=f"Start test {name}").click()
    for place, truth in enumerate(truths):
        if place == 2:
            reload()
        expect(page.locator(".quiz h3")).to_contain_text(f"{place + 1} of 4")
        for key in truth["key"] + ("2b" if truth["cancer"] and place != first else "3r"):
            page.keyboard.press(key)
    expect(page.locator(".quiz .lead")).to_have_text("3 of 4 right. 1 cancer reassured or only monitored.")
    expect(page.locator(".missed figure")).to_have_count(1)
    expect(page.get_by_role("button", name="Hand in")).to_be_in_viewport()


def take_both_tests(page, reload):
    take_test(page, "before", reload)
    page.get_by_role("button", name="Menu", exact=True).click()
    take_test(page, "after", lambda: None)
    expect(page.locator(".quiz")).to_contain_text("In the test before: 3 of 4")


def test_the_pack_runs_from_disk_on_a_phone_and_asks_for_nothing(page, pack):
    requests, complaints = set(), []
    page.on("request", lambda request: request.url.startswith("data:") or requests.add(request.url.partition("#")[0]))
    page.on("console", lambda message: complaints.append(message.text))
    page.set_viewport_size({"width": 360, "height": 740})
    page.goto(pack.as_uri())
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    look_through_atlas(page)
    page.get_by_role("button", name="Look-alikes").click()
    page.get_by_text("Any two, side by side").click()
    page.get_by_label("Second lesion").select_option(index=0)
    assert len({x.get_attribute("src") for x in page.locator(".comparing img:visible").all()}) == 1
    page.get_by_role("link", name="Lesson").click()
    work_through_lesson(page)
    page.get_by_role("link", name="Quiz").click()
    take_both_tests(page, page.reload)
    assert (requests, complaints) == ({pack.as_uri()}, [])


def test_the_pack_reads_without_scripts(browser, pack):
    page = browser.new_page(java_script_enabled=False)
    page.goto(pack.as_uri())
    assert [page.locator(f"{x}:visible").count() for x in (".colour", ".overview")] == [6, 1]
    assert [page.locator(f"{x}:visible").count() for x in (".step", "[data-case]", ".key li")] == [6, 16, 0]
    page.get_by_text("Answers", exact=True).click()
    assert page.locator(".key li:visible").count() == 16
    page.close()


def open_a_bar(page, course):
    page.locator(".overview .rates").nth(3).get_by_role("button").first.click()
    held = course.findings.behind_bar("dark brown", True)[1]
    counted, free = len(held), len(set(held) & set(course.pool))
    dialog = page.get_by_role("dialog")
    expect(dialog).to_contain_text(f"Dark brown: {counted} of {course.cohort.melanoma.sum()} melanomas.")
    expect(dialog).to_contain_text(f"Kept back for the quiz, or vetoed: {counted - free}.")
    expect(dialog.locator("figcaption")).to_have_text([re.compile(r"Melanoma\. Measured as \d+% dark brown")] * 8)
    press(page, "Close")


def notebooks_course(page):
    """The class that the page's notebook makes, once its numbers have been found on the page."""
    press(page, "Hand out", "tab")
    with page.expect_download() as saved:
        page.get_by_role("button", name="Download as notebook").click()
    press(page, "The class", "tab")
    _, course, colours, _ = cell_values(saved.value.path().read_bytes())
    words = "{melanomas:.0f}% ({melanomas low:.0f} to {melanomas high:.0f})"
    expect(page.locator(".overview .cancer span:last-child")).to_have_text(
        [words.format(**row) for _, row in colours[:6].iterrows()]
    )
    assert len(course.cases) == 16
    return course


@pytest.mark.slow
def test_a_class_in_the_dashboard(page, browser, server, monkeypatch):
    monkeypatch.setenv("MELANALYSIS_HOME", str(server.home))  # for the notebook
    (server.home / "choices.json").write_text(json.dumps(asdict(Choices(controls={"case-count": 16}))))
    visit(page, f"{server.url}/teach?data=practice")
    look_through_atlas(page)
    expect(page.locator(".teach .lead")).to_contain_text("In these synthetic pictures")
    press(page, "Teach from real photographs")
    expect(page.get_by_role("button", name="Download Waterloo")).to_be_visible()
    page.keyboard.press("Escape")
    open_a_bar(page, notebooks_course(page))
    press(page, "Lesson", "radio")
    work_through_lesson(page)
    press(page, "Quiz", "radio")
    take_both_tests(page, lambda: (page.reload(), settle(page)))

    press(page, "Choose cases", "tab")
    press(page, "Slide")
    with page.expect_download() as saved:
        page.get_by_role("button", name="Download as a slide").first.click()
    assert saved.value.path().read_bytes().startswith(b"\x89PNG")
    page.keyboard.press("Escape")
    page.locator(".ma-labelled img").click(position={"x": 60, "y": 90})
    press(page, "Label it white")
    assert [[label[0] for label in pick.labels] for pick in saved_picks().values()] == [["white"]]
    page.get_by_role("textbox", name="Your note").fill("Mind the rim")
    page.keyboard.press("Control+Enter")
    settle(page)
    press(page, "Hand out", "tab")
    press(page, "Change the credit")
    page.get_by_role("dialog").get_by_role("textbox").fill("Lent by the skin clinic")
    press(page, "Use this credit")
    press(page, "Edit the words")
    page.get_by_role("textbox", name="Title", exact=True).fill('The "ugly duckling"')
    press(page, "Use these words")
    server.restart()
    visit(page, f"{server.url}/teach?data=practice")
    press(page, "The class", "tab")
    expect(page.locator(".quiz")).to_contain_text("In the test before")
    press(page, "Hand out", "tab")
    with page.expect_download() as saved:
        page.get_by_role("button", name="Download the class").click()
    assert all(
        words in saved.value.path().read_text("utf-8")
        for words in ("Mind the rim", "the skin clinic", "<h1>The &#34;ugly")
    )
    pack = saved.value.path().rename(server.home / "class.html")
    with page.expect_download() as saved:
        page.get_by_role("button", name="For PowerPoint").click()
    slides = pptx.Presentation(saved.value.path()).slides
    assert slides[0].shapes.title.text == 'The "ugly duckling"'
    assert any("Mind the rim" in x.notes_slide.notes_text_frame.text for x in slides if x.has_notes_slide)
    press(page, "Choose cases", "tab")
    select(page, "Use or veto", "Vetoed")
    expect(page.get_by_role("button", name="Swap for another")).to_have_count(0)
    three_residents_hand_in(page, browser, pack)


def test_photographs_come_first_and_no_vetoed_one(page, held_server, practice, monkeypatch):
    monkeypatch.setenv("MELANALYSIS_HOME", str(held_server.home))
    shown = page.locator(".ma-photographs img")
    with held_server.holding("teach"):
        page.goto(f"{held_server.url}/teach?data=practice")
        expect(shown).to_have_count(3)
        vetoed = shown.first.get_attribute("src")
        save_pick(practice[0].id, Pick("never"))
        page.reload()
        expect(shown).to_have_count(3)
        assert vetoed not in [image.get_attribute("src") for image in shown.all()]
    expect(page.locator(".strip")).to_be_visible()
    expect(shown).to_have_count(0)


def test_a_veto_from_elsewhere_holds_for_a_page_that_is_already_open(page, server, monkeypatch):
    monkeypatch.setenv("MELANALYSIS_HOME", str(server.home))
    controls = {"case-count": 8, "view-of-teaching": "Hand out"}
    (server.home / "choices.json").write_text(json.dumps(asdict(Choices(controls=controls))))
    visit(page, f"{server.url}/teach?data=practice")
    expect(page.get_by_text("It holds no file names")).to_be_visible()
    vetoed = ma.teach("practice", cases=8).cases[0].id
    save_pick(vetoed, Pick("never"))
    with page.expect_download() as saved:
        page.get_by_role("button", name="Download the class").click()
    bundle = re.search(r'data-bundle="([^"]+)', saved.value.path().read_text("utf-8"))[1]
    (quiz,) = recorded_quizzes()
    assert json.loads(base64.b64decode(bundle))["key"] == quiz.key and vetoed not in [case.id for case in quiz.cases]


def test_the_comparison_narrows_a_class_when_any_cancer_is_looked_for(page, server):
    visit(page, f"{server.url}/teach?data=practice")
    select(page, "Looking for", "Any skin cancer")
    expect(page.locator(".strip")).to_be_visible()
    main = page.get_by_test_id("stMain")
    carcinomas = page.locator(".plates", has_text="Basal cell carcinoma")
    expect(carcinomas).not_to_have_count(0)
    expect(main).not_to_contain_text("Melanoma alone")
    select(page, "Compared with", "Nevus")
    expect(main).to_contain_text("Melanoma alone")
    expect(page.locator(".strip")).to_be_visible()
    expect(carcinomas).to_have_count(0)


def three_residents_hand_in(page, browser, pack):
    handed_in = []
    for name in ("Ana", "Bø *b*", "Dee (PGY2)"):
        phone = browser.new_page(viewport={"width": 360, "height": 740}, offline=True)
        phone.goto(f"{pack.as_uri()}#quiz")
        take_both_tests(phone, lambda: None)
        phone.get_by_role("button", name="Hand in").click()
        phone.get_by_label("Your name").fill(name)
        handed_in.append(phone.get_by_label("Your code").input_value())
        with phone.expect_download() as saved:
            phone.get_by_text("Save as a file").click()
        saved.value.save_as(pack.with_name("answers.txt"))
        phone.close()
    press(page, "Class results", "tab")
    page.locator("input[type=file]").set_input_files(pack.with_name("answers.txt"))
    expect(page.get_by_test_id("stFileChip")).to_be_visible()
    expect(page.get_by_test_id("stFileChipIconSpinner")).to_have_count(0)
    page.get_by_role("textbox", name="Paste the codes").fill("\n".join([*handed_in[:2], handed_in[0]]))
    press(page, "Add them")
    main = page.get_by_test_id("stMain")
    for words in ("given already, by Ana", "only monitored it 6 of 12 times", "3 residents"):
        expect(main).to_contain_text(words)
    expect(chart(page, "confusion")).to_contain_text("Basal cell carcinoma")
    press(page, "Before and after", "radio")
    expect(main).to_contain_text("From 75% right before to 75% after")
    press(page, "Cancers missed", "radio")
    expect(main).to_contain_text("Reassured or only monitored: 3 of 3 answers, 3 marked Certain.")
    for _ in range(2):
        page.locator("[class*=st-key-open-] button").last.click()
        expect(page.get_by_role("dialog").get_by_text("Show the answer")).to_be_visible()
        expect(page.get_by_role("dialog").locator("b.cancer")).to_be_hidden()
        page.get_by_text("Show the answer").click()
        expect(page.get_by_role("dialog").locator("b.cancer")).to_be_visible()
        press(page, "Close")
    press(page, "Residents", "radio")
    expect(chart(page, "weeks")).to_contain_text("Dee (PGY2)")
    press(page, "Remove a hand-in")
    select(page, "Whose", "Ana")
    press(page, "Remove their answers")
    expect(main).to_contain_text("2 residents")
    page.keyboard.press("Escape")
    press(page, "Erase these results")
    press(page, "Erase every name")
    expect(main).to_contain_text("Nobody has handed in yet")


def test_a_second_tab_erases_nothing_and_the_key_prints(browser, pack):
    with browser.new_context() as context:
        first, second = context.new_page(), context.new_page()
        for tab in (first, second):
            tab.goto(f"{pack.as_uri()}#quiz")
        take_test(first, "before", lambda: None)
        second.get_by_role("button", name="Menu").click()
        second.evaluate("window.print = () => {}; 0")  # so that the page stays as it is while it prints
        second.get_by_role("button", name="Print the answers").click()
        second.emulate_media(media="print")
        expect(second.locator(".key li:visible")).to_have_count(16)
        expect(second.locator(".worksheet:visible, .colour:visible")).to_have_count(0)
        first.reload()
        expect(first.get_by_role("button", name="Results of test before")).to_be_visible()
