"""Each column is typed once, and what is uncertain about it is a question."""

import json

import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

import melanalysis as ma
from melanalysis.cli import app
from melanalysis.datasets import edits, store
from melanalysis.datasets.columns.answering import answers_on_columns
from melanalysis.datasets.columns.dates import is_day_first, read_date
from melanalysis.datasets.columns.numbers import read_numbers, unit_of
from melanalysis.datasets.columns.proposing import proposed_type
from melanalysis.datasets.reading.sheets import read_sheets
from melanalysis.datasets.removing import removal
from melanalysis.storage.tables import csv_bytes
from melanalysis.storage.workspace import write_output
from tests.samples import cohort_with, labelled_by, with_columns, write_lesions

AGES = list(range(30, 70, 2))


def sheet(**columns):
    count = len(next(iter(columns.values())))
    images = [f"photo{n}x.jpg" for n in range(count)]
    table = pd.DataFrame({"image": images, "diagnosis": (["melanoma", "nevus"] * count)[:count], **columns})
    return labelled_by(table.to_csv(index=False).encode(), images)


def answered(dataset, type=None, missing=None, rows=None, fill_down=()):
    return dataset.edited(*answers_on_columns(dataset, type or {}, missing or {}, rows or {}, fill_down))


def numbers(dataset, title):
    return dataset.cells.variables[title].numbers.fillna(-7).tolist()


def patients(dataset):
    return len({lesion.group for lesion in dataset})


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["1,250", "870"], [1250, 870]),
        (["1,250", "2"], [1.25, 2]),
        (["1,250.5", "2"], [1250.5, 2]),
        (["1.250,5", "0,9"], [1250.5, 0.9]),
        (["1 250", "3"], [1250, 3]),
        (["45%", "0.3"], [0.45, 0.3]),
        (["45%", "30"], [45, 30]),
        (["<1%", "30 %"], [1, 30]),
        (["85+", "> 89", "40"], [85, 89, 40]),
        (["54 years", "61y", "6 months", "70 Jahre"], [54, 61, 0.5, 70]),
        (["7 years", "6 months", "1461 days"], [7, 0.5, 4]),
        (["85y 3m", "40 years"], [85.25, 40]),
        (["12 mm", "1,5 cm", "8mm"], [12, 15, 8]),
        (["−1.5", "2e-3", "\uff10\uff0e\uff15"], [-1.5, 0.002, 0.5]),
    ],
)
def test_numbers_are_read_as_their_column_shows(cells, expected):
    assert [x.value for x in read_numbers(cells, unit_of(cells)).values()] == pytest.approx(expected)


def test_a_limit_lies_just_beyond_its_number_and_a_strange_unit_is_not_dropped():
    assert read_numbers(["<1"])["<1"].value < 1 < read_numbers([">1"])[">1"].value
    cells = ["5", "6", "7", "1.2 cm", "3a", "1e999"]
    assert list(read_numbers(cells, unit_of(cells))) == ["5", "6", "7"]


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        ("2024-02-01", 20240201),
        ("2024-02-01 10:30:00", 20240201),
        ("01.02.2024", 20240201),
        ("1/2/58", 19580201),
        ("20240201", 20240201),
        ("1 Feb 2024", 20240201),
        ("45323", 20240201),
        ("1958", 19580000),
        ("31/02/2024", None),
    ],
)
def test_dates(cell, expected):
    assert read_date(cell, day_first=True) == expected


def test_the_order_of_day_and_month_is_taken_only_from_a_cell_that_shows_it():
    columns = (["01/02/2024", "13/02/2024"], ["01/02/2024", "02/13/2024"], ["01/02/2024"], ["13/1/24", "1/13/24"])
    assert list(map(is_day_first, columns)) == [True, False, None, None]


