"""The maximal decomposition (§B, §C.2): the binary tree with the largest total of join bits.

The sequence is cut into cells of `grain` symbols. A run of cells is best split where the join's own bits
and the best totals of its two parts sum to most, so the runs are solved from the narrowest up.
"""

from functools import partial
from typing import Any, Literal, TypeAlias

import numpy as np

from .._util.checks import Codes, Floats, Indices, positive, whole_number
from .._util.parallel import allowing_workers, worker_count
from .._util.progress import showing, task
from ..coders.registry import CoderChoice, sequence_coder
from ..core.budget import BUDGET_SECONDS, check_budget, fit_and_join_seconds, least_within
from ..core.capabilities import capabilities
from ..core.coder import Coder, Model, Part, check_shape, check_values, fit_all, join_all
from ..core.objects import SEQUENCE, describe_shape, encode_sequence
from ..core.scales import rule_uses, witnesses
from ..core.tree import Tree, too_short

Grain: TypeAlias = int | Literal["auto"]

AUTO_SECONDS = 20.0
_AUTO_CELLS = 8  # fewer leave little to choose from, so for these the automatic grain may take longer
_SAMPLES = 4_096  # widths from which the cost of more cells is extrapolated
_TIE = 1e-9
# Under a coder that only fits: for each split, and for each symbol of the sequence in each run and width.
_SPLIT_SECONDS, _RUN_SECONDS, _WIDTH_SECONDS = 3e-8, 1e-10, 5e-9


def maximal_tree(
    x: object,
    *,
    grain: Grain = 1,
    coder: CoderChoice = None,
    budget: float = BUDGET_SECONDS,
    workers: int | None = None,
    progress: bool = False,
) -> Tree:
    """The binary tree whose joins have the most bits in all, among those with cuts at multiples of `grain`.

    Its leaves are `grain` symbols long, but for the last. Of equal splits it takes the one nearest the
    middle. The cost grows with the cube of length ÷ grain, and a search estimated at more than `budget`
    CPU seconds is refused. "auto" takes the finest grain estimated at 20 s or less, or that of 8 leaves
    if that is finer and within the budget.

    Under a coder that only fits, every discovery counts. So the tree's total is that of a profile with
    `distinct=False`.
    """
    coder, workers = sequence_coder(coder), worker_count(workers)
    codes = encode_sequence(x, coder, "maximal_tree")
    with showing("decomposing", visible=progress):
        grain = _affordable_grain(len(codes), grain, coder, budget)
    check_values(coder, codes[None])
    cuts = np.append(np.arange(0, len(codes), grain, dtype=np.int64), len(codes))
    pricer = _pricer(coder, len(codes))
    joins = pricer(codes, cuts, workers) if pricer else _ModelJoins(coder, codes, cuts)
    cells = len(cuts) - 1
    shares = _width_seconds(len(codes), grain, np.arange(1, cells + 1), coder)
    totals, middles = np.zeros((cells + 1, cells + 1)), np.zeros((cells + 1, cells + 1), np.int64)
    with showing("decomposing", visible=progress), allowing_workers(workers), task(1) as advance:
        for width, share in enumerate(shares / shares.sum(), start=1):
            prices = joins.prices(width)
            if width > 1:
                _solve_width(prices, totals, middles)
            advance(share)
    return _tree_of(middles, cuts)


