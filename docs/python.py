"""Write docs/python.md from the docstrings of the public names: ``python -m docs.python``."""

import inspect
from dataclasses import fields
from pathlib import Path

import docstring_parser

import melanalysis as ma

TARGET = Path(__file__).with_name("python.md")
OPENING = """# Python

`import melanalysis as ma`. Results show themselves in Jupyter, tables are DataFrames, and `.plot()` gives a Plotly
figure. Where a function takes `**changes`, each keyword changes a [setting](#settings):
`ma.evaluate(data, seed=1, as_published=True)`.
Problems that you can put right raise `ma.MelanalysisError`. `python -m docs.python` writes this page.
"""


def one_line(text):
    return " ".join((text or "").split()).replace("``", "`").replace("|", "\\|")


def call(function):
    """Its parameters, without their types."""
    shown = [
        p.replace(annotation=p.empty, default=p.default if p.default is p.empty or len(repr(p.default)) < 14 else ...)
        for p in inspect.signature(function).parameters.values()
        if p.name != "self"
    ]
    return str(inspect.Signature(shown)).replace("Ellipsis", "...")


def methods_of(kind):
    for name, method in inspect.getmembers(kind, inspect.isroutine):
        if name[0] != "_" and name in PUBLIC_METHODS and getattr(method, "__module__", "").startswith("melanalysis"):
            summary = docstring_parser.parse(inspect.getdoc(method) or "").short_description
            yield f"| `.{name}{call(method)}` | {one_line(summary)} |"


def entry(name):
    thing = getattr(ma, name)
    text, _, example = inspect.getdoc(thing).partition("Examples\n--------\n")
    text, _, returns = text.partition("Returns\n-------\n")
    parsed = docstring_parser.parse(text, docstring_parser.Style.NUMPYDOC)
    rows = [f"| `{item.arg_name}` | {one_line(item.description)} |" for item in parsed.params]
    if thing is ma.Settings:
        rows = [f"| `{x.name}={x.default!r}` | {one_line(x.metadata['meaning'])} |" for x in fields(thing)]
    if inspect.isclass(thing):
        rows += methods_of(thing)
    parts = [
        f"### {name}",
        "" if inspect.isclass(thing) else f"`ma.{name}{call(thing)}`",
        one_line(parsed.description),
        "\n".join(["| | |", "|---|---|", *rows]) if rows else "",
        returns and f"Returns: {one_line(returns)}",
        f"```pycon\n{example.strip().replace('  # doctest: +SKIP', '')}\n```",
    ]
    return "\n\n".join(filter(None, parts))


PUBLIC_METHODS = {
    *("calibration", "net_benefit", "odds_ratios", "where", "with_merged_levels"),
    *(
        "at",
        "correlations",
        "counts",
        "diagnosis_correlations",
        "features",
        "folds",
        "gallery",
        "groups",
        "load",
        "minus",
        "of",
    ),
    *("picture", "predict", "ranking", "save", "set_aside", "steps", "summary", "sweep", "table", "trials", "words"),
}


def page():
    functions, types = ([name for name in ma.__all__ if name[0].islower() == lower] for lower in (True, False))
    return "\n\n".join([OPENING.strip(), "## Functions", *map(entry, functions), "## Types", *map(entry, types)]) + "\n"


if __name__ == "__main__":
    TARGET.write_text(page(), "utf-8")
