"""Does each search give the profile that it was asked for? The tables of results/shapes.md.

python benchmarks/shapes.py
"""

import numpy as np
from planted import print_table

import compstruct as cs
from compstruct.runs.evolve import STRING_PRESETS

SEEDS = range(3)
OBJECTIVES = {
    "compositionality": cs.Objective(),
    "compositionality --weights 4,2,1,1,1": cs.Objective(weights=[4, 2, 1, 1, 1]),
    **{f"scale:{width}": cs.Objective("scale", width=width) for width in (8, 16, 32, 64, 128)},
    "target:0,0.6,0,0.3,0.9": cs.Objective("target", levels=[0, 0.6, 0, 0.3, 0.9]),
    "target:0.5,0,0.5,0,0.5": cs.Objective("target", levels=[0.5, 0, 0.5, 0, 0.5]),
    "accumulation": cs.Objective("accumulation"),
    "accumulation --p 0.75": cs.Objective("accumulation", p=0.75),
}


def winner(objective: cs.Objective, seed: int) -> np.ndarray:
    quick = STRING_PRESETS["quick"]
    search = cs.StringSearch(population=quick.population, offspring=quick.offspring, seed=seed)
    for _ in range(quick.generations + 1):
        search.tell(objective(search.ask()))
    return search.best


def ranges(values: np.ndarray, spec: str) -> list[str]:
    """Per column: the least and the most over the seeds."""
    ends = zip(values.min(0), values.max(0), strict=True)
    return ["–".join(dict.fromkeys(f"{end:{spec}}" for end in own)) for own in ends]


if __name__ == "__main__":
    winners = {name: [winner(objective, seed) for seed in SEEDS] for name, objective in OBJECTIVES.items()}
    print_table(
        ["`--objective`", *map(str, (8, 16, 32, 64, 128))],
        ([f"`{name}`", *ranges(cs.profiles(own).levels, ".2f")] for name, own in winners.items()),
    )
    print_table(
        ["Bits added by piece", *map(str, range(2, 9))],
        (
            [f"`{name}`", *ranges(cs.profiles(winners[name], tree=cs.ChainTree()).bits, ".0f")]
            for name in ("accumulation", "accumulation --p 0.75", "compositionality", "scale:128")
        ),
    )
