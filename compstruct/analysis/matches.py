"""Where a sequence matches itself: the numbers behind a dot plot, without visiting every pair of places."""

import math

import numpy as np

from ..core.arrays import Codes, Floats, Indices

_CHANCE = 0.05  # matches in a cell, between random symbols
_CROWDED = 0.25  # matches in a cell, on average
_FEW_BINS = 24  # a word in more bins than this is cheaper in a matrix product than pair by pair
_ROWS = 4096  # of one such product


def words(codes: Codes | Indices, length: int) -> Indices:
    """A number for the `length` symbols from each position; equal numbers mean equal symbols."""
    numbers, width = codes.astype(np.int64), 1
    while width < length:
        if numbers.max() >= 2**31:
            numbers = np.unique(numbers, return_inverse=True)[1]
        step = min(width, length - width)
        numbers, width = numbers[:-step] * (numbers.max() + 1) + numbers[step:], width + step
    return numbers


def telling_length(codes: Codes, bins: int) -> int:
    """A least length at which chance seldom marks a cell; and longer, up to a point, while they crowd."""
    equal = float(np.square(np.bincount(codes) / len(codes)).sum())  # the chance that two symbols are
    pairs = (len(codes) / bins) ** 2
    length = min(max(math.ceil(math.log(_CHANCE / pairs, min(equal, 0.5))), 4), len(codes) // 8)
    for _ in range(7):
        counts = np.unique(words(codes, length), return_counts=True)[1].astype(np.float64)
        if counts @ (counts - 1) <= _CROWDED * bins**2:
            break
        length = min(math.ceil(length * 4 / 3), len(codes) // 2)
    return length


def binned_matches(codes: Codes, length: int, bins: int) -> Floats:
    """(bin, bin): the pairs of different positions at which the same `length` symbols start."""
    numbers = np.unique(words(codes, length), return_inverse=True)[1]
    places = np.arange(len(numbers)) * bins // len(codes)
    entries, counts = np.unique(numbers * bins + places, return_counts=True)  # by word, then by bin
    word, place = np.divmod(entries, bins)
    common = np.bincount(word)[word] > _FEW_BINS
    matches = _pair_by_pair(word[~common], place[~common], counts[~common], bins)
    matches += _by_products(word[common], place[common], counts[common], bins)
    matches[np.diag_indices(bins)] -= np.bincount(places, minlength=bins)
    return matches


def extended(matches: Floats, cells: int) -> Floats:
    """Each count carried on down its diagonal, over the further `cells` that its matches cover."""
    carried = matches.copy()
    for step in range(1, min(cells + 1, len(matches))):
        np.maximum(carried[step:, step:], matches[:-step, :-step], out=carried[step:, step:])
    return carried


def _pair_by_pair(word: Indices, place: Indices, counts: Indices, bins: int) -> Floats:
    upper, first = np.zeros(bins * bins), np.arange(len(word))
    for gap in range(_FEW_BINS):
        first = first[first + gap < len(word)]
        first = first[word[first] == word[first + gap]]
        cells = place[first] * bins + place[first + gap]
        upper += np.bincount(cells, counts[first] * counts[first + gap], bins * bins)
    square = upper.reshape(bins, bins)
    matches: Floats = square + np.triu(square, 1).T
    return matches


def _by_products(word: Indices, place: Indices, counts: Indices, bins: int) -> Floats:
    matches, rows = np.zeros((bins, bins)), np.unique(word, return_inverse=True)[1]
    for start in range(0, rows.max(initial=-1) + 1, _ROWS):
        own = slice(*np.searchsorted(rows, [start, start + _ROWS]))
        table = np.zeros((rows[own][-1] - start + 1, bins))
        table[rows[own] - start, place[own]] = counts[own]
        matches += table.T @ table
    return matches
