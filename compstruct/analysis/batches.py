"""The profiles of many sequences that are derived from one, with only a few in memory at a time."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple, TypeVar

import numpy as np

from .._util.checks import Codes, Floats, frozen
from .._util.progress import task
from ..api.measure import profiles
from ..core.coder import Coder
from ..core.objects import as_object, encode
from ..core.tree import Tree

_BATCH_SYMBOLS = 2**19
_STEP_SYMBOLS = 2**17  # between two reports of progress

_Job = TypeVar("_Job")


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


def in_batches(
    jobs: Iterable[_Job], size: Callable[[_Job], int], least: int
) -> Iterator[tuple[list[_Job], int]]:
    """Lists of jobs, each with its total size: small enough to hold, yet of `least` jobs for the threads."""
    batch, total = list[_Job](), 0
    for job in jobs:
        batch.append(job)
        total += size(job)
        if total >= _STEP_SYMBOLS and len(batch) >= least:
            yield batch, total
            batch, total = [], 0
    if batch:
        yield batch, total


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
