"""Time the paper's coder and its search, after checking the answers.

With --baseline, times are also given against a plain C++ scorer in the same run.
"""

import argparse
import resource
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from types import ModuleType

import numpy as np
from common import evolved_strings, hardware, least_seconds, load_baseline

import compstruct as cs

score = partial(cs.score, coder="grammar")


def time_scoring(strings: np.ndarray, baseline: ModuleType | None, threads: int) -> None:
    np.testing.assert_array_equal(score(strings, workers=threads), score(strings, workers=1))
    calls = {
        "one thread": lambda: score(strings, workers=1),
        f"{threads} threads": lambda: score(strings, workers=threads),
        "one string per call": lambda: [score([string]) for string in strings],
    }
    if baseline:
        differ = np.abs(cs.profiles(strings, coder="grammar").bits - baseline.joins(strings)[0]) > 1e-6
        print(f"{differ.sum()} of {differ.size:,} joins differ from the baseline's")
        assert differ.mean() < 1e-3  # it breaks ties between equal descriptors by chance

        def threaded_baseline() -> None:
            with ThreadPoolExecutor(threads) as pool:
                list(pool.map(baseline.reward, np.array_split(strings, 16 * threads)))

        calls |= {
            "baseline": lambda: baseline.reward(strings),
            f"baseline, {threads} threads": threaded_baseline,
        }

    seconds = least_seconds(calls, repeats=7)
    for name, spent in seconds.items():
        ratio = f"{seconds['baseline'] / spent:6.1f}× the baseline" if baseline else ""
        print(f"{name:22}{spent / len(strings) * 1e6:8.1f} µs per string {ratio}")


def time_search(generations: int, baseline: ModuleType | None, threads: int) -> None:
    search, scoring, samples, scored = cs.StringSearch.paper(seed=0), 0.0, [], 0

    def objective(batch: np.ndarray) -> np.ndarray:
        nonlocal scoring, scored
        start = time.perf_counter()
        scores = score(batch, workers=threads)
        scoring += time.perf_counter() - start
        scored += len(batch)
        samples.append(batch[:5].copy())
        return scores

    start = time.perf_counter()
    with tempfile.TemporaryDirectory() as folder:
        run = cs.evolve(search, objective, generations=generations, out=folder)
    spent = time.perf_counter() - start
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    print(f"search: {scored:,} scores in {spent:.0f} s, {1 - scoring / spent:.0%} of it outside scoring")
    print(f"best score {run.best_score:.3f}, peak memory {peak:.0f} MiB")
    if baseline:
        sample = np.concatenate(samples)
        each = least_seconds({"": lambda: baseline.reward(sample)}, repeats=2)[""] / len(sample)
        print(
            f"the baseline would need {each * scored / spent:.1f}× as long, by 5 strings of each generation"
        )


def time_sizes() -> None:
    """Strings of motifs, 4 to 12 symbols long, from a library that grows with the length."""
    rng, alphabets = np.random.default_rng(0), (2, 4, 256)
    print(f"| µs a symbol | {' | '.join(f'{symbols} symbols' for symbols in alphabets)} |\n|---|---|---|---|")

    def string(length: int, symbols: int) -> np.ndarray:
        library = [rng.integers(symbols, size=rng.integers(4, 13)) for _ in range(int(length**0.5))]
        return np.concatenate([library[i] for i in rng.integers(len(library), size=length // 4)])[:length]

    for length in (128, 256, 1_024, 4_096):
        batches = {n: np.array([string(length, n) for _ in range(2**17 // length)]) for n in alphabets}
        seconds = least_seconds({n: partial(score, x, workers=1) for n, x in batches.items()}, repeats=3)
        print(
            f"| {length:,} long | {' | '.join(f'{spent / 2**17 * 1e6:.2f}' for spent in seconds.values())} |"
        )


def time_start() -> None:
    commands = {
        "import and a first score": ["-c", "import compstruct as cs; cs.score(['abcdabcd' * 16])"],
        "compstruct --help": ["-m", "compstruct", "--help"],
    }
    calls = {
        name: partial(subprocess.check_output, [sys.executable, *rest]) for name, rest in commands.items()
    }
    for name, spent in least_seconds(calls, repeats=5).items():
        print(f"{name}: {spent:.2f} s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--baseline", type=Path, help="a folder with baseline.py and evolved.npz")
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--search", type=int, metavar="GENERATIONS", help="the paper runs 2000")
    options = parser.parse_args()

    print(hardware())
    baseline = options.baseline and load_baseline(options.baseline)
    strings = np.load(options.baseline / "evolved.npz")["strings"] if baseline else evolved_strings()
    time_scoring(strings, baseline, options.threads)
    time_sizes()
    time_start()
    if options.search:
        time_search(options.search, baseline, options.threads)


if __name__ == "__main__":
    main()
