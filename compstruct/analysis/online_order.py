"""Orderings of items under a coder that keeps a history, so that no prefix is fitted again."""

import math
from copy import deepcopy
from typing import NamedTuple

import numpy as np

from .._util.checks import Floats, Indices
from .._util.progress import Advance
from ..core.coder import fit_all
from .history import Candidates, History

MAX_COPY = 1 / 3
"""A candidate that copies a larger share than this is passed over, by default."""

_FIRST_LOOK = 8  # the leading candidates whose copy shares are measured first; the rest seldom matter


class Turn(NamedTuple):
    item: int
    bits: float
    copy_share: float


def ranked(bits: Floats, copy_shares: Floats, max_copy: float) -> Indices:
    """The candidates, the one that adds most first. Copies come last, the one that copies least first."""
    return np.lexsort([-bits, np.where(copy_shares > max_copy, copy_shares, 0)])


class OnlineOrder:
    """Adds `count` of the items to a history. `advance` gets the number of joins that have been priced."""

    def __init__(self, items: Candidates, count: int, max_copy: float, advance: Advance) -> None:
        self._items, self._count, self._max_copy, self._advance = items, count, max_copy, advance
        self._own_bits: dict[int, float] = {}

    def given(self, history: History) -> list[Turn]:
        return [self._take(history, item) for item in range(self._count)]

    def greedy(self, history: History) -> list[Turn]:
        turns, left = [], list(range(len(self._items)))
        for _ in range(self._count):
            turns.append(self._take(history, self._choose(history, left)))
            left.remove(turns[-1].item)
            self._advance(len(left))
        return turns

    def exact(self, history: History) -> list[Turn]:
        return [self._take(history, turn.item) for turn in self._best_after(history, [])]

    def _best_after(self, history: History, turns: list[Turn]) -> list[Turn]:
        """Of the orderings that go on from these turns and have the fewest copies, the one with most bits."""
        if len(turns) == self._count:
            return turns
        orderings = []
        for item in sorted(set(range(len(self._items))).difference(turn.item for turn in turns)):
            longer = deepcopy(history)
            orderings.append(self._best_after(longer, [*turns, self._take(longer, item)]))
        return max(
            orderings,
            key=lambda own: (
                -sum(turn.copy_share > self._max_copy for turn in own),
                math.fsum(turn.bits for turn in own),
            ),
        )

    def _take(self, history: History, item: int) -> Turn:
        [share] = self._items.copy_shares(history, [item])
        self._advance(1)
        return Turn(item, float(self._items.add_to(history, item)), float(share))

    def _choose(self, history: History, left: list[int]) -> int:
        """Where nothing adds a bit, as to an empty history, the item with the largest model of its own."""
        items = np.array(left)
        bits = self._items.gains(history, left) if len(history) else np.zeros(len(left))
        adding = items[np.argsort(-bits, kind="stable")[: np.count_nonzero(bits)]].tolist()
        if (item := self._first_original(history, adding)) is not None:
            return item
        others = items[bits == 0].tolist()
        if unknown := [item for item in others if item not in self._own_bits]:
            models = fit_all(history.coder, [self._items.codes[item] for item in unknown])
            self._own_bits |= {item: model.model_bits for item, model in zip(unknown, models, strict=True)}
        others.sort(key=lambda item: -self._own_bits[item])
        if (item := self._first_original(history, others)) is not None:
            return item
        return left[int(ranked(bits, self._items.copy_shares(history, left), self._max_copy)[0])]

    def _first_original(self, history: History, items: list[int]) -> int | None:
        start = 0
        while some := items[start : 2 * start + _FIRST_LOOK]:
            for item, share in zip(some, self._items.copy_shares(history, some), strict=True):
                if share <= self._max_copy:
                    return item
            start += len(some)
        return None
