"""The paper's image experiment, by default scaled down: both objectives, and the CPPNs that each gives."""

from functools import partial

import numpy as np
from paper import arguments, finished_runs, print_comparison, save_galleries

import compstruct as cs

LAST = 0.1  # of the generations; the mean over them is a seed's value
PAPER_SEEDS = 2  # under which the paper's coder scores each winner


def main() -> None:
    parser = arguments(__doc__, seeds=5, generations=200)
    parser.add_argument("--full", action="store_true", help="the paper's size, population and coder")
    options = parser.parse_args()
    if options.full:
        runs = finished_runs(options, cs.ImageSearch, cs.PatchCoder())
    else:
        small = partial(cs.ImageSearch, size=32, population=64)
        runs = finished_runs(options, small, cs.PatchCoder(width=16, learning_rate=0.01))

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

    winners = [[run.winners[0].genome.render(64) for run in own] for own in runs.values()]
    coders = [cs.PatchCoder(seed=seed) for seed in range(PAPER_SEEDS)]
    profiles = [[cs.profiles(own, coder=coder) for coder in coders] for own in winners]
    print_comparison(
        "Winners at 64×64, under the paper's coder",
        {
            name: [np.mean([getattr(seed, field) for seed in own], axis=0) for own in profiles]
            for name, field in {"compositionality": "score", "structure": "model_bits"}.items()
        },
    )


if __name__ == "__main__":
    main()
