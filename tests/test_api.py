import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

import melanalysis as ma
from tests.samples import SKIN, SLATE, write_class_folders, write_lesions, write_photograph


def test_five_lines_without_streamlit(tmp_path):
    script = (
        "import sys, melanalysis as ma\n"
        "data = ma.load(sys.argv[1])\n"
        "ma.plot(ma.train(data)), ma.plot(ma.evaluate(data))\n"
        "assert 'streamlit' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", script, write_class_folders(tmp_path)], check=True)


def test_scoring_new_photographs(tmp_path):
    colour_map = ma.train(write_class_folders(tmp_path, 1, 1))
    write_lesions(tmp_path, "new", colour=SLATE)
    write_photograph(tmp_path / "unmasked.png")
    Image.new("RGB", (64, 64), SKIN).save(tmp_path / "without a lesion.png")
    table = ma.predict(tmp_path, colour_map)
    assert table.score.tolist() == pytest.approx([100, 0, 100, 0, np.nan], nan_ok=True)
    assert table.trained_on.tolist() == [True, True, False, False, False]
    nothing = "It has no mask, and no lesion was found in it. Draw its border."
    assert table.problem.tolist() == ["", "", "", "", nothing]


def test_results_show_themselves_in_jupyter(practice, practice_map, practice_evaluation):
    assert "seborrheic-keratosis" in practice._repr_html_()
    assert practice[0]._repr_jpeg_().startswith(b"\xff\xd8")
    assert "after extrapolation" in practice_map._repr_html_()
    assert "of 100 melanomas" in practice_evaluation._repr_html_()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda data: ma.plot(data), "no figure for a Dataset"),
        (lambda data: ma.plot(ma.train(data), "roc"), "Choose from: bins, slice"),
        (lambda data: ma.train(ma.measure(data), seed=1), "already measured"),
        (lambda data: ma.train(data, binwidth=8), "no setting “binwidth”"),
        (lambda data: ma.train(data, bin_width=1), "from 2 to 32"),
        (lambda data: ma.train(data, trials=2.5), "whole number"),
        (lambda data: ma.train(data, cross_fit="no"), "True or False"),
        (lambda data: ma.train(data, against=["nevus"]), "must be text"),
    ],
)
def test_a_slip_gets_a_clear_message(practice, call, message):
    with pytest.raises(ma.MelanalysisError, match=message):
        call(practice)


def test_numpy_numbers_serve_as_settings(practice):
    colour_map = ma.train(practice, melanoma_margin=np.int64(4), populated_percent=np.float32(0.25))
    assert ma.ColourMap.load(colour_map.to_bytes()).settings.changed() == {
        "melanoma_margin": 4,
        "populated_percent": 0.25,
    }


def test_switching_protocol_keeps_the_constants():
    published = ma.Settings(bin_width=8).with_protocol(published=True)
    assert published == ma.Settings.as_published(bin_width=8)
    assert (published.protocol, published.changed()) == ("as published", {"bin_width": 8})
    assert published.with_protocol(published=False) == ma.Settings(bin_width=8)


def test_a_photograph_takes_its_border_as_points_and_slips_are_explained(tmp_path):
    write_photograph(path := tmp_path / "mole.png")
    square = [(0.25, 0.25), (0.75, 0.25), (0.75, 0.75), (0.25, 0.75)]
    assert ma.photograph(path, square)[0].border.points == tuple(square)
    for border in (square[:2], [(16, 16), (48, 16), (48, 48)], "round", ma.Border("abc")):
        with pytest.raises(ma.MelanalysisError, match="three or more points"):
            ma.photograph(path, border)
    with pytest.raises(ma.MelanalysisError, match="has to be trained first"):
        ma.predict(path, "abcd")


def test_a_lesion_of_a_data_set_is_explained(practice):
    first = replace(practice, photographs=practice.photographs[:1])
    assert ma.explain(first[0], "clinical")["points"].sum() == pytest.approx(ma.predict(first)["score"].item())


def test_train_gives_a_map_or_a_finished_model(practice):
    assert isinstance(ma.train(practice, model="graded"), ma.GradedMap)
    model = ma.train(practice, model="abcd")
    assert model.threshold == ma.train_model(practice, "abcd").threshold
    assert ma.train(practice, model="graded", budget=0.2).rule == ma.Rule("budget", 0.2)


def test_results_plot_themselves_and_show_what_they_missed(practice_evaluation):
    result = practice_evaluation
    assert result.plot("scores") == ma.plot(result, "scores") and ma.in_a_clinic(result, result.rule, 0.1).plot().data
    gallery = result.gallery()
    assert gallery._repr_html_().count("<img") == result.point.missed > 0
    assert all(x.melanoma for x in gallery.lesions) and gallery.scores == sorted(gallery.scores)
