"""What one join makes new, and what its parts merely share (§3.4)."""

from collections.abc import Iterable, Sequence
from copy import copy
from itertools import accumulate, pairwise
from typing import Any, Self

import numpy as np

from .._util.checks import Codes, is_listing
from ..core.coder import Coder, Model, Part
from ..core.objects import as_object, concatenate, encode, shape_of
from ..core.walk import check_shape, check_values, fit_all, join_all
from .measure import choose_coder


class Collection:
    """Objects whose symbols are numbered together, so that any of them can be put end to end.

    Images are put one above the other.
    """

    def __init__(self, objects: Sequence[object], coder: Coder[Any] | None, noun: str) -> None:
        members = [as_object(x) for x in objects]
        empty = [i for i, x in enumerate(members) if 0 in shape_of(x)]
        if empty:
            raise ValueError(f"{noun} {empty[0]} is empty; every {noun} needs at least one symbol")
        codes = encode(concatenate(members))
        self.items: list[Codes] = np.split(codes, list(accumulate(map(len, members[:-1]))))
        self.coder = choose_coder(coder, codes.shape)
        self.of_images = codes.ndim > 1
        for item in self.items:
            check_shape(self.coder, item.shape)
        check_values(self.coder, codes)

    def __len__(self) -> int:
        return len(self.items)

    @property
    def sizes(self) -> list[int]:
        """Each item's symbols or pixels."""
        return [item[..., 0].size if self.of_images else len(item) for item in self.items]

    def terminated(self) -> Self:
        """With a symbol of its own after each sequence: a boundary for a coder that takes none."""
        first, ended = max(int(item.max()) for item in self.items) + 1, copy(self)
        ended.items = [np.append(item, np.int32(first + i)) for i, item in enumerate(self.items)]
        return ended

    def fit_items(self) -> Sequence[Model]:
        return fit_all(self.coder, self.items, None)

    def fit_wholes(self, wholes: Sequence[Sequence[int]], *, separate: bool) -> Sequence[Model]:
        """A model for each list of items, end to end. With `separate`, no rule spans two of them."""
        if not isinstance(separate, bool | np.bool_):
            raise TypeError(f"separate must be True or False, not {separate!r}")
        if separate and self.of_images:
            raise ValueError("only sequences have boundaries; leave out separate for images")
        members = [[self.items[i] for i in whole] for whole in wholes]
        cuts = [np.cumsum([len(item) for item in own[:-1]], dtype=np.int64) for own in members]
        return fit_all(self.coder, [np.concatenate(own) for own in members], cuts if separate else None)

    def placed(self, models: Sequence[Model], groups: Sequence[Sequence[int]]) -> list[Part[Model]]:
        """The parts of one join, from the model of each and the items in each."""
        cuts = accumulate((sum(len(self.items[i]) for i in group) for group in groups), initial=0)
        across = tuple(slice(0, side) for side in self.items[0].shape[1:2])
        spans = zip(models, pairwise(cuts), strict=True)
        return [Part(model, (slice(start, stop), *across)) for model, (start, stop) in spans]


def join_bits(parts: Iterable[object], *, coder: Coder[Any] | None = None, separate: bool = False) -> float:
    """The novel structure of one join: the bits of the model of `parts` end to end, given each part's.

    With `separate`, no rule spans two parts. Images of one width are put one above the other.
    """
    objects = listed(parts, "join_bits takes a list of parts, [a, b]")
    if len(objects) < 2:
        raise ValueError(f"a join needs two parts or more, not {len(objects)}")
    both = Collection(objects, coder, "part")
    wholes = both.fit_wholes([range(len(both))], separate=separate)
    placed = both.placed(both.fit_items(), [[i] for i in range(len(both))])
    return float(join_all(both.coder, wholes, [placed])[0])


def shared_bits(a: object, b: object, *, coder: Coder[Any] | None = None, separate: bool = False) -> float:
    """An estimate of mutual information: L(a) + L(b) − L(ab), where L is model bits plus data bits.

    It is signed: one code for two unrelated objects is often longer than a code for each. Unlike
    `join_bits`, whose options it takes, it also counts structure that both had already.
    """
    both = Collection([a, b], coder, "part")
    [whole] = both.fit_wholes([[0, 1]], separate=separate)
    return sum(map(code_length, both.fit_items())) - code_length(whole)


def code_length(model: Model) -> float:
    return float(model.model_bits + model.data_bits)


def listed(objects: Iterable[object], usage: str) -> list[object]:
    """Several objects, where one sequence would pass for many of one symbol."""
    if not is_listing(objects):
        raise TypeError(f"{usage}, not a {type(objects).__name__}")
    return list(objects)
