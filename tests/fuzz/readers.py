"""Fuzz the file readers: python -m tests.fuzz.readers --seconds 60 --seed 0

Any input must give a right result, or a ValueError that names the cause. Each kind of fault is printed
once, with the arguments that repeat it and leave its files to look at.

resealed_images still finds faults while breeding: NEAT's species and disabled genes are guarded by the
checkpoint's checksum alone, which those cases make good.
"""

import argparse
import resource
import signal
import sys
import time
import traceback
import warnings
from collections import Counter
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory, mkdtemp

from tests.fuzz import folders, inputs, stored

CASES = {case.__name__: case for case in [*inputs.CASES, *stored.CASES, *folders.CASES, *folders.IMAGE_CASES]}
MOST_SECONDS = 3  # of CPU time in a case, except each reader's first, which imports and compiles
MOST_BYTES = 3 * 2**30


class Hang(BaseException):
    """Not an Exception, which a reader might catch."""


def run_case(name, seed, number, folder):
    CASES[name](Random(f"{name} {seed} {number}"), Path(folder))


def _hang(*_):
    raise Hang


def _fault(name, seed, number):
    """What went wrong and where, if anything did."""
    with TemporaryDirectory() as folder:
        signal.setitimer(signal.ITIMER_PROF, MOST_SECONDS if number else 120)
        try:
            run_case(name, seed, number, folder)
        except (Exception, Hang) as error:
            frames = traceback.extract_tb(error.__traceback__)
            own = [frame for frame in frames if "site-packages" not in frame.filename]
            last = [frame for frame in own if "compstruct" in frame.filename or "fuzz" in frame.filename][-1]
            return f"{type(error).__name__} at {Path(last.filename).name}:{last.lineno}", ascii(str(error))[
                :200
            ]
        finally:
            signal.setitimer(signal.ITIMER_PROF, 0)
    return None


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=60, help="CPU time, shared equally by the readers")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--only", nargs="+", choices=CASES, default=list(CASES), metavar="NAME")
    parser.add_argument("--case", type=int, help="repeat this case alone")
    arguments = parser.parse_args()
    warnings.simplefilter("error")
    resource.setrlimit(resource.RLIMIT_DATA, (MOST_BYTES, MOST_BYTES))
    signal.signal(signal.SIGPROF, _hang)
    if arguments.case is not None:
        print(f"its files are in {(folder := mkdtemp())}")
        return run_case(arguments.only[0], arguments.seed, arguments.case, folder)

    faults = Counter()
    for name in arguments.only:
        number, before, end = 0, faults.total(), float("inf")
        while time.process_time() < end:
            if fault := _fault(name, arguments.seed, number):
                faults[name, fault[0]] += 1
                if faults[name, fault[0]] == 1:
                    print(f"  --seed {arguments.seed} --only {name} --case {number}:", *fault, flush=True)
            if not number:
                end = time.process_time() + arguments.seconds / len(arguments.only)
            number += 1
        print(f"{name}: {number:,} cases, {faults.total() - before:,} faults", flush=True)
    return int(bool(faults))


if __name__ == "__main__":
    sys.exit(main())
