"""Profiles: the novel structure of every join of a tree, and what it adds up to (§3)."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from operator import index
from typing import Any, TypeAlias, overload

import numpy as np

from .._util.checks import Floats, Indices, frozen, whole_number
from .._util.display import Displayed
from . import _kernel
from .capabilities import capabilities
from .coder import Coder
from .explainer import Explainer
from .objects import Object, describe_shape, kind_of
from .patterns import Patterns
from .rules import JoinedRule
from .tree import Tree
from .walk import Walk

Span: TypeAlias = tuple[int, ...]

DEFAULT_POWER = 0.75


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
    _explain: Explainer | None = field(repr=False)

    @cached_property
    def rules(self) -> tuple[JoinedRule, ...]:
        """The rules of the whole's model or, under a coder that only fits, those that this join pays for."""
        return rules_of([self])[0]

    def __repr__(self) -> str:
        place = ", ".join(
            f"{start}:{stop}" for start, stop in zip(self.span[::2], self.span[1::2], strict=True)
        )
        return f"<Join of [{place}]: {self.bits:,.1f} bits, {self.share:.1%} of the score>"


class Joins(Sequence[Join]):
    """The joins of a profile. Each is made on demand, since a long sequence has millions."""

    def __init__(self, tree: Tree, bits: Floats, levels: Floats, p: float, explain: Explainer | None) -> None:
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
        shares: Floats = self._bits / tree.divisors * np.repeat(per_density, tree.level_joins)
        return shares

    def _join(self, index: int) -> Join:
        parts = self._tree.part_spans(index)
        return Join(
            index=index,
            level=int(np.searchsorted(self._level_ends, index, side="right")),
            span=tuple(self._tree.join_spans[index].ravel().tolist()),
            parts=tuple(map(tuple, parts.reshape(len(parts), -1).tolist())),
            bits=float(self._bits[index]),
            share=float(self._shares[index]),
            _explain=self._explain,
        )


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
    coder: Coder[Any]
    methods: tuple[str, ...]
    """Per level: "exact", "fast" where the coder approximated, or on an uneven tree "mixed"."""
    _explain: Explainer | None = None

    @cached_property
    def joins(self) -> Joins:
        """A `Join` for each of `bits`; `joins.top(k)` gives those that matter most."""
        return Joins(self.tree, self.bits, self.levels, self.p, self._explain)

    @cached_property
    def patterns(self) -> Patterns:
        """What recurs: a `Pattern` for each rule of the root's model, the one that saves most bits first."""
        return _explainer(self._explain).patterns()

    @property
    def size(self) -> int:
        """The object's symbols or pixels."""
        return math.prod(self.tree.shape)

    def __repr__(self) -> str:
        unit = kind_of(self.tree.shape).unit
        rows = zip(self.tree.level_widths, self.tree.level_joins, self.levels, strict=True)
        marks = ["" if method == "exact" else f"  {method}" for method in self.methods]
        return "\n".join(
            [
                f"Profile of {describe_shape(self.tree.shape)} under {type(self.coder).__name__}: "
                f"score {self.score:.4f}, model {self.model_bits:,.1f} bits, data {self.data_bits:,.1f} bits",
                f"{'width':>9}{'joins':>9}{'bits/' + unit:>13}",
                *(f"{w:>9,.0f}{j:>9,}{v:>13.4f}{mark}" for (w, j, v), mark in zip(rows, marks, strict=True)),
            ]
        )


@dataclass(frozen=True, eq=False, kw_only=True)
class Profiles:
    """The profiles of objects of one shape: Profile's fields, each with a leading axis of objects.

    Where placeholders leave the objects with different trees, the rows of `bits` and `levels` are padded
    with zeros, and each `profiles[i]` has its own tree.
    """

    bits: Floats
    levels: Floats
    score: Floats
    model_bits: Floats
    data_bits: Floats
    p: float
    tree: Tree | None
    """None if the objects have different trees, or if there are none."""
    coder: Coder[Any] | None
    methods: tuple[str, ...]
    _explainer: Callable[[int], Explainer] | None = None
    _each: Sequence[Profile] = ()

    def __len__(self) -> int:
        return len(self.score)

    def __getitem__(self, i: int) -> Profile:
        i = index(i)
        if not -len(self) <= i < len(self):
            raise IndexError(f"there is no profile {i} among {len(self)}")
        if self.tree is None or self.coder is None:
            return self._each[i]
        return Profile(
            bits=self.bits[i],
            levels=self.levels[i],
            score=float(self.score[i]),
            model_bits=float(self.model_bits[i]),
            data_bits=float(self.data_bits[i]),
            p=self.p,
            tree=self.tree,
            coder=self.coder,
            methods=self.methods,
            _explain=self._explainer and self._explainer(i),
        )

    def __iter__(self) -> Iterator[Profile]:
        return (self[i] for i in range(len(self)))

    def __repr__(self) -> str:
        if not len(self):
            return "<Profiles: none>"
        shape = "several lengths" if self.tree is None else describe_shape(self.tree.shape)
        return (
            f"<Profiles: {len(self):,} of {shape} under "
            f"{type(self.coder).__name__}, scores {self.score.min():.4f} to {self.score.max():.4f}, "
            f"mean {self.score.mean():.4f}>"
        )


