"""Run tasks on any executor, and cut a batch of objects into such tasks."""

from __future__ import annotations

import concurrent.futures
import os
import pickle
import time
from collections import deque
from collections.abc import Callable, Generator, Iterable, Sequence, Sized
from contextlib import closing
from functools import partial
from typing import Any, NamedTuple, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

from .._util.checks import Floats
from .._util.errors import ClusterError
from .._util.parallel import allowing_workers
from .._version import __version__

Batch: TypeAlias = NDArray[Any] | Sequence[Any]

WORKERS_OR_EXECUTOR = "workers and a cluster exclude each other, since each task there takes one thread"

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")
_QUEUED_PER_SLOT = 4
_LEAST_SECONDS = 0.02  # of work in a chunk; a task costs its scheduler about a tenth of that


class Pool:
    """Runs tasks on a concurrent.futures executor, with one thread each: the executor fills its cores."""

    def __init__(self, executor: Any) -> None:
        self._executor = executor

    def slots(self) -> int:
        """How many tasks can run at once, now."""
        return int(getattr(self._executor, "_max_workers", None) or os.cpu_count() or 1)

    def map(self, work: Callable[[_Item], _Result], items: Iterable[_Item]) -> Generator[_Result, None, None]:
        """The results in order. Items are taken only as fast as they are done."""
        waiting, most = deque[Any](), _QUEUED_PER_SLOT * self.slots()
        try:
            for item in items:
                waiting.append(self._submit(work, item))
                while waiting and (len(waiting) >= most or waiting[0].done()):
                    yield self._result(waiting[0])
                    waiting.popleft()
            while waiting:
                yield self._result(waiting[0])
                waiting.popleft()
        except concurrent.futures.BrokenExecutor as error:
            raise ClusterError(
                f"the executor has lost a worker for good ({error}); "
                "start a new one, or use Dask, which recovers"
            ) from None
        finally:
            self._cancel(list(waiting))

    def _submit(self, work: Callable[[_Item], _Result], item: _Item) -> Any:
        if isinstance(self._executor, concurrent.futures.ProcessPoolExecutor):
            work = partial(_call_pickled, _pickled(work))
        return self._executor.submit(run_task, __version__, work, item)

    def _result(self, future: Any) -> Any:
        return future.result()

    def _cancel(self, futures: list[Any]) -> None:
        for future in futures:
            future.cancel()


def run_task(version: str, work: Callable[[_Item], _Result], item: _Item) -> _Result:
    """What a worker runs. `version` is that of the process that sent the task."""
    if version != __version__:
        raise ClusterError(
            f"a worker has compstruct {__version__} and this process has {version}; use one on all"
        )
    with allowing_workers(1):
        return work(item)


def _pickled(work: object) -> bytes:
    try:
        return pickle.dumps(work)
    except (AttributeError, TypeError, pickle.PicklingError) as error:
        raise TypeError(
            f"the objective cannot be sent to other processes ({error}); "
            "define it at the top level of a module, or use Dask"
        ) from None


def _call_pickled(work: bytes, item: Any) -> Any:
    """A worker would die if the pool itself unpickled a function that is not there."""
    try:
        function = pickle.loads(work)
    except (AttributeError, ImportError) as error:
        raise TypeError(
            f"the workers cannot import the objective or coder ({error}); it must be importable, so move it "
            "from the notebook or the __main__ block into a module, or use Dask"
        ) from None
    return function(item)


class _Packed(NamedTuple):
    """Symbols and pixels travel in the narrowest type that holds them, mostly an eighth of their own."""

    values: NDArray[Any]
    dtype: np.dtype[Any]


class Spreader:
    """Scores batches on a pool. It times each call, so that cheap work is not cut into too many tasks."""

    def __init__(self, pool: Pool, clock: Callable[[], float] = time.perf_counter) -> None:
        self._pool, self._clock = pool, clock
        self._seconds_per_symbol = np.inf

    def __call__(self, score: Callable[[Any], Floats], batch: Batch) -> Floats:
        """`score(batch)`, provided that it treats each item on its own."""
        sizes = _sizes(batch)
        symbols = max(1, sizes.sum())
        count = int(np.clip(self._seconds_per_symbol * symbols / _LEAST_SECONDS, 1, self._pool.slots()))
        # Items go to the tasks in turn, largest first, so that all tasks get about equal work.
        order = np.argsort(-sizes, kind="stable")
        shares = [order[first::count] for first in range(min(count, len(order)))]
        scores, seconds = np.empty(len(batch)), 0.0
        chunks = (_chunk(batch, rows) for rows in shares)
        with closing(self._pool.map(partial(_timed, self._clock, score), chunks)) as results:
            for rows, (own, spent) in zip(shares, results, strict=True):
                scores[rows] = own
                seconds += spent
        self._seconds_per_symbol = seconds / symbols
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


def _timed(
    clock: Callable[[], float], score: Callable[[Any], Floats], chunk: _Packed | Batch
) -> tuple[Floats, float]:
    started = clock()
    scores = score(chunk.values.astype(chunk.dtype) if isinstance(chunk, _Packed) else chunk)
    return scores, clock() - started
