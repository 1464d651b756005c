"""The examples in public docstrings run, and print what they say."""

import doctest
import inspect
import re

import pytest

import melanalysis as ma
from docs import python


@pytest.mark.parametrize("name", ma.__all__)
def test_the_example_runs(name, practice):
    example = doctest.DocTestParser().get_doctest(getattr(ma, name).__doc__, {"ma": ma}, name, None, 0)
    assert example.examples
    assert doctest.DocTestRunner().run(example).failed == 0


@pytest.mark.parametrize("name", [name for name in ma.__all__ if name[0].islower()])
def test_every_parameter_is_described(name):
    function = getattr(ma, name)
    listed = " ".join(re.findall(r"(?m)^([\w*, ]+)\n    ", inspect.getdoc(function)))
    assert set(inspect.signature(function).parameters) <= set(re.findall(r"\w+", listed))


def test_the_reference_is_made_from_the_docstrings():
    assert python.TARGET.read_text("utf-8") == python.page(), "Run: python -m docs.python"
