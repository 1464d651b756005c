import numpy as np
import pytest

import melanalysis as ma
from melanalysis.evaluation.bin_evidence import bin_at, bin_colour, lesions_in_bin


@pytest.mark.parametrize("width", [2, 4, 7])
def test_a_bin_is_found_from_its_middle_and_from_the_whole_level_below(width):
    colour_map = ma.ColourMap(ma.Settings(bin_width=width), np.array([0]), np.array([[1, 0]]), (1, 1))
    for index in np.random.default_rng(0).integers(0, (510 // width + 1) ** 3, 20):
        middle = bin_colour(colour_map, index)
        assert bin_at(colour_map, middle) == bin_at(colour_map, np.floor(middle)) == index


@pytest.mark.parametrize("least", [0, 0.125])
def test_a_bins_lesions_come_with_their_shares_the_highest_first(practice_cohort, practice_map, least):
    index = int(practice_map.bins[practice_map.votes.sum(axis=1).argmax()])
    shares = {x.id: x.histogram.percent(x.histogram.bins == index) for x in practice_cohort.lesions}
    found = lesions_in_bin(practice_cohort.lesions, index, least)
    assert {x.id: 100 * share for x, share in found} == pytest.approx(
        {key: share for key, share in shares.items() if share > least}
    )
    assert found[0][1] == max(share for _, share in found) > found[-1][1]
