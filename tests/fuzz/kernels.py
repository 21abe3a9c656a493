"""Fuzz the five kernels through the public API: python -m tests.fuzz.kernels --help.

`make sanitize` runs this on a build that stops at the first bad access. Case n is the same in every run.
"""

import argparse
import itertools
import sys
import time
import warnings
from collections import Counter
from random import Random

from .kernel_cases import WEIGHTS


def run_case(seed):
    rng = Random(seed)
    [case] = rng.choices(list(WEIGHTS), list(WEIGHTS.values()))
    # Said beforehand, since a sanitizer ends the process at once.
    print(f"\r--seed {seed} --count 1  {case.__name__:<20}", end="", file=sys.stderr, flush=True)
    case(rng)
    return case.__name__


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
    print(f"\n{done.total():,} cases passed: " + ", ".join(f"{n:,} {name}" for name, n in done.most_common()))


if __name__ == "__main__":
    main()
