"""Jinja2 templates. Whatever is put into one is escaped, so that users' words stay words."""

import re
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from melanalysis.datasets.readable import readable
from melanalysis.reporting.figures.style import hex_colour

_ENVIRONMENT = Environment(
    loader=PackageLoader("melanalysis.reporting"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_ENVIRONMENT.filters |= {
    "count": "{:,}".format,
    "share": "{:.0%}".format,
    "minus": lambda text: str(text).replace("-", "−"),
    "readable": readable,
    "hex": hex_colour,
    "paragraphs": lambda text: [part.strip() for part in re.split(r"\n\s*\n", text) if part.strip()],
}


def render(template: str, **values: Any) -> Markup:
    """One of ``templates/``, filled in."""
    return Markup(_ENVIRONMENT.get_template(template).render(values))
