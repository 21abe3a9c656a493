"""Fuzz the kernels: python -m tests.fuzz.kernels --help.

`make sanitize` runs this on a build that stops at the first bad access. Case n is the same in every run.
"""

import argparse
import itertools
import sys
import time
import warnings
from collections import Counter
from random import Random

from .kernel_cases import WEIGHTS, never_accepted

MOST_TRIES = 300


def case_of(rng):
    return rng.choices(list(WEIGHTS), list(WEIGHTS.values()))[0]


def run_case(seed):
    rng = Random(seed)
    case = case_of(rng)
    # Said beforehand, since a sanitizer ends the process at once.
    print(f"\r--seed {seed} --count 1  {case.__name__:<20}", end="", file=sys.stderr, flush=True)
    case(rng)
    return case.__name__


def require_acceptance(case, first_seed):
    """Fail if some kind of this case's input is refused every time. A short run gets further tries first."""
    seeds = (seed for seed in itertools.count(first_seed) if case_of(Random(seed)) is case)
    for seed in itertools.islice(seeds, MOST_TRIES):
        if not never_accepted(case):
            return
        run_case(seed)
    if names := never_accepted(case):
        raise AssertionError(f"every case was refused, so no kernel was reached, in: {', '.join(names)}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0, help="of the first case; the others count on from it")
    limit = parser.add_mutually_exclusive_group()
    limit.add_argument("--seconds", type=float, default=60, help="start no case after this long (default 60)")
    limit.add_argument("--count", type=int, help="run this many cases instead")
    options = parser.parse_args()
    warnings.simplefilter("error")

    done, deadline = Counter(), time.monotonic() + options.seconds
    for seed in itertools.islice(itertools.count(options.seed), options.count):
        if options.count is None and time.monotonic() > deadline:
            break
        done[run_case(seed)] += 1
    if options.count != 1:  # a single case is a replay
        for case in WEIGHTS:
            require_acceptance(case, options.seed + done.total())
    print(f"\n{done.total():,} cases passed: " + ", ".join(f"{n:,} {name}" for name, n in done.most_common()))


if __name__ == "__main__":
    main()
