"""One sequence or image as the values that the template of a section takes."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from textwrap import shorten
from typing import Any, NamedTuple

import numpy as np

from ..analysis.significance import Significance
from ..analysis.windows import Windows
from ..coders.common.grammar import Grammar
from ..coders.common.sequence import MAX_LENGTH
from ..core.objects import IMAGE, Object, describe_shape
from ..core.profile import Join, Profile
from ..core.program import Program
from ..core.rules import JoinedRule
from ..io.raster import image_png
from ..report.tune import tune
from . import drawings
from .data import Packed, Rule, Text, pack, pack_image
from .details import PageDetails, listed_joins
from .drawings import Drawn, data_uri
from .summary import profile_summary, track_summary

_LISTED_RULES = 12
_MOST_TUNES = 4
_CODE = 120  # characters of a function that name it
_POSITIONS, _IMAGE_POSITIONS = 2**12, 256  # of one rule
_SHORT = 256  # symbols, up to which a tune is brief


class Heading(NamedTuple):
    """What a section is about."""

    title: str
    notes: list[str]
    coder: str
    """In words, the coder that its figures are under."""
    settings: dict[str, Any] | None = None


@dataclass(kw_only=True)
class Section:
    head: Heading
    summary: str
    unit: str
    packed: Packed
    figures: dict[str, Drawn]
    profile: Profile | None = None
    """None in a section of windows."""
    tested: Significance | None = None
    joins: list[tuple[Join, str]] = field(default_factory=list)
    """Each listed join, with the text of its costliest rule."""
    rules: dict[str, Rule] = field(default_factory=dict)
    """The listed rules of the whole's grammar."""
    grammar: Grammar | None = None
    length: int = 0
    tune: str | None = None
    picture: str | None = None


def sequence_section(
    head: Heading, text: Text, profile: Profile, details: PageDetails, *, share: float, number: int
) -> Section:
    """`share` is its part of the page's bytes, and `number` counts the sections before it."""
    x, tested = text.x, details.significance
    figures = {
        "profile": drawings.profile(profile, x),
        "levels": drawings.levels([(None, tested or profile)]),
        "dots": drawings.dots(x, text.placeholders),
    }
    if details.windows is not None:
        figures["track"] = drawings.track([(None, details.windows)])
    rules = {name: _rule(own, text) for name, own in details.rules.items()}
    listed: list[str] = []
    if (grammar := details.grammar) is not None and len(grammar.gains):
        figures |= {"brackets": drawings.brackets(grammar), "graph": drawings.rule_graph(grammar)}
        listed = [f"rule-{i}" for i in np.argsort(-grammar.gains, kind="stable")[:_LISTED_RULES]]
        pointed = (spot.name for name in ("brackets", "graph") for spot in figures[name].spots)
        rules |= {name: _grammar_rule(grammar, name, text) for name in sorted({*listed, *pointed})}
    return Section(
        head=head,
        summary=profile_summary(profile, tested, unit=text.unit, coder=head.coder),
        unit=text.unit,
        packed=pack(
            text, profile=profile, windows=details.windows, named=details.joins, rules=rules, share=share
        ),
        figures=figures,
        profile=profile,
        tested=tested,
        joins=_join_rows(profile, {name: rule.title for name, rule in rules.items()}),
        rules={name: rules[name] for name in listed},
        grammar=grammar,
        length=len(x),
        tune=data_uri("audio/wav", tune(x, tempo=8, rate=8000))
        if len(x) <= _SHORT and number < _MOST_TUNES
        else None,
    )


def track_section(head: Heading, text: Text, windows: Windows, *, share: float) -> Section:
    figures = {"track": drawings.track([(None, windows)])}
    if len(text.x) <= MAX_LENGTH:
        figures["dots"] = drawings.dots(text.x, text.placeholders)
    return Section(
        head=head,
        summary=track_summary(windows, unit=text.unit, coder=head.coder),
        unit=text.unit,
        packed=pack(text, profile=None, windows=windows, named=[], rules={}, share=share),
        figures=figures,
        length=len(text.x),
    )


def image_section(
    head: Heading, x: Object, profile: Profile, details: PageDetails, intensities: int
) -> Section:
    figures = {"profile": drawings.profile(profile, x), "levels": drawings.levels([(None, profile)])}
    motifs = {name: _motif(own) for name, own in details.rules.items()}
    if motifs:
        figures["motifs"] = drawings.motifs(profile)
    return Section(
        head=head,
        summary=profile_summary(profile, None, unit=IMAGE.unit, coder=head.coder),
        unit=IMAGE.unit,
        packed=pack_image(profile, details.joins, motifs),
        figures=figures,
        profile=profile,
        joins=_join_rows(profile, {name: motif["title"] for name, motif in motifs.items()}),
        picture=data_uri("image/png", image_png(np.asarray(x), intensities)),
    )


def _join_rows(profile: Profile, titles: Mapping[str, str]) -> list[tuple[Join, str]]:
    return [(join, titles.get(f"rule-{join.index}-0", "")) for join in listed_joins(profile)]


def _rule(rule: JoinedRule, text: Text) -> Rule:
    length, places = int(np.ptp(rule.spans[0])), np.sort(rule.positions[:_POSITIONS])
    is_code = isinstance(text.x, Program) and isinstance(rule.text, str)
    title = shorten(rule.text, _CODE) if is_code else text.label(rule.positions[0], length)
    return Rule(title, rule.status, rule.bits, length, len(rule.positions), places)


def _grammar_rule(grammar: Grammar, name: str, text: Text) -> Rule:
    index = int(name.removeprefix("rule-"))
    places, length = grammar.positions(index), int(grammar.lengths[index])
    return Rule(
        text.label(places[0], length), f"R{index}", float(grammar.gains[index]), length, len(places), places
    )


def _motif(rule: JoinedRule) -> dict[str, Any]:
    return {
        "title": describe_shape(rule.text.shape[:2]),
        "kind": rule.status,
        "bits": round(rule.bits, 1),
        "uses": len(rule.positions),
        "spans": rule.spans[:_IMAGE_POSITIONS].tolist(),
    }
