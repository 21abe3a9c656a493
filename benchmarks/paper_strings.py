"""The paper's string experiment: both objectives at its settings, and the grammars that each gives."""

import numpy as np
from paper import arguments, finished_runs, print_comparison, save_galleries

import compstruct as cs

BEST = 100  # strings of each run; their mean is that seed's value
GRAMMARS = {"Plain grammar": cs.GrammarCoder(plain=True), "MDL grammar": cs.GrammarCoder()}
STATISTICS = {
    "mean depth": "mean_depth",
    "rules": "rules",
    "mean expansion length": "mean_length",
    "mean body length": "mean_body_length",
}


def main() -> None:
    options = arguments(__doc__, seeds=10, generations=2_000).parse_args()
    runs = finished_runs(options, cs.StringSearch.paper, "grammar")
    best = [[run.search.top(BEST) for run in own] for own in runs.values()]

    scores = {
        "compositionality": cs.Objective(coder="grammar"),
        "the same, over all rotations": cs.Objective(coder="grammar", offsets=range(128)),
        "structure: the root's model bits": cs.Objective("structure", coder="grammar"),
    }
    print_comparison(
        "Score",
        {name: [[score(x).mean() for x in own] for own in best] for name, score in scores.items()},
    )
    print_grammars(best)
    save_galleries(runs, options.out / "paper-strings.png", each=1, height=9.2)


def print_grammars(best: list[list[np.ndarray]]) -> None:
    """`best` has the best strings of each seed, for compositionality and for structure."""
    for title, coder in GRAMMARS.items():
        fits = [[[cs.fit(x, coder=coder).statistics for x in top] for top in own] for own in best]
        print_comparison(
            title,
            {
                name: [[np.mean([getattr(fit, field) for fit in top]) for top in own] for own in fits]
                for name, field in STATISTICS.items()
            }
            | {"mean body length, winners alone": [[top[0].mean_body_length for top in own] for own in fits]},
        )


if __name__ == "__main__":
    main()
