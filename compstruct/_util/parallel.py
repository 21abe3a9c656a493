"""Threads over kernels that release the GIL, stoppable by Ctrl-C."""

import _thread
import math
import os
import sys
import weakref
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from contextvars import ContextVar, copy_context
from functools import cache, partial
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import TypeVar

import numpy as np

from .checks import Codes, frozen, whole_number

_Chunk = TypeVar("_Chunk")
_Result = TypeVar("_Result")

NEVER_CANCELLED = frozen(np.zeros(1, np.int32))
_allowed: ContextVar[int | None] = ContextVar("workers", default=None)
_enclosing: ContextVar[Codes | None] = ContextVar("cancelled", default=None)  # set within a worker
_gpu: ContextVar[int | None] = ContextVar("gpu", default=None)  # within a worker, its caller's


def worker_count(workers: int | None) -> int:
    """`workers`, checked; for None, those of an enclosing call, or the cores that this process may use."""
    workers = _allowed.get() if workers is None else workers
    if workers is not None:
        return whole_number("workers", workers, least=1)
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    asked = os.environ.get("OMP_NUM_THREADS", "").partition(",")[0].strip()  # a list is for nested loops
    return min(cores, cpu_quota() or cores, (int(asked) if asked.isdecimal() else 0) or cores)


@cache
def cpu_quota(cgroup: str = "/sys/fs/cgroup") -> int | None:
    """The cores that a container's quota allows. joblib reads the same files, but is slow to import."""
    for names in (["cpu.max"], ["cpu/cpu.cfs_quota_us", "cpu/cpu.cfs_period_us"]):
        with suppress(OSError, ValueError):  # no quota is written "max" or -1
            quota, period = (int(word) for name in names for word in Path(cgroup, name).read_text().split())
            return math.ceil(quota / period) if quota > 0 else None
    return None


@contextmanager
def allowing_workers(workers: int) -> Iterator[None]:
    """Carry a call's `workers` to the coder, whose protocol has no such argument."""
    token = _allowed.set(workers)
    try:
        yield
    finally:
        _allowed.reset(token)


def allowed_workers() -> int:
    """The threads that a coder may use in the current call."""
    return worker_count(None)


def callers_gpu() -> int | None:
    """torch's current CUDA device on the thread that called the package; None before CUDA has started.

    Each thread has its own, which starts as 0, so a worker cannot ask torch.
    """
    if _enclosing.get() is not None:
        return _gpu.get()
    cuda = sys.modules.get("torch.cuda")  # which another thread may be importing
    started = cuda is not None and hasattr(cuda, "current_device") and cuda.is_initialized()
    return int(cuda.current_device()) if cuda and started else None


@contextmanager
def refusing_forks(callers: list[int], doing: str) -> Iterator[None]:
    """Guard work whose locks a fork would copy as held for ever. `callers` has each call's process."""
    if set(callers) - {os.getpid()}:
        raise RuntimeError(
            f"this process was forked while another thread was {doing}, so it could hang; start it "
            'with spawn: ProcessPoolExecutor(mp_context=multiprocessing.get_context("spawn"))'
        )
    callers.append(os.getpid())
    try:
        yield
    finally:
        callers.pop()


def chunks(count: int, size: float) -> list[slice]:
    """Slices that cover `count` items in order, each of `size` items (at least one) but for the last."""
    step = max(1, int(size))
    return [slice(start, min(start + step, count)) for start in range(0, count, step)]


def weighed_chunks(
    items: Iterable[_Chunk], weight: Callable[[_Chunk], int], limit: int, *, least: int = 1
) -> Iterator[tuple[list[_Chunk], int]]:
    """Lists of items with their total weight. A list ends once it has reached `limit` and `least` items."""
    chunk, total = list[_Chunk](), 0
    for item in items:
        chunk.append(item)
        total += weight(item)
        if total >= limit and len(chunk) >= least:
            yield chunk, total
            chunk, total = [], 0
    if chunk:
        yield chunk, total


def parallel_map(
    job: Callable[[_Chunk, Codes], _Result], items: Sequence[_Chunk], workers: int, *, brief: bool = False
) -> list[_Result]:
    """The result of `job(item, cancelled)` for each item, in order. `run_chunks` describes the threads."""
    results: dict[int, _Result] = {}

    def work(i: int, cancelled: Codes) -> None:
        results[i] = job(items[i], cancelled)

    run_chunks(work, range(len(items)), workers, brief=brief)
    return [results[i] for i in range(len(items))]


def run_chunks(
    work: Callable[[_Chunk, Codes], None],
    chunks: Iterable[_Chunk],
    workers: int,
    *,
    initializer: Callable[[], None] | None = None,
    brief: bool = False,
) -> None:
    """Call `work(chunk, cancelled)` for each chunk, and return when no thread is left running.

    Even one worker gets a thread, since only a caller that is waiting in Python sees Ctrl-C. On any
    error `cancelled[0]` is set, which kernels poll. A call from within a worker stays in that worker.
    Work that is `brief`, milliseconds at worst, needs no thread to stay interruptible and gets none.

    The threads are plain ones and last for one call: a pool would hang after a fork, and
    concurrent.futures refuses all work once the main thread has ended.
    """
    if (enclosing := NEVER_CANCELLED if brief else _enclosing.get()) is not None:
        if initializer is not None:
            initializer()
        for chunk in chunks:
            work(chunk, enclosing)
        return

    pending, cancelled, errors = deque(chunks), np.zeros(1, np.int32), list[BaseException]()
    gpu = callers_gpu()

    def serve(setup: Callable[[], None] | None) -> None:
        token = _enclosing.set(cancelled)
        _gpu.set(gpu)
        try:
            if setup is not None:
                setup()
            while not cancelled[0]:
                try:
                    chunk = pending.popleft()
                except IndexError:
                    break
                work(chunk, cancelled)
        except BaseException as error:
            errors.append(error)
            cancelled[0] = 1
        finally:
            _enclosing.reset(token)

    # `threading.Thread.start` waits for ever if the new thread has no memory for its first call. These
    # threads are watched through their jobs instead, which a thread lets go of however it ends.
    jobs = [partial(copy_context().run, serve, initializer) for _ in range(min(workers, len(pending)))]
    ended, started = SimpleQueue[object](), 0
    watched = [weakref.ref(job, ended.put) for job in jobs]

    def wait() -> None:
        jobs.clear()
        while any(job() is not None for job in watched):
            with suppress(Empty):
                ended.get(timeout=0.2)  # on Windows a signal ends no wait

    try:
        with suppress(RuntimeError):  # the system has no more threads, or Python is shutting down
            while jobs:
                _thread.start_new_thread(jobs.pop(), ())
                started += 1
        if not started:
            serve(None)
        wait()
    finally:
        cancelled[0] = 1
        wait()
    if errors:
        raise errors[0]
    if pending:
        raise MemoryError("no worker thread could start")
