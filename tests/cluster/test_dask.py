import json
import logging
import os
import random
import signal
import socket
import subprocess
import sys
import time
from functools import partial
from pathlib import Path

import numpy as np
import pytest
from distributed import Client, LocalCluster, get_worker
from numpy.testing import assert_array_equal

import compstruct as cs
from compstruct._util.parallel import allowed_workers
from tests.coders.grammar import texts
from tests.runs.helpers import outcome, result_in, small_image_search, small_search, total

from .conftest import Cluster

pytestmark = pytest.mark.skipif(os.name != "posix", reason="kills processes")


def search():
    return cs.StringSearch(population=400, offspring=300)


def test_a_string_run_equals_the_local_one(cluster, tmp_path):
    state = random.getstate()
    cs.evolve(search(), cs.Objective(), generations=6, out=tmp_path / "local")
    cs.evolve(search(), cs.Objective(), generations=3, out=tmp_path / "spread", executor=cluster.address)
    cs.resume(tmp_path / "spread", generations=6, executor=cluster.client)
    assert outcome(tmp_path / "spread") == outcome(tmp_path / "local")
    assert (cluster.client.status, random.getstate()) == ("running", state)


def test_an_image_run_equals_the_local_one(cluster):
    objective = cs.Objective(
        coder=cs.PatchCoder(width=8, layers=1, steps=20, learning_rate=0.05, device="cpu")
    )
    local, spread = (
        cs.evolve(small_image_search(), objective, generations=2, executor=executor)
        for executor in (None, cluster.client)
    )
    assert_array_equal(spread.history, local.history)
    assert [w.fresh_scores for w in spread.winners] == [w.fresh_scores for w in local.winners]


def test_a_grid_run_equals_the_local_one(cluster):
    objective = cs.Objective(coder=cs.TileCoder(), per_bit=0.75)
    local, remote = (
        cs.evolve(cs.GridSearch(size=32), objective, generations=6, executor=executor)
        for executor in (None, cluster.client)
    )
    assert remote.history.tolist() == local.history.tolist()
    assert remote.best_score > 0


def test_all_workers_take_part_with_one_thread_each(cluster):
    pids = cs.evolve(
        small_search(), lambda batch: [os.getpid()] * len(batch), generations=0, executor=cluster.client
    )
    assert pids.history["mean_score"][0] == np.mean(list(cluster.client.run(os.getpid).values()))
    threads = cs.evolve(
        small_search(), lambda batch: [allowed_workers()] * len(batch), generations=0, executor=cluster.client
    )
    assert threads.best_score == 1


def die_once(marker, batch):
    """The first worker to see a chunk of offspring dies with it."""
    if len(batch) not in (400, 200):
        try:
            marker.touch(exist_ok=False)
        except FileExistsError:
            pass
        else:
            os.kill(os.getpid(), signal.SIGKILL)
    return cs.score(batch)


def test_a_worker_killed_mid_generation_changes_nothing(cluster, tmp_path):
    run = cs.evolve(search(), partial(die_once, tmp_path / "died"), generations=4, executor=cluster.address)
    assert len(cluster.client.nthreads()) == 1
    cluster.add_workers(1)
    assert_array_equal(run.history, cs.evolve(search(), cs.Objective(), generations=4).history)


def test_errors_of_the_objective_come_back_as_they_are(cluster):
    def broken(batch):
        raise FileNotFoundError("no weights")

    with pytest.raises(FileNotFoundError, match="no weights"):
        cs.evolve(small_search(), broken, generations=1, executor=cluster.client)
    culprit = small_search().ask()[13]
    with pytest.raises(ValueError, match="candidate 13 "):
        cs.evolve(
            small_search(),
            lambda batch: np.where((batch == culprit).all(axis=1), np.nan, 0),
            generations=1,
            executor=cluster.client,
        )


