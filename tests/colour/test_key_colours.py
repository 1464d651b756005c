"""Only colours that are more than noise are named."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import chi2_contingency

import melanalysis as ma
from melanalysis.datasets.practice import draw_lesion
from melanalysis.models.colour_tests import association
from melanalysis.models.graded import train_graded_map
from melanalysis.reporting.colours import colours_sentence
from tests.samples import disc


@pytest.fixture(scope="module")
def nevi():
    return [draw_lesion("nevus", np.random.default_rng([7, number])) for number in range(60)]


def planted(nevi, colour):
    """Every other nevus is called a melanoma, and gets a patch in its middle that lets this share of the light out."""
    images = []
    for number, (photograph, _) in enumerate(nevi):
        pixels = np.array(photograph)
        if number % 2:
            pixels[disc(len(pixels), 10)] = (np.median(pixels[100:188, 70:80], axis=(0, 1)) * colour).clip(0, 255)
        images.append(pixels)
    return ma.from_arrays(images, [np.asarray(mask) for _, mask in nevi], ["nevus", "melanoma"] * 30)


@pytest.mark.parametrize(
    ("colour", "name"),
    [
        ((0.42, 0.55, 0.78), "blue-grey"),
        ((0.9, 0.35, 0.4), "red"),
        ((0.12, 0.14, 0.16), "black"),
        ((0.3, 0.8, 0.5), "green"),
        ((1.08, 1.18, 0.55), "yellow"),
    ],
)
def test_a_planted_colour_is_the_one_that_is_named(nevi, colour, name):
    graded_map = ma.train(planted(nevi, colour), model="graded")
    assert colours_sentence(graded_map).startswith(f"Melanoma is marked by {name} in the core.")


def test_with_shuffled_diagnoses_none_is_named(waterloo):
    cohort = ma.measure(waterloo)
    _, first, group = np.unique(cohort.groups, return_index=True, return_inverse=True)
    for seed in range(20):
        shuffled = np.random.default_rng(seed).permutation(cohort.melanoma[first])[group]
        graded_map = train_graded_map(cohort.lesions, shuffled, cohort.settings)
        assert colours_sentence(graded_map) == "No single colour marks melanoma here by more than noise."
    assert "variegation" in colours_sentence(ma.train(cohort, model="graded"))
    assert {"black", "blue-grey"} <= {key.name for key in ma.train(cohort, model="graded").key_colours}


def test_a_colour_that_only_tells_sources_apart_is_not_named(nevi):
    """One clinic's photographs have a blue patch, and that clinic has more melanomas."""
    cohort = ma.measure(planted(nevi, (0.42, 0.55, 0.78)))
    patched, melanoma = cohort.melanoma, cohort.melanoma ^ (np.arange(60) % 10 < 2)
    assert train_graded_map(cohort.lesions, melanoma, cohort.settings).key_colours
    sourced = [replace(x, source=str(blue)) for x, blue in zip(cohort.lesions, patched, strict=True)]
    assert not train_graded_map(sourced, melanoma, cohort.settings).key_colours


def test_the_statistic_is_mantels_and_copies_add_nothing():
    shows, melanoma = np.repeat([1.0, 0, 1, 0], [8, 2, 3, 7])[:, None], np.arange(20) < 10
    groups = list(map(str, range(20)))
    z = association(shows, melanoma, groups, [""] * 20).item()
    assert z**2 == pytest.approx(chi2_contingency([[8, 2], [3, 7]], correction=False).statistic * 19 / 20)
    copied = association(np.tile(shows, (9, 1)), np.tile(melanoma, 9), groups * 9, [""] * 180).item()
    assert copied == pytest.approx(z, rel=0.03)
