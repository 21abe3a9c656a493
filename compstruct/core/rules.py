"""A join's price, rule by rule: what a coder says about it, and what the user sees."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from dataclasses import KW_ONLY, dataclass
from functools import cached_property
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from .._util.checks import Indices, frozen
from .view import View

Status: TypeAlias = Literal["reused", "modified", "new"]

_SHOWN_SYMBOLS = 60


@dataclass(frozen=True)
class RuleName:
    """Stands for `rules[index]` in a body or the residual; it equals no token of the user's."""

    index: int

    def __repr__(self) -> str:
        return f"R{self.index}"


@dataclass(frozen=True, eq=False)
class PricedRule:
    """One rule of a whole, as a coder's `explain_joins` gives it. Places count from the start of the root."""

    bits: float
    """Its part of the join's bits."""
    positions: ArrayLike
    """Where each use starts: one position or more, or for an image (row, column) pairs."""
    size: int | tuple[int, int]
    """The symbols that one use covers, or for an image its height and width."""
    _: KW_ONLY
    status: Status = "new"
    body: Sequence[int | RuleName] | None = None
    """Its codes and the names of other rules. By default, the codes that it covers."""
    edits: int = 0
    """How many symbols or pieces are paid for."""
    source_part: int | None = None
    """The part whose rule it is reused or modified from."""
    source_span: tuple[int, ...] | None = None
    """One use of that rule: (start, stop), or (top, bottom, left, right)."""
    orientations: ArrayLike | None = None
    """For an image, how each use is turned: see `JoinedRule.orientations`. `size` is that of the first."""
    mismatches: ArrayLike | None = None
    """For each use, the symbols or pixels in which it differs from the first. By default, none."""

    @property
    def spans(self) -> Indices:
        """(use, axis, 2): where each use starts and stops."""
        starts = np.array(self.positions, np.int64).reshape(-1, np.size(self.size))
        sizes = np.broadcast_to(self.size, starts.shape)
        if self.orientations is not None:
            sizes = np.where(np.reshape(self.orientations, (-1, 1)) & 4, sizes[:, ::-1], sizes)
        return np.stack([starts, starts + sizes], axis=-1)


@dataclass(frozen=True, eq=False, repr=False)
class JoinedRule:
    """One rule of a whole, and what it costs given the parts' rules."""

    index: int
    """Among the whole's rules."""
    _priced: PricedRule
    _view: View
    _code: Callable[[int], str] | None = None

    @property
    def status(self) -> Status:
        """Reused from a part at no cost, modified from a rule that was known, or new."""
        return self._priced.status

    @property
    def text(self) -> Any:
        """Its expansion: a str, bytes, list or array, as the input was. For an image, its pixels.

        A rule with parameters is a function's code.
        """
        return self._view.excerpt(self._first_use) if self._code is None else self._code(self.index)

    @property
    def body(self) -> tuple[Hashable, ...]:
        """Its tokens, and the `RuleName`s of the rules in it."""
        body: Any = self._priced.body
        if body is None:
            text = self.text
            return tuple(text.ravel().tolist() if isinstance(text, np.ndarray) else text)
        return self._view.decoded(body)

    @property
    def edits(self) -> int:
        """How many of its symbols or pieces are paid for."""
        return int(self._priced.edits)

    @property
    def bits(self) -> float:
        """Its part of the join's bits."""
        return float(self._priced.bits)

    @cached_property
    def positions(self) -> Indices:
        """Where each of its uses starts in the input, those within other rules included."""
        shape = (-1,) if np.size(self._priced.size) == 1 else (-1, 2)
        return frozen(np.array(self._priced.positions, np.int64).reshape(shape))

    @cached_property
    def spans(self) -> Indices:
        """For each use, (start, stop) of a sequence or (top, bottom, left, right) of an image."""
        return frozen(self._priced.spans.reshape(len(self.positions), -1))

    @property
    def orientations(self) -> Indices:
        """How each use in an image is turned, from 0 to 7. To get the first use from it, transpose it if 4 is
        in the sum, then mirror it left to right for 1, and top to bottom for 2."""
        return self._per_use(self._priced.orientations)

    @property
    def mismatches(self) -> Indices:
        """For each use, the symbols or pixels in which it differs from the first."""
        return self._per_use(self._priced.mismatches)

    @property
    def source_part(self) -> int | None:
        """The part whose rule it is reused or modified from, counted from 0."""
        return self._priced.source_part

    @property
    def source_text(self) -> Any:
        """That rule's expansion, or None. It may differ even from a reused rule's, through modified rules."""
        span = self._priced.source_span
        return None if span is None else self._view.excerpt(tuple(map(slice, span[::2], span[1::2])))

    @property
    def _first_use(self) -> tuple[slice, ...]:
        starts = np.atleast_1d(self.positions[0])
        return tuple(map(slice, starts.tolist(), (starts + self._priced.size).tolist()))

    def _per_use(self, values: ArrayLike | None) -> Indices:
        return np.zeros(len(self.positions), np.int64) if values is None else np.array(values, np.int64)

    def __repr__(self) -> str:
        text = self.text
        shown = shown_text(text) if self.positions.ndim == 1 else f"{text.shape[1]}×{text.shape[0]} pixels"
        return (
            f"<R{self.index} = {shown}: {self.status}, {self.bits:,.1f} bits, {len(self.positions):,} uses>"
        )


def shown_text(text: Any) -> str:
    """The start of a sequence, for a repr."""
    return f"{text[:_SHOWN_SYMBOLS]!r}{' ...' * (len(text) > _SHOWN_SYMBOLS)}"
