"""The atlas: the six colours with their evidence, the learned palette, and look-alikes."""

from collections.abc import Sequence

import numpy as np

from melanalysis.colour.bins import on_skin
from melanalysis.colour.names import COLOURS, DEFINITIONS
from melanalysis.imaging.skin import SKIN_TONES
from melanalysis.reporting.figures.style import hex_colour
from melanalysis.reporting.lesson.cards import SMALL, Cards
from melanalysis.reporting.lesson.markup import Html, chip, joined, paragraphs, percent, rates, table, tag
from melanalysis.teaching import examples
from melanalysis.teaching.course import Findings
from melanalysis.teaching.evidence import MANY, Evidence
from melanalysis.teaching.feedback import colours_sentence, listed
from melanalysis.teaching.lesson_text import ColourText
from melanalysis.teaching.named_colours import PRESENT
from melanalysis.teaching.palette import HOLDS, Swatch
from melanalysis.teaching.plates import PAINTS

VERDICTS = {
    "commoner": "Commoner in melanomas",
    "rarer": "Rarer in melanomas",
    "fragile": "Depends on the definition",
    "unclear": "No clear difference",
    "too few": "Too few lesions to say",
}
_MOST_SWATCHES = 6


def atlas(cards: Cards) -> Html:
    course = cards.course
    findings, others = course.findings, course.cohort.others
    rows = (
        (
            joined([chip(PAINTS[x.colour]), x.colour.capitalize()]),
            rates(x, others),
            verdict(x),
        )
        for x in map(findings.evidence.__getitem__, COLOURS)
    )
    sampled = "A random sample: " if len(findings.sample.lesions) < len(course.cohort.lesions) else ""
    return joined(
        [
            tag("p.lead", headline(findings)),
            paragraphs(course.text.introduction),
            tag("div.overview", table(("Colour", "Lesions that show it", "Finding"), rows)),
            tag(
                "p.small",
                f"{sampled}{findings.sample.describe()} A lesion shows a colour that covers {PRESENT:.0%} of it. In "
                "brackets are 95% intervals, from resampling patients or lesions, for each colour on its own. A "
                "difference is claimed only if it survives small changes in the definitions. Light and dark are judged "
                "against the skin around the lesion.",
            ),
            *(_colour(cards, colour, text) for colour, text in zip(COLOURS, course.text.colours, strict=True)),
            _palette(cards),
            _look_alikes(cards),
        ]
    )


def headline(findings: Findings) -> str:
    claims = []
    for kind in ("commoner", "rarer"):
        if names := [colour for colour in COLOURS if findings.evidence[colour].verdict == kind]:
            claims.append(f"{listed(names)} {'is' if len(names) == 1 else 'are'} {kind}")
    where, others = (
        f"In these {'synthetic pictures' if findings.sample.synthetic else 'photographs'}",
        findings.sample.others,
    )
    if findings.evidence[COLOURS[0]].verdict == "too few":
        return f"{where} there are too few lesions to say which colours mark melanoma."
    if not claims:
        return f"{where}, none of the six colours clearly sets melanomas apart from {others} lesions."
    return f"{where}, {claims[0]} in melanomas than in {others} lesions{''.join(f'; {c}' for c in claims[1:])}."


def verdict(evidence: Evidence) -> Html:
    return tag(f"span.verdict.{evidence.verdict.replace(' ', '-')}", VERDICTS[evidence.verdict])


def measured(evidence: Evidence, others: str) -> Html:
    gap = [round(100 * value) for value in vars(evidence.difference).values()]
    words = " Gap in points: {:+d} ({:+d} to {:+d}).".format(*gap).replace("-", "−")
    return joined([rates(evidence, others), tag("p", verdict(evidence), words)])


def holder_cards(cards: Cards, colour: str, holders: Sequence[examples.Example]) -> Html:
    """Lesions from behind one bar, each with what put it there."""
    shown = (
        cards.card(x.case.lesion, ["colours"], colours_sentence(x.shares), SMALL, first=1)
        if colour == MANY
        else cards.card(x.case.lesion, [colour], f"It is {x.share(colour):.0%} {colour}.", SMALL, first=1)
        for x in holders
    )
    return tag("div.four", *shown)


