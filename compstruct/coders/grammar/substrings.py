"""Every join of two neighbouring runs of cells, in the kernel."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from ...core.arrays import Codes, Floats, Indices
from . import _kernel, stages

if TYPE_CHECKING:
    from .coder import GrammarCoder


class RecordedJoins:
    """For a sequence that the exact method takes. Cell i is codes[cuts[i]:cuts[i + 1]].

    Runs that differ by a cell mostly have the same rules, so each distinct grammar is recorded once,
    and a join is priced only where it differs from the one a cut earlier.
    """

    def __init__(self, coder: GrammarCoder, codes: Codes, cuts: Indices, workers: int) -> None:
        self._coder, self._codes, self._cuts, self._workers = coder, codes, cuts, workers
        self._alphabet = int(codes.max()) + 1
        self._records = bytearray()
        self._offsets: dict[bytes, int] = {}  # in 32-bit words
        self._run = np.zeros((len(cuts), len(cuts)), np.int64)  # the offset for cells i to j

    def prices(self, width: int) -> Floats:
        """(first cell, cells on the left − 1), for the runs of `width` cells. Ask for 1, 2, … in turn."""
        firsts = np.arange(len(self._cuts) - width)
        self._run[firsts, firsts + width] = self._fit(self._cuts[:-width], self._cuts[width:])
        starts, middles = firsts[:, None], firsts[:, None] + np.arange(1, width)
        stops = starts + width
        runs = np.broadcast_arrays(
            self._run[starts, stops], self._run[starts, middles], self._run[middles, stops]
        )
        joins = np.stack(runs, axis=-1).reshape(-1, 3)
        fresh = np.diff(joins, axis=0, prepend=-1).any(axis=1)
        bits: Floats = self._price(joins[fresh], int(self._cuts[width]))[np.cumsum(fresh) - 1]
        return bits.reshape(middles.shape)

    def _fit(self, starts: Indices, stops: Indices) -> list[int]:
        found, longest = [b""] * len(starts), int(stops[0] - starts[0])

        def work(rows: slice, cancelled: Codes) -> None:
            workspace = _kernel.Workspace(self._coder, longest, self._alphabet, cancelled)
            found[rows] = workspace.records(self._codes, starts[rows], stops[rows])

        stages.run(work, self._shares(len(starts)), symbols=len(starts) * longest, workers=self._workers)
        for record in found:
            if record not in self._offsets:
                self._offsets[record] = len(self._records) // 4
                self._records += record
        return [self._offsets[record] for record in found]

    def _price(self, joins: Indices, length: int) -> Floats:
        # A copy, since a bytearray cannot grow while any view of it lives.
        records, bits = np.frombuffer(bytes(self._records), np.int32), np.empty(len(joins))

        def work(rows: slice, cancelled: Codes) -> None:
            workspace = _kernel.Workspace(self._coder, 0, self._alphabet, cancelled)
            workspace.price_records(records, joins[rows], bits[rows])

        stages.run(work, self._shares(len(joins)), symbols=len(joins) * length, workers=self._workers)
        return bits

    def _shares(self, count: int) -> list[slice]:
        """A few for each thread, since some joins take far longer than others."""
        step = max(1, -(-count // (4 * self._workers)))
        return [slice(start, start + step) for start in range(0, count, step)]
