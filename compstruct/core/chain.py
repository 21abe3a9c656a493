"""The tree that joins everything so far with the next piece (§3.2)."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import lru_cache, partial

import numpy as np
from numpy.typing import ArrayLike

from .._util.checks import positive, whole_number
from . import layout
from .budget import BUDGET_SECONDS, least_within, refusal, step_seconds
from .cuts import piece_cuts
from .tree import Tree, describe_shape, too_short

_SAMPLES = 1_000  # joins from which a long chain's cost is extrapolated


@dataclass(frozen=True, kw_only=True)
class ChainTree:
    """A chain for any size: each join adds one piece to all before it, and is a level of its own.

    A sequence is cut into ⌊n / leaf⌋ nearly equal pieces, and an image into as many strips of rows, from
    the top. By default `leaf` is 16 symbols or 8 rows. Every prefix is fitted, so the cost grows with the
    square of the size; a chain estimated at more than `budget` CPU seconds is refused.
    """

    leaf: int | None = None
    budget: float = field(default=BUDGET_SECONDS, compare=False)

    def __post_init__(self) -> None:
        if self.leaf is not None:
            object.__setattr__(self, "leaf", whole_number("leaf", self.leaf, least=1))
        object.__setattr__(self, "budget", positive("budget", self.budget))

    def _leaf_for(self, shape: tuple[int, ...]) -> int:
        return self.leaf or (16 if len(shape) == 1 else 8)

    def tile(self, shape: tuple[int, ...]) -> Tree:
        """The cuts for a sequence of shape (length,) or an image of shape (height, width)."""
        leaf = self._leaf_for(shape)
        if shape[0] < 2 * leaf or not all(shape):
            raise too_short(shape, 2, (2 * leaf, *(max(1, side) for side in shape[1:])))
        return (_remembered_chain if shape[0] <= 2**10 else _even_chain)(shape, leaf, self.budget)

    def over(self, cuts: ArrayLike) -> Tree:
        """The chain of a sequence's own pieces, whose `cuts` run from 0 to its length.

        If `leaf` is given, a shorter piece is merged with the next.
        """
        kept = piece_cuts(cuts, self.leaf or 1)

        def seconds(leaf: int) -> float:
            try:
                return float(step_seconds(piece_cuts(cuts, leaf)[2:]).sum())
            except ValueError:  # one piece is left
                return 0.0

        self._check_budget(seconds, self.leaf or 1, (int(kept[-1]),))
        return Tree(*layout.chain(kept, ()))

    def _check_budget(self, seconds: Callable[[int], float], leaf: int, shape: tuple[int, ...]) -> None:
        if (needed := seconds(leaf)) > self.budget:
            enough = least_within(seconds, self.budget, shape[0] // 2)
            remedy = f"choose a leaf of {enough} or more" if enough else "measure an excerpt"
            raise refusal(f"this chain over {describe_shape(shape)}", needed, self.budget, remedy)


def _even_chain(shape: tuple[int, ...], leaf: int, budget: float) -> Tree:
    ChainTree(budget=budget)._check_budget(partial(_even_seconds, shape), leaf, shape)
    return Tree(*layout.chain(layout.even_cuts(shape[0], shape[0] // leaf), shape[1:]))


def _even_seconds(shape: tuple[int, ...], leaf: int) -> float:
    joins, size = shape[0] // leaf - 1, math.prod(shape)
    wholes = np.linspace(2 * size / (joins + 1), size, min(joins, _SAMPLES))
    return joins * float(step_seconds(wholes, image=len(shape) > 1).mean())


_remembered_chain = lru_cache(maxsize=128)(_even_chain)
