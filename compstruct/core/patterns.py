"""The patterns of a profile: the rules of the whole's model, each with its scale and all its places."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Protocol, overload

import numpy as np

from .._util.checks import Floats, Indices, frozen
from .._util.units import plural
from .rules import shown_text


class PatternSource(Protocol):
    """Gives what is too large to work out for every pattern at once."""

    def text(self, rule: int) -> Any: ...
    def body(self, rule: int) -> tuple[Hashable, ...]: ...
    def copies(self, rule: int) -> tuple[Indices, list[Hashable] | None]: ...
    def lines(self, rule: int) -> Indices | None: ...


@dataclass(frozen=True, eq=False, kw_only=True)
class Pattern:
    """Something that recurs, and so is worth a rule."""

    index: int
    """Among the model's rules. Other patterns' bodies call it `RuleName(index)`."""
    length: int
    """The symbols of its text."""
    scale: int
    """The length of the shortest stretch that holds enough of its copies to pay for it."""
    bits: float
    """What it adds to the profile. A pattern that only repeats a shorter one adds nothing. Under a coder
    with a `join`, whose profile comes from many fits, it is what the one-fit estimator would charge."""
    saved_bits: float
    """How much longer the code would be without it; under the paper's coder, at the time it was made."""
    _source: PatternSource = field(repr=False)

    @property
    def text(self) -> Any:
        """A str, bytes, list or array, as the input was. A rule with parameters is a function's code."""
        return self._source.text(self.index)

    @property
    def body(self) -> tuple[Hashable, ...]:
        """What it is made of: symbols, and the `RuleName`s of shorter patterns."""
        return self._source.body(self.index)

    @property
    def places(self) -> Indices:
        """(copy, 2): where each copy starts and stops, those within longer patterns included.

        In a collection they count within the copy's item.
        """
        return frozen(self._copies[0])

    @property
    def items(self) -> list[Hashable] | None:
        """In a collection, the name or number of the item that holds each copy."""
        return self._copies[1]

    @cached_property
    def lines(self) -> Indices | None:
        """(copy, 2): for a rule with parameters, the first and last line of each use in the source."""
        return self._source.lines(self.index)

    @cached_property
    def _copies(self) -> tuple[Indices, list[Hashable] | None]:
        return self._source.copies(self.index)

    def __repr__(self) -> str:
        return (
            f"<Pattern {shown_text(self.text)}: {plural(len(self.places), 'place')}, scale {self.scale:,}, "
            f"saves {self.saved_bits:,.1f} bits>"
        )


class Patterns(Sequence[Pattern]):
    """A profile's patterns, the one that saves most first. Each is made on demand.

    Rules with parameters are ranked by what they save per use, since totals favour idioms such as `self.p1`.
    """

    def __init__(
        self,
        source: PatternSource,
        *,
        lengths: Indices,
        scales: Indices,
        bits: Floats,
        saved_bits: Floats,
        merits: Floats,
    ) -> None:
        self._source, self._lengths, self._scales = source, lengths, scales
        self._bits, self._saved_bits = bits, saved_bits
        order = np.argsort(-merits, kind="stable")
        self._order = order[scales[order] > 0]  # a rule that is never used is no pattern

    def __len__(self) -> int:
        return len(self._order)

    @overload
    def __getitem__(self, i: int) -> Pattern: ...
    @overload
    def __getitem__(self, i: slice) -> list[Pattern]: ...
    def __getitem__(self, i: int | slice) -> Pattern | list[Pattern]:
        if isinstance(i, slice):
            return list(map(self._pattern, self._order[i].tolist()))
        if not -len(self) <= i < len(self):
            raise IndexError(f"there is no pattern {i} among {len(self):,}")
        return self._pattern(int(self._order[i]))

    def __repr__(self) -> str:
        shown = self[:10]
        more = [f"  ... and {len(self) - len(shown):,} more"] * (len(self) > len(shown))
        return "\n".join([plural(len(self), "pattern"), *(f"  {pattern!r}" for pattern in shown), *more])

    def _pattern(self, rule: int) -> Pattern:
        return Pattern(
            index=rule,
            length=int(self._lengths[rule]),
            scale=int(self._scales[rule]),
            bits=float(self._bits[rule]),
            saved_bits=float(self._saved_bits[rule]),
            _source=self._source,
        )
