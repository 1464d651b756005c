"""How results show themselves. They hold numbers alone: ``reporting`` registers the words for each kind."""

from functools import singledispatch
from typing import Any


@singledispatch
def as_text(result: object) -> str:
    return object.__repr__(result)


@singledispatch
def as_html(result: object) -> str | None:
    return None


@singledispatch
def as_comparison(result: object, other: object, name: str) -> str:
    raise NotImplementedError


@singledispatch
def as_figure(result: object, kind: str | None = None, **options: Any) -> Any:
    raise NotImplementedError


class Plotted:
    def plot(self, kind: str | None = None, **options: Any) -> Any:
        """Its Plotly figure, as from ``plot``."""
        return as_figure(self, kind, **options)


class Displayed(Plotted):
    """A result that prints, and shows itself in a notebook, in words."""

    def __repr__(self) -> str:
        return as_text(self)

    def _repr_html_(self) -> str | None:
        return as_html(self)
