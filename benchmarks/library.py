"""Time the library coder: beside Stitch on corpora of s-expressions, on a package, and as its input grows.

It needs `pip install stitch_core`. A corpus is a JSON list of s-expressions.
"""

import argparse
import importlib
import json
import re
import subprocess
import sys
import time
from collections import Counter
from functools import partial
from pathlib import Path
from random import Random

import numpy as np
import stitch_core
from common import hardware, least_seconds

import compstruct as cs
from compstruct.core.program import codes_with_arities

_CALL = "(set (at row i) (max 0 (f x)))"
_SHAPES = {
    "one call, as many trees": lambda n: [_CALL] * (n // 9),
    "one call, in one list": lambda n: f"(do {_CALL * (n // 10)})",
    "one tree, nested to the left": lambda n: "(+ " * (n // 2) + "x" + " 1)" * (n // 2),
    "the same, with distinct leaves": lambda n: (
        "(+ " * (n // 2) + "x" + "".join(f" {i})" for i in range(n // 2))
    ),
    "one tree, nested to the right": lambda n: "(cons (f x) " * (n // 3) + "end" + ")" * (n // 3),
}
_PACKAGE = """
import resource, sys, time, pathlib, compstruct as cs
sources = [path.read_bytes() for path in sorted(pathlib.Path(sys.argv[1]).rglob("*.py"))]
programs = list(map(cs.Program.from_python, sources))
read = time.process_time()
found = cs.profile(cs.Collection(programs), workers=1)
print(sum(source.count(b"\\n") for source in sources), sum(map(len, programs)), len(found.patterns))
print(read, time.process_time(), resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024)
"""


def stitch_bits(result: stitch_core.CompressionResult) -> float:
    """Stitch's library and programs under our code, but for arities, which tell no symbols apart here."""
    counts = Counter(abstraction.name for abstraction in result.abstractions)
    for line in [*result.rewritten, *(abstraction.body for abstraction in result.abstractions)]:
        words = re.findall(r"[^\s()]+", line)
        numbers = {word: k for k, word in enumerate(dict.fromkeys(w for w in words if w[0] == "#"))}
        counts.update(numbers.get(word, word) for word in words)
        counts.update({"#": len(numbers)} | dict.fromkeys(numbers.values(), -1))  # first uses are one symbol
    each = np.array(list((+counts).values()))
    return float((each * np.log2(each.sum() / each)).sum())


def corpora(paths: list[Path], trial: Path | None) -> None:
    columns = ["Corpus", "Nodes", "Bits", "Seconds", "With reading", "Stitch's bits", "Stitch's seconds"]
    columns += ["The trial's bits", "The trial's seconds"] * bool(trial)
    print(f"\n| {' | '.join(columns)} |\n{'|---' * len(columns)}|")
    for path in paths:
        trees = json.loads(path.read_text())
        codes = codes_with_arities(cs.Program.from_sexprs(trees))
        calls = {
            "fit": lambda codes=codes: cs.LibraryCoder().fit([codes])[0],
            "read": lambda trees=trees: cs.fit(cs.Program.from_sexprs(trees)),
        }
        if trial:
            sys.path.insert(0, str(trial))
            module = importlib.import_module("library_scales")
            calls["trial"] = partial(module.fit, module.library.read([path]))
        models = {name: call() for name, call in calls.items()}
        assert np.array_equal(models["fit"].expand(), codes)
        bits = {name: model.model_bits + model.data_bits for name, model in models.items()}
        seconds, start = least_seconds(calls, 3), time.perf_counter()
        stitched = stitch_core.compress(trees, iterations=1_000, max_arity=3, threads=1, silent=True)
        row = [
            path.stem,
            f"{len(codes):,}",
            f"{bits['fit']:,.0f}",
            f"{seconds['fit']:.3f}",
            f"{seconds['read']:.3f}",
        ]
        stitch_seconds = time.perf_counter() - start
        row += [f"{stitch_bits(stitched):,.0f}", f"{stitch_seconds:.2f}"]
        row += [f"{bits['trial']:,.0f}", f"{seconds['trial']:.3f}"] if trial else []
        print(f"| {' | '.join(row)} |", flush=True)


def package(folder: Path) -> None:
    """In a process of its own, so that its peak memory can be read."""
    printed = subprocess.check_output([sys.executable, "-c", _PACKAGE, folder])
    lines, nodes, rules, read, seconds, peak = map(float, printed.split())
    print("\n| Package | Lines | Nodes | Rules | CPU seconds to start and read | In all | Peak MiB |")
    print(f"{'|---' * 7}|\n| {folder.name} | {lines:,.0f} | {nodes:,.0f} | {rules:,.0f} ", end="")
    print(f"| {read:.1f} | {seconds:.1f} | {peak:.0f} |", flush=True)


def scaling() -> None:
    """The deep trees stop short of the limit on nesting."""
    print("\n| Shape | Nodes | Seconds to read and profile | Against a tenth | To fit | Against a tenth |")
    print(f"{'|---' * 6}|")
    for name, make in _SHAPES.items():
        most, calls = 1_000_000 if "call" in name else 190_000, {}
        for size in most // 10, most:
            codes = codes_with_arities(cs.Program.from_sexprs(text := make(size)))
            calls[size, "all"] = lambda text=text: cs.profile(cs.Program.from_sexprs(text), workers=1)
            calls[size, "fit"] = partial(cs.LibraryCoder().fit, [codes])
        small, small_fit, large, large_fit = least_seconds(calls, 3).values()
        ratios = f"{large:.3f} | {large / small:.1f} | {large_fit:.3f} | {large_fit / small_fit:.1f}"
        print(f"| {name} | {len(codes):,} | {ratios} |", flush=True)


def expression(rng: Random, depth: int, made: list[object]) -> object:
    """A random tree that sometimes copies an earlier subtree, as crossover does."""
    if not depth or rng.random() < 0.15:
        return rng.choice(made if made and rng.random() < 0.5 else "xyz01")
    made.append(tree := (rng.choice("+-*/"), *(expression(rng, depth - 1, made) for _ in range(2))))
    return tree


def batch() -> None:
    programs = [cs.Program.from_sexprs([expression(Random(seed), 6, [])]) for seed in range(5_000)]
    [seconds] = least_seconds({"score": partial(cs.score, programs, workers=1)}, 3).values()
    nodes = np.mean(list(map(len, programs)))
    print(f"\n5,000 trees, of {nodes:.0f} nodes on average: {200 * seconds:.0f} µs each on one thread.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path, nargs="*")
    parser.add_argument("--package", type=Path, help="a folder of Python source")
    parser.add_argument(
        "--trial", type=Path, help="a folder with library_scales.py, a plain C++ coder's wrapper"
    )
    options = parser.parse_args()
    print(hardware())
    if options.package:  # first, since a child's peak memory starts at its parent's
        package(options.package)
    scaling()
    batch()
    corpora(options.corpora, options.trial)


if __name__ == "__main__":
    main()
