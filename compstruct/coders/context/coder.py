"""The context coder: settings, checks, and threads around the kernels."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from ...core.arrays import Codes, Floats, Indices
from ...core.checks import whole_number
from ...core.coder import Part
from ...core.progress import task
from ...core.sequences import check_sequence_shape, checked_codes, cuts_at, cuts_of_each
from ...core.threads import allowed_workers, run_chunks
from ...core.tree import Tree
from ...core.walk import Walk, plain_walk
from ._kernel import Workspace
from .model import ContextTree

_MAX_DEPTH = 255  # the kernel counts a position's history in a byte
_DEEP = 500  # levels; one call for such a chain would take long and show no progress
_CHUNK = 32_768  # symbols per task


@dataclass(frozen=True, kw_only=True)
class ContextCoder:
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
        sequences = [checked_codes(x, self) for x in objects]
        for x in sequences:
            self._check_shape(x.shape)
        cuts = cuts_of_each(boundaries, sequences)
        alphabets, longest = [int(x.max()) + 1 for x in sequences], max(map(len, sequences), default=1)
        trees: dict[int, ContextTree] = {}

        def work(rows: slice, cancelled: Codes) -> None:
            workspace = Workspace(self.depth, max(map(len, sequences[rows])), max(alphabets[rows]), cancelled)
            for i in range(len(sequences))[rows]:
                trees[i] = ContextTree(*workspace.fit(sequences[i], cuts[i]), alphabets[i])

        workers = allowed_workers()
        run_chunks(work, _chunks(len(sequences), longest, workers), workers)
        return [trees[i] for i in range(len(sequences))]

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

    def _check_shape(self, shape: tuple[int, ...]) -> None:
        check_sequence_shape(shape, self)

    def _walk(self, objects: Codes, tree: Tree, boundaries: Indices | None, workers: int) -> Walk:
        """The numbers of core's walk, with no Python between the fits and joins."""
        if len(tree.level_joins) > _DEEP:
            return plain_walk(self, objects, tree, boundaries, workers)
        count, length = objects.shape
        result, cuts = Walk.empty(count, tree), cuts_at(boundaries, length)
        with task(count) as advance:

            def work(rows: slice, cancelled: Codes) -> None:
                stack = objects[rows]
                Workspace(self.depth, length, int(stack.max()) + 1, cancelled).walk(
                    stack, cuts, tree._spans, tree._first_part, tree._parts, *(a[rows] for a in result)
                )
                advance(len(stack))

            run_chunks(work, _chunks(count, length, workers), workers)
        return result


def _chunks(count: int, length: int, workers: int) -> list[slice]:
    step = max(1, min(_CHUNK // length, -(-count // workers)))
    return [slice(start, start + step) for start in range(0, count, step)]
