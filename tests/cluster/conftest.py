"""A real scheduler and worker processes, on loopback."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
from distributed import Client

from tests.cli.conftest import command  # noqa: F401

_DASK = [sys.executable, "-m", "dask"]
_LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


class Cluster:
    def __init__(self, folder):
        self._folder, self._processes = folder, []
        self._file = ["--scheduler-file", str(folder / "scheduler.json")]
        self.scheduler = self._start("scheduler", "--port", "0")
        self.client = Client(scheduler_file=self._file[1], set_as_default=False, timeout=60)
        self.address = self.client.scheduler.address

    def add_workers(self, count):
        wanted = len(self.client.nthreads()) + count
        for _ in range(count):
            self._start("worker", "--nthreads", "1", "--no-nanny", "--local-directory", str(self._folder))
        self.client.wait_for_workers(wanted, timeout=120)

    def _start(self, *arguments):
        environment = os.environ | {"PYTHONPATH": str(Path(__file__).parents[2])}
        process = subprocess.Popen(
            [*_DASK, *arguments, *_LOOPBACK, *self._file], env=environment, stderr=subprocess.DEVNULL
        )
        self._processes.append(process)
        return process

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self.client.close()
        for process in self._processes:
            process.kill()
            process.wait()


@pytest.fixture(scope="package")
def cluster(tmp_path_factory):
    with Cluster(tmp_path_factory.mktemp("cluster")) as cluster:
        cluster.add_workers(2)
        yield cluster