@pytest.mark.parametrize(
    ("title", "cells", "kind", "or_kind"),
    [
        ("age", AGES, "number", ""),
        ("site", [1, 2, 3] * 7, "category", ""),
        ("q7", [1, 2, 3] * 7, "number", "category"),
        ("Körperstelle", [10, 20, 30] * 7, "number", "category"),
        ("geboren", [f"{n % 12 + 1:02}.19{50 + n}" for n in range(20)], "date", ""),
        ("specimen", [f"23{n:02}.23" for n in range(20)], "identifier", ""),
        ("present at birth", [0, 1] * 10, "category", ""),
        ("pT", ["pT1a", "pT2b"] * 10, "category", ""),
        ("number of nevi", [0, 1, 2, 5] * 5, "number", ""),
        ("ulcer", [0, 1] * 10, "category", ""),
        ("family history", ["yes", "no"] * 10, "category", ""),
        ("age band", ["<40", "40-59", "60+"] * 7, "category", ""),
        ("year", [2019, 2020, 2021] * 7, "number", ""),
        ("year of birth", range(1950, 1970), "date", ""),
        ("seen", [f"2020-03-{day:02}" for day in range(1, 21)], "date", ""),
        ("chart", range(412345, 412365), "identifier", "number"),
        ("MRN", range(20), "identifier", ""),
        ("surname", ["Smith"] * 20, "identifier", ""),
        ("Nachname", ["Müller", "Meier"] * 10, "identifier", ""),
        ("first name", ["Ann", "Bob"] * 10, "identifier", ""),
        ("who", [f"Quill{letter}" for letter in "abcdefghijklmnopqrst"], "identifier", ""),
        ("notes", ["itchy", "bleeds"] * 10, "text", ""),
        ("story", ["wife of Dr Quill", "none"] * 10, "text", "category"),
    ],
)
def test_the_type_that_is_proposed(title, cells, kind, or_kind):
    found = proposed_type(title, list(map(str, cells)))
    assert (found.kind, found.or_kind) == (kind, or_kind)


@pytest.mark.parametrize(
    ("title", "cells", "asked"),
    [
        ("age", [*AGES, 999, -1], ["-1", "999"]),
        ("age", [*AGES, 99, 99, 99], ["99"]),
        ("age", [*AGES, 85, 99], []),
        ("age", [*AGES, 1950], ["1950"]),
        ("age", [*range(0, 85, 5), 0, 0, 0], []),
        ("age", [*AGES, 1950, 1961, 1972, 1983], ["1950", "1961", "1972", "1983"]),
        ("diameter", [*(n / 3 for n in range(6, 26)), 1250], ["1250"]),
        ("score", [*(n / 20 for n in range(20)), 29, 40], ["29", "40"]),
        ("score", [*(n / 1000 for n in range(20)), 0.95], []),
        ("area", [2**n for n in range(20)], []),
        ("sex", [1, 2] * 9 + [9], ["9"]),
        ("score", [-2.5, -1, 0.3, 1.8], []),
        ("score", [0.2, 0.9, 0.4, -99], ["-99"]),
    ],
)
def test_only_a_code_far_from_the_other_values_is_a_question(title, cells, asked):
    assert list(proposed_type(title, list(map(str, cells))).missing) == asked


def test_a_question_blocks_only_an_analysis_that_uses_its_column():
    rng = np.random.default_rng(0)
    columns = {"score": rng.random(40).round(2), "age": [999, *rng.integers(30, 80, 39)], "q7": [1, 2, 3, 3, 1] * 8}
    cohort = cohort_with([1, 0] * 20, **columns)
    result = ma.evaluate(cohort, model="column:score")
    assert ma.by_subgroup(result, "q7").table.index.tolist() == ["1", "2", "3"]
    for blocked, option in (
        (lambda: ma.added_value(result, "age"), "--missing age=999"),
        (lambda: ma.by_subgroup(result, "age"), "--missing age=999"),
        (lambda: cohort.where(["age>50"]), "--missing age=999"),
        (lambda: ma.added_value(result, "q7"), "--type q7=category"),
    ):
        with pytest.raises(ma.MelanalysisError, match=option):
            blocked()


