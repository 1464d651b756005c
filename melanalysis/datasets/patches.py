"""An earlier version of a table, kept as its difference from a table that is in force."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple

from melanalysis.datasets.table import Table


class Line(NamedTuple):
    """A row's cells, and the ids of its photographs."""

    cells: tuple[str, ...]
    photographs: tuple[str, ...]


class Span(NamedTuple):
    """Rows of the other table, from ``start`` up to ``stop``."""

    start: int
    stop: int


@dataclass(frozen=True)
class TablePatch:
    empty: Table
    """The table without its rows and links."""
    titles: tuple[str, ...]
    base: str
    """The key of the table that its spans are of."""
    parts: tuple[Line | Span, ...]

    @classmethod
    def of(cls, table: Table, bases: Mapping[str, Table], ids: Collection[str]) -> "TablePatch":
        """Against the one of ``bases`` that leaves least to keep. ``ids`` are the photographs that there were then."""
        titles = tuple(table.titles)
        lines = _lines(table, titles, ids)
        choices = {key: _parts(lines, _lines(base, titles, ids)) for key, base in bases.items()} or {"": tuple(lines)}
        base = min(choices, key=lambda key: sum(isinstance(part, Line) for part in choices[key]))
        return cls(replace(table, rows=(), links={}), titles, base, choices[base])

    def applied(self, tables: Mapping[str, Table], ids: Collection[str]) -> Table:
        base = _lines(tables[self.base], self.titles, ids) if self.base else []
        lines = [x for part in self.parts for x in ([part] if isinstance(part, Line) else base[part.start : part.stop])]
        links: dict[str, tuple[int, ...]] = {}
        for number, line in enumerate(lines):
            links |= {photograph: (*links.get(photograph, ()), number) for photograph in line.photographs}
        rows = tuple(dict(zip(self.titles, line.cells, strict=True)) for line in lines)
        return replace(self.empty, rows=rows, links=links)


def _lines(table: Table, titles: tuple[str, ...], ids: Collection[str]) -> list[Line]:
    return [
        Line(tuple([row.get(title, "") for title in titles]), tuple([key for key in own if key in ids]))
        for row, own in zip(table.rows, table.photographs_by_row(), strict=True)
    ]


def _parts(lines: list[Line], base: list[Line]) -> tuple[Line | Span, ...]:
    places = {line: place for place, line in enumerate(base)}
    parts: list[Line | Span] = []
    for line in lines:
        place = places.get(line)
        if place is None:
            parts.append(line)
        elif parts and isinstance(parts[-1], Span) and parts[-1].stop == place:
            parts[-1] = Span(parts[-1].start, place + 1)
        else:
            parts.append(Span(place, place + 1))
    return tuple(parts)
