"""Time the string scorer and the paper's search, after checking the answers.

With --baseline, times are also given against a plain C++ scorer in the same run.
"""

import argparse
import resource
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from types import ModuleType

import numpy as np
from common import evolved_strings, hardware, least_seconds, load_baseline

import compstruct as cs


def time_scoring(strings: np.ndarray, baseline: ModuleType | None, threads: int) -> None:
    np.testing.assert_array_equal(cs.score(strings, workers=threads), cs.score(strings, workers=1))
    calls = {
        "one thread": lambda: cs.score(strings, workers=1),
        f"{threads} threads": lambda: cs.score(strings, workers=threads),
        "one string per call": lambda: [cs.score([string]) for string in strings],
    }
    if baseline:
        differ = np.abs(cs.profiles(strings).bits - baseline.joins(strings)[0]) > 1e-6
        print(f"{differ.sum()} of {differ.size:,} joins differ from the baseline's")
        assert differ.mean() < 1e-3  # it breaks ties between equal descriptors by chance

        def threaded_baseline() -> None:
            with ThreadPoolExecutor(threads) as pool:
                list(pool.map(baseline.reward, np.array_split(strings, 16 * threads)))

        calls |= {
            "baseline": lambda: baseline.reward(strings),
            f"baseline, {threads} threads": threaded_baseline,
        }

    seconds = least_seconds(calls, repeats=3)
    for name, spent in seconds.items():
        ratio = f"{seconds['baseline'] / spent:6.1f}× the baseline" if baseline else ""
        print(f"{name:22}{spent / len(strings) * 1e6:8.1f} µs per string {ratio}")


def time_search(generations: int, baseline: ModuleType | None, threads: int) -> None:
    search, scoring, samples, scored = cs.StringSearch(seed=0), 0.0, [], 0

    def objective(batch: np.ndarray) -> np.ndarray:
        nonlocal scoring, scored
        start = time.perf_counter()
        scores = cs.score(batch, workers=threads)
        scoring += time.perf_counter() - start
        scored += len(batch)
        samples.append(batch[:5].copy())
        return scores

    start = time.perf_counter()
    run = cs.evolve(search, objective, generations=generations)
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


def time_text(path: Path) -> None:
    text = path.read_text(encoding="utf-8", errors="replace")
    for length in sorted({min(length, len(text)) for length in (2_000, 20_000, 200_000)}):
        start = time.perf_counter()
        cs.profile(text[:length])
        print(f"{length:,} characters of {path.name}: {time.perf_counter() - start:.2f} s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--baseline", type=Path, help="a folder with baseline.py and evolved.npz")
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--search", type=int, metavar="GENERATIONS", help="the paper runs 2000")
    parser.add_argument("--text", type=Path, help="also profile the start of this file")
    options = parser.parse_args()

    print(hardware())
    baseline = options.baseline and load_baseline(options.baseline)
    strings = np.load(options.baseline / "evolved.npz")["strings"] if baseline else evolved_strings()
    time_scoring(strings, baseline, options.threads)
    if options.search:
        time_search(options.search, baseline, options.threads)
    if options.text:
        time_text(options.text)


if __name__ == "__main__":
    main()
