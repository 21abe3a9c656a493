import signal
import subprocess
import sys
import threading
import time

import pytest

from compstruct._util.parallel import run_chunks

LONG_CALLS = {
    "one long fit": "cs.fit(rng.integers(600, size=(4000, 5))[rng.integers(4000, size=40_000)].ravel(), "
    "coder=cs.GrammarCoder(exact=True))",
    "one fast fit": "cs.fit(rng.integers(600, size=(9000, 5))[rng.integers(9000, size=400_000)].ravel())",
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

    before = threading.active_count()
    with pytest.raises(KeyError, match="broken"):
        run_chunks(work, [slice(0, 1), slice(1, 2)], 2)
    assert saw_the_flag == [True]
    assert threading.active_count() == before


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
import os, signal, threading, numpy as np, compstruct as cs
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
    print(bool(gave_up), threading.active_count() <= 2, len(cs.fit("abcdabcd").rules))
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, timeout=300)
    assert done.stdout.split() == ["True", "True", "1"], done.stderr