def test_the_commands_give_the_local_output(cluster, command):
    Path("texts").mkdir()
    for n, text in enumerate(texts.samples(texts.STRUCTURED, [5, 300, 9000])):
        Path("texts", f"{n}.txt").write_text("".join(chr(97 + symbol % 26) for symbol in text))
    local = command("measure", "texts", "--json", "--explain")
    assert (local.status, len(local.out.splitlines())) == (2, 14)
    assert command("measure", "texts", "--json", "--explain", "--cluster", cluster.address) == local
    varied = ["measure", "--text", "the cat sat on the mat; " * 3, "--coder=context", "--robustness"]
    assert command(*varied, "--cluster", cluster.address) == (0, command(*varied).out, "")

    command("evolve", "strings", "--seeds", "0-1", "--generations", "5", "--out", "local")
    assert not command(
        "evolve", "strings", "--seeds", "0-1", "--out", "spread", "--cluster", cluster.address
    ).status
    done = command("resume", "spread", "--generations", "5", "--cluster", cluster.address, "--json")
    assert json.loads(done.out.splitlines()[0])
    assert outcome("spread") == outcome("local")


@pytest.mark.parametrize("listens", [False, True], ids=["refuses", "is silent"])
def test_an_unreachable_scheduler_is_one_line_and_leaves_no_folder(command, listens, monkeypatch):
    monkeypatch.setattr("compstruct.cluster.dask._CONNECT_SECONDS", 0.5)
    with socket.socket() as port:
        port.bind(("127.0.0.1", 0))
        if listens:
            port.listen()
        address = f"tcp://127.0.0.1:{port.getsockname()[1]}"
        status, _, err = command("evolve", "strings", "--out", "run", "--cluster", address)
    assert (status, len(err.splitlines()), Path("run").exists()) == (2, 1, False)
    assert f"no Dask scheduler answers at {address!r}" in err


def test_a_lost_scheduler_is_an_error_after_which_the_run_resumes(tmp_path):
    with Cluster(tmp_path) as own:
        own.add_workers(1)
        own.client.close()
        with pytest.raises(ConnectionError, match="lost the Dask scheduler"):
            cs.evolve(
                small_search(),
                total,
                generations=5,
                out=tmp_path / "run",
                executor=own.address,
                callback=lambda run: own.scheduler.kill() if run.generation == 2 else None,
            )
    assert result_in(tmp_path / "run")["generation"] == 2
    expected = cs.evolve(small_search(), total, generations=5)
    assert_array_equal(cs.resume(tmp_path / "run", objective=total).history, expected.history)


def test_a_lost_scheduler_is_one_line_on_the_command_line(tmp_path):
    with Cluster(tmp_path) as own:
        own.add_workers(1)
        own.client.close()
        options = ["--generations", "1000000", "--out", str(tmp_path / "run"), "--cluster", own.address]
        with subprocess.Popen(
            [sys.executable, "-m", "compstruct", "evolve", "strings", *options],
            stderr=subprocess.PIPE,
            text=True,
        ) as process:
            try:
                deadline = time.monotonic() + 60
                while not (tmp_path / "run/result.json").exists() and time.monotonic() < deadline:
                    time.sleep(0.05)
                own.scheduler.kill()
                err = process.communicate(timeout=60)[1]
            finally:
                process.kill()
    *progress, last = err.splitlines()
    assert (process.returncode, "lost the Dask scheduler" in last) == (2, True)
    assert [line for line in progress if "generation" not in line] == []


def test_dasks_logging_is_left_alone_outside_a_command(cluster, command):
    logger, seen = logging.getLogger("distributed.client"), []
    command("--version")
    cs.evolve(
        small_search(),
        total,
        generations=0,
        executor=cluster.address,
        callback=lambda run: seen.extend(logger.filters),
    )
    assert seen == []


@pytest.mark.parametrize("as_executor", [False, True])
def test_an_adaptive_cluster_gets_enough_tasks_to_grow(as_executor):
    def worker_number(batch):
        time.sleep(0.15 * len(batch))
        return [get_worker().name] * len(batch)

    loopback = {"host": "127.0.0.1", "protocol": "tcp://", "dashboard_address": "127.0.0.1:0"}
    with (
        LocalCluster(n_workers=1, threads_per_worker=1, processes=False, **loopback) as local,
        Client(local, set_as_default=False) as client,
    ):
        local.adapt(minimum=1, maximum=8, interval="20ms", target_duration="100ms")
        executor = client.get_executor() if as_executor else client
        run = cs.evolve(small_search(), worker_number, generations=0, executor=executor)
    assert run.history["mean_score"][0] > 0  # the first worker is number 0
