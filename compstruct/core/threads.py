"""Threads over kernels that release the GIL, stoppable by Ctrl-C."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar

import numpy as np

from .arrays import Codes
from .checks import whole_number

_allowed: ContextVar[int | None] = ContextVar("workers", default=None)


def worker_count(workers: int | None) -> int:
    """`workers`, checked; for None, the cores that this process may use."""
    if workers is not None:
        return whole_number("workers", workers, least=1)
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


@contextmanager
def allowing_workers(workers: int) -> Iterator[None]:
    """Carry a call's `workers` to the coder, whose protocol has no such argument."""
    token = _allowed.set(workers)
    try:
        yield
    finally:
        _allowed.reset(token)


def allowed_workers() -> int:
    return worker_count(_allowed.get())


def run_chunks(
    work: Callable[[slice, Codes], None],
    chunks: Sequence[slice],
    workers: int,
    *,
    initializer: Callable[[], None] | None = None,
) -> None:
    """Call `work(chunk, cancelled)` for each chunk, and return when no thread is left running.

    Even one worker gets a thread, since only a caller that is waiting in Python sees Ctrl-C. On any
    error `cancelled[0]` is set, which kernels poll. The pool lasts for one call, because an inherited
    one would hang after a fork.
    """
    from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait  # slow to import

    cancelled = np.zeros(1, np.int32)
    pool = ThreadPoolExecutor(workers, thread_name_prefix="compstruct", initializer=initializer)
    try:
        pending = {pool.submit(work, chunk, cancelled) for chunk in chunks}
        while pending:
            # The timeout is for Windows, where a signal does not end a wait.
            done, pending = wait(pending, timeout=0.2, return_when=FIRST_EXCEPTION)
            for future in done:
                future.result()
    finally:
        cancelled[0] = 1
        pool.shutdown(cancel_futures=True)
