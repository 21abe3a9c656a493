"""The joins that matter most, in words."""

from collections.abc import Iterator, Sequence

from ..analysis.highlights import Excerpt, JoinHighlight, RuleHighlight

_WIDTH = 60  # characters of a rule's text
_POSITIONS = 4


def explanation_lines(joins: Sequence[JoinHighlight]) -> Iterator[str]:
    if not joins:
        yield "  No join adds structure, so there is nothing to explain."
    for join in joins:
        parts = " + ".join(f"{start:,}:{stop:,}" for start, stop in join.parts)
        counts = ", ".join(f"{count:,} {status}" for status, count in join.counts.items())
        yield ""
        yield f"  join {parts}   {join.bits:,.1f} bits, {join.share:.1%} of the score   rules: {counts}"
        yield from map(_rule_line, join.rules)


def _rule_line(rule: RuleHighlight) -> str:
    origin = f" from {_shown(rule.source_text)}" if rule.source_text not in (None, rule.text) else ""
    places = " ".join(f"{position:,}" for position in rule.positions[:_POSITIONS])
    more = " ..." * (rule.uses > _POSITIONS)
    return (
        f"    {rule.status:<8} {rule.bits:>7,.1f} bits  {_shown(rule.text)}{origin}"
        f"  {rule.uses:,} uses at {places}{more}"
    )


def _shown(text: Excerpt | None) -> str:
    shown = repr(text)
    return shown if len(shown) <= _WIDTH else f"{shown[: _WIDTH - 3]}..."
