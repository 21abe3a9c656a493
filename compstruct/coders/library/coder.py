"""The library coder: its one setting, and the capabilities that it offers."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from numpy.typing import ArrayLike

from ..._util.checks import Codes, Floats, Indices, frozen, packed
from ..._util.parallel import allowed_workers, chunks, parallel_map, run_chunks
from ..._util.progress import task
from ...core.coder import DataclassParams
from ...core.scales import RuleUses
from ...core.tree import Tree
from ...core.walk import Walk
from ._kernel import Workspace
from .model import Library

MAX_NODES = 2**23

_CHUNK = 2**16  # the most nodes in one call of the kernel, unless one program has more
_BRIEF = 2**11  # so few nodes take a millisecond or two, and get no thread


@dataclass(frozen=True, kw_only=True)
class LibraryCoder(DataclassParams):
    """The default coder of programs. It fits one library of rules with parameters to their syntax trees.

    It has no `join`: each rule counts at the scale of the shortest stretch that pays for it. docs/method.md
    has the method.
    """

    distinct: bool = True
    """Count each rule once. Otherwise it counts wherever it is discovered anew, which suits a search."""

    input_kind: ClassVar[str] = "sequence"
    takes_arities: ClassVar[bool] = True
    model_type: ClassVar[type] = Library

    def __post_init__(self) -> None:
        if not isinstance(self.distinct, bool):
            raise TypeError(f"distinct must be True or False, not {self.distinct!r}")

    def fit(
        self, objects: Sequence[Codes], /, *, boundaries: Sequence[ArrayLike] | None = None
    ) -> list[Library]:
        """A library for each forest in preorder, whose codes are `number << 8 | arity`.

        No rule spans two trees, so boundaries change nothing. For a `Program`, call `compstruct.fit`.
        """
        programs = [self._checked(np.asarray(x)) for x in objects]

        def fit_one(codes: Codes, cancelled: Codes) -> Library:
            lines, expansions, uses, gains, model_bits, data_bits = Workspace(cancelled).fit(codes)
            arrays = tuple(map(frozen, expansions)), RuleUses(*map(frozen, uses)), frozen(gains)
            return Library(lines, *arrays, model_bits, data_bits, self.distinct)

        size = sum(map(len, programs))
        # Short fits spend their time in Python, where threads would only wait for each other.
        workers = allowed_workers() if size > 256 * len(programs) else 1
        return parallel_map(fit_one, programs, workers, brief=size <= _BRIEF)

    def check_input_shape(self, shape: tuple[int, ...]) -> None:
        """Refuse an image, an empty program, and one above `MAX_NODES`."""
        if len(shape) != 1 or not shape[0]:
            raise ValueError(f"LibraryCoder takes programs of a node or more, not objects of shape {shape}")
        if shape[0] > MAX_NODES:
            raise ValueError(
                f"too large to measure: got {shape[0]:,} nodes, and LibraryCoder takes up to {MAX_NODES:,}; "
                "measure a part of the program"
            )

    def estimate_seconds(self, sizes: Floats) -> tuple[Floats, Floats]:
        """The CPU seconds of a fit and of placing its rules, as measured on Python source."""
        return 2e-6 * sizes, 5e-8 * sizes

    def profile_batch(self, objects: Codes, tree: Tree, *, boundaries: Indices | None, workers: int) -> Walk:
        """The bits that `fit` and the one-fit estimator give, with no Python between two programs."""
        count, length = objects.shape
        result, index = Walk.empty(count, tree), tree.cut_index

        def work(rows: slice, cancelled: Codes) -> None:
            stack = objects[rows]
            Workspace(cancelled).profile(stack, index, self.distinct, *(array[rows] for array in result))
            advance(len(stack))

        brief = objects.size <= _BRIEF
        with task(count) as advance:
            shares = chunks(count, count if brief else min(_CHUNK // length, math.ceil(count / workers)))
            run_chunks(work, shares, workers, brief=brief)
        return result

    def _checked(self, codes: Codes) -> Codes:
        self.check_input_shape(codes.shape)
        if codes.dtype.kind not in "iu" or codes.min() < 0 or codes.max() >= 2**31:
            raise ValueError("LibraryCoder.fit takes codes from 0 to 2³¹ − 1; for a Program, call cs.fit")
        return packed(codes, np.int32)
