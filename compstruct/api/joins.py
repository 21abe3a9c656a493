"""What one join makes new, and what its parts merely share (§3.4)."""

import math
from collections.abc import Iterable, Sequence
from copy import copy
from itertools import accumulate, pairwise
from typing import Self

import numpy as np

from .._util.checks import Codes, is_listing, true_or_false
from ..coders.registry import CoderChoice, choose_coder
from ..core.capabilities import capabilities
from ..core.coder import Model, Part, check_shape, check_values, fit_all, join_all
from ..core.objects import IMAGE, as_object, concatenate, encode, kind_of, shape_of
from ..core.program import Program

STEP_SYMBOLS = 2**17
"""How much of a collection's wholes is fitted between two reports of progress."""


class EncodedItems:
    """Objects whose symbols are numbered together, so that any of them can be put end to end.

    Images are put one above the other.
    """

    def __init__(self, objects: Sequence[object], coder: CoderChoice, noun: str) -> None:
        members = [as_object(x) for x in objects]
        empty = [i for i, x in enumerate(members) if 0 in shape_of(x)]
        if empty:
            raise ValueError(f"{noun} {empty[0]} is empty; every {noun} needs at least one symbol")
        self.coder = coder = choose_coder(coder, shape_of(members[0]), isinstance(members[0], Program))
        if capabilities(coder).original_symbols:
            members = [encode(x, coder) for x in members]
        codes = encode(concatenate(members), coder)
        self.items: list[Codes] = np.split(codes, list(accumulate(map(len, members[:-1]))))
        self.kind = kind_of(codes.shape)
        for item in self.items:
            check_shape(self.coder, item.shape)
        check_values(self.coder, codes[None])

    def __len__(self) -> int:
        return len(self.items)

    @property
    def sizes(self) -> list[int]:
        """Each item's symbols or pixels."""
        return [math.prod(item.shape[:2]) for item in self.items]

    def terminated(self) -> Self:
        """A copy in which each sequence ends with a unique symbol, for a coder that takes no boundaries."""
        first, ended = max(int(item.max()) for item in self.items) + 1, copy(self)
        ended.items = [np.append(item, np.int32(first + i)) for i, item in enumerate(self.items)]
        return ended

    def fit_items(self) -> Sequence[Model]:
        return fit_all(self.coder, self.items)

    def fit_wholes(
        self,
        wholes: Sequence[Sequence[int]],
        parts: Sequence[Sequence[Part[Model]]] | None,
        *,
        separate: bool,
    ) -> Sequence[Model]:
        """A model for each list of items, end to end. With `separate`, no rule spans two of them."""
        if true_or_false("separate", separate) and self.kind is IMAGE:
            raise ValueError("only sequences have boundaries; leave out separate for images")
        members = [[self.items[i] for i in whole] for whole in wholes]
        cuts = [np.cumsum([len(item) for item in own[:-1]], dtype=np.int64) for own in members]
        return fit_all(self.coder, list(map(np.concatenate, members)), cuts if separate else None, parts)

    def placed(self, models: Sequence[Model], groups: Sequence[Sequence[int]]) -> list[Part[Model]]:
        """The parts of one join, from the model of each and the items in each."""
        cuts = accumulate((sum(len(self.items[i]) for i in group) for group in groups), initial=0)
        across = tuple(slice(0, side) for side in self.items[0].shape[1:2])
        spans = zip(models, pairwise(cuts), strict=True)
        return [Part(model, (slice(start, stop), *across)) for model, (start, stop) in spans]


def join_bits(parts: Iterable[object], *, coder: CoderChoice = None, separate: bool = False) -> float:
    """The novel structure of one join: the bits of the model of `parts` end to end, given each part's.

    With `separate`, no rule spans two parts. Images of one width are put one above the other.
    """
    objects = listed(parts, "join_bits takes a list of parts, [a, b]")
    if len(objects) < 2:
        raise ValueError(f"a join needs two parts or more, not {len(objects)}")
    both = EncodedItems(objects, coder, "part")
    placed = both.placed(both.fit_items(), [[i] for i in range(len(both))])
    wholes = both.fit_wholes([range(len(both))], [placed], separate=separate)
    return float(join_all(both.coder, wholes, [placed])[0])


def shared_bits(a: object, b: object, *, coder: CoderChoice = None, separate: bool = False) -> float:
    """An estimate of mutual information: L(a) + L(b) − L(ab), where L is model bits plus data bits.

    It is signed: one code for two unrelated objects is often longer than a code for each. Unlike
    `join_bits`, whose options it takes, it also counts structure that both had already.
    """
    both = EncodedItems([a, b], coder, "part")
    models = both.fit_items()
    [whole] = both.fit_wholes([[0, 1]], [both.placed(models, [[0], [1]])], separate=separate)
    return sum(map(code_length, models)) - code_length(whole)


def code_length(model: Model) -> float:
    return float(model.model_bits + model.data_bits)


def listed(objects: Iterable[object], usage: str) -> list[object]:
    """A caller's objects as a list. One sequence is refused, as it would pass for many of one symbol each."""
    if not is_listing(objects):
        raise TypeError(f"{usage}, not a {type(objects).__name__}")
    return list(objects)
