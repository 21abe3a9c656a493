"""The tile coder's speed against its targets, as Markdown tables: python benchmarks/tiles.py [--trial DIR]

Times on one thread are CPU times. Only the row on threads uses the wall clock, and it needs a quiet machine.
"""

import argparse
import os
import time
from collections.abc import Callable, Iterator
from functools import partial
from itertools import pairwise
from pathlib import Path

import numpy as np
from common import hardware, least_seconds, load_module

import compstruct as cs
from compstruct.bench.picture_families import FAMILIES, automata, pictures

TILES = cs.TileCoder()
SIDES = (64, 202, 640, 2024)  # each has ten times the pixels of the one before


def cpu_seconds(call: Callable[[], object], repeats: int = 1) -> float:
    times = []
    for _ in range(repeats):
        start = time.process_time()
        call()
        times.append(time.process_time() - start)
    return min(times)


def scoring(images: np.ndarray, workers: int = 1, coder: object = TILES) -> Callable[[], object]:
    return partial(cs.score, images, coder=coder, workers=workers)


def row(*cells: object) -> None:
    print(f"| {' | '.join(map(str, cells))} |", flush=True)


def small_images(trial: Path | None) -> None:
    images = np.concatenate([pictures(family, 20, seed=1) for family in FAMILIES])
    row("64×64 pixels", "Measured", "Target")
    row(*["---"] * 3)
    own = cpu_seconds(scoring(images), 3) / len(images)
    row(f"mean of {len(images)} pictures of {len(FAMILIES)} families", f"{own * 1e3:.2f} ms", "")
    if trial is not None:
        theirs = cpu_seconds(partial(load_module(trial / "trials.py").tiles, images), 3) / len(images)
        row("speed over a plain C++ scorer's", f"{theirs / own:.2f}×", "1× or more")
    nested = pictures("nested", 1, seed=1)
    patch = cpu_seconds(scoring(nested, coder=cs.PatchCoder(device="cpu")))
    row(
        "speed over the patch coder's, on a nested picture",
        f"{patch / cpu_seconds(scoring(nested), 3):,.0f}×",
        "",
    )

    every = [*images, *(automata(rule, 1, seed=1)[0] for rule in range(256))]
    slowest = sorted(every, key=lambda image: cpu_seconds(scoring(image[None])))[-10:]
    worst = max(cpu_seconds(scoring(image[None]), 3) for image in slowest)
    row("the slowest of those and the 256 automata", f"{worst * 1e3:.1f} ms", "20 ms or less")

    cores = os.cpu_count() or 1
    strings = np.random.default_rng(1).integers(8, size=(4_000, 128))
    calls = {f"images {n}": scoring(images, n) for n in (1, cores)}
    calls |= {f"strings {n}": scoring(strings, n, cs.GrammarCoder()) for n in (1, cores)}
    wall = least_seconds(calls, 3)
    ours, target = (wall[f"{kind} 1"] / wall[f"{kind} {cores}"] for kind in ("images", "strings"))
    row(f"speed on {cores} threads over one", f"{ours:.2f}×", f"as for strings, {target:.2f}×")


def large_grids(side: int) -> Iterator[tuple[str, np.ndarray]]:
    """Batches of one grid, so that every size pays for a new workspace."""
    rng, shape = np.random.default_rng(1), (1, side, side, 1)
    for colours in 2, 64:
        yield f"noise in {colours} colours", rng.integers(colours, size=shape, dtype=np.int32)
    for share in 0.02, 0.1, 0.25:
        yield f"{share:.0%} specks", (rng.random(shape) < share).astype(np.int32)
    rows, columns = np.indices((side, side)) % 9
    yield "wallpaper", rng.integers(4, size=(1, 9, 9, 1), dtype=np.int32)[:, rows, columns]


def growth() -> None:
    times: dict[str, list[float]] = {}
    for side in SIDES:
        for name, grids in large_grids(side):
            times.setdefault(name, []).append(cpu_seconds(scoring(grids), 2 if side == SIDES[-1] else 5))
    print("\nTen times the pixels should cost at most 16× the time.\n")
    row("Grid", *(f"{side:,}×{side:,}" for side in SIDES))
    row(*["---"] * (len(SIDES) + 1))
    for name, own in times.items():
        steps = (f"{now * 1e3:,.1f} ms, {now / before:.1f}×" for before, now in pairwise(own))
        row(name, f"{own[0] * 1e3:.2f} ms", *steps)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trial", type=Path, help="a folder whose trials.py has a C++ scorer, tiles(images)")
    trial = parser.parse_args().trial
    print(f"{hardware()}\n")
    small_images(trial)
    growth()
