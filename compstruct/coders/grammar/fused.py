"""Many fits and joins in one call of the kernel: whole trees, and all the substrings of a sequence.

One call walks a short piece's whole subtree. The long pieces above those are fitted and joined one by one,
so that threads can share a single sequence.
"""

import math
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..._util.checks import Codes, Floats, Indices
from ..._util.parallel import NEVER_CANCELLED, chunks, run_chunks
from ..._util.progress import Advance, task
from ...core.tree import Tree
from ...core.walk import Walk
from ..common.grammar import Grammar
from ..common.sequence import BRIEF, Cuts
from . import _kernel, fitting
from .fitting import EXACT_UP_TO, Settings

_CHUNK = 2**18  # symbols per task; the more rows, the more equal pieces among them
_LEAST_CHUNK = 2**12
_TAKEN = 0.7  # of a thread's share of the rows that are left
_HELD = 2**22  # symbols of long sequences whose grammars are alive at once
_DEEP = 32  # levels: more than any balanced tree has
_SHORT_IF_DEEP = 512  # a chain's prefix holds all the shorter ones, so it is soon too much for one task


class _Piece(NamedTuple):
    row: int
    node: int


class _Spare(NamedTuple):
    coder: Settings
    length: int
    workspace: _kernel.Workspace


_spare = deque[_Spare](maxlen=1)  # a call takes it out while it works, so no two threads share it


def walk(coder: Settings, objects: Codes, tree: Tree, cuts: Cuts, workers: int) -> Walk:
    """The profiles of a stack of sequences."""
    count, length = objects.shape
    result = Walk.empty(count, tree)
    if length > _longest_short(tree):
        _LongWalk(coder, objects, tree, cuts, result).run(workers)
    elif count * length > BRIEF or cuts is not None:
        _walk_in_chunks(coder, objects, tree, cuts, result, workers)
    else:
        # Annealing scores one string per call, and a new workspace would add a tenth to each.
        try:
            spare = _spare.pop()
        except IndexError:
            spare = None
        if spare is None or spare.coder is not coder or spare.length != length:
            spare = _Spare(coder, length, _kernel.Workspace(coder, length, length, NEVER_CANCELLED))
        _walk_short(spare.workspace, objects, tree, None, result)
        _spare.append(spare)
    return result


def _walk_short(workspace: _kernel.Workspace, objects: Codes, tree: Tree, cuts: Cuts, out: Walk) -> None:
    nodes = tree.layout
    workspace.walk(objects, cuts, nodes.spans, nodes.first_part, nodes.join_of, len(nodes.spans) - 1, *out)


def _walk_in_chunks(coder: Settings, objects: Codes, tree: Tree, cuts: Cuts, out: Walk, workers: int) -> None:
    count, length = objects.shape

    def work(rows: slice, cancelled: Codes) -> None:
        # Codes are numbered by first appearance, so they stay below the length.
        workspace = fitting.workspace_for(coder, length, length, cuts, cancelled)
        _walk_short(workspace, objects[rows], tree, cuts, out.rows(rows))

    run_chunks(work, _shrinking_chunks(count, length, workers), workers, brief=count * length <= BRIEF)


def _shrinking_chunks(count: int, length: int, workers: int) -> Iterator[slice]:
    """Large ones first, for their equal pieces; then ever smaller ones, so that threads end together."""
    start = 0
    while start < count:
        symbols = (count - start) * length * (1 if workers == 1 else _TAKEN / workers)
        step = math.ceil(min(_CHUNK, max(_LEAST_CHUNK, symbols)) / length)
        yield slice(start, start + step)
        start += step


def _longest_short(tree: Tree) -> int:
    return _SHORT_IF_DEEP if len(tree.level_joins) > _DEEP else EXACT_UP_TO


