"""The context coder: sequences as context trees, pruned to the shortest two-part code."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np
from numpy.typing import ArrayLike

from ..._util.checks import Codes, Floats, Indices, whole_number
from ..._util.parallel import allowed_workers, chunks, parallel_map, run_chunks
from ..._util.progress import task
from ..._util.units import plural
from ...core.coder import Part
from ...core.tree import Tree
from ...core.walk import Walk, plain_walk
from ..common.sequence import SequenceCoder, checked_batch, cuts_at
from ._kernel import Workspace

_MAX_DEPTH = 255  # the kernel counts a position's history in a byte
_DEEP = 500  # levels; one call for such a chain would take long and show no progress
_CHUNK = 32_768  # symbols per task

# The structs of csrc/context/store.pxi.
_CONTEXT = np.dtype([("symbol", "i4"), ("size", "i4"), ("first", "i4"), ("kinds", "i4"), ("bits", "f8", 2)])
_SUCCESSOR = np.dtype([("symbol", "i4"), ("count", "i4")])


@dataclass(frozen=True, eq=False, repr=False)
class ContextTree:
    """The contexts that pay for themselves, each with the counts of the symbols that follow it."""

    _contexts: bytes
    _successors: bytes
    model_bits: float
    """The bits of the contexts and their probabilities."""
    data_bits: float
    """The bits of the sequence, each symbol under its longest context."""
    _alphabet: int
    """The alphabet's size."""

    def _counts(self) -> dict[tuple[int, ...], dict[int, int]]:
        """For each context, in reading order, the count of each symbol that follows it."""
        successors = np.frombuffer(self._successors, _SUCCESSOR).tolist()
        counts = {}
        above: list[tuple[int, tuple[int, ...]]] = []  # the ancestors, and where their subtrees end
        for i, (symbol, size, first, kinds, _) in enumerate(np.frombuffer(self._contexts, _CONTEXT).tolist()):
            while above and above[-1][0] == i:
                above.pop()
            context = (symbol, *above[-1][1]) if above else ()
            counts[context] = dict(successors[first : first + kinds])
            above.append((i + size, context))
        return counts

    def __repr__(self) -> str:
        lengths = [len(context) for context in self._counts() if context]
        longest = f", the longest of {max(lengths)}" if lengths else ""
        return (
            f"<Context tree of {plural(len(lengths), 'context')}{longest}: "
            f"model {self.model_bits:,.1f} bits, data {self.data_bits:,.1f} bits>"
        )


@dataclass(frozen=True, kw_only=True)
class ContextCoder(SequenceCoder):
    """Codes a sequence by a context tree, pruned to the shortest two-part code, and a join by the contexts
    and probabilities that its parts' trees do not supply."""

    depth: int = 16
    """The longest context, in symbols."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "depth", whole_number("depth", self.depth, least=1, most=_MAX_DEPTH))

    def fit(
        self, objects: Sequence[Codes], /, *, boundaries: Sequence[ArrayLike] | None = None
    ) -> list[ContextTree]:
        """A tree for each array of codes. No context reaches across a boundary."""
        sequences, cuts = checked_batch(self, objects, boundaries)
        alphabets, longest = [int(x.max()) + 1 for x in sequences], max(map(len, sequences), default=1)

        def work(rows: slice, cancelled: Codes) -> list[ContextTree]:
            workspace = Workspace(self.depth, max(map(len, sequences[rows])), max(alphabets[rows]), cancelled)
            own = range(len(sequences))[rows]
            return [ContextTree(*workspace.fit(sequences[i], cuts[i]), alphabets[i]) for i in own]

        workers = allowed_workers()
        return list(chain(*parallel_map(work, _shares(len(sequences), longest, workers), workers)))

    def join(self, wholes: Sequence[ContextTree], parts: Sequence[Sequence[Part[ContextTree]]], /) -> Floats:
        """The bits of each whole's tree given its parts' trees. All must share their codes."""
        if len(wholes) != len(parts):
            raise ValueError(f"got parts for {len(parts)} of {len(wholes)} wholes")
        given = [[part.model for part in own] for own in parts]
        trees = [*wholes, *(tree for own in given for tree in own)]
        if not all(isinstance(tree, ContextTree) for tree in trees):
            raise TypeError("ContextCoder joins the models that ContextCoder.fit gives")
        bits = np.empty(len(wholes))

        def work(alphabet: int, cancelled: Codes) -> None:
            bits[:] = list(map(Workspace(self.depth, 0, alphabet, cancelled).join, wholes, given))

        run_chunks(work, [max((tree._alphabet for tree in trees), default=0)], 1)
        return bits

    def estimate_seconds(self, sizes: Floats) -> tuple[Floats, Floats]:
        """The CPU seconds of a fit and of a join, as measured on English text."""
        return 1e-7 * sizes, 3e-8 * sizes

    def profile_batch(self, objects: Codes, tree: Tree, *, boundaries: Indices | None, workers: int) -> Walk:
        """The bits that `fit` and `join` give on a whole tree, with no Python between them."""
        if len(tree.level_joins) > _DEEP:
            return plain_walk(self, objects, tree, boundaries, workers)
        count, length = objects.shape
        result, cuts, layout = Walk.empty(count, tree), cuts_at(boundaries, length), tree.layout
        with task(count) as advance:

            def work(rows: slice, cancelled: Codes) -> None:
                stack = objects[rows]
                Workspace(self.depth, length, int(stack.max()) + 1, cancelled).walk(
                    stack, cuts, layout.spans, layout.first_part, layout.parts, *result.rows(rows)
                )
                advance(len(stack))

            run_chunks(work, _shares(count, length, workers), workers)
        return result


def _shares(count: int, length: int, workers: int) -> list[slice]:
    return chunks(count, min(_CHUNK // length, -(-count // workers)))
