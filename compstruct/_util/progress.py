"""Progress of long calls. The work reports it; whoever started the call decides whether it is shown."""

import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import timedelta
from typing import TypeAlias

Advance: TypeAlias = Callable[[float], None]

_QUIET_SECONDS = 1.0  # most calls end before anyone wonders
_TERMINAL_SECONDS = 0.2  # between updates
_LOG_SECONDS = 10.0
_CELLS = 30

_label: ContextVar[str | None] = ContextVar("progress", default=None)


def ignore(amount: float) -> None:
    """The `Advance` of a task that nobody watches."""


@contextmanager
def showing(label: str | None, *, visible: bool = True) -> Iterator[None]:
    """Show the progress of tasks that start within this block, on standard error."""
    token = _label.set(label if visible else _label.get())
    try:
        yield
    finally:
        _label.reset(token)


@contextmanager
def task(total: float) -> Iterator[Advance]:
    """A function that takes each amount of work done, from any thread. Tasks within a task stay silent."""
    label = _label.get()
    if label is None or sys.stderr is None:
        yield ignore
        return
    meter = _Meter(label, total)
    try:
        with showing(None):
            yield meter.advance
    finally:
        meter.erase()


class _Meter:
    """A line that rewrites itself on a terminal; elsewhere, a new line now and then."""

    def __init__(self, label: str, total: float) -> None:
        self._label, self._total, self._done, self._drawn = label, total, 0.0, 0
        self._live = sys.stderr.isatty()
        self._started = time.monotonic()
        self._due = self._started + (_QUIET_SECONDS if self._live else _LOG_SECONDS)
        self._lock = threading.Lock()

    def advance(self, amount: float) -> None:
        with self._lock:
            self._done += amount
            now, share = time.monotonic(), min(1.0, self._done / max(self._total, 1))
            if now < self._due or not share:
                return
            self._due = now + (_TERMINAL_SECONDS if self._live else _LOG_SECONDS)
            left = timedelta(seconds=round((now - self._started) * (1 - share) / share))
            if self._live:
                line = (
                    f"{self._label} [{'#' * round(share * _CELLS):{_CELLS}}] {share:.0%}, about {left} left"
                )
                print(f"\r{line:{self._drawn}}", end="", file=sys.stderr, flush=True)
                self._drawn = len(line)
            else:
                print(f"{self._label}: {share:.0%}, about {left} left", file=sys.stderr, flush=True)

    def erase(self) -> None:
        if self._drawn:
            print(f"\r{'':{self._drawn}}\r", end="", file=sys.stderr, flush=True)
