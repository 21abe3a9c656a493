"""Profiles: the novel structure of every join of a tree, and what it adds up to (§3)."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from operator import index

import numpy as np

from . import _kernel
from .arrays import Floats, frozen
from .display import Displayed
from .joins import Explain, Joins
from .tree import Tree, describe_shape
from .walk import Walk

DEFAULT_POWER = 0.75


@dataclass(frozen=True, eq=False, kw_only=True)
class Profile(Displayed):
    """One object's profile. All bits are estimates under one coder, not bounds on Kolmogorov complexity."""

    bits: Floats
    """The novel structure of each join: finest level first, then in reading order."""
    levels: Floats
    """Per level, finest first: the mean over its joins of bits per symbol or pixel."""
    score: float
    """Compositionality: the power mean of the levels."""
    model_bits: float
    """Structure: the size of the root's model."""
    data_bits: float
    """The rest of the root's code."""
    p: float
    tree: Tree
    methods: tuple[str, ...]
    """Per level: "exact", "fast" where the coder approximated, or on an uneven tree "mixed"."""
    _explain: Explain | None = None

    @cached_property
    def joins(self) -> Joins:
        """A `Join` for each of `bits`; `joins.top(k)` gives those that matter most."""
        return Joins(self.tree, self.bits, self.levels, self.p, self._explain)

    @property
    def size(self) -> int:
        """The object's symbols or pixels."""
        return math.prod(self.tree.shape)

    def __repr__(self) -> str:
        unit = "symbol" if len(self.tree.shape) == 1 else "pixel"
        rows = zip(self.tree.level_widths, self.tree.level_joins, self.levels, strict=True)
        marks = ["" if method == "exact" else f"  {method}" for method in self.methods]
        return "\n".join(
            [
                f"Profile of {describe_shape(self.tree.shape)}: score {self.score:.4f}, "
                f"model {self.model_bits:,.1f} bits, data {self.data_bits:,.1f} bits",
                f"{'width':>9}{'joins':>9}{'bits/' + unit:>13}",
                *(f"{w:>9,.0f}{j:>9,}{v:>13.4f}{mark}" for (w, j, v), mark in zip(rows, marks, strict=True)),
            ]
        )


@dataclass(frozen=True, eq=False, kw_only=True)
class Profiles:
    """The profiles of objects of one shape: Profile's fields, each with a leading axis of objects."""

    bits: Floats
    levels: Floats
    score: Floats
    model_bits: Floats
    data_bits: Floats
    p: float
    tree: Tree | None
    """None only for an empty list, which has no shape to cut."""
    methods: tuple[str, ...]
    _explainer: Callable[[int], Explain] | None = None

    def __len__(self) -> int:
        return len(self.score)

    def __getitem__(self, i: int) -> Profile:
        i = index(i)
        if self.tree is None or not -len(self) <= i < len(self):
            raise IndexError(f"there is no profile {i} among {len(self)}")
        return Profile(
            bits=self.bits[i],
            levels=self.levels[i],
            score=float(self.score[i]),
            model_bits=float(self.model_bits[i]),
            data_bits=float(self.data_bits[i]),
            p=self.p,
            tree=self.tree,
            methods=self.methods,
            _explain=self._explainer and self._explainer(i),
        )

    def __iter__(self) -> Iterator[Profile]:
        return (self[i] for i in range(len(self)))

    def __repr__(self) -> str:
        if self.tree is None or not len(self):
            return "<Profiles: none>"
        return (
            f"<Profiles: {len(self):,} of {describe_shape(self.tree.shape)}, scores "
            f"{self.score.min():.4f} to {self.score.max():.4f}, mean {self.score.mean():.4f}>"
        )


def level_methods(coder: object, tree: Tree) -> tuple[str, ...]:
    own = getattr(coder, "_level_methods", None)
    return tuple(own(tree)) if own else ("exact",) * len(tree.level_joins)


def level_values(bits: Floats, tree: Tree, p: float) -> tuple[Floats, Floats]:
    """For each row of join bits: its levels, and their power mean."""
    levels, score = np.empty((len(bits), len(tree.level_joins))), np.empty(len(bits))
    _kernel.summarise(bits, tree.join_sizes, tree.level_joins, p, levels, score)
    return levels, score


def summarise(
    walk: Walk, tree: Tree, p: float, coder: object, explainer: Callable[[int], Explain] | None = None
) -> Profiles:
    levels, score = level_values(walk.bits, tree, p)
    return Profiles(
        bits=frozen(walk.bits),
        levels=frozen(levels),
        score=frozen(score),
        model_bits=frozen(walk.model_bits),
        data_bits=frozen(walk.data_bits),
        p=p,
        tree=tree,
        methods=level_methods(coder, tree),
        _explainer=explainer,
    )


def no_profiles(p: float) -> Profiles:
    table, column = frozen(np.empty((0, 0))), frozen(np.empty(0))
    return Profiles(
        bits=table,
        levels=table,
        score=column,
        model_bits=column,
        data_bits=column,
        p=p,
        tree=None,
        methods=(),
    )