def _colour(cards: Cards, colour: str, text: ColourText) -> Html:
    course = cards.course
    fresh = [x for x in course.pool if x.case.lesion not in cards.shown] or course.pool
    shown = [
        cards.card(x.case.lesion, [colour], f"{opening} {x.share(colour):.0%} {colour}.", SMALL, first=1)
        for side, count, opening in ((True, 2, "It is"), (False, 1, "Counter-example: it is"))
        for x in examples.showing(course.pool, colour, side, count)
    ]
    shown += [
        cards.card(x.case.lesion, ["colours"], f"Counter-example: a melanoma with no {colour}.", SMALL)
        for x in examples.lacking(fresh, colour)
    ]
    taught = tag(
        "div", tag("h4", "In tissue"), paragraphs(text.tissue), tag("h4", "Usually taught"), paragraphs(text.taught)
    )
    here = tag(
        "div",
        tag("h4", "Measured here"),
        measured(course.findings.evidence[colour], course.cohort.others),
        tag("p.small", f"Definition, in CIELAB once the light is evened out. {DEFINITIONS[colour]}"),
    )
    pictures = tag("div.four", *shown) if shown else tag("p.small", "No lesion outside the quiz can illustrate it.")
    return tag("section", tag("h3", chip(PAINTS[colour]), colour.capitalize()), tag("div.two", taught, here), pictures)


def _palette(cards: Cards) -> Html:
    palette, others = cards.course.findings.palette, cards.course.cohort.others
    heading = tag("h3", "The colours that the map learned")
    test = "a permutation test by patient or lesion, at a 5% false discovery rate"
    if not palette.swatches:
        words = f"No colour stands out: of {palette.tested} regions of relative colour, none passes {test}."
        caution = (
            " So any one shade that the map favours may be chance. With so many regions to test, this takes more "
            "lesions than the six broad colours do."
        )
        return tag("section.palette", heading, tag("p", words, caution))
    frames = {"As photographed": _swatches(palette.swatches, others, None)}
    frames |= {f"{name} skin": _swatches(palette.swatches, others, tone) for name, tone in SKIN_TONES.items()}
    words = (
        f"Of {palette.tested} regions of relative colour, {len(palette.swatches)} pass {test}. Those with the widest "
        f"gaps are shown, each on skin, with the share of patients or lesions in which it covers {HOLDS:.0%} or more."
    )
    return tag("section.palette", heading, tag("p", words), cards.switch(frames))


def _swatches(swatches: tuple[Swatch, ...], others: str, tone: list[int] | None) -> Html:
    parts = (
        [tag("p.warning", "Simulated: the same differences, added to another skin. None was seen so.")] if tone else []
    )
    for side, title in ((True, "Commoner in melanomas"), (False, f"Commoner in {others} lesions")):
        if own := [swatch for swatch in swatches if swatch.melanoma == side][:_MOST_SWATCHES]:
            parts += [tag("h4", title), tag("div.swatches", *(_swatch(swatch, others, tone) for swatch in own))]
    return joined(parts)


def _swatch(swatch: Swatch, others: str, tone: list[int] | None) -> Html:
    skin = tone or swatch.skin
    picture = tag(
        "svg",
        tag("rect", width=30, height=20, fill=hex_colour(skin)),
        tag("circle", cx=15, cy=10, r=7, fill=hex_colour(on_skin(swatch.relative, skin))),
        viewBox="0 0 30 20",
        aria_hidden="true",
    )
    lines = [
        f"Melanomas {percent(swatch.in_melanomas)}",
        f"{others.capitalize()} {percent(swatch.in_others)}",
        f"Map: {swatch.mapped:.0%} melanoma colour",
    ]
    if tone:
        lines = ["Simulated" + (": darker than this skin allows" if np.add(swatch.relative, skin).min() < 0 else "")]
    return tag("div.swatch", picture, tag("b", swatch.name.capitalize()), *(tag("span", line) for line in lines))


def _look_alikes(cards: Cards) -> Html:
    pairs = [
        tag("div.two.pair", *(cards.card(x.case.lesion, ["colours", "fold"], colours_sentence(x.shares)) for x in pair))
        for pair in examples.look_alikes(cards.course.pool)
    ]
    words = (
        f"A melanoma beside the {cards.course.cohort.others} lesion nearest to it in colour, of those outside the "
        "quiz. What else tells them apart?"
    )
    return tag("section", tag("h3", "Look-alikes"), tag("p", words if pairs else "Too few lesions are left."), *pairs)
