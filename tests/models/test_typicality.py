from dataclasses import replace

import numpy as np
import pytest

import melanalysis as ma
from melanalysis.datasets import edits
from melanalysis.datasets.in_memory import from_file
from melanalysis.imaging import borders
from melanalysis.models.starters import STARTERS
from tests import non_lesions
from tests.samples import disc, painted


@pytest.mark.parametrize("starter", STARTERS)
def test_a_picture_of_no_lesion_gets_a_reason_in_place_of_a_score(starter, tmp_path):
    pictures = non_lesions.bundled() | non_lesions.drawn()
    for name, content in pictures.items():
        (tmp_path / name).write_bytes(content)
    table = ma.predict(tmp_path, starter)
    assert len(table) == len(pictures)
    assert table.query("score.notna() or problem == ''")["image"].tolist() == []


@pytest.mark.parametrize("starter", STARTERS)
def test_lesions_from_elsewhere_and_on_dark_skin_get_a_score(starter, waterloo, practice):
    assert ma.predict(waterloo, starter)["score"].isna().mean() < 0.02
    assert ma.predict(replace(practice, kind=""), starter)["score"].notna().all()


def test_a_tiny_mark_is_scored_once_a_person_has_outlined_it():
    grain = np.random.default_rng(0).normal(0, 3, (200, 200, 3))
    dataset = from_file("tiny.png", non_lesions.png(painted(disc(200, 8)) + grain))
    drawn = borders.drawn([(0.5 + 0.04 * np.cos(turn), 0.5 + 0.04 * np.sin(turn)) for turn in np.arange(8) * np.pi / 4])
    model = ma.load_model("dermoscopy")
    by_hand, automatic = (
        ma.predict(dataset.edited(edits.set_border(dataset[0], border)), model)["problem"].item()
        for border in (drawn, replace(drawn, points=()))
    )
    assert "tiny" in automatic
    assert by_hand == ""


def test_plain_skin_from_beside_a_lesion_is_mostly_refused(waterloo, tmp_path):
    for number, lesion in enumerate(x for x in waterloo.lesions[::3] if min(x.read_mask().getbbox()[:2]) > 220):
        lesion.read_photograph().crop((0, 0, 200, 200)).save(tmp_path / f"{number}.png")
    scores = ma.predict(tmp_path, "clinical")["score"]
    assert len(scores) > 20 and scores.notna().mean() < 0.3


def test_a_faint_lesion_on_even_skin_gets_a_score(real_data):
    content = (real_data / "full-size" / "nevus" / "ISIC_0014162.jpg").read_bytes()
    assert ma.predict(from_file("faint.jpg", content), "dermoscopy")["problem"].item() == ""
