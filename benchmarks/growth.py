"""The growth coder beside the paper's on real files: does its score mean what the definition says?"""

import argparse
from collections.abc import Callable
from pathlib import Path

import numpy as np
from common import print_table

import compstruct as cs
from compstruct.bench.predictions import (
    SEQUENCE_CLAIMS,
    UNCUT_CLAIMS,
    Claim,
    sequence_batches,
    tested,
    uncut_batches,
)

CODERS = {"grammar": cs.GrammarCoder(), "growth": cs.GrowthCoder()}
BOOKS = ("alice29.txt", "book1.txt")
CENTROMERES = {"centromere_chrX.txt": 12, "centromere_chr17.txt": 16, "centromere_chr7.txt": 6}
"""Each file has a word for each monomer. Its number is the monomers in the repeat unit."""
SEEDS = range(9_000, 9_010)
"""The growth coder's recipe was chosen on none of these."""


def predictions(books: dict[str, str], title: str, claims: tuple[Claim, ...], families: Callable) -> None:
    found = {name: [] for name in CODERS}
    for seed in SEEDS:
        batches = families(list(books.values()), seed)
        for name, coder in CODERS.items():
            found[name].append(tested(claims, batches, coder, None))

    def bounds(claim: Claim) -> str:
        return f"≥ {claim.least:g}" if claim.most == 1 else f"{claim.least:g} to {claim.most:g}"

    def cell(own: tuple[cs.Prediction, ...]) -> str:
        values = [prediction.value for prediction in own]
        held = sum(prediction.holds for prediction in own)
        return f"{min(values):.3f} to {max(values):.3f}; {held} of {len(own)}"

    print_table(
        [f"{title}: range over the seeds; seeds on which it holds", "Needs", *CODERS],
        [
            [claim.name, bounds(claim), *map(cell, own)]
            for claim, *own in zip(claims, *(zip(*found[name], strict=True) for name in CODERS), strict=True)
        ],
    )


def loops(alice: str) -> None:
    size = 4_096
    texts = {
        "*Alice*, from character 10,000": alice[10_000:][:size],
        '"I am not sure. " repeated': ("I am not sure. " * size)[:size],
    }
    print_table(
        [f"Score of {size:,} characters", *CODERS],
        [[name, *(f"{cs.score([x], coder=c)[0]:.4f}" for c in CODERS.values())] for name, x in texts.items()],
    )


def noisy_loops(book: str) -> None:
    rng, text, count = np.random.default_rng(SEEDS[0]), np.array(list(map(ord, book))), 1_000
    prose, phrases = text[rng.integers(len(text) - 1_024, size=(2, count, 1)) + np.arange(1_024)]
    clean = np.array([np.resize(phrase[: rng.integers(15, 41)], 1_024) for phrase in phrases])
    noisy = np.where(rng.random(clean.shape) < 0.01, rng.choice(text, clean.shape), clean)
    wins = [np.mean(cs.score(prose, coder=c)[:, None] > cs.score(noisy, coder=c)) for c in CODERS.values()]
    row = ["a loop with 1% of its symbols changed", *(f"{share:.2f}" for share in wins)]
    print_table(["The chance that prose of 1,024 characters outscores", *CODERS], [row])


def spam(books: dict[str, str]) -> None:
    """Plants 10 looped phrases among 1,990 excerpts of 1,024 characters."""
    rng, text = np.random.default_rng(SEEDS[0]), "".join(books.values())
    documents = [text[start:][:1_024] for start in rng.integers(len(text) - 1_024, size=2_000)]
    documents[:10] = [(document[: rng.integers(15, 41)] * 70)[:1_024] for document in documents[:10]]
    ranks = [np.argsort(np.argsort(-cs.score(documents, coder=c)))[:10] + 1 for c in CODERS.values()]
    print_table(
        ["Ten loops among 2,000 documents", *CODERS],
        [
            ["loops in the top 50", *(str((r <= 50).sum()) for r in ranks)],
            ["best rank of a loop", *(f"{r.min():,}" for r in ranks)],
        ],
    )


def planted_copies() -> None:
    """A copy is found if patterns with a place in each of the two have 30 bits or more."""
    rows = []
    for length, size, mutations in ((8_000, 36, 0), (8_000, 300, 15), (100_000, 300, 15)):
        found = dict.fromkeys(CODERS, 0)
        for seed in SEEDS:
            rng = np.random.default_rng(seed)
            dna = rng.integers(4, size=length)
            starts = rng.integers(length // 2 - size, size=2) + np.array([0, length // 2])
            copy = dna[starts[0] :][:size].copy()
            copy[rng.choice(size, mutations, replace=False)] += rng.integers(1, 4, mutations)
            dna[starts[1] :][:size] = copy % 4
            for name, coder in CODERS.items():
                patterns = cs.profile(dna, coder=coder).patterns
                found[name] += sum(p.bits for p in patterns if links(p, starts, size)) >= 30
        title = f"{size} bases with {mutations} mutations, in {length:,}"
        rows.append([title, *(f"{count} of {len(SEEDS)}" for count in found.values())])
    print_table(["A copy in random DNA is found", *CODERS], rows)


def links(pattern: cs.Pattern, starts: np.ndarray, size: int) -> bool:
    middles = pattern.places.mean(axis=1, keepdims=True)
    return bool(((starts <= middles) & (middles < starts + size)).any(axis=0).all())


def centromeres(folder: Path) -> None:
    rows = []
    for name, unit in CENTROMERES.items():
        [record] = cs.read(folder / name, unit="word")
        paper, grown = (cs.profile(record.sequence, coder=c) for c in ("grammar", "growth,distinct=false"))
        widths = (f"{own.tree.level_widths[own.levels.argmax()]:g}" for own in (paper, grown))
        rows.append([name, str(unit), *widths, f"{code_length(grown) / code_length(paper):.3f}"])
    print_table(
        ["Width of the largest level", "Unit", "grammar", "growth, `distinct=False`", "Code length ratio"],
        rows,
    )


def code_lengths(books: dict[str, str]) -> None:
    """Each ratio is over all the excerpts of that length, up to 200,000 characters of them."""
    sizes, rows = (1_024, 4_096, 65_536, None), []
    for name, text in books.items():
        batches = [
            [text] if n is None else [text[i : i + n] for i in range(0, min(len(text), 200_000) - n, n)]
            for n in sizes
        ]
        totals = (
            [code_length(cs.profiles(batch, coder=c)).sum() for c in CODERS.values()] for batch in batches
        )
        rows.append([name, *(f"{grown / paper:.3f}" for paper, grown in totals)])
    print_table(["Code length, growth ÷ grammar", *(f"{n:,}" if n else "whole" for n in sizes)], rows)


def code_length(found: cs.Profile | cs.Profiles) -> float | np.ndarray:
    return found.model_bits + found.data_bits


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help=f"holds {', '.join([*BOOKS, *CENTROMERES])}")
    folder = parser.parse_args().folder
    books = {name: cs.read(folder / name, format="text")[0].sequence for name in BOOKS}
    predictions(books, "With no options", UNCUT_CLAIMS, uncut_batches)
    predictions(books, "On the balanced tree", SEQUENCE_CLAIMS, sequence_batches)
    loops(books[BOOKS[0]])
    noisy_loops(books[BOOKS[1]])
    spam(books)
    planted_copies()
    centromeres(folder)
    code_lengths(books)


if __name__ == "__main__":
    main()
