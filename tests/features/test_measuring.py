import shutil
from unittest.mock import Mock

import numpy as np
import pytest

import melanalysis as ma
from melanalysis.features import measuring
from tests.samples import disc, write_class_folders, write_lesions, write_mask, write_photograph


@pytest.fixture
def folder(fresh_home, tmp_path):
    return write_class_folders(tmp_path, 2, 2)


@pytest.mark.parametrize(
    ("change", "settings", "misses"),
    [
        (lambda folder: None, {}, 0),
        (lambda folder: None, {"seed": 3, "populated_percent": 1, "against": "all"}, 0),
        (lambda folder: (folder / "nevus").rename(folder / "vascular"), {}, 0),
        (lambda folder: write_mask(folder / "nevus/n0_mask.png", radius=9), {}, 1),
        (lambda folder: write_photograph(folder / "nevus/n0.png", radius=9), {}, 1),
        (lambda folder: None, {"bin_width": 8}, 4),
        (lambda folder: None, {"as_published": True}, 4),
    ],
)
def test_only_what_changed_is_measured_again(folder, monkeypatch, change, settings, misses):
    ma.measure(folder)
    monkeypatch.setattr(measuring, "measure_lesion", spy := Mock(wraps=measuring.measure_lesion))
    change(folder)
    assert len(ma.measure(folder, **settings).lesions) == 4
    assert len(spy.call_args_list) == misses


def test_the_cache_gives_what_was_measured_and_can_be_deleted(folder, fresh_home):
    ma.measure(folder)
    cached = ma.measure(folder).lesions[0]
    measurement, view = measuring.measure_lesion(cached, cached.settings)
    assert cached.measurement.to_bytes() == measurement.to_bytes()
    assert cached.histogram.area == view.inside.sum() == disc(64, 10).sum()
    assert np.array_equal(cached.view().layers, view.layers)
    shutil.rmtree(fresh_home / "cache")
    assert np.array_equal(cached.view().layers, view.layers)


def test_other_cancers_are_never_called_benign(folder):
    write_lesions(folder, "bcc/b", "unsorted/u")
    usual, everything = ma.measure(folder), ma.measure(folder, against="all")
    assert (len(usual.lesions), len(usual.set_aside), usual.others) == (4, 1, "benign")
    assert (len(everything.lesions), len(everything.set_aside), everything.others) == (5, 0, "non-melanoma")
    assert [skip.reason for skip in usual.skipped] == [
        "Its label, “unsorted”, does not name one known diagnosis. "
        "Say what it means, in the dashboard or with --diagnosis WORD=DIAGNOSIS."
    ]