def test_a_code_is_missing_or_real_as_it_is_answered():
    data = sheet(age=[999, -1, *AGES])
    assert len(data.questions) == 2 and len(answered(data, missing={"age": 999}).questions) == 1
    both, one = answered(data, missing={"age": [999, -1.0]}), answered(data, missing={"AGE": [999, ""]})
    assert (numbers(both, "age")[:3], numbers(one, "age")[:3]) == ([-7, -7, 30], [-7, -1, 30])
    assert both.questions == one.questions == [] and len({x.fingerprint for x in (data, both, one)}) == 3


def test_a_scale_is_known_by_its_title_and_says_which_way_it_runs():
    types = ["2.0", "type IV", "-1", "II"] * 10
    variables = cohort_with([1, 0] * 20, fitspatrick=types, skin_tone_class=[0, 4] * 20).variables
    assert variables["skin type"].levels.tolist()[:4] == ["II", "IV", "not recorded", "II"]
    assert variables["fitspatrick"].scale == "I is lightest and VI is darkest"
    assert variables["skin tone"].scale == "0 is darkest and 5 is lightest"


@pytest.mark.parametrize("code", ["-1", "0", "999", "tbc"])
def test_a_code_among_patients_is_a_question_that_blocks_a_split(code):
    data = sheet(patient=[code] * 6 + [f"P{n}" for n in range(6)])
    assert [question.answers[0].option for question in data.questions] == [f"--missing patient={code}"]
    unknown, one = answered(data, missing={"patient": code}), answered(data, missing={"patient": ""})
    assert (patients(unknown), patients(one), unknown.questions, one.questions) == (12, 7, [], [])


def test_patients_who_are_numbered_from_nought_are_no_question():
    assert sheet(patient=[0, 0, 1, 1, 2, 2, 3]).questions == []


def test_a_row_of_totals_is_no_gap_among_patients():
    content = b"image,diagnosis,patient\na1.jpg,melanoma,P1\nb2.jpg,nevus,P2\nTotal,2,"
    assert labelled_by(content, ["a1.jpg", "b2.jpg"]).questions == []


def test_an_id_written_once_is_filled_down_with_the_patients_columns_and_survives_a_removal():
    data = sheet(patient=["A", "", "B", "", ""], age=[50, "", 60, "", ""], size=[1.5, 2, "", 3, 4])
    assert "--fill-down patient" in str(data.questions[0]) and patients(answered(data, missing={"patient": []})) == 5
    filled = answered(data, fill_down=["patient"])
    assert (patients(filled), numbers(filled, "age")) == (2, [50, 50, 60, 60, 60])
    assert numbers(filled, "size") == [1.5, 2, -7, 3, 4]
    assert [lesion.patient for lesion in removal(filled, ["photo2x.jpg"]).after] == ["A", "A", "B", "B"]


def test_a_row_for_each_reader_gives_a_column_for_each_and_never_the_last_row_unasked():
    images = [f"photo{n}x.jpg" for n in range(6)]
    rows = [
        f"{image},nevus,{reader},{n + more}" for reader, more in (("A", 0), ("B", 2)) for n, image in enumerate(images)
    ]
    data = labelled_by("\n".join(["image,diagnosis,reader,rating", *rows]).encode(), images)
    assert [question.title for question in data.questions] == ["rating"]
    assert (numbers(data, "rating (A)"), numbers(data, "rating (B)")) == ([0, 1, 2, 3, 4, 5], [2, 3, 4, 5, 6, 7])
    assert numbers(answered(data, rows={"rating": "mean"}), "rating") == [1, 2, 3, 4, 5, 6]
    assert data.cells.variables["reader"].questions


def test_a_header_that_is_one_cell_short_is_set_right_or_asked_about():
    images, body = ["a1.jpg", "b2.jpg"], "\n1,a1.jpg,54,melanoma\n2,b2.jpg,61,nevus"
    assert numbers(labelled_by(f"image,age,diagnosis{body}".encode(), images), "age") == [54, 61]
    assert numbers(labelled_by(f"row,image,age{body}".encode(), images), "age") == [54, 61]
    with pytest.raises(ma.MelanalysisError, match="one cell short"):
        labelled_by(f"a,b,c{body}".encode(), images)


