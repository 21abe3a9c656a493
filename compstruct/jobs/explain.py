"""The patterns and joins that matter most, cut down to what `--explain`, `--json` and a page show."""

from collections.abc import Sequence
from dataclasses import dataclass
from heapq import nlargest
from typing import Any, TypeAlias

import numpy as np

from .._util.checks import Indices
from ..core.objects import IMAGE, SEQUENCE, ObjectKind
from ..core.profile import Join, Profile, Span, rules_of
from ..core.rules import JoinedRule

STATUSES = ("new", "modified", "reused")
SHOWN_SYMBOLS = 200
SHOWN_POSITIONS = 20

Excerpt: TypeAlias = str | bytes | list[Any]


@dataclass(frozen=True, eq=False, kw_only=True)
class PatternSummary:
    """A `Pattern` with its text and places worked out, so that it needs its profile no more."""

    text: Excerpt
    length: int
    scale: int
    bits: float
    saved_bits: float
    places: Indices


@dataclass(frozen=True, kw_only=True)
class RuleSummary:
    """A `JoinedRule`, with only the start of its texts and positions. An image's rule has no texts."""

    index: int
    status: str
    bits: float
    edits: int
    text: Excerpt | None
    length: Any
    """The symbols that one use covers, or for an image its height and width."""
    uses: int
    positions: list[Any]
    source_part: int | None
    source_text: Excerpt | None


@dataclass(frozen=True, kw_only=True)
class MotifSummary(RuleSummary):
    """A rule of an image. It has these for each of its `positions`, as a `JoinedRule` does."""

    spans: list[list[int]]
    orientations: list[int]
    mismatches: list[int]


@dataclass(frozen=True, kw_only=True)
class JoinSummary:
    """A `Join`, with only its leading rules."""

    level: int
    span: Span
    parts: tuple[Span, ...]
    bits: float
    share: float
    counts: dict[str, int]
    """How many rules it has of each status, those that are left out included."""
    rules: tuple[RuleSummary, ...]

    @property
    def costliest_first(self) -> list[RuleSummary]:
        """Its rules by their bits, whatever their status."""
        return sorted(self.rules, key=lambda rule: -rule.bits)


def leading_patterns(profile: Profile, most: int) -> tuple[PatternSummary, ...]:
    """Those that save most bits."""
    return tuple(
        PatternSummary(
            text=_plain(pattern.text),
            length=pattern.length,
            scale=pattern.scale,
            bits=pattern.bits,
            saved_bits=pattern.saved_bits,
            places=pattern.places,
        )
        for pattern in profile.patterns[:most]
    )


def explain(
    profile: Profile, *, joins: int, rules: int, positions: int = SHOWN_POSITIONS
) -> tuple[JoinSummary, ...]:
    """The `joins` with most of the score, each with `rules` of every status: costliest, then most used."""
    top = profile.joins.top(joins)
    return tuple(_join(*pair, rules, positions) for pair in zip(top, rules_of(top), strict=True))


def explain_price(joins: Sequence[Join], *, rules: int, positions: int) -> tuple[JoinSummary, ...]:
    """Each of one profile's joins with its costliest `rules`. Free rules count only where all are free."""
    summaries = []
    for join, own in zip(joins, rules_of(joins), strict=True):
        paid = [rule for rule in own if rule.bits > 0] or own
        summaries.append(_summary(join, paid, _leading(paid, rules), positions))
    return tuple(summaries)


def _join(join: Join, rules: Sequence[JoinedRule], most: int, positions: int) -> JoinSummary:
    groups = ([rule for rule in rules if rule.status == status] for status in STATUSES)
    return _summary(join, rules, [rule for own in groups for rule in _leading(own, most)], positions)


def _leading(rules: Sequence[JoinedRule], most: int) -> list[JoinedRule]:
    return nlargest(most, rules, key=lambda rule: (rule.bits, len(rule.positions)))


def _summary(
    join: Join, counted: Sequence[JoinedRule], shown: Sequence[JoinedRule], positions: int
) -> JoinSummary:
    kind = SEQUENCE if len(join.span) == 2 else IMAGE
    return JoinSummary(
        level=join.level,
        span=join.span,
        parts=join.parts,
        bits=join.bits,
        share=join.share,
        counts={status: sum(rule.status == status for rule in counted) for status in STATUSES},
        rules=tuple(_rule(rule, kind, positions) for rule in shown),
    )


def _rule(rule: JoinedRule, kind: ObjectKind, positions: int) -> RuleSummary:
    text = rule.text
    summary = RuleSummary(
        index=rule.index,
        status=rule.status,
        bits=rule.bits,
        edits=rule.edits,
        text=_excerpt(text, kind),
        length=text.shape[:2] if kind is IMAGE else len(text),
        uses=len(rule.positions),
        positions=rule.positions[:positions].tolist(),
        source_part=rule.source_part,
        source_text=_excerpt(rule.source_text, kind),
    )
    if kind is not IMAGE:
        return summary
    per_use = {
        name: getattr(rule, name)[:positions].tolist() for name in ("spans", "orientations", "mismatches")
    }
    return MotifSummary(**vars(summary), **per_use)


def _excerpt(text: Any, kind: ObjectKind) -> Excerpt | None:
    return None if text is None or kind is IMAGE else _plain(text[:SHOWN_SYMBOLS])


def _plain(text: Any) -> Excerpt:
    plain: Excerpt = text.tolist() if isinstance(text, np.ndarray) else text
    return plain
