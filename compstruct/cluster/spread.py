"""A function of batches, applied in chunks that are large enough to pay for their trip."""

import time
from collections.abc import Callable, Sequence, Sized
from contextlib import closing
from functools import partial
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ..core.arrays import Floats
from .pool import Pool

Batch: TypeAlias = NDArray[Any] | Sequence[Any]

_LEAST_SECONDS = 0.02  # of work in a chunk; a task costs its scheduler about a tenth of that


class _Packed(NamedTuple):
    """Symbols and pixels travel in the narrowest type that holds them, mostly an eighth of their own."""

    values: NDArray[Any]
    dtype: np.dtype[Any]


class Spreader:
    """It learns from each call how long a symbol or pixel takes."""

    def __init__(self, pool: Pool) -> None:
        self._pool = pool
        self._pace = np.inf

    def __call__(self, score: Callable[[Any], Floats], batch: Batch) -> Floats:
        """`score(batch)`, provided that it treats each item on its own."""
        sizes = _sizes(batch)
        count = int(np.clip(self._pace * max(1, sizes.sum()) / _LEAST_SECONDS, 1, self._pool.slots()))
        # Dealt out like cards, largest first, since neighbours tend to cost alike.
        order = np.argsort(-sizes, kind="stable")
        hands = [order[first::count] for first in range(min(count, len(order)))]
        scores, seconds = np.empty(len(batch)), 0.0
        chunks = (_chunk(batch, rows) for rows in hands)
        with closing(self._pool.map(partial(_timed, score), chunks)) as results:
            for rows, (own, spent) in zip(hands, results, strict=True):
                scores[rows] = own
                seconds += spent
        self._pace = seconds / max(1, sizes.sum())
        return scores


def _sizes(batch: Batch) -> NDArray[np.int64]:
    if isinstance(batch, np.ndarray):
        return np.full(len(batch), batch[:1].size, np.int64)
    return np.array(
        [x.size if isinstance(x, np.ndarray) else len(x) if isinstance(x, Sized) else 1 for x in batch],
        np.int64,
    )


def _chunk(batch: Batch, rows: NDArray[np.intp]) -> _Packed | Batch:
    if not isinstance(batch, np.ndarray):
        return [batch[row] for row in rows.tolist()]
    chunk = batch[rows]
    if chunk.dtype.kind not in "iu" or chunk.min(initial=0) < 0:
        return chunk
    return _Packed(chunk.astype(np.min_scalar_type(chunk.max(initial=0))), chunk.dtype)


def _timed(score: Callable[[Any], Floats], chunk: _Packed | Batch) -> tuple[Floats, float]:
    started = time.perf_counter()
    scores = score(chunk.values.astype(chunk.dtype) if isinstance(chunk, _Packed) else chunk)
    return scores, time.perf_counter() - started
