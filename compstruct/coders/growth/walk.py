"""The growth of one long sequence's tree, shared among threads.

Each small subtree is one call of the kernel. The joins above those run a depth at a time, from the deepest.
"""

from collections import defaultdict
from collections.abc import Collection

import numpy as np

from ..._util.checks import Codes, Floats, frozen
from ..._util.parallel import run_chunks
from ..._util.progress import task
from ...core.tree import Tree
from ..common.grammar import Grammar
from ..common.sequence import BRIEF, Cuts
from ._kernel import Workspace

SHORT = 2**13
"""Up to this many symbols, a whole tree is not worth sharing."""

_SUBTREES = 16  # for each thread, so that the threads end together and progress shows


def grown(workspace: Workspace) -> Grammar:
    """The grammar that the workspace has grown last."""
    starts, symbols, residual, gains, model_bits, data_bits = workspace.grammar()
    return Grammar(starts, symbols, residual, frozen(gains), model_bits, data_bits, "growth")


def arrays_of(grammar: Grammar) -> tuple[Codes, Codes, Codes]:
    """A grammar as the kernel takes it."""
    return grammar._starts, grammar._symbols, grammar._residual


class TreeGrowth:
    """Grows the nodes of one tree over one sequence."""

    def __init__(self, codes: Codes, cuts: Cuts, tree: Tree, workers: int, *, priced: bool) -> None:
        self._codes, self._cuts, self._layout, self._workers = codes, cuts, tree.layout, workers
        self._alphabet = int(codes.max()) + 1
        self._ledgers: dict[int, Codes] = {}
        self.bits: Floats | None = np.zeros(len(tree.layout.joins)) if priced else None
        self.grammars: dict[int, Grammar] = {}
        """By node: the root's, or those of the wanted nodes."""

    def run(self, wanted: Collection[int] = ()) -> None:
        """Grow the whole tree, or only as much as the `wanted` joins and their levels' prices depend on.

        The wanted nodes keep their grammars, and their ledgers list every rule.
        """
        subtrees, joins = self._plan(wanted)
        layout = self._layout

        def grow(node: int, cancelled: Codes) -> None:
            workspace = Workspace(self._length(node), self._alphabet, cancelled)
            if node in opened:
                parts = layout.parts_of(node).tolist()
                given = [(*self._span(part), arrays_of(self.grammars[part])) for part in parts]
                workspace.grow_join(self._codes, self._cuts, given)
                if self.bits is not None:
                    self.bits[layout.join_of[node]] = workspace.price(node, node in wanted)
                for part in parts:
                    if part not in wanted:
                        del self.grammars[part]
            else:
                workspace.grow_subtree(self._codes, self._cuts, layout, node, self.bits)
            self.grammars[node], self._ledgers[node] = grown(workspace), workspace.ledger()
            advance(work[node])

        opened = {node for nodes in joins.values() for node in nodes}
        work = {node: self._length(node) * self._length(node).bit_length() for node in subtrees}
        work |= {node: self._length(node) for node in opened}
        with task(sum(work.values())) as advance:
            for nodes in subtrees, *(joins[depth] for depth in sorted(joins, reverse=True)):
                longest_first = sorted(nodes, key=work.__getitem__, reverse=True)
                run_chunks(grow, longest_first, self._workers, brief=len(self._codes) <= BRIEF // 4)

    def finish(self, *, distinct: bool, depths: Collection[int] | None = None) -> Codes:
        """Give all the ledgers as one. With `distinct`, first count each discovery once in every level."""
        assert self.bits is not None
        bits, layout = self.bits, self._layout
        ledger = np.concatenate([self._ledgers.pop(node) for node in list(self._ledgers)])

        def price(depth: int, cancelled: Codes) -> None:
            workspace = Workspace(len(self._codes), self._alphabet, cancelled)
            workspace.price_level(self._codes, layout, depth, ledger, bits)

        if distinct and len(ledger):
            shared = np.flatnonzero(np.bincount(layout.depths[layout.joins]) > 1).tolist()
            run_chunks(price, [d for d in shared if depths is None or d in depths], self._workers)
        return ledger

    def _plan(self, wanted: Collection[int]) -> tuple[list[int], dict[int, list[int]]]:
        """The roots of the subtrees, and by depth the joins above them. A wanted node is such a join."""
        layout, subtrees, joins = self._layout, [], defaultdict[int, list[int]](list)
        longest = max(SHORT, len(self._codes) // (_SUBTREES * self._workers))
        opened = set[int]()
        for node in wanted:
            while node < len(layout.spans) and node not in opened:
                opened.add(node)
                node = int(np.searchsorted(layout.first_part, node, side="right")) - 1  # its whole
        top = min((layout.depths[node] for node in wanted), default=0)
        end = max((self._span(node)[1] for node in wanted), default=len(self._codes))
        pending = [len(layout.spans) - 1]
        while pending:
            node = pending.pop()
            parts = layout.parts_of(node).tolist()
            if layout.depths[node] < top:
                pending += [part for part in parts if self._span(part)[0] < end]
            elif parts and (node in opened or self._length(node) > longest):
                joins[int(layout.depths[node])].append(node)
                pending += parts
            else:
                subtrees.append(node)
        return subtrees, joins

    def _span(self, node: int) -> tuple[int, int]:
        start, stop = self._layout.spans[node, 0].tolist()
        return start, stop

    def _length(self, node: int) -> int:
        start, stop = self._span(node)
        return stop - start