def _affordable_grain(length: int, grain: Grain, coder: Coder[Any], budget: float) -> int:
    """The grain to use, or the refusal."""
    budget = positive("budget", budget)
    if length < 2:
        raise too_short((length,), 2, (2,))
    check_shape(coder, (length,))
    if capabilities(coder).takes_parts:
        raise ValueError(
            f"the maximal tree needs models that do not depend on the tree, but {type(coder).__name__} "
            "builds each from its parts'; find the tree under another coder, and measure on it"
        )

    def seconds(grain: int) -> float:
        cells = -(-length // grain)
        return cells * float(
            _width_seconds(length, grain, np.linspace(1, cells, min(cells, _SAMPLES)), coder).mean()
        )

    halves = -(-length // 2)
    enough = least_within(seconds, budget, halves)
    if isinstance(grain, str):
        if grain != "auto":
            raise ValueError(f"grain must be a whole number or 'auto', not {grain!r}")
        quick = least_within(seconds, AUTO_SECONDS, halves) or halves
        grain = max(min(quick, -(-length // _AUTO_CELLS)), enough or halves)
    grain = whole_number("grain", grain, least=1)
    if grain >= length:
        raise ValueError(f"a grain of {grain:,} leaves no cut in {length:,} symbols; choose a smaller one")
    work = f"the maximal tree of {describe_shape((length,))} at grain {grain:,}"
    remedy = f"choose a grain of {max(enough, grain + 1)} or more" if enough else "decompose an excerpt"
    check_budget(work, seconds(grain), budget, remedy)
    return grain


class _ModelJoins:
    """Prices every split of every run of cells, through a batch of fits and a batch of joins per width."""

    def __init__(self, coder: Coder[Any], codes: Codes, cuts: Indices) -> None:
        self._coder, self._codes, self._cuts = coder, codes, cuts.tolist()
        self._models: dict[tuple[int, int], Model] = {}

    def prices(self, width: int) -> Floats:
        """(first cell, cells on the left − 1), for the runs of `width` cells. Ask for 1, 2, … in turn."""
        cuts, runs = self._cuts, [(i, i + width) for i in range(len(self._cuts) - width)]
        models = fit_all(self._coder, [self._codes[cuts[i] : cuts[j]] for i, j in runs])
        self._models.update(zip(runs, models, strict=True))
        if width == 1:
            return np.empty((len(runs), 0))

        def part(first: int, i: int, j: int) -> Part[Model]:
            return Part(self._models[i, j], (slice(cuts[i] - cuts[first], cuts[j] - cuts[first]),))

        wholes = [model for model in models for _ in range(1, width)]
        parts = [[part(i, i, k), part(i, k, j)] for i, j in runs for k in range(i + 1, j)]
        return join_all(self._coder, wholes, parts).reshape(len(runs), width - 1)


class _OneFitJoins:
    """The same prices under a coder that only fits, from one model of the whole."""

    def __init__(self, coder: Coder[Any], codes: Codes, cuts: Indices, workers: int) -> None:
        self._witnesses, self._cuts = witnesses(rule_uses(fit_all(coder, [codes])[0]), len(codes)), cuts

    def prices(self, width: int) -> Floats:
        return self._witnesses.price_splits(self._cuts, width)


def _pricer(coder: Any, length: int) -> Any:
    """A faster stand-in for `_ModelJoins`, or None."""
    if capabilities(coder).only_fits:
        return partial(_OneFitJoins, coder)
    return coder.substring_pricer(length) if capabilities(coder).substring_pricer else None


def _width_seconds(length: int, grain: int, widths: Floats | Indices, coder: Coder[Any]) -> Floats:
    """For all the runs of each width: a fit, and a join at every cut."""
    runs, sizes = -(-length // grain) - widths + 1, np.minimum(widths * grain, length)
    if capabilities(coder).only_fits:
        return np.asarray(runs * (widths * _SPLIT_SECONDS + length * _RUN_SECONDS) + length * _WIDTH_SECONDS)
    fit, join = fit_and_join_seconds(coder, SEQUENCE, sizes, compiled=bool(_pricer(coder, length)))
    seconds: Floats = runs * (fit + (widths - 1) * join)
    return seconds


def _solve_width(prices: Floats, totals: Floats, middles: Indices) -> None:
    """Fill in the best total and its cut for each run of one width, given those of all narrower runs."""
    width = prices.shape[1] + 1
    lefts = np.arange(1, width)
    lefts = lefts[np.argsort(abs(2 * lefts - width), kind="stable")]  # from the middle outward
    starts = np.arange(len(prices))
    cuts, stops = starts[:, None] + lefts, starts + width
    sums = prices[:, lefts - 1] + totals[starts[:, None], cuts] + totals[cuts, stops[:, None]]
    chosen = np.argmax(sums >= sums.max(axis=1, keepdims=True) - _TIE, axis=1)
    totals[starts, stops], middles[starts, stops] = sums[starts, chosen], cuts[starts, chosen]


def _tree_of(middles: Indices, cuts: Indices) -> Tree:
    root: list[Any] = []
    pending = [(root, 0, len(cuts) - 1)]
    while pending:
        parts, start, stop = pending.pop()
        middle = int(middles[start, stop])
        for i, j in (start, middle), (middle, stop):
            parts.append(int(cuts[j] - cuts[i]) if j - i == 1 else [])
            if j - i > 1:
                pending.append((parts[-1], i, j))
    return Tree.from_sizes(root)