def rules_of(joins: Sequence[Join]) -> list[tuple[JoinedRule, ...]]:
    """`Join.rules` of several joins of one profile, from one call of its coder."""
    if not joins:
        return []
    return _explainer(joins[0]._explain).rules([join.index for join in joins])


def _explainer(kept: Explainer | None) -> Explainer:
    if kept is None:
        raise TypeError("this profile's coder has no rules to show; choose one such as 'growth'")
    return kept


def measured_object(profile: Profile) -> Object | None:
    """The object that was measured. A profile keeps it only if its coder can explain joins."""
    return None if profile._explain is None else profile._explain.view.x


def level_methods(coder: Any, tree: Tree) -> tuple[str, ...]:
    """`Profile.methods` under this coder."""
    return (
        tuple(coder.level_methods(tree))
        if capabilities(coder).level_methods
        else ("exact",) * len(tree.level_joins)
    )


def level_values(bits: Floats, tree: Tree, p: float) -> tuple[Floats, Floats]:
    """For each row of join bits: its levels, and their power mean."""
    levels, score = np.empty((len(bits), len(tree.level_joins))), np.zeros(len(bits))
    if not tree.join_count:  # too short to hold a pattern
        return levels, score
    _kernel.summarise(bits, tree.divisors, tree.level_joins, p, levels, score)
    return levels, unrounded(score, tree, p)


def unrounded(means: Floats, tree: Tree, p: float) -> Floats:
    """Power means over the levels, as if over their unrounded number. No length then makes a score jump."""
    share = len(tree.level_joins) / tree.unrounded_levels
    return means if share == 1 else means * math.pow(share, 1 / p)


def summarise(walk: Walk, tree: Tree, p: float, coder: Coder[Any]) -> Profiles:
    """The profiles of a walk."""
    levels, score = level_values(walk.bits, tree, p)
    return Profiles(
        bits=frozen(walk.bits),
        levels=frozen(levels),
        score=frozen(score),
        model_bits=frozen(walk.model_bits),
        data_bits=frozen(walk.data_bits),
        p=p,
        tree=tree,
        coder=coder,
        methods=level_methods(coder, tree),
    )


def gathered(each: Sequence[Profile], p: float) -> Profiles:
    """Profiles that have different trees, or none, as one value."""

    def padded(rows: list[Floats]) -> Floats:
        table = np.zeros((len(rows), max(map(len, rows), default=0)))
        for padded_row, row in zip(table, rows, strict=True):
            padded_row[: len(row)] = row
        return frozen(table)

    return Profiles(
        bits=padded([own.bits for own in each]),
        levels=padded([own.levels for own in each]),
        score=frozen(np.array([own.score for own in each], np.float64)),
        model_bits=frozen(np.array([own.model_bits for own in each], np.float64)),
        data_bits=frozen(np.array([own.data_bits for own in each], np.float64)),
        p=p,
        tree=None,
        coder=each[0].coder if each else None,
        methods=max((own.methods for own in each), key=len, default=()),
        _each=each,
    )


def level_slices(profile: Profile) -> list[slice]:
    """Each level's joins in `profile.bits`."""
    ends = np.cumsum(profile.tree.level_joins).tolist()
    return list(map(slice, [0, *ends], ends))


def level_density(profile: Profile, level: slice, edges: Indices) -> Floats:
    """Bits per symbol between every two edges, each join's bits being spread evenly over its whole."""
    bits, spans = profile.bits[level], profile.tree.join_spans[level, 0]
    after = np.cumsum(bits)
    totals = np.interp(edges, spans.ravel(), np.column_stack([after - bits, after]).ravel())
    density: Floats = np.maximum(np.diff(totals), 0) / np.diff(edges)
    return density
