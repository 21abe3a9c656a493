"""Compare today's speed with that of an earlier commit, after checking that the answers are the same.

Each version runs in a process of its own, and the two take turns, so that a noisy spell hits them alike.
A figure is the least CPU time of several repeats.
"""

import argparse
import json
import multiprocessing
import os
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch

import numpy as np
from common import evolved_strings, hardware, parity_images
from long_sequences import words

import compstruct as cs
from compstruct.coders.patch import _kernel as patch_kernel

RELEASE = "9fc7f09"
ROOT = Path(__file__).resolve().parents[1]


class Case(NamedTuple):
    title: str
    inputs: Callable[[argparse.Namespace], object]
    """Makes the input once, with today's code. Both versions get a copy."""
    run: Callable[[object], object]
    """The timed call. It returns its answer as numbers, or as lists and arrays of them."""
    repeats: int = 7
    check: Callable[[object, object], None] = np.testing.assert_equal
    """Raises unless today's answer, which comes first, agrees with the earlier one."""
    run_earlier: Callable[[object], object] | None = None
    """What the earlier commit runs instead, if it lacks an option that `run` uses."""


@cache
def search_strings() -> np.ndarray:
    return evolved_strings()


def parity_strings() -> np.ndarray:
    lines = (ROOT / "tests" / "parity" / "strings.jsonl").read_text().splitlines()
    return np.array([list(map(int, json.loads(line)["text"])) for line in lines])


def book(options: argparse.Namespace) -> bytes:
    return options.book.read_bytes() if options.book else words(768_771).tobytes()


def score_batch(strings: np.ndarray) -> object:
    return cs.score(strings, workers=1)


def score_singly(strings: np.ndarray) -> object:
    return [cs.score([string])[0] for string in strings]


def score_decodably(strings: np.ndarray) -> object:
    return cs.score(strings, coder=cs.DecodableCoder(), workers=1)


def profile_decodably(text: bytes) -> object:
    return cs.profile(text, coder=cs.DecodableCoder(), workers=1).bits


def fit(text: bytes) -> object:
    grammar = cs.fit(text)
    return grammar.gains, grammar.model_bits, grammar.data_bits


def cppn_image(_: argparse.Namespace) -> np.ndarray:
    return parity_images()[0]["cppn_b"]


def profile_image(image: np.ndarray, **settings: str) -> object:
    found = cs.profile(image, coder=cs.PatchCoder(device="cpu", **settings), workers=1)
    return found.score, found.model_bits, found.data_bits, found.bits


def within_rounding(answer: tuple, expected: tuple) -> None:
    """Training amplifies rounding. image_parity.py holds bf16 to the same bound over several seeds."""
    np.testing.assert_allclose(answer[:2], expected[:2], rtol=0.15)


def python(arguments: list[str]) -> bytes:
    """What a fresh interpreter prints. It starts in the folder of this version, and so imports it."""
    return subprocess.check_output([sys.executable, *arguments], cwd=Path(cs.__file__).parents[1])


def prints_usage(arguments: list[str]) -> bool:
    return b"usage" in python(arguments).lower()


FIRST_SCORE = "import compstruct as cs; print(cs.score(['abcdabcd' * 16]).tolist())"

CASES = {
    "score": Case("`cs.score`, 5,000 evolved strings", lambda _: search_strings(), score_batch, 15),
    "parity": Case("`cs.score`, the 200 parity strings", lambda _: parity_strings(), score_batch, 50),
    "single": Case("one evolved string per call", lambda _: search_strings()[::5], score_singly, 15),
    "fit": Case("`cs.fit` of a book", book, fit, 5),
    "decodable": Case(
        "`DecodableCoder`, 500 evolved strings", lambda _: search_strings()[::10], score_decodably, 5
    ),
    "decodable-text": Case(
        "`DecodableCoder`, 16,384 bytes of the book", lambda o: book(o)[:16_384], profile_decodably, 5
    ),
    "image": Case("`PatchCoder`, a CPPN image of 64×64", cppn_image, profile_image, 3),
    "import": Case("`import compstruct` and one score", lambda _: ["-c", FIRST_SCORE], python),
    "help": Case("`compstruct --help`", lambda _: ["-m", "compstruct", "--help"], prints_usage),
}
if "bf16" in getattr(patch_kernel, "PATHS", ()):  # the earlier commit imports this file too
    CASES["bf16"] = Case(
        "that image in bf16",
        cppn_image,
        partial(profile_image, precision="bf16"),
        3,
        within_rounding,
        profile_image,
    )


def cpu_seconds() -> float:
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


def timed(run: Callable[[object], object], inputs: object) -> tuple[float, object]:
    start = cpu_seconds()
    answer = run(inputs)
    return cpu_seconds() - start, answer


def imported_from() -> Path:
    return Path(cs.__file__).resolve().parents[1]


def build(commit: str, folder: Path) -> None:
    print(f"building {commit}", file=sys.stderr)
    archive = subprocess.check_output(["git", "archive", commit], cwd=ROOT)
    subprocess.run(["tar", "-x"], input=archive, cwd=folder, check=True)
    subprocess.run([sys.executable, "setup.py", "-q", "build_ext", "--inplace"], cwd=folder, check=True)


def start_version(folder: Path) -> ProcessPoolExecutor:
    """A process that has imported the compstruct in this folder."""
    process = ProcessPoolExecutor(1, multiprocessing.get_context("spawn"))
    with patch.object(sys, "path", [os.fspath(folder), *sys.path]):  # a spawned process inherits the path
        found = process.submit(imported_from).result()
    if found != folder:
        sys.exit(f"{folder} holds no compstruct; --built takes a checkout whose kernels are built in place")
    return process


def compare(case: Case, inputs: object, earlier: ProcessPoolExecutor, today: ProcessPoolExecutor) -> str:
    """One row of the table."""
    before = after = float("inf")
    for _ in range(case.repeats):
        seconds, expected = earlier.submit(timed, case.run_earlier or case.run, inputs).result()
        before = min(before, seconds)
        seconds, answer = today.submit(timed, case.run, inputs).result()
        after = min(after, seconds)
        case.check(answer, expected)
    return f"| {case.title} | {before * 1e3:,.1f} | {after * 1e3:,.1f} | {before / after:.2f}× |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", metavar="CASE", help=f"{', '.join(CASES)}; by default all")
    version = parser.add_mutually_exclusive_group()
    version.add_argument("--commit", default=RELEASE, help=f"the commit to build; by default {RELEASE}")
    version.add_argument("--built", type=Path, metavar="DIR", help="an earlier checkout, already built")
    parser.add_argument("--book", type=Path, metavar="FILE", help="a long text; by default Zipfian words")
    options = parser.parse_args()
    if unknown := [name for name in options.cases if name not in CASES]:
        parser.error(f"there is no case {unknown[0]!r}; choose from {', '.join(CASES)}")
    if options.book and not options.book.is_file():
        parser.error(f"{options.book} is not a file")

    with ExitStack() as stack:
        folder = (options.built or Path(stack.enter_context(tempfile.TemporaryDirectory()))).resolve()
        if not options.built:
            build(options.commit, folder)
        earlier, today = (stack.enter_context(start_version(path)) for path in (folder, ROOT))
        print(f"{hardware()}; the book is {options.book.name if options.book else 'Zipfian words'}\n")
        print(f"| CPU ms | {folder.name if options.built else options.commit} | today | Speed-up |")
        print("|---|---|---|---|")
        for name in options.cases or CASES:
            print(compare(CASES[name], CASES[name].inputs(options), earlier, today), flush=True)


if __name__ == "__main__":
    main()
