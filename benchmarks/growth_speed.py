"""Time the default score beside the paper's coder and lzma. long_sequences.py times long and hard inputs."""

import argparse
import lzma
import os
import subprocess
import sys
from functools import partial
from pathlib import Path

import numpy as np
from common import evolved_strings, hardware, least_seconds

import compstruct as cs

_PROFILE = """
import resource, sys, time, compstruct as cs
book, seconds = open(sys.argv[1], "rb").read(), []
for _ in range(3):
    start = time.perf_counter()
    cs.profile(book, coder=cs.GrowthCoder(), workers=1)
    seconds.append(time.perf_counter() - start)
print(min(seconds), resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024)
"""


def whole_book(book: Path, checkouts: dict[str, Path]) -> None:
    """Each checkout runs in a process of its own, so that its peak memory can be read."""
    print(f"\n| {book.name}, one thread | Seconds | Peak MiB |\n|---|---|---|")
    for name, root in checkouts.items():
        command, path = [sys.executable, "-c", _PROFILE, book.resolve()], {"PYTHONPATH": str(root.resolve())}
        done = subprocess.run(command, cwd=root, env=os.environ | path, capture_output=True, check=True)
        seconds, peak = map(float, done.stdout.split())
        print(f"| {name} | {seconds:.3f} | {peak:.0f} |")
    [seconds] = least_seconds({"lzma": partial(lzma.compress, book.read_bytes())}, 3).values()
    print(f"| `lzma.compress` | {seconds:.3f} | |")


def batches(text: np.ndarray, strings: np.ndarray) -> None:
    cases = {"evolved strings of 128 symbols": strings}
    cases |= {f"prose of {n:,} symbols": text[: 200_000 // n * n].reshape(-1, n) for n in (512, 2_048)}
    print("\n| µs each, one thread | The default | The paper's coder | Ratio |\n|---|---|---|---|")
    for title, batch in cases.items():
        calls = {name: partial(cs.score, batch, coder=name, workers=1) for name in ("growth", "grammar")}
        own, paper = (1e6 * seconds / len(batch) for seconds in least_seconds(calls, 9).values())
        print(f"| {title} | {own:,.1f} | {paper:,.1f} | {paper / own:.1f} |", flush=True)


def threads(text: np.ndarray, strings: np.ndarray) -> None:
    cases = {
        "a batch of evolved strings": partial(cs.score, np.tile(strings, (4, 1))),
        "windows of 2,048 symbols, 512 apart": partial(cs.windows, text, 2_048, step=512),
        "99 shuffles of 50,000 symbols": partial(cs.significance, text[:50_000]),
    }
    print("\n| Seconds | One thread | Two | Ratio |\n|---|---|---|---|")
    for title, call in cases.items():
        one, two = least_seconds({str(n): partial(call, workers=n) for n in (1, 2)}, 5).values()
        print(f"| {title} | {one:.3f} | {two:.3f} | {one / two:.2f} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("book", type=Path, help="a long text")
    parser.add_argument("--strings", type=Path, help="an .npz of strings; by default those of a small search")
    parser.add_argument("--beside", type=Path, help="another built checkout, whose growth coder is timed too")
    options = parser.parse_args()
    book = options.book.read_bytes()
    strings = next(iter(np.load(options.strings).values())) if options.strings else evolved_strings()
    print(hardware())
    checkouts = {"the default profile": Path(__file__).parents[1]}
    whole_book(options.book, checkouts | ({"the other checkout's": options.beside} if options.beside else {}))
    assert cs.fit(book).expand() == book
    batches(np.frombuffer(book, np.uint8), strings)
    threads(np.frombuffer(book, np.uint8), strings)


if __name__ == "__main__":
    main()
