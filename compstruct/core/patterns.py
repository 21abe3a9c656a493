"""The patterns of a profile: the rules of the whole's model, each with its scale and all its places."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple, Protocol, overload

import numpy as np

from .._util.checks import Floats, Indices, frozen
from .._util.units import plural
from .rules import shown_text

_AXES = {1: [0, 1, 2, 1], 2: [1, 0, 1, 2], 4: [0, 0, 2, 2], 7: [2, 0, 0, 2]}  # in halves of a box


class Copies(NamedTuple):
    """Where a pattern recurs, and how. `Pattern` describes the fields."""

    places: Indices
    items: list[Hashable] | None = None
    orientations: Indices | None = None
    mismatches: Indices | None = None
    symmetries: tuple[int, ...] | None = None


class PatternSource(Protocol):
    """Gives what is too large to work out for every pattern at once."""

    def text(self, rule: int) -> Any: ...
    def body(self, rule: int) -> tuple[Hashable, ...]: ...
    def copies(self, rule: int) -> Copies: ...
    def lines(self, rule: int) -> Indices | None: ...


@dataclass(frozen=True, eq=False, kw_only=True)
class Pattern:
    """Something that recurs, and so is worth a rule. In a grid it is a rectangle, called a motif."""

    index: int
    """Among the model's rules. Other patterns' bodies call it `RuleName(index)`."""
    length: int
    """The symbols of its text, or the cells of a motif."""
    scale: int
    """The length of the shortest stretch that holds enough of its copies to pay for it. For a motif, the
    side of the smallest square that holds two copies, or its only one."""
    bits: float
    """What it adds to the profile. A pattern that only repeats a shorter one adds nothing. Under a coder
    with a `join`, whose profile comes from many fits, it is what the one-fit estimator would charge. For a
    motif, the weight of its cells, or of the half or less that its symmetry leaves. Those are no
    shares of the profile."""
    saved_bits: float
    """How much longer the code would be without it; under the paper's coder, at the time it was made. For a
    motif, what its copies and its symmetry would save if the grid had no other rule, so nested motifs claim
    the same savings. A small or damaged one may save less than nothing."""
    _source: PatternSource = field(repr=False)

    @property
    def text(self) -> Any:
        """A str, bytes, list or array, as the input was. A rule with parameters is a function's code.

        A motif is an (H, W, C) array of the input's values, with no flat margin.
        """
        return self._source.text(self.index)

    @property
    def body(self) -> tuple[Hashable, ...]:
        """What it is made of: symbols, and the `RuleName`s of shorter patterns.

        For a motif it has only the names, one for each copy of the largest motifs within it, in reading
        order.
        """
        return self._source.body(self.index)

    @property
    def places(self) -> Indices:
        """(copy, 2): where each copy starts and stops, those within longer patterns included.

        In a collection they count within the copy's item. In a grid they are (copy, 4): top, left, bottom and
        right, with the ends excluded. A motif's copies may be turned, mirrored or slightly damaged.
        """
        return frozen(self._copies.places)

    @property
    def items(self) -> list[Hashable] | None:
        """In a collection, the name or number of the item that holds each copy."""
        return self._copies.items

    @property
    def orientations(self) -> Indices | None:
        """In a grid, how each copy is turned, from 0 to 7. To get `text` from a copy, transpose it if 4 is in
        the sum, then mirror it left to right for 1, and top to bottom for 2."""
        return None if (found := self._copies.orientations) is None else frozen(found)

    @property
    def mismatches(self) -> Indices | None:
        """In a grid, the cells in which each copy differs from `text`."""
        return None if (found := self._copies.mismatches) is None else frozen(found)

    @property
    def symmetries(self) -> tuple[int, ...] | None:
        """In a grid, the orientations other than 0 in which the motif is a copy of itself.

        1, 2, 4 and 7 are mirror images, 3 is a half turn, and 5 and 6 are quarter turns.
        """
        return self._copies.symmetries

    @property
    def axes(self) -> Floats | None:
        """In a grid, (copy, axis, 4): the row and column of one end of each mirror axis, then of the other.

        Like `places` they count the edges of cells, so an axis through the middle of column 3 is at 3.5.
        """
        places, _, orientations, _, symmetries = self._copies
        if orientations is None or symmetries is None:
            return None
        ends = np.reshape([_AXES[o] for o in symmetries if o in _AXES], (1, -1, 2, 2)) / 2
        turns = orientations[:, None, None, None]
        ends = np.where(turns & [2, 1], 1 - ends, ends)
        ends = np.where(turns & 4, ends[..., ::-1], ends)
        starts, stops = places[:, None, None, :2], places[:, None, None, 2:]
        axes: Floats = (starts + ends * (stops - starts)).reshape(len(places), ends.shape[1], 4)
        return axes

    @cached_property
    def lines(self) -> Indices | None:
        """(copy, 2): for a rule with parameters, the first and last line of each use in the source."""
        return self._source.lines(self.index)

    @cached_property
    def _copies(self) -> Copies:
        return self._source.copies(self.index)

    def __repr__(self) -> str:
        text = self.text
        shown = shown_text(text) if self.symmetries is None else f"of {text.shape[1]}×{text.shape[0]} cells"
        return (
            f"<Pattern {shown}: {plural(len(self.places), 'place')}, scale {self.scale:,}, "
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
