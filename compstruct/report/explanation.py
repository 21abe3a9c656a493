"""The joins that matter most, in words."""

from collections.abc import Iterator, Sequence

from ..analysis.highlights import SHOWN_SYMBOLS, Excerpt, JoinHighlight, RuleHighlight

_WIDTH = 72  # characters of a rule's text
_POSITIONS = 4


def explanation_lines(joins: Sequence[JoinHighlight]) -> Iterator[str]:
    if not joins:
        yield "  No join adds structure, so there is nothing to explain."
    for join in joins:
        parts = " + ".join(f"{start:,}:{stop:,}" for start, stop in join.parts)
        counts = ", ".join(f"{count:,} {status}" for status, count in join.counts.items())
        yield ""
        yield f"  join {parts}   {join.bits:,.1f} bits, {join.share:.1%} of the score   rules: {counts}"
        for rule in join.rules:
            yield from _rule_lines(rule)


def _rule_lines(rule: RuleHighlight) -> Iterator[str]:
    places = " ".join(f"{position:,}" for position in rule.positions[:_POSITIONS])
    more = " ..." * (rule.uses > _POSITIONS)
    yield f"    {rule.status:<8} {rule.bits:>7,.1f} bits  {_shown(rule.text)}"
    if rule.source_text is not None and rule.source_text != rule.text:
        yield f"{'from':>25}  {_shown(rule.source_text)}"
    yield f"{'':25}  {rule.length:,} symbols, {rule.uses:,} uses at {places}{more}"


def _shown(text: Excerpt) -> str:
    """A long text loses its middle, since rules that build on one another start alike."""
    shown = _tokens(text) if isinstance(text, list) else repr(text)
    if len(shown) <= _WIDTH:
        return shown
    if len(text) == SHOWN_SYMBOLS:  # its true end may be gone already
        return f"{shown[: _WIDTH - 4]} ..."
    half = (_WIDTH - 5) // 2
    return f"{shown[:half]} ... {shown[-half:]}"


def _tokens(tokens: list[object]) -> str:
    words = list(map(str, tokens))
    return (" " if all(word.split() == [word] for word in words) else " | ").join(words)
