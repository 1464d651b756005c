import numpy as np

from melanalysis import Settings
from melanalysis.imaging.region import counted_part


def test_the_outer_part_and_the_core_divide_a_lesion():
    square, middle = np.pad(np.ones((10, 10), bool), 1), np.pad(np.ones((8, 8), bool), 2)
    assert np.array_equal(counted_part(square, Settings(region="core")), middle)
    assert np.array_equal(counted_part(square, Settings(region="outer")), square & ~middle)
    assert counted_part(square, Settings(region="outer", outer_percent=60)).sum() == 100 - 36
    assert counted_part(np.ones((1, 9), bool), Settings(region="core")).all()
