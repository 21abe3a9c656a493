"""A grammar's parse tree, unfolded a layer at a time so that long sequences take no Python loop."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ...core.arrays import Codes, Indices


class Parser(NamedTuple):
    """Rules as `Grammar` holds them, and the length of each one's expansion."""

    starts: Codes
    symbols: Codes
    lengths: Indices

    def terminals(self, symbols: Codes) -> Codes:
        """The expansion of these symbols."""
        expansion = np.empty(int(self._sizes(symbols).sum()), np.int32)
        for layer, positions in self._layers(symbols):
            expansion[positions[layer >= 0]] = layer[layer >= 0]
        return expansion

    def uses(self, symbols: Codes) -> list[Indices]:
        """Per rule: where in that expansion each of its uses starts, ascending."""
        layers = [(~layer[layer < 0], positions[layer < 0]) for layer, positions in self._layers(symbols)]
        rules, positions = map(np.concatenate, zip(*layers, strict=True))
        ends = np.cumsum(np.bincount(rules, minlength=len(self.lengths)))
        return np.split(positions[np.lexsort([positions, rules])], ends[:-1])

    def _layers(self, symbols: Codes) -> Iterator[tuple[Codes, Indices]]:
        """The symbols with their positions, then those in the bodies of the rules among them, and so on."""
        positions = _offsets(self._sizes(symbols))
        while len(symbols):
            yield symbols, positions
            rules, positions = ~symbols[symbols < 0], positions[symbols < 0]
            counts = (self.starts[rules + 1] - self.starts[rules]).astype(np.int64)
            symbols = self.symbols[
                np.repeat(self.starts[rules] - _offsets(counts), counts) + np.arange(counts.sum())
            ]
            gaps = positions - _offsets(self.lengths[rules])
            positions = _offsets(self._sizes(symbols)) + np.repeat(gaps, counts)

    def _sizes(self, symbols: Codes) -> Indices:
        sizes = np.ones(len(symbols), np.int64)
        sizes[symbols < 0] = self.lengths[~symbols[symbols < 0]]
        return sizes


def _offsets(sizes: Indices) -> Indices:
    return np.cumsum(sizes) - sizes
