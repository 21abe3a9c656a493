"""The joins and rules that matter most, as plain values of bounded size."""

from collections.abc import Iterable
from dataclasses import dataclass
from heapq import nlargest
from typing import Any

import numpy as np

from ..coders.grammar import JoinedRule
from ..core.joins import Join, Span
from ..core.profile import Profile

STATUSES = ("new", "modified", "reused")
SHOWN_SYMBOLS = 200
SHOWN_POSITIONS = 20

Excerpt = str | bytes | list[Any]


@dataclass(frozen=True, kw_only=True)
class RuleHighlight:
    """A `JoinedRule`, with only the start of its texts and positions."""

    index: int
    status: str
    bits: float
    edits: int
    text: Excerpt
    length: int
    uses: int
    positions: list[int]
    source_part: int | None
    source_text: Excerpt | None


@dataclass(frozen=True, kw_only=True)
class JoinHighlight:
    """A `Join`, with only its leading rules."""

    level: int
    span: Span
    parts: tuple[Span, ...]
    bits: float
    share: float
    counts: dict[str, int]
    """Of all its rules, by status."""
    rules: tuple[RuleHighlight, ...]


def highlights(
    profile: Profile, *, joins: int, rules: int, places: int = SHOWN_POSITIONS
) -> tuple[JoinHighlight, ...]:
    """The `joins` with most of the score. Each has `rules` of every status: the costliest, then most used."""
    return tuple(_join(join, rules, places) for join in profile.joins.top(joins))


def _join(join: Join, most: int, places: int) -> JoinHighlight:
    groups = {status: [rule for rule in join.rules if rule.status == status] for status in STATUSES}
    return JoinHighlight(
        level=join.level,
        span=join.span,
        parts=join.parts,
        bits=join.bits,
        share=join.share,
        counts={status: len(group) for status, group in groups.items()},
        rules=tuple(_rule(rule, places) for group in groups.values() for rule in _leading(group, most)),
    )


def _leading(rules: Iterable[JoinedRule], most: int) -> list[JoinedRule]:
    return nlargest(most, rules, key=lambda rule: (rule.bits, len(rule.positions)))


def _rule(rule: JoinedRule, places: int) -> RuleHighlight:
    text, positions = rule.text, rule.positions
    return RuleHighlight(
        index=rule.index,
        status=rule.status,
        bits=float(rule.bits),
        edits=rule.edits,
        text=_excerpt(text),
        length=len(text),
        uses=len(positions),
        positions=positions[:places].tolist(),
        source_part=rule.source_part,
        source_text=None if rule.source_part is None else _excerpt(rule.source_text),
    )


def _excerpt(text: Any) -> Excerpt:
    start = text[:SHOWN_SYMBOLS]
    excerpt: Excerpt = start.tolist() if isinstance(start, np.ndarray) else start
    return excerpt
