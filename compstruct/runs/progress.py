"""A run's progress on standard error: a live bar on a terminal, a few plain lines in a log."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from datetime import timedelta
from typing import TypeAlias

Show: TypeAlias = Callable[[int, float], None]
"""Called with each generation's number and the best score so far."""

_LOG_LINES = 10
_LONGEST_SILENCE = 60  # seconds; a slow run gets more lines


def announce(line: str) -> None:
    if sys.stderr is not None:
        print(line, file=sys.stderr, flush=True)


def showing_progress(done: int, last: int, *, visible: bool) -> AbstractContextManager[Show]:
    """A display for the generations after `done`, up to `last`."""
    if not visible or sys.stderr is None:
        return nullcontext(lambda generation, best_score: None)
    return _bar(done, last) if sys.stderr.isatty() else nullcontext(_log(done, last))


@contextmanager
def _bar(done: int, last: int) -> Iterator[Show]:
    # Not at the top: importing compstruct stays light.
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TimeRemainingColumn

    with Progress(
        "generation {task.completed}/{task.total}",
        BarColumn(),
        "best {task.fields[best]}",
        TimeRemainingColumn(),
        "left",
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,
        refresh_per_second=4,
    ) as bar:
        task = bar.add_task("", total=last, completed=max(done, 0), best="-")
        yield lambda generation, best_score: bar.update(task, completed=generation, best=f"{best_score:#.4g}")


def _log(done: int, last: int) -> Show:
    started = shown = time.monotonic()
    every = max(1, -(-last // _LOG_LINES))

    def show(generation: int, best_score: float) -> None:
        nonlocal shown
        if generation % every and generation != last and time.monotonic() - shown < _LONGEST_SILENCE:
            return
        shown = time.monotonic()
        line = f"generation {generation}/{last}, best {best_score:#.4g}"
        if 0 < generation < last:  # the starting population has another cost, so it predicts nothing
            pace = (shown - started) / (generation - done)
            line += f", {timedelta(seconds=round(pace * (last - generation)))} left"
        announce(line)

    return show
