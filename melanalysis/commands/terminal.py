"""How the command line prints: results to standard output, progress and problems to standard error."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, TextColumn, TimeRemainingColumn
from rich.progress import Progress as Bars
from rich.table import Table

from melanalysis.progress import Progress

if TYPE_CHECKING:
    import pandas as pd

    from melanalysis.datasets.photograph import Skipped

_MOST_NAMED = 5


def say(text: str = "", style: str = "", error: bool = False) -> None:
    """Names from users' files are printed as they are, never as markup or escape codes."""
    console = Console(stderr=error, markup=False, highlight=False, emoji=False, soft_wrap=True)
    console.print(_printable(text), style=style)


def show_table(table: "pd.DataFrame", digits: int = 2) -> None:
    table = table.reset_index(drop=table.index.name is None)
    grid = Table(box=None, pad_edge=False, header_style="bold")
    for name, kind in table.dtypes.items():
        grid.add_column(str(name).replace("_", " "), justify="right" if kind.kind in "if" else "left", overflow="fold")
    for row in table.itertuples(index=False):
        cells = (
            ("" if cell != cell else f"{cell:.{digits}f}") if isinstance(cell, float) else str(cell) for cell in row
        )
        grid.add_row(*map(_printable, cells))
    Console(markup=False, highlight=False, emoji=False, width=None if sys.stdout.isatty() else 140).print(grid)


def show_skipped(skipped: "Sequence[Skipped]", every: bool = False) -> None:
    """Each reason, with its files: all of them if ``every``, and otherwise a few of those that matter."""
    reasons: dict[str, list[str]] = {}
    for skip in skipped:
        if every or not skip.clutter:
            reasons.setdefault(skip.reason, []).append(skip.file)
    for reason, files in reasons.items():
        named = files if every else files[:_MOST_NAMED]
        more = [f"and {len(files) - len(named)} more"] if len(files) > len(named) else []
        say("\n  ".join([f"Skipped {len(files)}: {reason}", *named, *more]), error=not every)


@contextmanager
def progress_bars() -> Iterator[Progress]:
    console = Console(stderr=True)
    columns = (TextColumn("{task.description}"), BarColumn(), MofNCompleteColumn(), TimeRemainingColumn())
    with Bars(*columns, console=console, transient=True, disable=not console.is_terminal) as bars:
        bar = bars.add_task("Starting", total=None)

        def report(task: str, done: int, total: int) -> None:
            if done == 0 and (task, total) != (bars.tasks[0].description, bars.tasks[0].total):
                bars.reset(bar)
                if not console.is_terminal:
                    say(f"{task} ({total})" if total else task, error=True)
            bars.update(bar, description=task, completed=done, total=total)

        yield report


def _printable(text: str) -> str:
    return "".join(letter if letter.isprintable() or letter == "\n" else "?" for letter in text)


def print_json(summary: dict[str, Any]) -> None:
    from melanalysis.storage.tables import to_json

    print(to_json(summary))
