"""The grammar coder's own walk. A kernel call does a short piece's whole subtree; long pieces, above
those, are fitted and joined one by one, so that threads can share a single sequence."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ...core.arrays import Codes
from ...core.progress import Advance, task
from ...core.threads import run_chunks
from ...core.tree import Tree
from ...core.walk import Walk
from . import stages
from .grammar import Cuts, Grammar, Method

if TYPE_CHECKING:
    from .coder import GrammarCoder

_CHUNK = 32_768  # symbols per task: enough to hide its overhead, few enough to share the work evenly
_HELD = 2**22  # symbols of long sequences whose grammars are alive at once


class _Fit(NamedTuple):
    row: int
    node: int
    method: Method | None  # None walks the node's whole subtree


def walk(coder: GrammarCoder, objects: Codes, tree: Tree, cuts: Cuts, short: int, workers: int) -> Walk:
    """Pieces of up to `short` symbols are walked in the kernel, by the exact method."""
    count, length = objects.shape
    result, root = Walk.empty(count, tree), len(tree._spans) - 1
    if length > short:
        long = _LongWalk(coder, objects, tree, cuts, short, result)
        with task(count * long.work) as advance:
            step = max(1, _HELD // length)
            for start in range(0, count, step):
                long.run(range(start, min(start + step, count)), workers, advance)
        return result

    # Codes are numbered by first appearance, so they stay below the length.
    def work(rows: slice, cancelled: Codes) -> None:
        stages.workspace_for(coder, length, length, cuts, cancelled).walk(
            objects[rows],
            cuts,
            tree._spans,
            tree._first_part,
            tree._join_of,
            root,
            *(a[rows] for a in result),
        )

    symbols = count * length
    step = max(1, count if symbols <= stages.BRIEF else min(_CHUNK // length, -(-count // workers)))
    stages.run(work, [slice(i, i + step) for i in range(0, count, step)], symbols=symbols, workers=workers)
    return result


class _LongWalk:
    def __init__(
        self, coder: GrammarCoder, objects: Codes, tree: Tree, cuts: Cuts, short: int, result: Walk
    ) -> None:
        self._coder, self._objects, self._tree, self._cuts, self._result = coder, objects, tree, cuts, result
        self._alphabet = int(objects.max(initial=0)) + 1
        self._root = len(tree._spans) - 1
        long = np.flatnonzero(tree._spans[:, 0, 1] - tree._spans[:, 0, 0] > short).tolist()
        self._joins = [node for node in long if self._parts(node)]

        # A part is fitted by its whole's method, lest the methods' differences pass for novelty. So
        # where the method changes, a piece is fitted twice.
        fits: dict[tuple[int, Method | None], None] = {(self._root, self._method(self._root)): None}
        for node in self._joins:
            for part in self._parts(node):
                own = None if self._length(part) <= short else self._method(part)
                fits[part, own] = None
                if self._method(node) != (own or "exact"):
                    fits[part, self._method(node)] = None
        self._fits = sorted(fits, key=lambda fit: -self._length(fit[0]))  # so that threads end together
        self.work = sum(self._length(node) for node, _ in self._fits)

    def run(self, rows: range, workers: int, advance: Advance) -> None:
        grammars: dict[_Fit, Grammar] = {}

        def fit(job: _Fit, cancelled: Codes) -> None:
            # Joins need only the rules, and a residual is most of a grammar's memory.
            grammar = replace(self._fit(job, cancelled, advance), _residual=np.empty(0, np.int32))
            grammars[job._replace(method=grammar.method)] = grammar

        def join(job: _Fit, cancelled: Codes) -> None:
            parts = [grammars[job._replace(node=part)] for part in self._parts(job.node)]
            bits = stages.edit(self._coder, grammars[job], parts, cancelled).bits
            self._result.bits[job.row, self._tree._join_of[job.node]] = bits

        run_chunks(fit, [_Fit(row, *job) for job in self._fits for row in rows], workers)
        joins = [_Fit(row, node, self._method(node)) for node in self._joins[::-1] for row in rows]
        run_chunks(join, joins, workers)
        for row in rows:
            root = grammars[_Fit(row, self._root, self._method(self._root))]
            self._result.model_bits[row], self._result.data_bits[row] = root.model_bits, root.data_bits

    def _fit(self, job: _Fit, cancelled: Codes, advance: Advance) -> Grammar:
        tree, row, place = self._tree, slice(job.row, job.row + 1), slice(*self._tree._spans[job.node, 0])
        cuts = None if self._cuts is None else self._cuts[place]
        if job.method is not None:
            return stages.fit(
                self._coder, self._objects[job.row, place], cuts, job.method, cancelled, advance
            )
        workspace = stages.workspace_for(self._coder, self._length(job.node), self._alphabet, cuts, cancelled)
        workspace.walk(
            self._objects[row], self._cuts, tree._spans, tree._first_part, tree._join_of, job.node,
            self._result.bits[row], np.empty(1), np.empty(1),
        )  # fmt: skip
        advance(self._length(job.node))
        return stages.fitted(workspace, "exact", cuts)

    def _parts(self, node: int) -> range:
        return range(self._tree._first_part[node], self._tree._first_part[node + 1])

    def _length(self, node: int) -> int:
        return int(self._tree._spans[node, 0, 1] - self._tree._spans[node, 0, 0])

    def _method(self, node: int) -> Method:
        return self._coder._method(self._length(node))
