"""The profiles of many sequences that are derived from one, with only a few in memory at a time."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from ..api.measure import profiles
from ..api.objects import as_object, encode
from ..core.arrays import Codes, Floats, frozen
from ..core.coder import Coder
from ..core.progress import task
from ..core.tree import Tree

_BATCH_SYMBOLS = 2**19


class Summaries(NamedTuple):
    """Fields of `Profiles`, with a row per sequence."""

    levels: Floats
    score: Floats
    model_bits: Floats
    data_bits: Floats


def sequence_codes(x: object, caller: str) -> Codes:
    codes = encode(as_object(x))
    if codes.ndim != 1:
        raise ValueError(f"{caller} takes a sequence, not an image")
    return codes


def summarise_rows(
    rows: Callable[[range], Codes], count: int, coder: Coder[Any], tree: Tree, p: float, workers: int
) -> Summaries:
    """Measure `count` sequences, which `rows` makes given their numbers."""
    result = Summaries(np.empty((count, len(tree.level_joins))), *np.empty((3, count)))
    step = max(1, _BATCH_SYMBOLS // tree.shape[0])
    with task(count) as advance:
        for start in range(0, count, step):
            numbers = range(start, min(start + step, count))
            measured = profiles(rows(numbers), coder=coder, tree=tree, p=p, workers=workers)
            for name, column in result._asdict().items():
                column[start : numbers.stop] = getattr(measured, name)
            advance(len(numbers))
    return Summaries(*map(frozen, result))
