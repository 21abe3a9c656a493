"""The search for an order of items, over any past that can price the next item and take it in."""

import math
from collections.abc import Sequence
from copy import copy, deepcopy
from typing import NamedTuple, Protocol, Self

import numpy as np

from .._util.checks import Floats, Indices
from .._util.parallel import allowed_workers, weighed_chunks
from .._util.progress import Advance, task
from ..api.joins import STEP_SYMBOLS, EncodedItems
from ..core.capabilities import capabilities
from ..core.coder import Model, fit_all, join_all
from ..core.objects import SEQUENCE
from .history import Candidates, History

_FIRST_LOOK = 8  # the leading candidates whose copy shares are measured first; the rest seldom matter


class Past(Protocol):
    """The items so far. All items are given by their numbers."""

    def gains(self, items: Sequence[int]) -> Floats:
        """The bits that each would add."""

    def copy_shares(self, items: Sequence[int]) -> Floats: ...

    def promise(self, items: Sequence[int]) -> Floats:
        """What ranks the items that add nothing, as none does at the start."""

    def add(self, item: int) -> float: ...

    def fork(self) -> Self: ...


class KeptPast:
    """A `History`, so that no prefix is fitted again."""

    def __init__(self, items: Candidates, history: History) -> None:
        self._items, self._history, self._model_bits = items, history, dict[int, float]()

    def gains(self, items: Sequence[int]) -> Floats:
        return self._items.gains(self._history, items) if len(self._history) else np.zeros(len(items))

    def copy_shares(self, items: Sequence[int]) -> Floats:
        return self._items.copy_shares(self._history, items)

    def promise(self, items: Sequence[int]) -> Floats:
        """The size of each item's own model."""
        unknown = [item for item in items if item not in self._model_bits]
        models = fit_all(self._history.coder, [self._items.codes[item] for item in unknown])
        self._model_bits |= {item: model.model_bits for item, model in zip(unknown, models, strict=True)}
        return np.array([self._model_bits[item] for item in items])

    def add(self, item: int) -> float:
        return float(self._items.add_to(self._history, item))

    def fork(self) -> Self:
        return type(self)(self._items, deepcopy(self._history))


class RefittedPast:
    """The first `seen` items under any coder, which fits them again with each candidate."""

    def __init__(self, items: EncodedItems, seen: int = 0) -> None:
        can, of_sequences = capabilities(items.coder), items.kind is SEQUENCE
        self._separate = of_sequences and can.takes_boundaries
        if of_sequences and not self._separate and not can.original_symbols:
            items = items.terminated()
        self._items, self._sizes, self._alone = items, items.sizes, items.fit_items()
        self._order, self._model = list[int](), self._alone[0]
        if seen > 1 and not can.takes_parts:
            self._order = list(range(seen))
            [self._model] = items.fit_wholes([self._order], None, separate=self._separate)
        for item in range(len(self._order), seen):  # each model is built from the one before it
            self.add(item)

    def gains(self, items: Sequence[int]) -> Floats:
        if not self._order:
            return np.zeros(len(items))
        size = sum(self._sizes[item] for item in self._order)
        batches = weighed_chunks(
            items, lambda i: size + self._sizes[i], STEP_SYMBOLS, least=allowed_workers()
        )
        bits: list[float] = []
        with task(len(items)) as advance:
            for batch, _ in batches:
                bits += self._joined(batch)[1].tolist()
                advance(len(batch))
        return np.array(bits)

    def copy_shares(self, items: Sequence[int]) -> Floats:
        return np.zeros(len(items))

    def promise(self, items: Sequence[int]) -> Floats:
        """At the start, the bits of the best pair that each item begins."""
        best = np.zeros(len(items))
        for i, item in enumerate([] if self._order else items):
            (first := self.fork()).add(item)
            best[i] = first.gains([other for other in items if other != item]).max(initial=0)
        return best

    def add(self, item: int) -> float:
        [self._model], [bits] = self._joined([item]) if self._order else ([self._alone[item]], np.zeros(1))
        self._order = [*self._order, item]
        return float(bits)

    def fork(self) -> Self:
        return copy(self)

    def _joined(self, items: Sequence[int]) -> tuple[Sequence[Model], Floats]:
        parts = [self._items.placed([self._model, self._alone[i]], [self._order, [i]]) for i in items]
        wholes = self._items.fit_wholes([[*self._order, i] for i in items], parts, separate=self._separate)
        return wholes, join_all(self._items.coder, wholes, parts)


class Turn(NamedTuple):
    item: int
    bits: float
    copy_share: float


def ranked(bits: Floats, copy_shares: Floats, max_copy: float) -> Indices:
    """The candidates, the one that adds most first. Copies come last, the one that copies least first."""
    return np.lexsort([-bits, np.where(copy_shares > max_copy, copy_shares, 0)])


class OrderSearch:
    """Adds `count` of so many items to a past. `advance` gets the number of joins that have been priced."""

    def __init__(self, items: int, count: int, max_copy: float, advance: Advance) -> None:
        self._items, self._count, self._max_copy, self._advance = items, count, max_copy, advance

    def given(self, past: Past) -> list[Turn]:
        return [self._take(past, item) for item in range(self._count)]

    def greedy(self, past: Past) -> list[Turn]:
        turns, left = [], list(range(self._items))
        for _ in range(self._count):
            turns.append(self._take(past, self._choose(past, left)))
            left.remove(turns[-1].item)
            self._advance(len(left))
        return turns

    def exact(self, past: Past) -> list[Turn]:
        """A model depends on the order of its items, so a search over subsets would not be exact."""
        return [self._take(past, turn.item) for turn in self._best_after(past, [])]

    def best(self, orderings: Sequence[list[Turn]]) -> list[Turn]:
        """Of those with the fewest copies, the first with most bits."""

        def merit(turns: list[Turn]) -> tuple[int, float]:
            copies = sum(turn.copy_share > self._max_copy for turn in turns)
            return -copies, math.fsum(turn.bits for turn in turns)  # the same for equal joins in any order

        return max(orderings, key=merit)

    def _best_after(self, past: Past, turns: list[Turn]) -> list[Turn]:
        if len(turns) == self._count:
            return turns
        left = sorted(set(range(self._items)).difference(turn.item for turn in turns))
        forks = ((item, past.fork()) for item in left)
        return self.best([self._best_after(fork, [*turns, self._take(fork, item)]) for item, fork in forks])

    def _take(self, past: Past, item: int) -> Turn:
        [share] = past.copy_shares([item])
        turn = Turn(item, past.add(item), float(share))
        self._advance(1)
        return turn

    def _choose(self, past: Past, left: list[int]) -> int:
        items, bits = np.array(left), past.gains(left)
        adding = items[np.argsort(-bits, kind="stable")[: np.count_nonzero(bits)]].tolist()
        if (item := self._first_original(past, adding)) is not None:
            return item
        others = items[bits == 0]
        promising = others[np.argsort(-past.promise(others.tolist()), kind="stable")].tolist()
        if (item := self._first_original(past, promising)) is not None:
            return item
        return left[int(ranked(bits, past.copy_shares(left), self._max_copy)[0])]

    def _first_original(self, past: Past, items: list[int]) -> int | None:
        start = 0
        while some := items[start : 2 * start + _FIRST_LOOK]:
            for item, share in zip(some, past.copy_shares(some), strict=True):
                if share <= self._max_copy:
                    return item
            start += len(some)
        return None
