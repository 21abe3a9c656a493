"""Trees as people write them down: positions, and nested lists of positions."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from .._util.checks import Indices, whole_number
from .layout import Sizes

NestedCuts: TypeAlias = "Sequence[int | NestedCuts]"

_END = object()


@dataclass
class _OpenList:
    """A list of cuts that has been opened, and not yet closed."""

    source: NestedCuts
    items: Iterator[Any]
    stop: int | None = None
    after_list: bool = False
    sizes: list[Sizes] = field(default_factory=list)
    start: int = 0

    def reach(self, position: int, *, by_list: bool) -> None:
        """Move on to a cut, or to where an inner list starts. What lies between is a leaf."""
        if self.stop is None:
            self.start = position
        elif position < self.stop:
            raise ValueError(f"the tree's parts overlap: {position:,} follows {self.stop:,}; cuts must rise")
        elif position > self.stop:
            if by_list and self.after_list:
                raise ValueError(
                    f"the tree leaves a gap from {self.stop:,} to {position:,}; "
                    f"close it, or add the leaf [{self.stop}, {position}]"
                )
            self.sizes.append(position - self.stop)
        elif not (by_list or self.after_list):
            raise ValueError(f"the tree has an empty part at {position:,}; give each cut once")
        self.stop, self.after_list = position, by_list


def sizes_of(cuts: NestedCuts) -> Sequence[Sizes]:
    """Nested cuts as nested lengths of the leaves, if they tile a sequence from its start."""
    if not isinstance(cuts, list | tuple | range):
        raise TypeError(f"give a tree's cuts as nested lists, such as [[0, 4, 8], [8, 16]], not {cuts!r}")
    path, opened = [_OpenList(cuts, iter(cuts))], {id(cuts)}
    while True:
        item = next(path[-1].items, _END)
        if isinstance(item, list | tuple | range):
            if id(item) in opened:
                raise ValueError("a list in the tree contains itself")
            opened.add(id(item))
            path.append(_OpenList(item, iter(item)))
        elif item is not _END:
            path[-1].reach(whole_number("a cut", item, least=0, most=2**31), by_list=False)
        else:
            closed = path.pop()
            opened.remove(id(closed.source))
            if not closed.sizes:
                raise ValueError("a list in the tree covers nothing; give it a start and a stop")
            sizes = closed.sizes if len(closed.sizes) > 1 else closed.sizes[0]
            if not path:
                _check_start(closed.start)
                return sizes if isinstance(sizes, Sequence) else [sizes]
            path[-1].reach(closed.start, by_list=True)
            path[-1].sizes.append(sizes)
            path[-1].stop = closed.stop


def piece_cuts(cuts: ArrayLike, least: int) -> Indices:
    """Flat cuts, checked, and without those that would leave a piece shorter than `least`."""
    try:
        positions = np.asarray(cuts)
    except ValueError:  # ragged
        positions = np.asarray(None)
    if positions.ndim != 1 or positions.dtype.kind not in "iu" or not positions.size:
        raise TypeError("cuts must be a flat list of positions from 0 to the length, such as [0, 16, 40]")
    first, *others = positions.tolist()
    _check_start(first)
    kept = [0]
    for before, cut in pairwise([first, *others]):
        if whole_number("a cut", cut, least=0, most=2**31) <= before:
            raise ValueError(f"cuts must rise, but {cut:,} follows {before:,}")
        if cut - kept[-1] >= least and (others[-1] - cut >= least or cut == others[-1]):
            kept.append(cut)
    if len(kept) < 3:
        remedy = "give a cut between 0 and the length" if len(others) < 2 else "choose a smaller leaf"
        raise ValueError(f"a tree needs two pieces or more; {remedy}")
    return np.array(kept, np.int64)


def grouped(sizes: list[int], branching: int) -> Sequence[Sizes]:
    """Pieces in `branching` groups of nearly equal count, and so on down to single pieces."""
    if len(sizes) <= branching:
        return sizes
    ends = [i * len(sizes) // branching for i in range(branching + 1)]
    return [sizes[a] if b - a == 1 else grouped(sizes[a:b], branching) for a, b in pairwise(ends)]


def _check_start(start: int) -> None:
    if start:
        raise ValueError(
            f"the tree starts at {start:,}, and leaves out what is before; begin its cuts with 0"
        )
