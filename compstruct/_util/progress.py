"""Progress of calls and runs. The work reports it, and whoever started it decides whether it is shown."""

import itertools
import math
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from contextvars import ContextVar
from typing import TypeAlias

from .units import format_duration, plural

Advance: TypeAlias = Callable[[float], None]

_QUIET_SECONDS = 1.0  # most calls end before anyone wonders
_TERMINAL_SECONDS = 0.2  # between updates
_LOG_SECONDS = 10.0
_STEP_LOG_SECONDS = 60.0  # runs last for days, and a tenth of the steps gets a line anyway
_CELLS = 30

_label: ContextVar[str | None] = ContextVar("progress", default=None)


def announce(line: str) -> None:
    """Print a line on standard error."""
    _print(f"{line}\n")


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


def is_showing() -> bool:
    """Whether a task that started here would be shown."""
    return _label.get() is not None


@contextmanager
def task(total: float) -> Iterator[Advance]:
    """A function that takes each amount of work done, from any thread. Tasks within a task stay silent."""
    if (label := _label.get()) is None:
        yield ignore
        return
    display, lock, done = _Display(_LOG_SECONDS), threading.Lock(), 0.0

    def advance(amount: float) -> None:
        nonlocal done
        with lock:
            done += amount
            if done and display.is_due():
                share = min(1.0, done / max(total, 1))
                display.draw(label if display.live else f"{label}: {share:.0%}", share, progress=share)

    with closing(display), showing(None):
        yield advance


@contextmanager
def counting(noun: str, done: int, last: int, *, visible: bool) -> Iterator[Callable[[int, str], None]]:
    """A function that shows each numbered step after `done`, up to `last`, with a remark."""
    display, tenth = _Display(_STEP_LOG_SECONDS, visible), max(1, math.ceil(last / 10))

    def show(step: int, remark: str) -> None:
        if step % tenth == 0 or step == last or display.is_due():
            # Step 0 has another cost than the rest, so it predicts nothing.
            progress = (step - done) / (last - done) if 0 < step < last else None
            display.draw(f"{noun} {step}/{last}, {remark}", step / max(last, 1), progress=progress)

    with closing(display):
        if display.live:
            display.draw(f"{noun} {max(done, 0)}/{last}", max(done, 0) / max(last, 1), progress=None)
        yield show


@contextmanager
def tallying(noun: str, *, visible: bool) -> Iterator[Callable[[], None]]:
    """A function to call after each of a number of items that is not known beforehand."""
    display, counts = _Display(_LOG_SECONDS, visible), itertools.count(1)

    def tally() -> None:
        count = next(counts)
        if display.is_due():
            display.draw(f"{plural(count, noun)} done", None, progress=None)

    with closing(display):
        yield tally


class _Display:
    """A line with a bar that rewrites itself on a terminal. Elsewhere it is a new line now and then."""

    def __init__(self, log_seconds: float, visible: bool = True) -> None:
        self._visible, self._started, self._drawn = visible and sys.stderr is not None, time.monotonic(), 0
        self.live = self._visible and sys.stderr.isatty()
        self._interval = _TERMINAL_SECONDS if self.live else log_seconds
        self._due = self._started + (_QUIET_SECONDS if self.live else log_seconds)

    def is_due(self) -> bool:
        return time.monotonic() >= self._due

    def draw(self, text: str, share: float | None, *, progress: float | None) -> None:
        """`share` fills the bar, if any. `progress` is the share done since the display began."""
        now, left = time.monotonic(), ""
        self._due = now + self._interval
        if progress:
            seconds = math.ceil((now - self._started) * (1 - progress) / progress)
            left = f", about {format_duration(seconds)} left"
        if not self.live:
            if self._visible:
                announce(text + left)
            return
        import shutil  # here, since it loads the compression libraries

        width = shutil.get_terminal_size().columns - 1  # a line that wraps cannot be rewritten
        cells = max(1, min(_CELLS, width - len(f"{text} [] 100%{left}")))
        bar = "" if share is None else f" [{'#' * round(share * cells):{cells}}] {share:.0%}"
        line = f"{text}{bar}{left}"[:width]
        _print(f"\r{line:{self._drawn}}" + "\r" * (share is None))  # notes may come between a tally's lines
        self._drawn = len(line)

    def close(self) -> None:
        if self._drawn:
            _print(f"\r{'':{self._drawn}}\r")


def _print(text: str) -> None:
    if sys.stderr is not None:
        with suppress(OSError):  # a closed terminal or pipe must not end the work
            print(text, end="", file=sys.stderr, flush=True)
