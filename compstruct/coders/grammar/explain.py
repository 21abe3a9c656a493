"""A join's price, rule by rule."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

from ..._util.checks import Codes, Indices, frozen
from ...core.coder import Part
from ...core.objects import Alphabet
from ...core.profile import Span
from .coder import GrammarCoder
from .fitting import Edits
from .model import Grammar

_SHOWN = 60


@dataclass(frozen=True, eq=False, repr=False)
class JoinedRule:
    """One rule of a whole, and what it costs given the parts' rules."""

    index: int
    """Among the whole's rules."""
    _whole: Grammar
    _parts: Sequence[Grammar]
    _edits: Edits
    _offset: int

    @property
    def status(self) -> Literal["reused", "modified", "new"]:
        """Reused at no edits, modified at fewer than writing it afresh, and otherwise new."""
        if self.source_part is None:
            return "new"
        return "modified" if self.edits else "reused"

    @property
    def text(self) -> Any:
        """Its expansion: a str, bytes, list or array, as the input was."""
        return self._whole.expand(self.index)

    @property
    def body(self) -> tuple[Hashable, ...]:
        return self._whole.rules[self.index]

    @property
    def edits(self) -> int:
        return int(self._edits.edits[self.index])

    @property
    def bits(self) -> float:
        """Its part of the join's bits."""
        return self.edits * self._edits.edit_bits

    @property
    def positions(self) -> Indices:
        """Where each of its uses starts in the input, those within other rules included."""
        return frozen(self._whole.positions(self.index) + self._offset)

    @property
    def source_part(self) -> int | None:
        """The part whose rule it is reused or modified from, counted from 0."""
        part = int(self._edits.source_part[self.index])
        return None if part < 0 else part

    @property
    def source_text(self) -> Any:
        """That rule's expansion, or None. It may differ even from a reused rule's, through modified rules."""
        if self.source_part is None:
            return None
        return self._parts[self.source_part].expand(int(self._edits.source_rule[self.index]))

    def __repr__(self) -> str:
        text = self.text
        shown = f"{text[:_SHOWN]!r}{' ...' * (len(text) > _SHOWN)}"
        return (
            f"<R{self.index} = {shown}: {self.status}, {self.bits:,.1f} bits, {len(self.positions):,} uses>"
        )


def explain_join(
    coder: GrammarCoder,
    codes: Codes,
    alphabet: Alphabet,
    boundaries: Indices | None,
    span: Span,
    parts: Sequence[Span],
) -> tuple[JoinedRule, ...]:
    """Fit and price one join of the root `codes`, as its profile did."""
    spans = [span, *parts]
    inner = (
        None
        if boundaries is None
        else [boundaries[(a < boundaries) & (boundaries < b)] - a for a, b in spans]
    )
    whole, *own = coder.fit([codes[start:stop] for start, stop in spans], boundaries=inner)
    places = [(slice(start - span[0], stop - span[0]),) for start, stop in parts]
    [edits] = coder._edit([whole], [list(map(Part, own, places))])
    whole, *own = (replace(grammar, _alphabet=alphabet) for grammar in (whole, *own))
    return tuple(JoinedRule(index, whole, own, edits, span[0]) for index in range(len(edits.edits)))
