"""The paper's image experiment, by default scaled down: both objectives, and the CPPNs that each gives."""

from dataclasses import replace
from functools import partial

import numpy as np
from paper import arguments, finished_runs, print_comparison, save_galleries

import compstruct as cs

LAST = 0.1  # of the generations; the mean over them is a seed's value
SMALL_SIZE, SMALL_CODER = 32, cs.PatchCoder(width=16, learning_rate=0.01)


def main() -> None:
    parser = arguments(__doc__, seeds=5, generations=350)
    parser.add_argument("--full", action="store_true", help="the paper's size, population and coder")
    options = parser.parse_args()
    if options.full:
        runs = finished_runs(options, cs.ImageSearch, cs.PatchCoder())
    else:
        small = partial(cs.ImageSearch, size=SMALL_SIZE, population=64)
        runs = finished_runs(options, small, SMALL_CODER)

    last = [[run.history[-max(1, round(LAST * run.generation)) :] for run in own] for own in runs.values()]
    for kind, title in ("mean", "Population's mean"), ("max", "Population's maximum"):
        print_comparison(
            title,
            {
                name: [[rows[f"{kind}_{name}"].mean() for rows in own] for own in last]
                for name in cs.CPPNStatistics._fields
            },
        )
    save_galleries(runs, options.out / "paper-images.png", each=2, height=9.2)

    genomes = [[run.winners[0].genome for run in own] for own in runs.values()]
    if not options.full:
        compare_winners("Winners under the search's coder", genomes, SMALL_SIZE, SMALL_CODER, seeds=5)
    compare_winners("Winners at 64×64, under the paper's coder", genomes, 64, cs.PatchCoder(), seeds=2)


def compare_winners(
    title: str, genomes: list[list[cs.CPPN]], size: int, coder: cs.PatchCoder, *, seeds: int
) -> None:
    """Under seeds of the coder that neither the search nor its choice of winners has seen."""
    images = [[genome.render(size) for genome in own] for own in genomes]
    profiles = [[cs.profiles(own, coder=replace(coder, seed=n)) for n in range(seeds)] for own in images]
    print_comparison(
        title,
        {
            name: [np.mean([getattr(seed, field) for seed in own], axis=0) for own in profiles]
            for name, field in {"compositionality": "score", "structure": "model_bits"}.items()
        },
    )


if __name__ == "__main__":
    main()
