"""The growth coder: its one setting, and the capabilities that it offers."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import ClassVar

from numpy.typing import ArrayLike

from ..._util.checks import Codes, Floats, Indices, frozen, true_or_false
from ..._util.parallel import allowed_workers, chunks, parallel_map, run_chunks
from ..._util.progress import task
from ...core.coder import HistoryModel
from ...core.tree import Tree
from ...core.walk import Walk
from ..common.grammar import Grammar
from ..common.sequence import SequenceCoder, checked_batch, cuts_at
from ._kernel import Workspace
from .history import GrowthHistory

_CHUNK = 2**17  # the most symbols in one call of the kernel, unless one sequence has more
_BRIEF = 2**13  # so few symbols take a millisecond or two, and get no thread


@dataclass(frozen=True, kw_only=True)
class GrowthCoder(SequenceCoder):
    """The default coder of sequences. It grows one grammar for the whole, under the paper's code length.

    It has no `join`: each rule counts at the scale of the shortest stretch that pays for it. So a loop is
    paid for once, and parts with nothing in common join at 0. docs/method.md has the method.
    """

    distinct: bool = True
    """Count each rule once. Otherwise it counts wherever it is discovered anew, which suits a search."""

    model_type: ClassVar[type] = Grammar

    def __post_init__(self) -> None:
        object.__setattr__(self, "distinct", true_or_false("distinct", self.distinct))

    def fit(
        self, objects: Sequence[Codes], /, *, boundaries: Sequence[ArrayLike] | None = None
    ) -> list[Grammar]:
        """A grammar for each array of codes. For text or tokens, call `compstruct.fit`."""
        sequences, cuts = checked_batch(self, objects, boundaries)

        def fit_one(i: int, cancelled: Codes) -> Grammar:
            workspace = Workspace(len(sequences[i]), int(sequences[i].max()) + 1, cancelled)
            starts, symbols, residual, gains, model_bits, data_bits = workspace.fit(sequences[i], cuts[i])
            return Grammar(
                starts,
                symbols,
                residual,
                frozen(gains),
                model_bits,
                data_bits,
                "growth",
                _distinct=self.distinct,
            )

        size, count = sum(map(len, sequences)), len(sequences)
        # Short fits spend their time in Python, where threads would only wait for each other.
        workers = allowed_workers() if size > 1024 * count else 1
        return parallel_map(fit_one, range(count), workers, brief=size <= _BRIEF)

    def estimate_seconds(self, sizes: Floats) -> tuple[Floats, Floats]:
        """The CPU seconds of a fit and of placing its rules, as measured on English text."""
        return 1.5e-7 * sizes, 1e-8 * sizes

    def profile_batch(self, objects: Codes, tree: Tree, *, boundaries: Indices | None, workers: int) -> Walk:
        """The bits that `fit` and the one-fit estimator give, with no Python between two sequences."""
        count, length = objects.shape
        result, cuts, index = Walk.empty(count, tree), cuts_at(boundaries, length), tree.cut_index

        def work(rows: slice, cancelled: Codes) -> None:
            stack = objects[rows]
            workspace = Workspace(length, int(stack.max()) + 1, cancelled)
            workspace.profile(stack, cuts, index, self.distinct, *result.rows(rows))
            advance(len(stack))

        brief = objects.size <= _BRIEF
        with task(count) as advance:
            shares = chunks(count, count if brief else min(_CHUNK // length, math.ceil(count / workers)))
            run_chunks(work, shares, workers, brief=brief)
        return result

    def start_history(self, state: Mapping[str, Codes] | None = None) -> HistoryModel:
        """The model behind `cs.History`: an empty one, or the one whose `state()` this was."""
        return GrowthHistory(state)
