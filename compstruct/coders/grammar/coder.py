"""The grammar coder: settings, checks, and threads around the kernels."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeVar

import numpy as np
from numpy.typing import ArrayLike

from ..._util.checks import Codes, Floats, Indices, whole_number
from ..._util.parallel import allowed_workers
from ..._util.progress import task
from ...core.coder import Part
from ...core.tree import Tree
from ...core.walk import Walk
from ..sequence import check_sequence_shape, checked_codes, cuts_at, cuts_of_each
from . import _kernel, fitting
from .fitting import EXACT_UP_TO, Edits
from .fused import walk
from .model import Grammar, Method

_MAX_EXACT = 2_000_000
_EXACT_SECONDS = 16 / 150_000**2  # × length², as measured on a profile of English

_Result = TypeVar("_Result")


@dataclass(frozen=True, kw_only=True)
class GrammarCoder:
    """Codes a sequence as rules and a residual, and a join as edits to its parts' rules (§4.1, §D.1).

    The defaults are the paper's.
    """

    exact: bool = False
    """Use the paper's method at any length, in quadratic time or worse. Otherwise pieces of more than
    4,096 symbols get a near-linear one that follows it closely."""
    plain: bool = False
    """Take the most frequent pair until none repeats, whatever it gains: maximal-repeat Re-Pair.
    The paper uses this grammar for statistics, never for scores."""
    repeat_every: int = 4
    """Look beyond widened pairs, at all repeats, for each rule of this period and when no pair gains."""
    repeat_candidates: int = 192
    """How many of those repeats are tried."""
    repeat_length: int = 256
    """The length to which they are cut."""
    exhaustive: int = 6
    """Grammars of up to this many rules are aligned by trying every renaming; larger ones by descriptors."""
    slide: int = 10
    """How far one body may slide along another to match it."""
    levenshtein: bool = False
    """Compare bodies by full edit distance, with insertions and deletions anywhere, and not by sliding."""
    refine: bool = False
    """Improve the alignment by swapping partners, for as long as that lowers the join's price."""

    def __post_init__(self) -> None:
        for name in ("exact", "plain", "levenshtein", "refine"):
            if not isinstance(getattr(self, name), bool):
                raise TypeError(f"{name} must be True or False, not {getattr(self, name)!r}")
        for name, least, most in [
            ("repeat_every", 1, 2**30),
            ("repeat_candidates", 1, 2**30),
            ("repeat_length", 2, 2**30),
            ("exhaustive", 0, _kernel.MAX_EXHAUSTIVE),
            ("slide", 0, 1_000),
        ]:
            object.__setattr__(self, name, whole_number(name, getattr(self, name), least=least, most=most))

    def fit(
        self, objects: Sequence[Codes], /, *, boundaries: Sequence[ArrayLike] | None = None
    ) -> list[Grammar]:
        """A grammar for each array of codes. For text or tokens, call `compstruct.fit`."""
        sequences = [checked_codes(x, self) for x in objects]
        for x in sequences:
            self._check_shape(x.shape)
        cuts = cuts_of_each(boundaries, sequences)
        with task(sum(map(len, sequences))) as advance:

            def fit_one(i: int, cancelled: Codes) -> Grammar:
                return fitting.fit(self, sequences[i], cuts[i], cancelled, advance)

            return _each(fit_one, list(map(len, sequences)))

    def join(self, wholes: Sequence[Grammar], parts: Sequence[Sequence[Part[Grammar]]], /) -> Floats:
        """The bits of each whole's rules given its parts' rules. All must share their codes."""
        return np.array([edits.bits for edits in self._edit(wholes, parts)], np.float64)

    def _edit(self, wholes: Sequence[Grammar], parts: Sequence[Sequence[Part[Grammar]]]) -> list[Edits]:
        """`join`, rule by rule."""
        if len(wholes) != len(parts):
            raise ValueError(f"got parts for {len(parts)} of {len(wholes)} wholes")
        joins = [[whole, *(part.model for part in own)] for whole, own in zip(wholes, parts, strict=True)]
        if not all(isinstance(g, Grammar) and g._alphabet is None for join in joins for g in join):
            raise TypeError(
                "GrammarCoder.join takes grammars from GrammarCoder.fit, since those of cs.fit each number "
                "their symbols differently; to join sequences, call cs.join_bits"
            )

        def edit_one(i: int, cancelled: Codes) -> Edits:
            return fitting.edit(self, joins[i][0], joins[i][1:], cancelled)

        return _each(edit_one, [len(whole._symbols) + len(whole._residual) for whole in wholes])

    def _method(self, length: int) -> Method:
        return "exact" if self.exact or length <= EXACT_UP_TO else "fast"

    def _level_methods(self, tree: Tree) -> tuple[str, ...]:
        if self._method(tree.shape[0]) == "exact":
            return ("exact",) * len(tree.level_joins)
        levels = np.split(tree.join_sizes, np.cumsum(tree.level_joins)[:-1])
        ends = [(self._method(sizes.min()), self._method(sizes.max())) for sizes in levels]
        return tuple(shortest if shortest == longest else "mixed" for shortest, longest in ends)

    def _check_shape(self, shape: tuple[int, ...]) -> None:
        check_sequence_shape(shape, self)
        if self.exact and shape[0] > _MAX_EXACT:
            raise ValueError(
                f"too long for the exact method: {shape[0]:,} symbols of text would take it "
                f"{_EXACT_SECONDS * shape[0] ** 2 / 3600:,.1f} hours or more, and it takes up to "
                f"{_MAX_EXACT:,}; leave out exact, or measure an excerpt"
            )

    def _walk(self, objects: Codes, tree: Tree, boundaries: Indices | None, workers: int) -> Walk:
        """The numbers of core's walk, with no Python between the small fits and joins."""
        return walk(self, objects, tree, cuts_at(boundaries, objects.shape[1]), workers)


def _each(job: Callable[[int, Codes], _Result], sizes: list[int]) -> list[_Result]:
    """The result of each numbered job; on threads if the jobs are long enough to leave the GIL free."""
    results: dict[int, _Result] = {}

    def work(i: int, cancelled: Codes) -> None:
        results[i] = job(i, cancelled)

    workers = allowed_workers() if sum(sizes) > 256 * len(sizes) else 1
    fitting.run(work, range(len(sizes)), symbols=sum(sizes), workers=workers)
    return [results[i] for i in range(len(sizes))]
