"""One sequence or image as the values that the template of a section takes."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from ...analysis.significance import Significance
from ...analysis.windows import Windows
from ...coders.common.grammar import Grammar
from ...coders.common.sequence import MAX_LENGTH
from ...core.objects import Object, describe_shape
from ...core.profile import Join, Profile
from ...io.raster import image_png
from ...jobs.explain import MotifSummary, RuleSummary
from ...jobs.pages import LISTED_JOINS, PageDetails
from .. import figures
from ..figures.style import excerpt_label, is_spaced
from ..tune import tune
from . import drawings
from .data import Packed, Rule, pack
from .drawings import HALF, Drawn, data_uri, draw

_LISTED_RULES = 12
_MOST_TUNES = 4
_LABEL = 60  # characters of a rule's text
_IMAGE_POSITIONS = 256  # of one rule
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
    paper: Profile | None = None
    """The paper's coder's profile, where `profile` is the growth coder's."""
    tested: Significance | None = None
    figures: dict[str, Drawn] = field(default_factory=dict)
    joins: list[JoinRow] = field(default_factory=list)
    rules: list[RuleRow] = field(default_factory=list)
    grammar: Grammar | None = None
    length: int = 0
    packed: Packed | None = None
    tune: str | None = None
    picture: str | None = None
    image_rules: dict[str, Any] = field(default_factory=dict)
    """For the page's script: the places of each rule of an image, by its name."""


def sequence_section(
    title: str,
    notes: list[str],
    x: Object,
    profile: Profile,
    details: PageDetails,
    *,
    unit: str,
    share: float,
    number: int,
) -> Section:
    """`share` is its part of the page's bytes, and `number` counts the sections before it."""
    section = Section(title=title, notes=notes, profile=profile, tested=details.significance, length=len(x))
    section.figures = {
        "profile": drawings.profile(profile, x),
        "levels": _levels(details.significance or profile),
        "dots": drawings.dots(x),
    }
    if len(x) <= _SHORT or not profile.tree.layout.is_chain:  # a chain's joins all cover the start
        folded = x if len(x) <= _SHORT else profile
        section.figures["hilbert"] = draw(lambda ax: figures.plot_hilbert(folded, ax=ax), HALF, 3.4)
    if details.windows is not None:
        section.figures["track"] = drawings.track(details.windows)
    rules: dict[str, Rule] = {}
    spaced = is_spaced(x)

    def describe(name: str, rule: RuleSummary) -> str:
        text = excerpt_label(rule.text or "", _LABEL, spaced=spaced)
        rules[name] = Rule(text, rule.length, rule.uses, np.array(rule.positions, np.int64))
        return text

    section.joins = _join_rows(profile, details, describe)
    if details.grammar is not None and len(details.grammar.gains):
        _add_grammar(section, details.grammar, rules, spaced=spaced)
    if len(x) <= _SHORT and number < _MOST_TUNES:
        section.tune = data_uri("audio/wav", tune(x, tempo=8, rate=8000))
    section.packed = pack(x, unit=unit, profile=profile, windows=details.windows, rules=rules, share=share)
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
    title: str, notes: list[str], x: Object, profile: Profile, details: PageDetails, intensities: int
) -> Section:
    section = Section(title=title, notes=notes, profile=profile)
    section.figures = {"profile": drawings.profile(profile, x), "levels": _levels(profile)}
    section.picture = data_uri("image/png", image_png(np.asarray(x), intensities))

    def describe(name: str, rule: RuleSummary) -> str:
        assert isinstance(rule, MotifSummary)
        section.image_rules[name] = {"uses": rule.uses, "spans": rule.spans[:_IMAGE_POSITIONS]}
        return describe_shape(rule.length)

    section.joins = _join_rows(profile, details, describe)
    if section.image_rules:
        section.figures["motifs"] = drawings.motifs(profile)
    return section


def _levels(result: Profile | Significance) -> Drawn:
    return draw(lambda ax: figures.plot_levels(result, ax=ax), HALF, 3.4)


def _join_rows(
    profile: Profile, details: PageDetails, describe: Callable[[str, RuleSummary], str]
) -> list[JoinRow]:
    """`describe` takes each rule with its name on the page, notes it for the script, and gives its text."""
    top = profile.joins.top(LISTED_JOINS)
    if details.joins is None:
        return [JoinRow(join, [], {}) for join in top]
    rows = []
    for join, summary in zip(top, details.joins, strict=True):
        named = {f"rule-{join.index}-{rule.index}": rule for rule in summary.costliest_first}
        rules = [RuleRow(name, r.status, describe(name, r), r.uses, r.bits) for name, r in named.items()]
        rows.append(JoinRow(join, rules, summary.counts))
    return rows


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
