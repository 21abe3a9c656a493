"""The paper's string experiment under the default search and score: the tables of results/bred_strings.md."""

from functools import partial

import numpy as np
from paper import arguments, finished_runs, print_comparison, save_galleries
from paper_strings import BEST, print_grammars

import compstruct as cs
from compstruct.runs.evolve import STRING_CODER


def main() -> None:
    parser = arguments(__doc__, seeds=10, generations=1_000)
    parser.add_argument("--length", type=int, default=128)
    options = parser.parse_args()
    runs = finished_runs(options, partial(cs.StringSearch, length=options.length), STRING_CODER)
    winners = [np.array([run.best for run in own]) for own in runs.values()]

    scores = {
        "compositionality": cs.Objective(coder=STRING_CODER),
        "the same, over all rotations": cs.Objective(coder=STRING_CODER, offsets=range(options.length)),
        "the default score, which counts each rule once": cs.Objective(),
        "the paper's score": cs.Objective(coder="grammar"),
        "structure: the root's model bits": cs.Objective("structure", coder=STRING_CODER),
    }
    print_comparison("Score", {name: [score(own) for own in winners] for name, score in scores.items()})
    print_grammars([[run.search.top(BEST) for run in own] for own in runs.values()])
    save_galleries(runs, options.out / "bred-strings.png", each=1, height=9.2)


if __name__ == "__main__":
    main()
