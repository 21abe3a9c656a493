"""Profiles: the novel structure of every join of a tree, and what it adds up to (§3)."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass
from operator import index

import numpy as np

from . import _kernel
from .arrays import Floats, frozen
from .tree import Tree, describe_shape
from .walk import Walk

DEFAULT_POWER = 0.75


@dataclass(frozen=True, eq=False, kw_only=True)
class Profile:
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

    @property
    def size(self) -> int:
        """The object's symbols or pixels."""
        return math.prod(self.tree.shape)

    def __repr__(self) -> str:
        unit = "symbol" if len(self.tree.shape) == 1 else "pixel"
        rows = zip(self.tree.level_widths, self.tree.level_joins, self.levels, strict=True)
        return "\n".join(
            [
                f"Profile of {describe_shape(self.tree.shape)}: score {self.score:.4f}, "
                f"model {self.model_bits:,.1f} bits, data {self.data_bits:,.1f} bits",
                f"{'width':>9}{'joins':>9}{'bits/' + unit:>13}",
                *(f"{width:>9,.0f}{joins:>9,}{value:>13.4f}" for width, joins, value in rows),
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


def summarise(walk: Walk, tree: Tree, p: float) -> Profiles:
    levels, score = np.empty((len(walk.bits), len(tree.level_joins))), np.empty(len(walk.bits))
    _kernel.summarise(walk.bits, tree.join_sizes, tree.level_joins, p, levels, score)
    return Profiles(
        bits=frozen(walk.bits),
        levels=frozen(levels),
        score=frozen(score),
        model_bits=frozen(walk.model_bits),
        data_bits=frozen(walk.data_bits),
        p=p,
        tree=tree,
    )


def no_profiles(p: float) -> Profiles:
    table, column = frozen(np.empty((0, 0))), frozen(np.empty(0))
    return Profiles(
        bits=table, levels=table, score=column, model_bits=column, data_bits=column, p=p, tree=None
    )