def test_a_birth_date_and_a_visit_give_an_age_once_the_order_is_known():
    born = ["01/03/1950", "02/03/1950"]
    data = sheet(dob=born, **{"date of visit": ["2020-03-01", "2020-03-01"]})
    assert "first of February" in str(data.cells.variables["age"].questions[0])
    assert numbers(answered(data, type={"dob": "date-dmy"}), "age") == [70, 69]
    assert numbers(sheet(dob=born, seen=["01/03/2020", "25/02/2020"]), "age") == [70, 69]


def test_an_age_comes_only_from_the_day_that_the_lesion_was_seen_and_is_questioned_too():
    born, days = ["1900-01-01", *["1950-01-01"] * 9], {"date of biopsy": "2020-06-01", "last visit": "2025-06-01"}
    data = sheet(dob=born, **days)
    assert numbers(data, "age")[:2] == [120, 70] and "--missing age=120" in str(data.questions[0])
    assert "from dob to date of biopsy" in ma.columns(data)["values"]["age"]
    assert "age" not in sheet(dob=born, **{"date of death": "2024-01-01"}).cells.types


def test_many_wild_values_are_one_question():
    data = sheet(age=[1950, 1961, 1972, 1983, *AGES])
    assert len(data.questions) == 1 and numbers(answered(data, missing={"age": "outliers"}), "age")[3:5] == [-7, 30]


def test_names_group_lesions_and_what_may_be_names_is_asked_about_without_a_patient_column():
    names = ["Quill", "Quibble", "Quince"] * 6
    assert patients(sheet(Name=names)) == 3
    assert "may be names" in str(sheet(Efternavn=names).questions[0])


@pytest.mark.parametrize(
    ("title", "cells"),
    [
        ("pT", ["pT1", "pT2"]),
        ("PT", ["T1a", "Tis"]),
        ("pt", ["T1", "2b"]),
        ("Dermatologist surname", ["Quill", "Quince"]),
    ],
)
def test_a_stage_or_a_doctor_is_no_patient(title, cells):
    assert patients(sheet(**{title: cells * 4})) == 8


def test_a_doctors_number_for_a_patient_is_the_patients():
    assert patients(sheet(**{"GP patient id": ["101", "102"] * 4})) == 2


def test_an_age_in_days_is_not_taken_for_years():
    found = proposed_type("age_days", [str(200 * n) for n in range(1, 20)])
    assert (found.unit, found.missing) == ("days", {})


def test_ditto_marks_and_a_patient_who_returns_are_still_asked_about():
    data = sheet(patient=["A1", '"', "B2", "", "C3", "ditto", "D4", "A1", ""])
    assert patients(answered(data, fill_down=[data.questions[0].title])) == 4


def test_initials_join_their_sex_and_degrees_in_words_are_a_score():
    cohort = cohort_with([1, 0] * 12, sex=["F", "female", "m", "Male"] * 6, q=["high", "low", "Medium", "low"] * 6)
    assert cohort.variables["sex"].levels.value_counts().to_dict() == {"female": 12, "Male": 12}
    assert ma.evaluate(cohort, model="column:q").auc.value == 1


def test_the_outer_quarters_give_no_patients_own_value():
    levels = cohort_with([1, 0] * 10, age=[*AGES[:-1], 103]).variables["age"]
    assert levels.in_order(levels.levels) == ["≤ 38", "40 to 48", "50 to 58", "≥ 60"]


def test_a_number_that_cannot_be_read_is_counted_and_listed():
    cells = ["see notes", *(n / 20 for n in range(19))]
    assert ma.columns(sheet(score=cells)).loc["score", ["missing", "unreadable"]].tolist() == [1, "“see notes”"]
    assert "1 as unreadable" in str(ma.evaluate(cohort_with([1, 0] * 10, score=cells), model="column:score").cohort)


