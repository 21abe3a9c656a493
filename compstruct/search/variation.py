"""The random operators of the string search (§4.1), each applied to a whole batch."""

import math

import numpy as np

from .population import Strings


def distinct_strings(rng: np.random.Generator, count: int, length: int, symbols: int) -> Strings:
    """`count` uniformly random strings, no two equal, even if that is all the strings there are."""
    strings = rng.integers(symbols, size=(count, length), dtype=np.min_scalar_type(symbols - 1))
    # As many leading symbols as fit in an int64 spell a number that is drawn without replacement.
    digits = min(length, int(62 / math.log2(symbols)))
    numbers = rng.choice(symbols**digits, size=count, replace=False)
    strings[:, :digits] = numbers[:, None] // symbols ** np.arange(digits) % symbols
    return strings


def tournament(rng: np.random.Generator, ranked: Strings, count: int) -> Strings:
    """The winners of `count` binary tournaments among strings that are sorted best first."""
    winners: Strings = ranked[rng.integers(len(ranked), size=(2, count)).min(axis=0)]
    return winners


def cross(rng: np.random.Generator, strings: Strings, donors: Strings, rate: float) -> None:
    """With probability `rate`, give each string its donor's symbols between two distinct cuts."""
    count, length = strings.shape
    if length < 2:
        return
    first = rng.integers(length, size=(count, 1))
    second = (first + rng.integers(1, length, size=(count, 1))) % length
    crossed = rng.random((count, 1)) < rate
    positions = np.arange(length)
    np.copyto(strings, donors, where=crossed & ((positions >= first) != (positions >= second)))


def mutate(rng: np.random.Generator, strings: Strings, symbols: int, rate: float) -> None:
    """Redraw each symbol with probability `rate`."""
    # Drawing how many and then which has the law of one coin per symbol, at `rate` times the cost.
    count = rng.binomial(strings.size, rate)
    places = rng.choice(strings.size, size=count, replace=False, shuffle=False)
    strings.put(places, rng.integers(symbols, size=count, dtype=strings.dtype))
