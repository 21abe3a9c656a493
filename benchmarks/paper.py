"""What the two reproductions of the paper share: running their searches, and comparing the objectives."""

import argparse
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from scipy.stats import permutation_test

import compstruct as cs

OBJECTIVES = ("compositionality", "structure")

NewSearch = Callable[..., cs.StringSearch | cs.ImageSearch]


def arguments(description: str, *, seeds: int, generations: int) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("out", type=Path, help="a folder for the runs and figures; runs in it are continued")
    parser.add_argument("--seeds", type=int, default=seeds)
    parser.add_argument("--generations", type=int, default=generations)
    parser.add_argument("--processes", type=int, default=2, help="searches at a time, on one thread each")
    return parser


def finished_runs(
    options: argparse.Namespace, new_search: NewSearch, coder: cs.Coder | str
) -> dict[str, list[cs.Run]]:
    """Each objective's runs, by seed. Saved ones are continued, so a second call only reads them."""
    seeds = range(options.seeds)
    folders = {name: [options.out / name / f"seed-{seed}" for seed in seeds] for name in OBJECTIVES}
    continued = partial(finish, new_search, coder, options.generations)
    with ProcessPoolExecutor(options.processes) as pool:
        jobs = [
            pool.submit(continued, folders[name][seed], name, seed) for name in OBJECTIVES for seed in seeds
        ]
        for job in jobs:
            job.result()
    return {name: [cs.Run.load(folder) for folder in own] for name, own in folders.items()}


def finish(
    new_search: NewSearch, coder: cs.Coder | str, generations: int, folder: Path, name: str, seed: int
) -> None:
    """Run one search to its last generation, or continue the one in the folder."""
    if (folder / "run.json").exists():
        cs.resume(folder, generations=generations, workers=1)
    else:
        objective = cs.Objective(name, coder=coder, workers=1)
        cs.evolve(new_search(seed=seed), objective, generations=generations, out=folder)


def print_comparison(title: str, rows: dict[str, Sequence[np.ndarray]]) -> None:
    """Each row has each objective's value under every seed. p is that of a two-sided permutation test."""
    print(f"\n| {title} | {' | '.join(f'For {name}' for name in OBJECTIVES)} | p |\n|---|---|---|---|")
    for name, samples in rows.items():
        if len(samples[0]) == 1:
            print(f"| {name} | {' | '.join(f'{own[0]:.3g}' for own in samples)} | one seed |")
            continue
        exact = permutation_test(
            samples, _difference, n_resamples=200_000, vectorized=True, batch=10_000, rng=0
        )
        decimals = max(0, 2 - int(np.floor(np.log10(max(np.mean(own) for own in samples) or 1))))
        cells = (f"{np.mean(own):,.{decimals}f} ± {np.std(own, ddof=1):,.{decimals}f}" for own in samples)
        print(f"| {name} | {' | '.join(cells)} | {exact.pvalue:.2g} |")


def _difference(first: np.ndarray, second: np.ndarray, axis: int) -> np.ndarray:
    return first.mean(axis=axis) - second.mean(axis=axis)


def save_galleries(runs: dict[str, list[cs.Run]], path: Path, *, each: int, height: float) -> None:
    figure = Figure(figsize=(10, height), layout="constrained")
    for ax, (name, own) in zip(figure.subplots(len(runs)), runs.items(), strict=True):
        cs.plot_gallery(own, each=each, ax=ax).set_title(f"Evolved for {name}", loc="left")
    figure.savefig(path, dpi=150)
