"""The CPPN renderer against neat-python's own network: the same pixels, and how much sooner.

Run it from the repository's root, as ``python benchmarks/render.py``.
"""

import sys
from pathlib import Path

import numpy as np
from common import hardware, least_seconds

from compstruct.search.cppn import render_all

sys.path.insert(0, str(Path(__file__).parents[1]))
from tests.naive import cppn as naive
from tests.search.grown import grown

SIDE, POPULATION, INTENSITIES = 64, 24, 4
TARGET = 100


def compare(generations: int) -> float:
    """Print a row of the table, and return its speed-up."""
    generation = grown(POPULATION, generations)
    cppns = generation.cppns()

    def theirs() -> np.ndarray:
        outputs = [naive.render(genome, SIDE, SIDE) for genome in generation.genomes.values()]
        return naive.quantise(np.array(outputs), INTENSITIES)

    def ours() -> np.ndarray:
        return render_all(cppns, SIDE, SIDE, INTENSITIES)

    np.testing.assert_array_equal(ours(), theirs())
    slow, fast = least_seconds({"theirs": theirs, "ours": ours}, repeats=3).values()
    nodes = np.mean([len(cppn.nodes) for cppn in cppns])
    milliseconds = " | ".join(f"{1000 * seconds / POPULATION:.3g}" for seconds in (slow, fast))
    print(f"| {generations} | {nodes:.0f} | {milliseconds} | {slow / fast:.0f}× |")
    return slow / fast


def main() -> None:
    print(f"{hardware()}; one thread, {POPULATION} images of {SIDE}×{SIDE}\n")
    print("| Generation | Mean nodes | neat-python, ms an image | compstruct, ms an image | Speed-up |")
    print("|---|---|---|---|---|")
    if min([compare(generations) for generations in (0, 20, 80)]) < TARGET:
        sys.exit(f"below the target of {TARGET}×")


if __name__ == "__main__":
    main()
