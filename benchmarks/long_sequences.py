"""Time long sequences: a file beside lzma, and how time and memory scale on hard inputs."""

import argparse
import lzma
import multiprocessing
import resource
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
from common import hardware

import compstruct as cs


def fibonacci(length: int) -> np.ndarray:
    shorter, word = b"a", b"ab"
    while len(word) < length:
        shorter, word = word, word + shorter
    return np.frombuffer(word[:length], np.uint8)


def zipf(length: int, tokens: int) -> np.ndarray:
    weights = 1 / np.arange(1, tokens + 1)
    return np.random.default_rng(0).choice(tokens, length, p=weights / weights.sum()).astype(np.int32)


def words(length: int) -> np.ndarray:
    rng = np.random.default_rng(1)
    lexicon = [bytes(rng.integers(97, 123, rng.integers(2, 10), np.uint8)) for _ in range(20_000)]
    return np.frombuffer(b" ".join(lexicon[i] for i in zipf(length // 3, len(lexicon)))[:length], np.uint8)


def near_copies(length: int) -> np.ndarray:
    rng = np.random.default_rng(0)
    copies = np.tile(rng.integers(100_000, size=length // 10, dtype=np.int32), 10)
    copies[rng.integers(length, size=length // 1_000)] = rng.integers(100_000, size=length // 1_000)
    return copies


INPUTS: dict[str, Callable[[int], np.ndarray]] = {
    "Zipfian words": words,
    "random DNA": lambda length: np.random.default_rng(0).integers(4, size=length, dtype=np.uint8),
    "one symbol": lambda length: np.zeros(length, np.uint8),
    "period 7": lambda length: np.resize(np.frombuffer(b"abcabda", np.uint8), length),
    "Fibonacci word": fibonacci,
    "100,000 tokens": lambda length: np.random.default_rng(0).integers(100_000, size=length, dtype=np.int32),
    "10 near-copies of such": near_copies,
}


def seconds(call: Callable[[], object], repeats: int = 1) -> tuple[float, float]:
    """The least CPU time, and the wall time of that run."""
    runs = []
    for _ in range(repeats):
        cpu, wall = time.process_time(), time.perf_counter()
        call()
        runs.append((time.process_time() - cpu, time.perf_counter() - wall))
    return min(runs)


def beside_lzma(path: Path, coder: str) -> None:
    data = path.read_bytes()
    assert cs.fit(data, coder=coder).expand() == data
    unit, _ = seconds(lambda: lzma.compress(data), 3)
    print(f"{path.name}: {len(data):,} bytes; lzma.compress takes {unit:.2f} s")
    for call in (cs.fit, cs.profile):
        cpu, wall = seconds(lambda call=call: call(data, coder=coder), 2)
        print(f"cs.{call.__name__}: {cpu:.2f} CPU s = {cpu / unit:.1f}× lzma, on {cpu / wall:.2f} cores")


def cost(call: str, coder: str, x: np.ndarray) -> tuple[float, float]:
    """In a new process: CPU seconds, and its peak memory in MiB."""
    cs.fit(fibonacci(50_000), coder=coder)  # loads what the coder needs
    cpu, _ = seconds(lambda: getattr(cs, call)(x, coder=coder), repeats=3)
    return cpu, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def scaling(call: str, coder: str, longest: int) -> None:
    lengths = [longest // 100, longest // 10, longest]
    print(
        f"\n| cs.{call}, `{coder}` | {' | '.join(f'{length:,}' for length in lengths)} |\n|---|---|---|---|"
    )
    # The server starts while this process is small, since a child inherits its parent's peak memory.
    with multiprocessing.get_context("forkserver").Pool(1, maxtasksperchild=1) as pool:
        for name, make in INPUTS.items():
            costs = np.array([pool.apply(cost, (call, coder, make(length))) for length in lengths])
            cells = [f"{cpu:.3f} s, {peak:,.0f} MiB" for cpu, peak in costs]
            for i, (slower, larger) in enumerate(costs[1:] / costs[:-1], start=1):
                cells[i] += f" ({slower:.1f}×, {larger:.1f}×)"
            print(f"| {name} | {' | '.join(cells)} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--file", type=Path, help="time this file's bytes beside lzma")
    parser.add_argument("--scaling", nargs="*", choices=["fit", "profile"], default=[])
    parser.add_argument("--coder", default="growth")
    parser.add_argument("--longest", type=int, default=10_000_000)
    options = parser.parse_args()
    print(hardware())
    if options.file:
        beside_lzma(options.file, options.coder)
    for call in options.scaling:
        scaling(call, options.coder, options.longest)


if __name__ == "__main__":
    main()
