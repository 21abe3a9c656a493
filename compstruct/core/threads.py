"""Threads over kernels that release the GIL, stoppable by Ctrl-C."""

import os
from collections.abc import Callable, Sequence

import numpy as np

from .arrays import Codes
from .checks import whole_number


def worker_count(workers: int | None) -> int:
    """`workers`, checked; for None, the cores that this process may use."""
    if workers is not None:
        return whole_number("workers", workers, least=1)
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def run_chunks(work: Callable[[slice, Codes], None], chunks: Sequence[slice], workers: int) -> None:
    """Call `work(chunk, cancelled)` for each chunk, and return when no thread is left running.

    Even one worker gets a thread, since only a caller that is waiting in Python sees Ctrl-C. On any
    error `cancelled[0]` is set, which kernels poll. The pool lasts for one call, because an inherited
    one would hang after a fork.
    """
    from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait  # slow to import

    cancelled = np.zeros(1, np.int32)
    pool = ThreadPoolExecutor(workers, thread_name_prefix="compstruct")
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
