import math
from dataclasses import replace

import pytest
from PIL import Image, ImageOps

import melanalysis as ma
from melanalysis.datasets import edits
from melanalysis.datasets.in_memory import from_file
from melanalysis.features.measuring import measure
from melanalysis.imaging.outlines import packed
from melanalysis.imaging.photographs import encode
from melanalysis.imaging.segmentation.checking import Likelihoods, shipped_check
from melanalysis.models import screening
from melanalysis.storage import cache
from tests import non_lesions
from tests.imaging.test_segmentation import overflowing, ruler


def unseen(dataset):
    return [lesion for lesion in dataset if lesion.photograph.sha256[:16] in shipped_check().unseen]


def predicted(folder, pictures):
    for number, picture in enumerate(pictures):
        picture.convert("RGB").save(folder / f"{number}.jpg", quality=92)
    return ma.predict(folder, "clinical")


@pytest.mark.parametrize(
    ("unreviewed", "likely", "distance", "problem", "doubt"),
    [
        (True, (1, 0, 0, 1), 0.5, "", ""),
        (True, (1, 0, 0, 0.5), 0.5, "", screening.STRAY_BORDER),
        (False, (1, 0, 0, 0.5), 0.5, "", ""),
        (False, (1, 0, 0, 1), 1.5, "", screening.UNLIKE),
        (True, (0.01, 0.9, 0.09, 0), 0.5, screening.BARE_SKIN, ""),
        (True, (0.01, 0.09, 0.9, 0), 0.5, screening.NOT_SKIN, ""),
        (False, (0.01, 0.09, 0.9, 0), 0.5, "", screening.NOT_SKIN),
    ],
)
def test_only_an_unreviewed_border_on_plainly_no_lesion_is_refused(unreviewed, likely, distance, problem, doubt):
    screened = screening._screened(unreviewed, Likelihoods(*likely), distance, too_small=False)
    assert (screened.problem.partition(" If")[0], screened.doubt) == (problem, doubt)


def test_a_picture_of_no_lesion_is_refused_or_doubted(tmp_path):
    bundled = {path.name: Image.open(path) for path in non_lesions.bundled_paths()}
    eyes = [bundled["astronaut.png"].crop((185, 85, 220, 118)), bundled["chelsea.png"].crop((120, 70, 220, 160))]
    for name, content in non_lesions.drawn().items():
        (tmp_path / name).write_bytes(content)
    table = predicted(tmp_path, [*bundled.values(), *(eye.resize((300, 280)) for eye in eyes)])
    assert table.query("problem == '' and doubt == ''")["image"].tolist() == []
    assert table["score"].isna().tolist() == (table["problem"] != "").tolist()
    assert table["score"].isna().mean() > 0.7


@pytest.mark.parametrize(
    "spoil",
    [
        lambda x: ruler(x.resize((640, 480))),
        lambda x: ImageOps.expand(x, 60, "black"),
        lambda x: ImageOps.pad(x, (600, 1300)),
    ],
)
def test_a_ruler_or_a_black_frame_is_no_reason_to_refuse(waterloo, tmp_path, spoil):
    table = predicted(tmp_path, (spoil(lesion.read_photograph()) for lesion in unseen(waterloo)))
    assert len(table) > 50 and table["score"].isna().mean() < 0.02
    assert (table["doubt"] != "").mean() < 0.2


def test_the_practice_set_is_scored_on_every_skin(practice):
    assert ma.predict(practice, "clinical")["score"].notna().all()


def test_a_refused_picture_is_scored_with_a_doubt_once_a_person_accepts_its_border():
    dataset = from_file("cat.png", non_lesions.bundled()["chelsea.png"])
    assert ma.predict(dataset)["problem"].item().startswith(screening.NOT_SKIN)
    accepted = ma.predict(dataset.edited(edits.set_border(dataset[0], dataset[0].accepted()))).iloc[0]
    assert (accepted["problem"], accepted["doubt"]) == ("", screening.NOT_SKIN)


def test_a_picture_much_smaller_than_those_of_training_is_doubtful(practice, tmp_path):
    photograph = next(lesion for lesion in practice if lesion.melanoma).read_photograph()
    table = predicted(tmp_path, [photograph, ImageOps.contain(photograph, (150, 150))])
    assert table["doubt"].tolist() == ["", screening.TOO_SMALL]


def test_a_model_says_when_it_has_seen_nearly_all_the_lesions(practice):
    seen = ma.train_model(replace(practice, photographs=practice.photographs[:-3]), "graded")
    with pytest.raises(ma.MelanalysisError, match=r"trained on \d+ of these 130 lesions"):
        ma.evaluate(practice, model=seen, budget=0.2)


def test_plain_skin_from_beside_a_lesion_is_refused_or_doubted(waterloo, tmp_path):
    clear = (lesion for lesion in unseen(waterloo) if min(lesion.read_mask().getbbox()[:2]) > 170)
    table = predicted(tmp_path, (lesion.read_photograph().crop((0, 0, 160, 160)) for lesion in clear))
    assert len(table) > 20 and ((table["problem"] != "") | (table["doubt"] != "")).mean() > 0.85


def test_a_faint_lesion_on_even_skin_gets_a_score(real_data):
    content = (real_data / "full-size" / "nevus" / "ISIC_0014162.jpg").read_bytes()
    assert ma.predict(from_file("faint.jpg", content), "dermoscopy")["problem"].item() == ""


def test_a_melanoma_that_fills_the_frame_is_scored_with_a_doubt(real_data, tmp_path):
    table = predicted(tmp_path, (overflowing(real_data, number)[0] for number in (145, 155, 301)))
    assert table["score"].notna().all() and set(table["doubt"]) == {screening.LITTLE_SKIN}


def test_a_border_that_leaves_no_skin_is_scored_with_a_doubt(real_data):
    dataset = from_file("filled.jpg", encode(overflowing(real_data, 301)[0]))
    whole = ma.Border(packed([(0, 0), (1, 0), (1, 1), (0, 1)]))
    scored = ma.predict(dataset.edited(edits.set_border(dataset[0], whole)), "dermoscopy").iloc[0]
    assert math.isfinite(scored["score"]) and scored["doubt"] == screening.LITTLE_SKIN


def test_an_automatic_border_is_checked_once_and_as_an_accepted_one_is(practice, fresh_home, monkeypatch):
    automatic = [replace(lesion, mask=None) for lesion in practice.lesions[:4]]
    accepted = [replace(lesion, border=lesion.accepted()) for lesion in automatic]
    expected = screening.screen(measure(accepted, ma.Settings())[0], None)
    cache.forget(lesion.photograph.sha256 for lesion in automatic)
    monkeypatch.setattr(screening.segmentation, "likelihoods", None)
    assert screening.screen(measure(automatic, ma.Settings())[0], None) == expected
