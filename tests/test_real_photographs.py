"""What the method must achieve on public photographs."""

import json

import numpy as np
import pytest
from PIL import Image
from typer.testing import CliRunner

import melanalysis as ma
from melanalysis.cli import app
from melanalysis.models.percent_colour import PercentColourModel
from tests.leak import assert_no_leak


def test_waterloo_loads_as_it_is(waterloo):
    table = waterloo.table()
    assert table.diagnosis.value_counts().to_dict() == {"melanoma": 119, "other": 87}
    assert (table.border == "given").all()
    assert 160 <= table.group.nunique() <= 170
    assert all(skip.clutter for skip in waterloo.skipped)


def test_pad_ufes_loads_as_it_is(pad_ufes):
    counts = {
        "melanoma": 43,
        "nevus": 182,
        "seborrheic-keratosis": 131,
        "bcc": 194,
        "scc": 22,
        "actinic-keratosis": 114,
    }
    assert pad_ufes.counts().lesions.to_dict() == counts
    patients = {pad_ufes.rows[lesion.id]["patient_id"] for lesion in pad_ufes}
    assert len({(pad_ufes.rows[lesion.id]["patient_id"], lesion.group) for lesion in pad_ufes}) == len(patients)
    assert len({lesion.group for lesion in pad_ufes}) >= len(patients) - 1


@pytest.mark.parametrize(
    ("folder", "lesions", "threshold", "rates"),
    [("waterloo", 206, 32, [0.81, 0.63, 0.54, 0.61]), ("pad-ufes-20", 356, 58, [0.84, 0.66, 0.64, 0.72])],
)
def test_published_trials_land_near_an_independent_prototype(real_data, folder, lesions, threshold, rates):
    run = CliRunner().invoke(app, ["trials", str(real_data / folder), "--as-published", "--json"])
    result = json.loads(run.stdout)
    assert (result["lesions"], len(result["trials"])) == (lesions, 18)
    assert result["threshold"] == pytest.approx(threshold, abs=5)
    ours = [result[name] for name in ("training_rate", "sensitivity", "specificity", "auc")]
    assert ours == pytest.approx(rates, abs=0.06)


@pytest.mark.parametrize("name", ["waterloo", "pad_ufes"])
def test_a_budget_is_kept_and_not_wasted(request, name):
    dataset = request.getfixturevalue(name)
    rates = [1 - ma.trials(dataset, budget=0.2, seed=seed, trials=6).rates("budget", [0.2])[1, 0] for seed in range(16)]
    assert 0.12 <= np.mean(rates) <= 0.23


def test_percent_colour_does_not_leak(waterloo):
    # Cross-fitting moves only the threshold, which the AUC ignores, and would take six times as long.
    assert_no_leak(PercentColourModel(ma.Settings(cross_fit=False)), waterloo)


def test_a_quarter_size_copy_scores_within_three_points(real_data, waterloo, pad_ufes, tmp_path):
    full = ma.load(real_data / "full-size")
    for number, lesion in enumerate(full):
        photograph = lesion.read_photograph()
        size = (photograph.width // 4, photograph.height // 4)
        photograph.resize(size, Image.Resampling.LANCZOS).save(tmp_path / f"copy{number}.png", compress_level=1)
        lesion.read_mask().resize(size, Image.Resampling.NEAREST).save(tmp_path / f"copy{number}_mask.png")
    for colour_map in map(ma.train, (waterloo, pad_ufes)):
        large, small = (ma.predict(data, colour_map).score.tolist() for data in (full, tmp_path))
        assert len(large) == 3
        assert any(5 < score < 95 for score in large)
        assert small == pytest.approx(large, abs=3)
