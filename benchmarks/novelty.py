"""Novelty against mutual information, and curricula, on planted data.

python benchmarks/novelty.py
"""

from random import Random

import numpy as np
from planted import Text, drawn_from, library, noise, print_table

import compstruct as cs

TRIALS = 100


def halves(rng: Random, length: int) -> dict[str, tuple[Text, Text]]:
    words, block = library(rng), noise(rng, length // 4)
    a = drawn_from(rng, words, length)
    return {
        "one library": (a, drawn_from(rng, words, length)),
        "two libraries": (a, drawn_from(rng, library(rng), length)),
        "noise": (noise(rng, length), noise(rng, length)),
        "noise, with one block in both": tuple(noise(rng, length - len(block)) + block for _ in "ab"),
    }


def sharing(length: int) -> None:
    trials = [halves(Random(seed), length) for seed in range(TRIALS)]
    rows = []
    for name in trials[0]:
        bits = np.array([[cs.shared_bits(*own[name]), cs.join_bits(own[name])] for own in trials])
        quartiles = np.percentile(bits, [25, 50, 75], axis=0).T.round().astype(int)
        rows.append([name, *(f"{median} ({low} to {high})" for low, median, high in quartiles)])
    print_table([f"Halves of {length} symbols", "`shared_bits`", "`join_bits`"], rows)


def choice(rng: Random, coder: cs.Coder) -> np.ndarray:
    """A history of motifs among noise, which ends in a phrase of them; then what three candidates add."""
    words = [noise(rng, 6, 26) for _ in range(6)]
    phrase = [symbol for word in rng.sample(words, 6) for symbol in word]

    def lesson(rounds: int) -> Text:
        return [s for _ in range(rounds) for word in rng.sample(words, 6) for s in word + noise(rng, 2, 26)]

    candidates = [phrase + noise(rng, 12, 26), noise(rng, 48, 26), lesson(1)]
    return cs.next_item([lesson(4), lesson(4), phrase], candidates, coder=coder).bits


def choosing(coder: cs.Coder) -> None:
    bits = np.array([choice(Random(seed), coder) for seed in range(TRIALS)])
    wins = (bits > np.sort(bits)[:, [-2]]).sum(0)
    names = ["the phrase again", "fresh noise", "more of the same"]
    rows = zip(names, np.median(bits, axis=0), wins, strict=True)
    print_table(
        [f"Candidate, under `{type(coder).__name__}`", "Median bits", f"Sole winner, of {TRIALS}"],
        ([n, f"{b:.0f}", str(w)] for n, b, w in rows),
    )


def ordering(trials: int = 30) -> None:
    totals = []
    for rng in map(Random, range(trials)):
        words = library(rng, 12)
        items = [drawn_from(rng, rng.sample(words, 5), 48) for _ in range(6)]
        totals.append([cs.curriculum(items, order=order).total for order in ("given", "greedy", "exact")])
    shares = np.array(totals) / np.array(totals)[:, -1:]
    rows = zip(["as drawn", "greedy"], shares.T[:2], strict=True)
    print_table(
        ["Order", "Mean share of the exact total", "Least"],
        ([name, f"{own.mean():.0%}", f"{own.min():.0%}"] for name, own in rows),
    )


if __name__ == "__main__":
    sharing(128)
    choosing(cs.GrammarCoder())
    choosing(cs.GrowthCoder())
    ordering()
