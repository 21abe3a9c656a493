"""What each part of the grid search adds, over five seeds: python benchmarks/grids.py DIR [--figures DIR]

It prints a Markdown table. The runs are kept in DIR, and a second call goes on from there. The defaults of
`compstruct evolve grids` were chosen on seeds 100 to 107.
"""

import argparse
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
from common import hardware
from matplotlib.figure import Figure

import compstruct as cs
from compstruct.io.raster import colours_of
from compstruct.runs.evolve import DEMO_GRID, GRID_GENERATIONS, GRID_OBJECTIVE

SEEDS = range(5)
TILES = cs.TileCoder()
DEFAULT = cs.Objective(coder=TILES, **GRID_OBJECTIVE)
BASIC = {"redraw": 25, "paint": 20, "copy": 27.5, "fold": 27.5}
SHIFT = 11  # pixels; no search has this among its offsets


class Setting(NamedTuple):
    objective: Callable[[np.ndarray], np.ndarray]
    mutations: dict[str, float] | None = None


def indifferent(grids: np.ndarray) -> np.ndarray:
    """Among equals the young survive, so the search drifts."""
    return np.zeros(len(grids))


SETTINGS = {
    "default": Setting(DEFAULT),
    "structure, the control": Setting(cs.Objective("structure", coder=TILES)),
    "no selection": Setting(indifferent),
    "basic mutations, plain score": Setting(cs.Objective(coder=TILES), BASIC),
    "basic mutations": Setting(DEFAULT, BASIC),
    "not per bit": Setting(replace(DEFAULT, per_bit=None)),
    "p = 0.75": Setting(replace(DEFAULT, p=0.75)),
    "offsets 0 and 5": Setting(replace(DEFAULT, offsets=(0, 5))),
}


def winner(folder: Path, setting: Setting, seed: int) -> np.ndarray:
    if (folder / "run.json").exists():
        return cs.resume(folder, objective=setting.objective).best
    search = cs.GridSearch(mutations=setting.mutations, seed=seed)
    return cs.evolve(search, setting.objective, generations=GRID_GENERATIONS, out=folder).best


def depth(rules: list[cs.JoinedRule]) -> int:
    """The longest chain of motifs in which each holds two uses or more of the next."""
    known: list[tuple[np.ndarray, int]] = []
    for rule in sorted(rules, key=lambda rule: rule.text.size):
        low, high = rule.spans[:, None, ::2], rule.spans[:, None, 1::2]
        held = (
            own
            for uses, own in known
            if ((low <= uses[:, ::2]) & (uses[:, 1::2] <= high)).all(axis=2).sum(axis=1).max() >= 2
        )
        known.append((rule.spans, 1 + max(held, default=0)))
    return max((own for _, own in known), default=0)


def measures(grid: np.ndarray) -> dict[str, float]:
    """All are at the usual p of 0.75, whatever the search used."""
    profile = cs.profile(grid, coder=TILES)
    rules = [rule for join in profile.joins for rule in join.rules if rule.bits]
    total = profile.model_bits + profile.data_bits
    shifted, turned = cs.score([np.roll(grid, SHIFT, axis=(0, 1)), np.rot90(grid)], coder=TILES)
    return {
        "Score": profile.score,
        "Shifted": shifted,
        "Turned": turned,
        "Motifs": len(rules),
        "Depth": depth(rules),
        "Total bits": total,
        "Data bits": profile.data_bits,
    }


def mean_and_sd(values: np.ndarray, spec: str) -> str:
    return format(values.mean(), spec) + (f" ± {values.std(ddof=1):{spec}}" if len(values) > 1 else "")


def print_table(winners: dict[str, list[np.ndarray]]) -> None:
    formats = [".3f", ".3f", ".3f", ".0f", ".1f", ",.0f", ",.0f"]
    for n, (name, grids) in enumerate(winners.items()):
        rows = [measures(grid) for grid in grids]
        if n == 0:
            print(f"| Search | Seeds | {' | '.join(rows[0])} |\n{'| --- ' * (len(formats) + 2)}|")
        columns = np.array([list(row.values()) for row in rows]).T
        cells = map(mean_and_sd, columns, formats)
        print(f"| {name} | {len(grids)} | {' | '.join(cells)} |")


def draw_gallery(winners: dict[str, list[np.ndarray]], path: Path) -> None:
    figure = Figure(figsize=(2 * len(SEEDS), 2 * len(winners)), layout="constrained")
    for axes, (name, grids) in zip(figure.subplots(len(winners), len(SEEDS)), winners.items(), strict=True):
        for ax, grid in zip(axes, grids, strict=False):
            ax.imshow(colours_of(grid), interpolation="none")
            ax.set(xticks=[], yticks=[])
        for ax in axes[len(grids) :]:
            ax.set_axis_off()
        axes[0].set_ylabel(name, size=9)
    for ax, seed in zip(figure.axes, SEEDS, strict=False):
        ax.set_title(f"seed {seed}", size=9)
    figure.savefig(path, dpi=110)


def draw_example(grid: np.ndarray, path: Path) -> None:
    """The winner, and beside it the motifs that the coder finds in it."""
    figure = Figure(figsize=(10, 4.2), layout="constrained")
    whole, motifs = figure.subplots(1, 2, width_ratios=[1, 1.3])
    whole.imshow(colours_of(grid), interpolation="none")
    whole.set_axis_off()
    cs.plot_motifs(cs.profile(grid, coder=TILES), count=6, ax=motifs)
    figure.savefig(path, dpi=130)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("runs", type=Path, metavar="DIR")
    parser.add_argument("--figures", type=Path, metavar="DIR", help="for grids.png and grids-gallery.png")
    parser.add_argument(
        "--variant-seeds", type=int, choices=range(1, 6), default=5, help="for all but the first three rows"
    )
    arguments = parser.parse_args()
    rows = list(enumerate(SETTINGS))
    order = [(row, seed) for seed in SEEDS for row in rows[:3]]
    order += [(row, seed) for seed in SEEDS[: arguments.variant_seeds] for row in rows[3:]]
    found: dict[str, list[np.ndarray]] = {name: [] for name in SETTINGS}
    for (n, name), seed in order:
        found[name].append(winner(arguments.runs / f"{n}-seed-{seed}", SETTINGS[name], seed))
    print(f"{hardware()}. Mean ± sd of the winners after {GRID_GENERATIONS} generations.\n")
    print_table(found)
    if arguments.figures:
        draw_gallery(found, arguments.figures / "grids-gallery.png")
        draw_example(found["default"][DEMO_GRID["seed"]], arguments.figures / "grids.png")
