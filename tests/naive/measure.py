"""The balanced tree, its levels and the compositionality score (§3)."""

from functools import cache
from math import floor, log2
from statistics import fmean

from .fitting import fit
from .joining import join_prices
from .settings import PAPER


def joins(size, leaf=4):
    """A list per level, finest first, of each join's cuts (start, middle, stop)."""
    depth = floor(log2(size / leaf))
    tree = []
    for d in range(depth, 0, -1):
        cuts = [i * size // 2**d for i in range(2**d + 1)]
        tree.append([tuple(cuts[i : i + 3]) for i in range(0, 2**d, 2)])
    return tree


def profile(text, all_cuts, settings=PAPER, boundaries=()):
    """The right prices of each join, which is given as the cuts around and between its parts."""

    @cache
    def rules(start, stop):
        inside = [cut - start for cut in boundaries if start < cut < stop]
        return fit(text[start:stop], settings, inside).rules

    return [
        join_prices(rules(cuts[0], cuts[-1]), list(map(rules, cuts[:-1], cuts[1:])), settings)
        for cuts in all_cuts
    ]


def levels(bits, tree):
    """The mean, per level of `tree`, of bits per symbol of each join's whole."""
    remaining = iter(bits)
    return [fmean(next(remaining) / (cuts[-1] - cuts[0]) for cuts in level) for level in tree]


def score(values, p=0.75):
    return fmean(value**p for value in values) ** (1 / p)