@pytest.mark.parametrize(
    ("cells", "reason"),
    [
        (["back"] * 20, "adjust for nothing"),
        ([50.5] * 20, "adjust for nothing"),
        (list("abcdefghij") * 2, "too rare"),
        (["excised", "watched"] * 10, "under another title"),
        ([n % 2 * 100 + n + 0.5 for n in range(20)], "under another title"),
        ([f"{n}.5" if n % 2 == 0 else "" for n in range(20)], "only for melanomas"),
    ],
)
def test_a_covariate_that_cannot_help_is_refused_with_the_reason(cells, reason):
    cohort = cohort_with([1, 0] * 10, score=np.arange(20) / 20, q=cells)
    with pytest.raises(ma.MelanalysisError, match=reason):
        ma.evaluate(cohort, model="column:score", with_="q")


def test_levels_are_pooled_by_patients_and_again_within_a_filter():
    sites = ["back"] * 10 + ["arm"] * 6 + ["tattoo"] * 8
    cohort = cohort_with([1, 0] * 12, [*range(16), *[99] * 8], site=sites, age=range(30, 54))
    assert set(cohort.variables["site"].levels) == {"back", "arm", "all others"}
    assert set(cohort.where(["age<=42"]).variables["site"].levels) == {"back", "all others"}
    with pytest.raises(ma.MelanalysisError, match=r"There are: arm, back\.$"):
        cohort.where(["site=bakc"])
    (step,) = cohort.where(["site=Tattoo"]).exclusions
    assert (step.lesions, step.reason, step.condition) == (16, "site is as chosen", "")


def test_a_filter_on_a_date_is_passed_on_without_its_value():
    cohort = cohort_with([1, 0, 1], seen=["31.12.2019", "1.2.2020", "13.2.2021"])
    kept = {x: len(cohort.where([x]).lesions) for x in ("seen>=2020-01-01", "seen<=2020", "seen=2020-02-01")}
    assert list(kept.values()) == [2, 2, 1] and "2020" not in str(cohort.where(["seen<=2020"]))


def test_a_reference_and_an_order_are_heeded():
    rng = np.random.default_rng(0)
    rows = [{"score": str(rng.random()), "size": ("small", "large", "medium")[n % 3]} for n in range(60)]
    said = {"size": [{"order": ["small", "medium", "large"], "reference": "medium"}]}
    result = ma.evaluate(with_columns(cohort_with([1, 0] * 30), rows, answers=said), model="column:score")
    assert ma.by_subgroup(result, "size").table.index.tolist() == ["small", "medium", "large"]
    ratios = ma.added_value(result, "size").odds_ratios()
    assert ratios[["level", "against"]].to_numpy()[1:].tolist() == [["small", "medium"], ["large", "medium"]]


@pytest.fixture
def folder(tmp_path):
    return write_lesions(tmp_path / "clinic", *(f"photo{n}x" for n in range(20)))


def test_a_redcap_dictionary_gives_types_and_the_meaning_of_codes(folder, tmp_path):
    dictionary = [
        '"Variable / Field Name","Form Name","Field Type","Field Label","Choices, Calculations, OR Slider Labels",'
        '"Field Note","Text Validation Type OR Show Slider Number",Identifier?',
        "photo,form,text,Photograph,,,,",
        'dx,form,radio,Diagnosis,"1, Nevus | 2, Melanoma",,,',
        'q1,form,dropdown,Where,"1, Trunk | 2, Arm, upper",,,',
        "q2,form,text,Size,,in mm,integer,",
        "q3,form,text,Town,,,,y",
        'q4,form,checkbox,Signs,"1, Itch | 2, Bleeding",,,',
    ]
    rows = [f"photo{n}x,{1 + n % 2},{1 + n // 10},{n % 3},Quillby,{n % 2}" for n in range(20)]
    (tmp_path / "export.csv").write_text("\n".join(["photo,dx,q1,q2,q3,q4___2", *rows]))
    (tmp_path / "Study_DataDictionary.csv").write_text("\n".join(dictionary))
    outside = ma.load(folder, tmp_path / "export.csv")
    for table in tmp_path.glob("*.csv"):
        table.rename(folder / table.name)
    for data in (outside, ma.load(folder)):
        table = ma.columns(data)
        assert data.counts()["lesions"].to_dict() == {"melanoma": 10, "nevus": 10} and not data.questions
        assert table["values"][["q1", "q2"]].tolist() == ["Trunk, Arm, upper", "0 to 2 mm"]
        assert table["type"][["q3", "q4 (choice=Bleeding)"]].tolist() == ["identifier", "category"]


