"""What the benchmark scripts share."""

import importlib.util
import json
import os
import platform
import time
from collections.abc import Callable
from pathlib import Path
from types import ModuleType

import numpy as np

import compstruct as cs


def hardware() -> str:
    info = Path("/proc/cpuinfo")
    lines = info.read_text().splitlines() if info.exists() else []
    name = next((line.split(":")[1].strip() for line in lines if "model name" in line), platform.machine())
    return f"{name}, {os.cpu_count()} cores, Python {platform.python_version()}"


def print_table(header: list[str], rows: list[list[str]]) -> None:
    print()
    for row in (header, ["---"] * len(header), *rows):
        print(f"| {' | '.join(row)} |", flush=True)


def least_seconds(calls: dict[str, Callable[[], object]], repeats: int) -> dict[str, float]:
    """Each call's shortest wall time. The calls take turns, so that a noisy spell hits them alike."""
    best = dict.fromkeys(calls, float("inf"))
    for _ in range(repeats):
        for name, call in calls.items():
            start = time.perf_counter()
            call()
            best[name] = min(best[name], time.perf_counter() - start)
    return best


def load_baseline(folder: Path) -> ModuleType:
    """The baseline.py of a plain C++ scorer: `reward(strings)`, and `joins(strings)` with bits first."""
    return load_module(folder / "baseline.py")


def load_module(path: Path) -> ModuleType:
    spec = importlib.util.spec_from_file_location(path.stem, path)
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def parity_images() -> tuple[dict[str, np.ndarray], dict[str, dict]]:
    """The six parity images, and what the authors' code gives for each."""
    folder = Path(__file__).parents[1] / "tests" / "parity"
    with np.load(folder / "images.npz") as images:
        return dict(images), json.loads((folder / "images.json").read_text())


def structured_images() -> list[np.ndarray]:
    return [image for name, image in parity_images()[0].items() if name in ("rings", "cppn_a", "cppn_b")]


def varied_images(count: int) -> np.ndarray:
    """Turned and recoloured copies, so that few patches are equal and so fitted only once."""
    images, rng, copies = structured_images(), np.random.default_rng(0), []
    for i in range(count):
        image = np.rot90(images[i % len(images)], rng.integers(4))[
            :: rng.choice([1, -1]), :, rng.permutation(3)
        ]
        copies.append(np.where(rng.random(3) < 0.5, image, 3 - image))
    return np.array(copies)


def evolved_strings(count: int = 5_000, generations: int = 250) -> np.ndarray:
    """Offspring from all stages of one small run of the paper's search."""
    search, samples = cs.StringSearch.paper(population=1_000, offspring=500, seed=0), []
    for _ in range(generations):
        batch = search.ask()
        search.tell(cs.score(batch, coder="grammar"))
        samples.append(batch[: count // generations])
    return np.concatenate(samples)
