"""The examples in public docstrings run, and print what they say."""

import doctest

import pytest

import melanalysis as ma


@pytest.mark.parametrize("name", [name for name in ma.__all__ if ">>>" in (getattr(ma, name).__doc__ or "")])
def test_the_example_runs(name, practice):
    example = doctest.DocTestParser().get_doctest(getattr(ma, name).__doc__, {"ma": ma}, name, None, 0)
    assert doctest.DocTestRunner().run(example).failed == 0
