"""What the default string search reaches under the paper's coder, and where its time goes on one thread."""

import argparse
import time
from collections import Counter

import numpy as np
from common import hardware

import compstruct as cs

EVALUATIONS = (10_000, 30_000, 100_000)


def timed_search(objective: cs.Objective, seed: int, seconds: Counter) -> list[float]:
    """The best score after each number of evaluations. Each step's CPU time is added to `seconds`."""
    search, scored, reached = cs.StringSearch(seed=seed), 0, []
    while scored < EVALUATIONS[-1]:
        times = [time.process_time()]
        batch = search.ask()
        times.append(time.process_time())
        rewards = objective(batch)
        times.append(time.process_time())
        search.tell(rewards)
        times.append(time.process_time())
        seconds.update(dict(zip(["breeding", "scoring", "selection"], np.diff(times), strict=True)))
        scored += len(batch)
        if scored in EVALUATIONS:
            reached.append(search.best_score)

    start = time.process_time()
    run = cs.evolve(cs.StringSearch(seed=seed), objective, generations=search.generation)
    seconds["the same search by cs.evolve"] += time.process_time() - start
    assert run.best_score == search.best_score
    return reached


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=10)
    parser.add_argument("--coder", default="grammar")
    options = parser.parse_args()
    objective, seconds = cs.Objective(coder=options.coder, workers=1), Counter()
    reached = np.array([timed_search(objective, seed, seconds) for seed in range(options.seeds)])

    print("| Evaluations | Mean score | Least | Most |\n|---|---|---|---|")
    for count, own in zip(EVALUATIONS, reached.T, strict=True):
        print(f"| {count:,} | {own.mean():.3f} | {own.min():.3f} | {own.max():.3f} |")
    print(f"\n{hardware()}\n\n| | CPU µs a string | × scoring |\n|---|---|---|")
    for step, spent in seconds.items():
        each = spent / options.seeds / EVALUATIONS[-1] * 1e6
        print(f"| {step} | {each:.1f} | {spent / seconds['scoring']:.2f} |")


if __name__ == "__main__":
    main()
