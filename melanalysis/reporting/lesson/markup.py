"""HTML from parts. Any string that is not already ``Html`` is escaped, so users' words stay words."""

import html
import re
from collections.abc import Iterable, Mapping

from numpy.typing import ArrayLike

from melanalysis.evaluation.intervals import Estimate
from melanalysis.reporting.figures.style import hex_colour
from melanalysis.teaching.evidence import Evidence


class Html(str):
    __slots__ = ()


def joined(parts: Iterable[str]) -> Html:
    return Html("".join(part if isinstance(part, Html) else html.escape(part) for part in parts))


def tag(selector: str, /, *children: str, **attributes: object) -> Html:
    """``tag("p.note", "words", data_part="quiz")``. An attribute that is False is left out."""
    name, *classes = selector.split(".")
    given = {"class": " ".join(classes) or False} | attributes
    written = "".join(
        f' {key.replace("_", "-")}="{html.escape(str(value))}"' for key, value in given.items() if value is not False
    )
    return Html(f"<{name}{written}>" + ("" if name in ("img", "input", "meta") else f"{joined(children)}</{name}>"))


def paragraphs(text: str) -> Html:
    return joined(tag("p", part.strip()) for part in re.split(r"\n\s*\n", text) if part.strip())


def table(header: Iterable[str], rows: Iterable[Iterable[str]]) -> Html:
    body = (tag("tr", *(tag("td", cell) for cell in row)) for row in rows)
    return tag("table", tag("thead", tag("tr", *(tag("th", cell) for cell in header))), tag("tbody", *body))


def switch(name: str, frames: Mapping[str, str], first: int = 0) -> Html:
    """One frame at a time, chosen by radio buttons, which need no script. ``name`` is unique in the page."""
    buttons = (
        tag("label", tag("input", type="radio", name=name, checked=place == first and "checked"), label)
        for place, label in enumerate(frames)
    )
    panes = (tag("div.frame", frame, data_label=label) for label, frame in frames.items())
    return tag("div.switch", tag("div.options", *buttons), tag("div.frames", *panes))


def chip(colour: str | ArrayLike) -> Html:
    fill = colour if isinstance(colour, str) else hex_colour(colour)
    return tag("svg.chip", tag("rect", width=10, height=10, fill=fill), viewBox="0 0 10 10", aria_hidden="true")


def percent(rate: Estimate) -> str:
    return f"{rate.value:.0%} " + f"({100 * rate.low:.0f} to {100 * rate.high:.0f})".replace(" ", "\N{NO-BREAK SPACE}")


def rates(evidence: Evidence, others: str) -> Html:
    """Two bars, each with its interval."""
    rows = []
    for kind, label, rate in (
        ("melanoma", "Melanomas", evidence.in_melanomas),
        ("other", others.capitalize(), evidence.in_others),
    ):
        bar = tag(
            "svg",
            tag("rect.track", width=100, height=10),
            tag("rect.bar", width=f"{100 * rate.value:.1f}", height=10),
            tag("rect.interval", x=f"{100 * rate.low:.1f}", y=4, width=f"{100 * (rate.high - rate.low):.1f}", height=2),
            viewBox="0 0 100 10",
            preserveAspectRatio="none",
            aria_hidden="true",
        )
        rows.append(tag(f"div.rate.{kind}", tag("span", label), bar, tag("span", percent(rate))))
    return tag("div.rates", *rows, data_colour=evidence.colour)
