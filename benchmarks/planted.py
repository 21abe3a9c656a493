"""Seeded strings whose structure is known, and Markdown tables of what is measured on them."""

from collections.abc import Iterable
from random import Random

Text = list[int]


def noise(rng: Random, length: int, symbols: int = 8) -> Text:
    return [rng.randrange(symbols) for _ in range(length)]


def library(rng: Random, count: int = 4, symbols: int = 8) -> list[Text]:
    return [noise(rng, rng.randint(5, 8), symbols) for _ in range(count)]


def draws(rng: Random, words: list[Text], length: int) -> list[Text]:
    """Words at random, until they fill the length."""
    drawn: list[Text] = []
    while sum(map(len, drawn)) < length:
        drawn.append(rng.choice(words))
    return drawn


def drawn_from(rng: Random, words: list[Text], length: int) -> Text:
    return [symbol for word in draws(rng, words, length) for symbol in word][:length]


def periodic(rng: Random, length: int) -> Text:
    return drawn_from(rng, library(rng, 1), length)


def flat_motifs(rng: Random, length: int) -> Text:
    return drawn_from(rng, library(rng), length)


def nested(rng: Random, length: int) -> Text:
    """Four words; four phrases of two words each; and so on, up to units that the string holds about 5 of."""
    units = library(rng)
    while 10 * max(map(len, units)) < 1.25 * length:
        units = [rng.choice(units) + rng.choice(units) for _ in range(4)]
    return drawn_from(rng, units, length)


def print_table(header: list[str], rows: Iterable[list[str]]) -> None:
    print(f"\n| {' | '.join(header)} |\n|{'---|' * len(header)}")
    for row in rows:
        print(f"| {' | '.join(row)} |", flush=True)
