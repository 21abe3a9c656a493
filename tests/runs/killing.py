"""Kill one kind of run again and again. It is a program, so that it forks from a process without threads."""

import itertools
import os
import random
import signal
import sys
import time
import warnings
from pathlib import Path

import pytest

import compstruct as cs
from tests.runs.helpers import edges, outcome, shrink_files, small_image_search, small_search, total

KINDS = {"strings": (small_search, total), "images": (small_image_search, edges)}


def carry_on(kind, folder, generations):
    search, objective = KINDS[kind]
    if (folder / "run.json").exists():
        cs.resume(folder, objective=objective)
    else:
        cs.evolve(search(), objective, generations=generations, out=folder, checkpoint_every=0)


def was_killed(work, after=None):
    if not (child := os.fork()):
        work()
        os._exit(0)
    if after is not None:
        time.sleep(after)
        os.kill(child, signal.SIGKILL)
    status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    assert status in (0, -signal.SIGKILL)
    return status != 0


def die_at(step):
    """At the step-th of these: just before a file is renamed, or when it is half written."""
    steps, replace = itertools.count(), os.replace

    def replacing(source, target):
        if next(steps) == step:
            if source.suffix == ".draft":
                os.truncate(source, source.stat().st_size // 2)
            os.kill(os.getpid(), signal.SIGKILL)
        replace(source, target)

    os.replace = replacing


def at_every_write(kind, root):
    generations = {"strings": 4, "images": 0}[kind]
    carry_on(kind, root / "short", generations)
    for step in itertools.count():
        folder = root / f"step-{step}"
        if not was_killed(lambda: die_at(step) or carry_on(kind, folder, generations)):  # noqa: B023
            return step
        carry_on(kind, folder, generations)
        assert outcome(folder) == outcome(root / "short"), step


def at_random(kind, root):
    generations, started = {"strings": 60, "images": 8}[kind], time.monotonic()
    carry_on(kind, root / "long", generations)
    pace, moments, kills = (time.monotonic() - started) / 4, random.Random(0), 0
    for run in itertools.count():
        folder, patience = root / f"random-{run}", pace
        while was_killed(lambda: carry_on(kind, folder, generations), moments.uniform(0, patience)):  # noqa: B023
            kills, patience = kills + 1, 1.1 * patience
        assert outcome(folder) == outcome(root / "long"), run
        if kills >= 25:
            return kills


if __name__ == "__main__":
    shrink_files(pytest.MonkeyPatch().setattr)
    os.fsync = lambda descriptor: None  # only a power cut could tell
    warnings.simplefilter("error", UserWarning)  # no kill may leave a damaged file
    warnings.filterwarnings("ignore", r"[^;]*checkpoint.npz is missing; falling")  # between two renamings
    print(*(trial(sys.argv[1], Path(sys.argv[2])) for trial in (at_every_write, at_random)))
