import signal
import subprocess
import sys
import threading
import time

import pytest

from compstruct._util.parallel import cpu_quota, run_chunks, worker_count

LONG_CALLS = {
    "one long fit": "cs.fit(rng.integers(600, size=(4000, 5))[rng.integers(4000, size=40_000)].ravel(), "
    "coder=cs.GrammarCoder(exact=True))",
    "one fast fit": "cs.fit(rng.integers(600, size=(9000, 5))[rng.integers(9000, size=400_000)].ravel(), "
    "coder='grammar')",
    "many strings": "cs.score(rng.integers(2, size=(8000, 4096), dtype='u1'), workers=2)",
}


def test_an_error_cancels_the_other_chunks_and_leaves_no_thread():
    started, saw_the_flag = threading.Event(), []

    def work(chunk, cancelled):
        if chunk.start == 0:
            started.wait(30)
            raise KeyError("broken")
        started.set()
        for _ in range(3000):
            if cancelled[0]:
                break
            time.sleep(0.01)
        saw_the_flag.append(bool(cancelled[0]))

    before = len(sys._current_frames())
    with pytest.raises(KeyError, match="broken"):
        run_chunks(work, [slice(0, 1), slice(1, 2)], 2)
    assert saw_the_flag == [True]
    assert len(sys._current_frames()) <= before


def test_a_thread_can_score_after_the_main_thread_has_ended():
    script = """
import threading, compstruct as cs
def job():
    threading.main_thread().join()
    print(len(cs.score(["abcdefgh" * 16] * 100)))
threading.Thread(target=job).start()
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True, timeout=300) == "100\n"


@pytest.mark.skipif(sys.platform == "win32", reason="sends SIGINT")
@pytest.mark.parametrize("call", LONG_CALLS.values(), ids=LONG_CALLS)
def test_ctrl_c_stops_a_running_kernel_and_the_package_works_afterwards(call):
    # The kernel's own InterruptedError shows that it gave up, rather than ran to its end.
    script = f"""
import os, signal, sys, threading, numpy as np, compstruct as cs
from compstruct._util import parallel
signal.signal({signal.SIGINT}, signal.default_int_handler)
rng, run_chunks, once, gave_up = np.random.default_rng(0), parallel.run_chunks, threading.Lock(), []

def watched(work, chunks, workers, **options):
    def interrupted(rows, cancelled):
        if once.acquire(blocking=False):
            threading.Timer(0.2, os.kill, [os.getpid(), signal.SIGINT]).start()
        try:
            work(rows, cancelled)
        except InterruptedError:
            gave_up.append(rows)
    run_chunks(interrupted, chunks, workers, **options)

parallel.run_chunks = watched  # before any coder imports it
try:
    {call}
except KeyboardInterrupt:
    print(bool(gave_up), len(sys._current_frames()) <= 2, len(cs.fit("abcdabcd").rules))
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, timeout=300)
    assert done.stdout.split() == ["True", "True", "1"], done.stderr


@pytest.mark.skipif(sys.platform != "linux", reason="limits the address space")
def test_a_thread_with_room_for_its_stack_alone_is_a_memory_error_not_a_hang():
    script = """
import os, resource, signal, threading
from compstruct._util.parallel import run_chunks
threading.stack_size(2**24)
for spare in range(0, 2**15, 2**12):
    if not (child := os.fork()):
        signal.alarm(20)
        used = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
        resource.setrlimit(resource.RLIMIT_AS, (used + 2**24 + spare,) * 2)
        done = []
        try:
            run_chunks(lambda chunk, cancelled: done.append(chunk), [1, 2], 1)
        except MemoryError:
            os._exit(3)
        os._exit(done != [1, 2])
    print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]))
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    assert set(done.stdout.split()) in ({"0"}, {"0", "3"})


@pytest.mark.parametrize(("variable", "threads"), [("1", 1), ("3,1", 3), ("64", 8), ("0", 8), ("many", 8)])
def test_omp_num_threads_limits_the_default_alone(monkeypatch, variable, threads):
    monkeypatch.setattr("os.sched_getaffinity", lambda pid: range(16), raising=False)
    monkeypatch.setattr("compstruct._util.parallel.cpu_quota", lambda: 8)
    monkeypatch.setenv("OMP_NUM_THREADS", variable)
    assert (worker_count(None), worker_count(20)) == (threads, 20)


@pytest.mark.parametrize(
    ("files", "cores"),
    [
        ({}, None),
        ({"cpu.max": "max 100000"}, None),
        ({"cpu.max": "150000 100000"}, 2),
        ({"cpu/cpu.cfs_quota_us": "-1", "cpu/cpu.cfs_period_us": "100000"}, None),
        ({"cpu/cpu.cfs_quota_us": "50000", "cpu/cpu.cfs_period_us": "100000"}, 1),
    ],
)
def test_a_containers_quota_is_read(tmp_path, files, cores):
    (tmp_path / "cpu").mkdir()
    for name, text in files.items():
        (tmp_path / name).write_text(text + "\n")
    assert cpu_quota(str(tmp_path)) == cores
