"""The top joins and rules, and all else that a page shows beside a profile."""

from collections.abc import Iterable
from dataclasses import dataclass
from heapq import nlargest
from typing import Any

import numpy as np

from .._util.parallel import allowing_workers, worker_count
from ..analysis.significance import Significance, significance
from ..analysis.windows import Windows, windows
from ..api import fit
from ..coders.common.grammar import Grammar
from ..coders.context import ContextCoder
from ..coders.grammar import GrammarCoder
from ..core.coder import Coder, explains
from ..core.objects import Object
from ..core.profile import Join, Profile, Span
from ..core.rules import JoinedRule
from ..core.tree import BalancedTree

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


JOINS = 10
_RULES = 4  # of each status
_PLACES = 2**16
_NULL_WORK = 2**22  # symbols to fit for shuffles that nobody asked for
_SURROGATES = range(19, 100)  # fewer cannot give p = 0.05
_WINDOW = range(128, 4097)


@dataclass(frozen=True, eq=False, kw_only=True)
class PageDetails:
    significance: Significance | None
    windows: Windows | None
    grammar: Grammar | None
    joins: tuple[JoinHighlight, ...] | None
    """Those of `profile.joins.top(JOINS)`, if the coder has rules."""


def portrait(
    x: Object, profile: Profile, coder: Coder[Any], *, tested: Significance | None, workers: int | None
) -> PageDetails:
    """Only the package's fast coders get shuffles and windows unasked; another's cost is unknown."""
    is_fast = explains(coder) or isinstance(coder, ContextCoder)
    surrogates = min(_NULL_WORK // profile.tree.layout.work, _SURROGATES[-1])
    width = min(max(1 << (len(x) // 256).bit_length(), _WINDOW[0]), _WINDOW[-1])
    common: dict[str, Any] = {"coder": coder, "p": profile.p, "workers": workers, "progress": True}
    has_windows = is_fast and len(x) >= 8 * width and profile.tree == BalancedTree().tile((len(x),))
    if tested is None and is_fast and surrogates in _SURROGATES:
        tested = significance(x, surrogates=surrogates, tree=profile.tree, **common)
    with allowing_workers(worker_count(workers)):
        return PageDetails(
            significance=tested,
            windows=windows(x, width, **common) if has_windows else None,
            grammar=fit(x, coder=coder, progress=True) if isinstance(coder, GrammarCoder) else None,
            joins=highlights(profile, joins=JOINS, rules=_RULES, places=_PLACES) if explains(coder) else None,
        )
