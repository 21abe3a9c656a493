"""Does each search give the profile that it was asked for? The tables of results/shapes.md.

python benchmarks/shapes.py
"""

from functools import partial

import numpy as np
from planted import print_table

import compstruct as cs
from compstruct.runs.evolve import STRING_CODER, STRING_PRESETS

SEEDS = range(3)
goal = partial(cs.Objective, coder=STRING_CODER)
profiles = partial(cs.profiles, coder=STRING_CODER)
OBJECTIVES = {
    "compositionality": goal(),
    "compositionality --weights 4,2,1,1,1": goal(weights=[4, 2, 1, 1, 1]),
    **{f"scale:{width}": goal("scale", width=width) for width in (8, 16, 32, 64, 128)},
    "target:0,0.6,0,0.3,0.9": goal("target", levels=[0, 0.6, 0, 0.3, 0.9]),
    "target:0.5,0,0.5,0,0.5": goal("target", levels=[0.5, 0, 0.5, 0, 0.5]),
    "accumulation": goal("accumulation"),
    "accumulation --p 0.75": goal("accumulation", p=0.75),
}


def winner(objective: cs.Objective, seed: int) -> np.ndarray:
    generations = STRING_PRESETS["quick"].generations
    return cs.evolve(cs.StringSearch(seed=seed), objective, generations=generations).best


def ranges(values: np.ndarray, spec: str) -> list[str]:
    """Per column: the least and the most over the seeds."""
    ends = zip(values.min(0), values.max(0), strict=True)
    return ["–".join(dict.fromkeys(f"{end:{spec}}" for end in own)) for own in ends]


if __name__ == "__main__":
    winners = {name: [winner(objective, seed) for seed in SEEDS] for name, objective in OBJECTIVES.items()}
    print_table(
        ["`--objective`", *map(str, (8, 16, 32, 64, 128))],
        ([f"`{name}`", *ranges(profiles(own).levels, ".2f")] for name, own in winners.items()),
    )
    print_table(
        ["Bits added by piece", *map(str, range(2, 9))],
        (
            [f"`{name}`", *ranges(profiles(winners[name], tree=cs.ChainTree()).bits, ".0f")]
            for name in ("accumulation", "accumulation --p 0.75", "compositionality", "scale:128")
        ),
    )
