"""Time the growth coder beside the paper's. long_sequences.py times it on long and hard inputs."""

import argparse
from functools import partial
from pathlib import Path

import numpy as np
from common import evolved_strings, hardware, least_seconds

import compstruct as cs

CODERS = {"grammar": cs.GrammarCoder(), "growth": cs.GrowthCoder()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("book", type=Path, help="a long text")
    parser.add_argument("--strings", type=Path, help="an .npz of strings; by default those of a small search")
    options = parser.parse_args()
    book = options.book.read_bytes()
    strings = next(iter(np.load(options.strings).values())) if options.strings else evolved_strings()
    assert cs.fit(book, coder=CODERS["growth"]).expand() == book

    cases = {
        f"{len(strings):,} evolved strings, one thread": (partial(cs.score, strings, workers=1), 7),
        f"{len(strings):,} evolved strings, two threads": (partial(cs.score, strings, workers=2), 7),
        f"the profile of {options.book.name}, one thread": (partial(cs.profile, book, workers=1), 1),
        f"the profile of {options.book.name}, two threads": (partial(cs.profile, book, workers=2), 2),
    }
    print(f"{hardware()}\n\n| Seconds | grammar | growth | Ratio |\n|---|---|---|---|")
    for title, (call, repeats) in cases.items():
        calls = {name: partial(call, coder=coder) for name, coder in CODERS.items()}
        paper, grown = least_seconds(calls, repeats).values()
        print(f"| {title} | {paper:.3f} | {grown:.3f} | {grown / paper:.2f} |", flush=True)


if __name__ == "__main__":
    main()
