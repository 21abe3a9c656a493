"""The tree that joins everything so far with the next piece (§3.2)."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike

from .._util.checks import Floats, Indices, positive, whole_number
from . import layout
from .budget import BUDGET_SECONDS, check_budget, least_within, step_seconds
from .capabilities import capabilities
from .cuts import piece_cuts
from .objects import describe_shape, kind_of
from .tree import Tree, too_short, tree_of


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
        size = math.prod(shape)

        def wholes(leaf: int) -> Floats:
            joins = shape[0] // leaf - 1
            return np.linspace(2 * size / (joins + 1), size, joins)

        self._check_budget(wholes, leaf, shape, coder)
        return (_remembered_chain if shape[0] <= 2**10 else _even_chain)(shape, leaf)

    def over(self, cuts: ArrayLike, *, coder: object = None) -> Tree:
        """The chain of a sequence's own pieces, whose `cuts` run from 0 to its length.

        If `leaf` is given, a shorter piece is merged with the next. `coder` is as for `tile`.
        """
        kept = piece_cuts(cuts, self.leaf or 1)

        def wholes(leaf: int) -> Indices:
            try:
                return piece_cuts(cuts, leaf)[2:]
            except ValueError:  # one piece is left
                return kept[:0]

        self._check_budget(wholes, self.leaf or 1, (int(kept[-1]),), coder)
        return tree_of(layout.chain(kept, ()))

    def _check_budget(
        self, wholes: Callable[[int], ArrayLike], leaf: int, shape: tuple[int, ...], coder: object
    ) -> None:
        """`wholes` gives the sizes of the prefixes that are fitted under a leaf."""

        def seconds(leaf: int) -> float:
            return float(step_seconds(coder, kind_of(shape), wholes(leaf)).sum())

        if (coder is None or not capabilities(coder).only_fits) and seconds(leaf) > self.budget:
            enough = least_within(seconds, self.budget, shape[0] // 2)
            remedy = f"choose a leaf of {enough} or more" if enough else "measure an excerpt"
            check_budget(f"this chain over {describe_shape(shape)}", seconds(leaf), self.budget, remedy)


def _even_chain(shape: tuple[int, ...], leaf: int) -> Tree:
    return tree_of(layout.chain(layout.even_cuts(shape[0], shape[0] // leaf), shape[1:]))


_remembered_chain = lru_cache(maxsize=128)(_even_chain)
