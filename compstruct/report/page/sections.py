"""One sequence or image as the values that the template of a section takes."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...analysis.significance import Significance
from ...analysis.windows import Windows
from ...coders.common.grammar import Grammar
from ...coders.common.sequence import MAX_LENGTH
from ...core.objects import Object
from ...core.profile import Join, Profile
from ...io.raster import image_png
from ...jobs.details import JOINS, JoinHighlight, PageDetails
from .. import figures
from ..figures.style import excerpt_label, is_spaced
from ..tune import tune
from . import drawings
from .data import Packed, Rule, pack
from .drawings import HALF, Drawn, data_uri, draw

MOST_SECTIONS = 10

_LISTED_RULES = 12
_MOST_TUNES = 4
_LABEL = 60
_SHORT = 256  # symbols, up to which the colours of single ones can be told apart, and a tune is brief


class RuleRow(NamedTuple):
    name: str
    kind: str
    text: str
    uses: int
    bits: float


class JoinRow(NamedTuple):
    join: Join
    rules: list[RuleRow]
    counts: dict[str, int]


@dataclass(kw_only=True)
class Section:
    title: str
    notes: list[str]
    settings: dict[str, Any] | None = None
    profile: Profile | None = None
    tested: Significance | None = None
    figures: dict[str, Drawn] = field(default_factory=dict)
    joins: list[JoinRow] = field(default_factory=list)
    rules: list[RuleRow] = field(default_factory=list)
    grammar: Grammar | None = None
    length: int = 0
    packed: Packed | None = None
    tune: str | None = None
    picture: str | None = None


def sequence_section(
    title: str,
    notes: list[str],
    x: Object,
    profile: Profile,
    seen: PageDetails,
    *,
    unit: str,
    share: float,
    number: int,
) -> Section:
    section = Section(title=title, notes=notes, profile=profile, tested=seen.significance, length=len(x))
    section.figures = {
        "profile": drawings.profile(profile, x),
        "levels": _levels(seen.significance or profile),
        "dots": drawings.dots(x),
    }
    if len(x) <= _SHORT or not profile.tree.layout.is_chain:  # a chain's joins all cover the start
        folded = x if len(x) <= _SHORT else profile
        section.figures["hilbert"] = draw(lambda ax: figures.plot_hilbert(folded, ax=ax), HALF, 3.4)
    if seen.windows is not None:
        section.figures["track"] = drawings.track(seen.windows)
    rules: dict[str, Rule] = {}
    spaced = seen.grammar is not None and is_spaced(seen.grammar)
    for n, join in enumerate(profile.joins.top(JOINS)):
        own = None if seen.joins is None else seen.joins[n]
        rows = [] if own is None else list(_joined_rules(join.index, own, rules, spaced=spaced))
        section.joins.append(JoinRow(join, rows, {} if own is None else own.counts))
    if seen.grammar is not None and len(seen.grammar.gains):
        _add_grammar(section, seen.grammar, rules, spaced=spaced)
    if len(x) <= _SHORT and number < _MOST_TUNES:
        section.tune = data_uri("audio/wav", tune(x, tempo=8, rate=8000))
    section.packed = pack(x, unit=unit, profile=profile, windows=seen.windows, rules=rules, share=share)
    return section


def track_section(
    title: str, notes: list[str], x: Object, windows: Windows, *, unit: str, share: float
) -> Section:
    section = Section(title=title, notes=notes, length=len(x), figures={"track": drawings.track(windows)})
    if len(x) <= MAX_LENGTH:
        section.figures["dots"] = drawings.dots(x)
    section.packed = pack(x, unit=unit, profile=None, windows=windows, rules={}, share=share)
    return section


def image_section(
    title: str, notes: list[str], x: NDArray[Any], profile: Profile, intensities: int
) -> Section:
    return Section(
        title=title,
        notes=notes,
        profile=profile,
        figures={"profile": drawings.profile(profile, x), "levels": _levels(profile)},
        joins=[JoinRow(join, [], {}) for join in profile.joins.top(JOINS)],
        picture=data_uri("image/png", image_png(x, intensities)),
    )


def _levels(result: Profile | Significance) -> Drawn:
    return draw(lambda ax: figures.plot_levels(result, ax=ax), HALF, 3.4)


def _joined_rules(
    index: int, join: JoinHighlight, rules: dict[str, Rule], *, spaced: bool
) -> Iterator[RuleRow]:
    for rule in join.rules:
        name, text = f"rule-{index}-{rule.index}", excerpt_label(rule.text, _LABEL, spaced=spaced)
        rules[name] = Rule(text, rule.length, rule.uses, np.array(rule.positions, np.int64))
        yield RuleRow(name, rule.status, text, rule.uses, rule.bits)


def _add_grammar(section: Section, grammar: Grammar, rules: dict[str, Rule], *, spaced: bool) -> None:
    drawn = {"brackets": drawings.brackets(grammar), "graph": drawings.rule_graph(grammar)}
    listed = np.argsort(-grammar.gains, kind="stable")[:_LISTED_RULES].tolist()
    pointed = {int(spot.name.removeprefix("rule-")) for figure in drawn.values() for spot in figure.spots}
    for index in sorted({*listed, *pointed}):
        text, places = grammar.expand(index), grammar.positions(index)
        rules[f"rule-{index}"] = Rule(
            excerpt_label(text, _LABEL, spaced=spaced), len(text), len(places), places
        )
    for index in listed:
        rule = rules[name := f"rule-{index}"]
        section.rules.append(RuleRow(name, f"R{index}", rule.title, rule.uses, grammar.gains[index]))
    section.grammar = grammar
    section.figures |= drawn
