"""A profile's joins, one by one."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, TypeAlias, overload

import numpy as np

from .arrays import Floats
from .checks import whole_number
from .tree import Tree

Span: TypeAlias = tuple[int, ...]
Explain: TypeAlias = Callable[[Span, Sequence[Span]], tuple[Any, ...]]
"""Given the spans of a whole and its parts: what became of each of the whole's rules."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Join:
    """One whole, given its parts."""

    index: int
    """In `Profile.bits`."""
    level: int
    """In `Profile.levels`."""
    span: Span
    """The whole: (start, stop) of a sequence, or (top, bottom, left, right) of an image."""
    parts: tuple[Span, ...]
    bits: float
    share: float
    """Of the score: if its bits grew by 1%, the score would grow by this many percent. All sum to 1."""
    _explain: Explain | None = field(repr=False)

    @cached_property
    def rules(self) -> tuple[Any, ...]:
        """A `JoinedRule` for each rule of the whole's grammar. The first use fits this join again."""
        if self._explain is None:
            raise TypeError("only the joins of a GrammarCoder have rules; this profile has another coder")
        return self._explain(self.span, self.parts)

    def __repr__(self) -> str:
        place = ", ".join(
            f"{start}:{stop}" for start, stop in zip(self.span[::2], self.span[1::2], strict=True)
        )
        return f"<Join of [{place}]: {self.bits:,.1f} bits, {self.share:.1%} of the score>"


class Joins(Sequence[Join]):
    """Made on demand, since a long sequence has millions."""

    def __init__(self, tree: Tree, bits: Floats, levels: Floats, p: float, explain: Explain | None) -> None:
        self._tree, self._bits, self._levels, self._p, self._explain = tree, bits, levels, p, explain
        self._level_ends = np.cumsum(tree.level_joins)

    def __len__(self) -> int:
        return len(self._bits)

    @overload
    def __getitem__(self, i: int) -> Join: ...
    @overload
    def __getitem__(self, i: slice) -> list[Join]: ...
    def __getitem__(self, i: int | slice) -> Join | list[Join]:
        try:
            chosen = range(len(self))[i]
        except IndexError:
            raise IndexError(f"there is no join {i} among {len(self):,}") from None
        return self._join(chosen) if isinstance(chosen, int) else [self._join(index) for index in chosen]

    def top(self, k: int) -> list[Join]:
        """The `k` joins with the largest shares of the score, largest first. Those of 0 bits are left out."""
        order = np.argsort(-self._shares, kind="stable")[: whole_number("k", k, least=0)]
        return [self._join(index) for index in order.tolist() if self._bits[index] > 0]

    def __repr__(self) -> str:
        return f"<Joins: {len(self):,}>"

    @cached_property
    def _shares(self) -> Floats:
        """A level has v^p / Σ v^p of a power mean, and divides that by its joins' bits per symbol."""
        levels, tree = self._levels, self._tree
        if not levels.any():
            return np.zeros(len(self))
        powers = (levels / levels.max()) ** self._p
        per_density = powers / powers.sum() / (np.where(levels > 0, levels, 1) * tree.level_joins)
        shares: Floats = self._bits / tree.join_sizes * np.repeat(per_density, tree.level_joins)
        return shares

    def _join(self, index: int) -> Join:
        tree, node = self._tree, self._tree._joins[index]
        parts = tree._parts[tree._first_part[node] : tree._first_part[node + 1]]
        return Join(
            index=index,
            level=int(np.searchsorted(self._level_ends, index, side="right")),
            span=tuple(tree._spans[node].ravel().tolist()),
            parts=tuple(map(tuple, tree._spans[parts].reshape(len(parts), -1).tolist())),
            bits=float(self._bits[index]),
            share=float(self._shares[index]),
            _explain=self._explain,
        )
