"""Dask as a pool. Its scheduler itself repeats the tasks of a worker that dies."""

# mypy: disable-error-code="no-untyped-call"

import asyncio
import time
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from typing import Any

from distributed import Client, KilledWorker, Security
from distributed.client import ClosedClientError
from distributed.comm import core as comm

from .._util.errors import ClusterError
from .._util.progress import announce
from .._version import __version__
from .pool import Pool, run_task

_CONNECT_SECONDS = 4
_QUIET_SECONDS = 5  # before a line says that no worker has joined
_POLL_SECONDS = 0.25
_MOST_ADAPTED = 256  # threads to plan for, since an adaptive cluster need have no maximum


@contextmanager
def connect(address: str) -> Iterator[Client]:
    try:
        with ThreadPoolExecutor(1) as thread:  # the caller's thread may have an event loop of its own
            thread.submit(asyncio.run, _check_handshake(address)).result()
        client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False, name="compstruct")
    except Exception as error:  # what answers may speak any protocol
        cause = error.__cause__ or error
        raise ClusterError(
            f"no Dask scheduler answers at {address!r} ({str(cause).rpartition(': ')[2] or 'timed out'}); "
            "check that `dask scheduler` runs there, and give its address as tcp://HOST:PORT"
        ) from None
    try:
        yield client
    finally:
        with suppress(OSError):
            client.close()


async def _check_handshake(address: str) -> None:
    """A client's timeout does not cover the handshake, so a port that stays silent would hang it."""
    opening = comm.connect(address, _CONNECT_SECONDS, **Security().get_connection_args("client"))
    (await asyncio.wait_for(opening, 1.25 * _CONNECT_SECONDS)).abort()


class DaskPool(Pool):
    """Runs tasks through a Dask client."""

    def __init__(self, client: Client, **placement: Any) -> None:
        if client.asynchronous:
            raise TypeError("the Dask client is asynchronous; give one made without asynchronous=True")
        super().__init__(client)
        self._address = getattr(client.scheduler, "address", "its address")
        self._placement = placement | {"pure": False}
        self._counted: tuple[float, int] = (0.0, 0)

    def slots(self) -> int:
        """The workers' threads, but at least 1, since workers may wait in a batch queue.

        An adaptive cluster counts at its largest, because it grows only while tasks are waiting.
        """
        expiry, slots = self._counted
        if time.monotonic() >= expiry:
            with self._reporting_lost_scheduler():
                threads = list(self._executor.nthreads().values())
            slots = sum(threads)
            if (adaptive := getattr(self._executor.cluster, "_adaptive", None)) is not None:
                slots = max(slots, int(min(adaptive.maximum * max(threads, default=1), _MOST_ADAPTED)))
            self._counted = time.monotonic() + 1, slots
        return max(1, slots)

    def _submit(self, work: Callable[[Any], Any], item: Any) -> Any:
        # A closure, because Dask searches plain arguments for its own keys and tasks.
        def score() -> Any:
            return run_task(version, work, item)

        version = __version__
        with self._reporting_lost_scheduler():
            return self._executor.submit(score, **self._placement)

    def _result(self, future: Any) -> Any:
        due: float | None = time.monotonic() + _QUIET_SECONDS
        while True:
            with self._reporting_lost_scheduler():
                try:
                    error = future.exception(timeout=_POLL_SECONDS)
                except TimeoutError:
                    if due is not None and time.monotonic() > due:
                        due = None
                        if not self._executor.nthreads():
                            announce(f"waiting for workers to join {self._address}")
                    continue
                if error is None:
                    return future.result()
            if isinstance(error, KilledWorker):
                raise ClusterError("one task has killed several workers in turn; give them more memory")
            raise error.with_traceback(future.traceback())

    def _cancel(self, futures: list[Any]) -> None:
        for future in futures:
            future.release()  # unlike cancel, this waits for no reply

    @contextmanager
    def _reporting_lost_scheduler(self) -> Iterator[None]:
        lost = ClusterError(f"lost the Dask scheduler at {self._address}; start it again")
        if self._executor.status != "running":
            raise lost
        try:
            yield
        except (CancelledError, ClosedClientError, OSError) as error:
            raise lost from error
