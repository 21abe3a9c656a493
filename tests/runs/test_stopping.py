"""Kills, signals and time limits."""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path
from types import SimpleNamespace

import pytest

import compstruct as cs
from compstruct.runs.state import RunState
from compstruct.search import strings
from tests.runs.helpers import outcome, result_in, small_image_search, small_search, total

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals and fork")


@pytest.fixture(autouse=True)
def _usual_ctrl_c():
    """A background job starts with Ctrl-C ignored."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, before)


@pytest.fixture
def clock(monkeypatch):
    """A clock that moves only when a test moves it."""
    clock = SimpleNamespace(now=0.0, monotonic=lambda: clock.now)
    for module in ("_util.units", "runs.loop"):
        monkeypatch.setattr(f"compstruct.{module}.time", clock)
    return clock


def handlers():
    return [signal.getsignal(number) for number in signal.valid_signals()]


@posix_only
@pytest.mark.parametrize("kind", ["strings", "images"])
def test_sigkill_at_every_write_and_at_random_changes_nothing(tmp_path, kind):
    command = [sys.executable, "-m", "tests.runs.killing", kind, tmp_path]
    kills = subprocess.check_output(command, cwd=Path(__file__).parents[2], timeout=300).split()
    assert min(map(int, kills)) >= 20


@posix_only
def test_a_forked_worker_does_not_keep_the_lock_of_a_killed_run(tmp_path):
    code = (
        "import os, sys, compstruct as cs\n"
        "def score(batch):\n"
        "    if os.fork() == 0: print(flush=True); sys.stdin.read(); os._exit(0)\n"
        "    os.kill(os.getpid(), 9)\n"
        "cs.evolve(cs.StringSearch(population=9), score, generations=1, out=sys.argv[1])"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", code, tmp_path], **pipes) as process:
        assert (process.stdout.readline(), process.wait()) == (b"\n", -9)
        # It scored nothing, so another run may have the folder.
        assert cs.evolve(small_search(), total, generations=1, out=tmp_path).generation == 1


@pytest.mark.parametrize(
    ("number", "stop"), [(signal.SIGINT, KeyboardInterrupt), (signal.SIGTERM, SystemExit)]
)
@pytest.mark.parametrize(
    ("owner", "name", "saved"),
    [
        (strings, "mutate_blocks", None),
        (cs.Objective, "__call__", 1),
        (RunState, "add", 2),
        (os, "replace", 0),
    ],
    ids=["breeding", "scoring", "recording", "saving"],
)
def test_a_signal_at_any_stage_loses_nothing(tmp_path, monkeypatch, capsys, number, stop, owner, name, saved):
    cs.evolve(small_search(), cs.Objective(), generations=6, out=tmp_path / "whole")
    original, calls, before, folder = getattr(owner, name), [], handlers(), tmp_path / "run"

    def signalled(*arguments):
        calls.append(None)
        if len(calls) == 3:
            signal.raise_signal(number)
        return original(*arguments)

    monkeypatch.setattr(owner, name, signalled)
    with pytest.raises(stop):
        cs.evolve(small_search(), cs.Objective(), generations=6, out=folder, time_limit="1h")
    result = result_in(folder)
    assert (result["stop_reason"], handlers()) == ("interrupt", before)
    assert saved in (None, result["generation"])
    assert f"generation {result['generation']} is saved" in capsys.readouterr().err
    cs.resume(folder)
    assert outcome(folder) == outcome(tmp_path / "whole")


def test_the_programs_own_handler_decides():
    received = []
    before = signal.signal(signal.SIGTERM, lambda number, frame: received.append(number))
    try:
        run = cs.evolve(
            small_search(), lambda x: signal.raise_signal(signal.SIGTERM) or total(x), generations=1
        )
    finally:
        signal.signal(signal.SIGTERM, before)
    assert (run.stop_reason, received) == ("generations", [signal.SIGTERM] * 2)


@pytest.mark.parametrize(("limit", "fresh"), [(1000, 5), (150, 1)])
def test_the_time_limit_covers_the_rescoring(tmp_path, seeds, clock, monkeypatch, limit, fresh):
    cs.evolve(small_image_search(), cs.Objective(), generations=12, out=tmp_path / "whole")
    score = cs.Objective.__call__

    def slow(objective, images):
        clock.now += 10 * len(images)
        return score(objective, images)

    monkeypatch.setattr(cs.Objective, "__call__", slow)
    run = cs.evolve(
        small_image_search(), cs.Objective(), generations=12, out=tmp_path / "run", time_limit=limit
    )
    assert 0.7 * limit < clock.now < limit
    assert (run.stop_reason, len(run.winners[0].fresh_scores)) == ("time_limit", fresh)
    cs.resume(tmp_path / "run")
    assert outcome(tmp_path / "run") == outcome(tmp_path / "whole")


@posix_only
@pytest.mark.parametrize("last", [-1, 1])
def test_a_generation_that_would_overrun_is_abandoned(tmp_path, clock, last):
    search = small_search()

    def stalling(batch):
        if search.generation == last:
            time.sleep(60)
            pytest.fail("the time limit did not interrupt")
        return total(batch)

    def evolve():
        return cs.evolve(search, stalling, generations=5, out=tmp_path, time_limit=0.5)

    if last < 0:
        with pytest.raises(TimeoutError, match="before generation 0"):
            evolve()
    else:
        assert evolve().stop_reason == "time_limit"
    assert (search.generation, cs.resume(tmp_path, objective=total).generation) == (last, 5)