class _LongWalk:
    """The walk of sequences that are too long for one call of the kernel."""

    def __init__(self, coder: Settings, objects: Codes, tree: Tree, cuts: Cuts, result: Walk) -> None:
        self._coder, self._objects, self._tree, self._cuts, self._result = coder, objects, tree, cuts, result
        self._alphabet = int(objects.max(initial=0)) + 1
        self._root = len(tree.layout.spans) - 1
        self._short = _longest_short(tree)
        long = np.flatnonzero(tree.layout.spans[:, 0, 1] - tree.layout.spans[:, 0, 0] > self._short).tolist()
        self._joins = [node for node in long[::-1] if self._parts(node)]
        fits = [self._root, *(part for node in self._joins for part in self._parts(node))]
        self._fits = sorted(fits, key=self._length, reverse=True)  # so that threads end together

    def run(self, workers: int) -> None:
        (count, length), work = self._objects.shape, sum(map(self._length, self._fits))
        with task(count * work) as advance:
            for rows in chunks(count, _HELD // max(length, work // 16)):
                self._walk(range(count)[rows], workers, advance)

    def _walk(self, rows: range, workers: int, advance: Advance) -> None:
        grammars: dict[_Piece, Grammar] = {}

        def fit(piece: _Piece, cancelled: Codes) -> None:
            # Joins need only the rules, and a residual is most of a grammar's memory.
            grammars[piece] = replace(self._fit(piece, cancelled, advance), _residual=np.empty(0, np.int32))

        def join(piece: _Piece, cancelled: Codes) -> None:
            parts = [grammars[_Piece(piece.row, part)] for part in self._parts(piece.node)]
            bits = fitting.edit(self._coder, grammars[piece], parts, cancelled).bits
            self._result.bits[piece.row, self._tree.layout.join_of[piece.node]] = bits

        run_chunks(fit, [_Piece(row, node) for node in self._fits for row in rows], workers)
        run_chunks(join, [_Piece(row, node) for node in self._joins for row in rows], workers)
        for row in rows:
            root = grammars[_Piece(row, self._root)]
            self._result.model_bits[row], self._result.data_bits[row] = root.model_bits, root.data_bits

    def _fit(self, piece: _Piece, cancelled: Codes, advance: Advance) -> Grammar:
        """For a short piece, this also prices all the joins within it."""
        layout = self._tree.layout
        length, place = self._length(piece.node), slice(*layout.spans[piece.node, 0])
        cuts = None if self._cuts is None else self._cuts[place]
        if length > self._short:
            return fitting.fit(self._coder, self._objects[piece.row, place], cuts, cancelled, advance)
        row = slice(piece.row, piece.row + 1)
        workspace = fitting.workspace_for(self._coder, length, self._alphabet, cuts, cancelled)
        workspace.walk(
            self._objects[row], self._cuts, layout.spans, layout.first_part, layout.join_of, piece.node,
            self._result.bits[row], np.empty(1), np.empty(1),
        )  # fmt: skip
        advance(length)
        return fitting.fitted(workspace, "exact")

    def _parts(self, node: int) -> range:
        return range(self._tree.layout.first_part[node], self._tree.layout.first_part[node + 1])

    def _length(self, node: int) -> int:
        return int(self._tree.layout.spans[node, 0, 1] - self._tree.layout.spans[node, 0, 0])


class SubstringJoins:
    """Prices every split of every run of cells, where cell i is codes[cuts[i]:cuts[i + 1]].

    Runs that differ by a cell mostly have the same rules, so each distinct grammar is recorded once,
    and a join is priced only where it differs from the one a cut earlier.
    """

    def __init__(self, coder: Settings, codes: Codes, cuts: Indices, workers: int) -> None:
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
        found, longest = [b""] * len(starts), int((stops - starts).max())

        def work(rows: slice, cancelled: Codes) -> None:
            workspace = _kernel.Workspace(self._coder, longest, self._alphabet, cancelled)
            found[rows] = workspace.records(self._codes, starts[rows], stops[rows])

        self._run_shared(work, len(starts), longest)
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

        self._run_shared(work, len(joins), length)
        return bits

    def _run_shared(self, work: Callable[[slice, Codes], None], count: int, length: int) -> None:
        """Each thread gets a few chunks, since some joins take far longer than others."""
        shares = chunks(count, math.ceil(count / (4 * self._workers)))
        run_chunks(work, shares, self._workers, brief=count * length <= BRIEF)
