"""The paper's string experiment under the growth coder, and how each coder's winners fare under the other."""

from concurrent.futures import ProcessPoolExecutor

from paper import arguments, finish, print_comparison
from paper_strings import BEST, print_grammars

import compstruct as cs

GROWTH = cs.GrowthCoder()
SEARCHES = {  # by folder: the coder and the objective
    "compositionality": (GROWTH, "compositionality"),
    "structure": (GROWTH, "structure"),
    "paper": (None, "compositionality"),  # one seed; paper_strings.py runs all ten
}
SCORES = {
    "the growth coder's compositionality": cs.Objective(coder=GROWTH),
    "the same, over all rotations": cs.Objective(coder=GROWTH, offsets=range(128)),
    "the paper's coder's compositionality": cs.Objective(),
    "the same, over all rotations ": cs.Objective(offsets=range(128)),
    "the growth coder's model bits": cs.Objective("structure", coder=GROWTH),
}


def main() -> None:
    options = arguments(__doc__, seeds=10, generations=2_000).parse_args()
    seeds = {name: range(1 if name == "paper" else options.seeds) for name in SEARCHES}
    folders = {name: [options.out / name / f"seed-{seed}" for seed in seeds[name]] for name in SEARCHES}
    with ProcessPoolExecutor(options.processes) as pool:
        jobs = [  # seed by seed, so that an interrupted experiment has whole seeds
            pool.submit(finish, cs.StringSearch, coder, options.generations, folders[name][seed], goal, seed)
            for seed in range(options.seeds)
            for name, (coder, goal) in SEARCHES.items()
            if seed in seeds[name]
        ]
        for job in jobs:
            job.result()
    *best, [papers] = ([cs.Run.load(folder).search.top(BEST) for folder in own] for own in folders.values())

    print_comparison(
        "Score", {name: [[score(x).mean() for x in own] for own in best] for name, score in SCORES.items()}
    )
    print_grammars(best)
    print("\n| Score | The paper's coder's winners |\n|---|---|")
    for name, score in SCORES.items():
        print(f"| {name} | {score(papers).mean():.3f} |")


if __name__ == "__main__":
    main()