def test_types_and_answers_are_stored_and_can_be_changed(folder, fresh_home):
    rows = [f"photo{n}x,{('melanoma', 'nevus')[n % 2]},{age},{n % 3}" for n, age in enumerate([999, *AGES[1:]])]
    (folder / "labels.csv").write_text("\n".join(["image,diagnosis,age,q7", *rows]))

    def command(line):
        return CliRunner().invoke(app, line.split(), catch_exceptions=False).stdout

    assert "--missing age=999" in command(f"import {folder} --name clinic --type q7=category")
    assert json.loads((fresh_home / "datasets/set-clinic.json").read_bytes())["types"]["age"]["unit"] == "years"
    assert "Question" not in command("columns clinic --missing age=999") and ma.load("clinic").questions
    command("columns clinic --missing age=999 --save")
    table = ma.columns("clinic")
    assert (table["type"]["q7"], table["missing"]["age"], table["values"]["age"]) == ("category", 1, "32 to 68 years")
    assert store.undo("clinic").questions


def test_a_merge_changes_the_fingerprint_carries_a_filter_and_is_described(folder):
    sites = ["arm"] * 6 + ["leg"] * 5 + ["Quill's farm"] + ["back"] * 8
    rows = [f"photo{n}x,{('melanoma', 'nevus')[n % 2]},{site},{n}.5" for n, site in enumerate(sites)]
    (folder / "labels.csv").write_text("\n".join(["image,diagnosis,site,score", *rows]))
    data = ma.load(folder).edited(edits.set_patients("none"))
    merged = data.with_merged_levels("site", ["arm", "Leg", "Quill's farm"], "limb")
    cohort = ma.measure(merged, where="site=arm")
    assert (len(cohort.lesions), cohort.exclusions[0].condition) == (12, "site=limb")
    assert merged.fingerprint != data.fingerprint
    page = ma.report(merged, model="column:score", appendix=False).html.decode()
    assert "“limb” stands for arm, Leg and 1 level not named here" in page and "Quill" not in page


@pytest.mark.parametrize(
    "text",
    [
        "a;b\nx;1,5\ny;2,5",
        "Study, 2024\n\na;b\nx;1,5\ny;2,5",
        'a,b\nx,"1,5"\ny,"2,5"',
        "a\tb\nx\t1,5\ny\t2,5",
        "a|b\nx|1,5\ny|2,5",
        "sep=;\na;b\nx;1,5\ny;2,5",
    ],
)
def test_the_separator_is_found(text):
    assert read_sheets(text.encode())[0][-2:] == [["x", "1,5"], ["y", "2,5"]]


def test_a_few_signs_do_not_make_utf_8_another_encoding():
    text = "image,score\n" + "".join(f"img{n}.jpg,−0.{n}\n" for n in range(1, 41))
    assert read_sheets(text.encode())[0][1] == ["img1.jpg", "−0.1"]


def test_csv_with_accents_is_marked_for_excel_and_replaces_an_earlier_one(tmp_path):
    for cell in ("nevus", "Nävus"):
        write_output(tmp_path / "out.csv", csv_bytes(pd.DataFrame({"label": [cell]})))
    assert (tmp_path / "out.csv").read_bytes() == b"\xef\xbb\xbflabel\nN\xc3\xa4vus\n"


def test_public_tables_leave_no_question(pad_ufes, real_data):
    assert pad_ufes.questions == ma.load(real_data / "milk10k", kind="clinical").questions == []
