"""Whether a profile is more than chance, judged by the profiles of shuffles."""

from dataclasses import dataclass

import numpy as np

from .._util.checks import Codes, Floats, whole_number
from .._util.parallel import allowed_workers, allowing_workers, run_chunks, worker_count
from .._util.progress import showing
from .._util.units import plural
from ..api.measure import profile
from ..api.trees import AnyTree, check_is_tree, tree_for_view
from ..coders.registry import CoderChoice, sequence_coder
from ..core.budget import DAY_SECONDS, check_budget, profile_seconds
from ..core.coder import other_seed
from ..core.objects import encode_stack, number_symbols
from ..core.placeholders import Placeholders
from ..core.profile import DEFAULT_POWER, Profile, Profiles, summarise
from ..core.view import view_of
from ..core.walk import walk
from . import _kernel
from .windows import summarise_rows

MOST_SURROGATES = 10**6
LONGEST_KMER = 32
_ROUNDING = 1e-9  # the same joins in another order sum to other last bits, and must still tie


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

        run_chunks(work, range(len(numbers)), allowed_workers())
        return rows


@dataclass(frozen=True, eq=False, kw_only=True)
class Significance:
    """A profile beside those of its surrogates. The p-values are one-sided, and each stands alone."""

    profile: Profile
    null_levels: Floats
    """(surrogate, level)."""
    null_scores: Floats
    k: int
    seed: int

    @property
    def excess(self) -> Floats:
        """Per level: its value less the surrogates' mean."""
        excess: Floats = self.profile.levels - self.null_levels.mean(axis=0)
        return excess

    @property
    def p_values(self) -> Floats:
        """Per level: the share of all the sequences, this one included, that reach its value."""
        return _p_values(self.profile.levels, self.null_levels)

    @property
    def score_excess(self) -> float:
        return self.profile.score - float(self.null_scores.mean())

    @property
    def score_p_value(self) -> float:
        return float(_p_values(np.array(self.profile.score), self.null_scores))

    def __repr__(self) -> str:
        kept = "" if self.k == 1 else f" that keep {self.k}-mer counts"
        rows = zip(
            self.profile.tree.level_widths, self.profile.levels, self.excess, self.p_values, strict=True
        )
        return "\n".join(
            [
                f"Score {self.profile.score:.4f} against {len(self.null_scores):,} shuffles{kept}: "
                f"excess {self.score_excess:+.4f}, p = {self.score_p_value:.3g}",
                f"{'width':>9}{'bits/symbol':>13}{'excess':>10}{'p':>9}",
                *(f"{w:>9,.0f}{value:>13.4f}{excess:>+10.4f}{p:>9.3g}" for w, value, excess, p in rows),
            ]
        )


def significance(
    x: object,
    *,
    surrogates: int = 99,
    k: int = 1,
    seed: int = 0,
    coder: CoderChoice = None,
    tree: AnyTree | None = None,
    p: float = DEFAULT_POWER,
    placeholders: Placeholders = (),
    budget: float = DAY_SECONDS,
    workers: int | None = None,
    progress: bool = False,
) -> Significance:
    """Compare each level of a sequence's profile with those of random sequences with its k-mer counts.

    With k = 1 the surrogates are plain shuffles; a larger k tests against a Markov chain of order k − 1.
    The least possible p-value is 1 / (surrogates + 1). `placeholders` stay where they are, and the rest is
    shuffled around them. A collection's items keep their lengths.
    Work estimated at more than `budget` CPU seconds is refused. The other options are
    those of `profile`.
    """
    surrogates = whole_number("surrogates", surrogates, least=1, most=MOST_SURROGATES)
    k, seed = whole_number("k", k, least=1, most=LONGEST_KMER), whole_number("seed", seed, least=0)
    view, workers = view_of(x, lambda *_: sequence_coder(coder), placeholders), worker_count(workers)
    if view.codes.ndim != 1:
        raise ValueError("significance takes a sequence, not an image")
    if k > len(view.codes) > 0:
        raise ValueError(f"k is {k}, but the sequence has only {len(view.codes)} symbols; choose a smaller k")
    check_is_tree(tree)
    cuts = tree_for_view(tree, view)
    with showing("measuring", visible=progress):
        seconds = (1 + surrogates) * profile_seconds(view.coder, cuts)
        check_budget(plural(surrogates, "shuffle"), seconds, budget, "choose fewer surrogates")
    own = profile(
        x, coder=view.coder, tree=tree, p=p, placeholders=placeholders, workers=workers, progress=progress
    )
    shuffler = Shuffler(view.codes, k)

    def measure(numbers: range) -> Profiles:
        stack = encode_stack(shuffler.draw(seed, numbers), view.coder)
        return summarise(walk(view.coder, stack, cuts, view.boundaries, workers), cuts, own.p, view.coder)

    with showing("measuring shuffles", visible=progress), allowing_workers(workers):
        null = summarise_rows(measure, surrogates, cuts, workers)
    return Significance(profile=own, null_levels=null.levels, null_scores=null.score, k=k, seed=seed)


def _p_values(observed: Floats, null: Floats) -> Floats:
    reached: Floats = (null >= observed * (1 - _ROUNDING)).sum(axis=0)
    return (1 + reached) / (1 + len(null))
