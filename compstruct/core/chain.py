"""The tree that joins everything so far with the next piece (§3.2)."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike

from .._util.checks import Floats, positive, whole_number
from . import layout
from .budget import BUDGET_SECONDS, Estimate, least_within, refusal, step_seconds
from .coder import only_fits
from .cuts import piece_cuts
from .objects import SEQUENCE, describe_shape, kind_of
from .tree import Tree, too_short, tree_of

_SAMPLES = 1_000  # joins from which a long chain's cost is extrapolated


@dataclass(frozen=True, kw_only=True)
class ChainTree:
    """A chain for any size: each join adds one piece to all before it, and is a level of its own.

    A sequence is cut into ⌊n / leaf⌋ nearly equal pieces, and an image into as many strips of rows, from
    the top. By default `leaf` is 16 symbols or 8 rows. A coder with a `join` fits every prefix, so its
    cost grows with the square of the size; a chain estimated at more than `budget` CPU seconds is refused.
    """

    leaf: int | None = None
    budget: float = field(default=BUDGET_SECONDS, compare=False)

    def __post_init__(self) -> None:
        if self.leaf is not None:
            object.__setattr__(self, "leaf", whole_number("leaf", self.leaf, least=1))
        object.__setattr__(self, "budget", positive("budget", self.budget))

    def tile(self, shape: tuple[int, ...], *, coder: object = None) -> Tree:
        """The cuts for a sequence of shape (length,) or an image of shape (height, width).

        The budget is held against the estimate of `coder`, or else against a typical coder's.
        """
        leaf = self.leaf or kind_of(shape).chain_leaf
        if shape[0] < 2 * leaf or not all(shape):
            raise too_short(shape, 2, (2 * leaf, *(max(1, side) for side in shape[1:])))
        build = _remembered_chain if shape[0] <= 2**10 else _even_chain
        return build(shape, leaf, self.budget, _estimate_of(coder, shape))

    def over(self, cuts: ArrayLike, *, coder: object = None) -> Tree:
        """The chain of a sequence's own pieces, whose `cuts` run from 0 to its length.

        If `leaf` is given, a shorter piece is merged with the next. `coder` is as for `tile`.
        """
        kept = piece_cuts(cuts, self.leaf or 1)
        shape = (int(kept[-1]),)

        def seconds(leaf: int) -> float:
            try:
                wholes = piece_cuts(cuts, leaf)[2:]
            except ValueError:  # one piece is left
                return 0.0
            return float(step_seconds(_estimate_of(coder, shape), wholes).sum())

        _check_budget(seconds, self.leaf or 1, shape, self.budget)
        return tree_of(layout.chain(kept, ()))


def _check_budget(seconds: Callable[[int], float], leaf: int, shape: tuple[int, ...], budget: float) -> None:
    if (needed := seconds(leaf)) > budget:
        enough = least_within(seconds, budget, shape[0] // 2)
        remedy = f"choose a leaf of {enough} or more" if enough else "measure an excerpt"
        raise refusal(f"this chain over {describe_shape(shape)}", needed, budget, remedy)


def _even_chain(shape: tuple[int, ...], leaf: int, budget: float, estimate: Estimate) -> Tree:
    def seconds(leaf: int) -> float:
        joins, size = shape[0] // leaf - 1, math.prod(shape)
        wholes = np.linspace(2 * size / (joins + 1), size, min(joins, _SAMPLES))
        return joins * float(step_seconds(estimate, wholes).mean())

    _check_budget(seconds, leaf, shape, budget)
    return tree_of(layout.chain(layout.even_cuts(shape[0], shape[0] // leaf), shape[1:]))


_remembered_chain = lru_cache(maxsize=128)(_even_chain)


def _estimate_of(coder: object, shape: tuple[int, ...]) -> Estimate:
    if coder is not None and only_fits(coder):
        return _no_further_fit
    typical = _typical_of_sequences if kind_of(shape) is SEQUENCE else _typical_of_images
    return getattr(coder, "estimate_seconds", typical)


def _no_further_fit(sizes: Floats) -> tuple[float, float]:
    return 0.0, 0.0


# A chain that is cut before its coder is known still refuses what would take a typical coder days.
def _typical_of_sequences(sizes: Floats) -> tuple[Floats, float]:
    return sizes * np.minimum(6e-10 * sizes, 3e-6), 0.0


def _typical_of_images(sizes: Floats) -> tuple[Floats, float]:
    return sizes * 1e-3, 0.0
