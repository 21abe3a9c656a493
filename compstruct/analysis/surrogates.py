"""Random sequences that share some statistics with a given one, and nothing else."""

import numpy as np

from ..core.arrays import Codes
from ..core.coder import other_seed
from ..core.symbols import number_symbols
from ..core.threads import run_chunks
from . import _kernel


class Shuffler:
    """Draws uniformly among the sequences with the same first k − 1 symbols and the same k-mer counts."""

    def __init__(self, codes: Codes, k: int) -> None:
        self._codes, self._k = codes, k
        # A sequence is a walk over its (k − 1)-mers, and each k-mer is an edge.
        self._walk = np.zeros(len(codes) + 1, np.int32)
        for known in range(k - 1):
            longer = self._walk[:-1].astype(np.int64) << 32 | codes[known:]
            self._walk = number_symbols(longer[None])[0]
        exit_counts = np.bincount(self._walk[:-1], minlength=self._walk.max() + 1)
        self._first = np.concatenate([[0], np.cumsum(exit_counts)]).astype(np.int32)
        self._exits = np.argsort(self._walk[:-1], kind="stable").astype(np.int32)

    def draw(self, seed: int, numbers: range) -> Codes:
        """A row for each number. It depends on the seed and that number alone."""
        rows, kept = np.tile(self._codes, (len(numbers), 1)), self._k - 1

        def work(row: int, cancelled: Codes) -> None:
            own_seed = other_seed(seed, numbers[row])
            trail = _kernel.random_trail(self._walk, self._first, self._exits.copy(), own_seed, cancelled)
            rows[row, kept:] = self._codes[kept:][trail]

        run_chunks(work, range(len(numbers)), workers=1)
        return rows
