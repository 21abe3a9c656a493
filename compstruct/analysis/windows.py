"""The score along a long sequence."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from .._util.checks import Codes, Floats, Indices, frozen, positive, whole_number
from .._util.parallel import chunks, worker_count
from .._util.progress import showing, task
from .._util.units import plural
from ..api.measure import profiles
from ..api.trees import AnyTree, build_tree, choose_tree
from ..coders.registry import CoderChoice, sequence_coder
from ..core.budget import DAY_SECONDS, check_budget, profile_seconds
from ..core.coder import Coder
from ..core.objects import as_object, encode_sequence
from ..core.placeholders import KnownPart, Mask, Placeholders, known_symbols
from ..core.profile import DEFAULT_POWER, level_methods, summarise
from ..core.tree import Tree

_BATCH_SYMBOLS = 2**19


@dataclass(frozen=True, eq=False, kw_only=True)
class Windows:
    """Row i describes x[starts[i]:stops[i]], as `profile` would."""

    starts: Indices
    stops: Indices
    score: Floats
    levels: Floats
    """(window, level), finest level first."""
    model_bits: Floats
    data_bits: Floats
    tree: Tree
    """Of one window."""
    coder: Coder[Any]
    methods: tuple[str, ...]

    def __len__(self) -> int:
        return len(self.starts)

    def __repr__(self) -> str:
        best = int(self.score.argmax())
        return (
            f"<Windows: {len(self):,} of {self.tree.shape[0]:,} symbols, mean score {self.score.mean():.4f}, "
            f"largest {self.score[best]:.4f} at {self.starts[best]:,}>"
        )


def windows(
    x: object,
    width: int,
    *,
    step: int | None = None,
    coder: CoderChoice = None,
    tree: AnyTree | None = None,
    p: float = DEFAULT_POWER,
    placeholders: Placeholders = (),
    budget: float = DAY_SECONDS,
    workers: int | None = None,
    progress: bool = False,
) -> Windows:
    """Measure the windows of `width` symbols that start at 0, `step`, 2·`step`, … and fit in the sequence.

    By default they do not overlap. A shorter piece at the end is left out, since its score would average
    other levels; so is a window of nothing but `placeholders`. `tree` cuts one window. Work estimated at
    more than `budget` CPU seconds is refused. The other options are those of `profile`.
    """
    width = whole_number("width", width, least=1)
    step = width if step is None else whole_number("step", step, least=1)
    p, workers, coder = positive("p", p), worker_count(workers), sequence_coder(coder)
    codes = encode_sequence(x, coder, "windows")
    if width > len(codes):
        raise ValueError(
            f"a window of {width:,} symbols does not fit in {len(codes):,}; choose a narrower one"
        )
    try:
        cuts = build_tree(choose_tree(tree), coder, (width,))
    except ValueError as error:
        raise ValueError(f"cannot measure windows of this width: {error}") from None

    step = min(step, len(codes))
    rows = sliding_window_view(codes, width)[::step]
    starts = np.arange(len(rows), dtype=np.int64) * step
    known = known_symbols(as_object(x), placeholders)
    with showing("measuring windows", visible=progress):
        seconds = len(rows) * profile_seconds(coder, cuts)
        check_budget(plural(len(rows), "window"), seconds, budget, "choose a larger step")
        if known is None:
            found = summarise_rows(lambda numbers: rows[numbers], len(rows), coder, cuts, p, workers)
        else:
            starts, found = _around_placeholders(codes, known, starts, coder, cuts, p, workers)
    return Windows(
        starts=frozen(starts),
        stops=frozen(starts + width),
        tree=cuts,
        coder=coder,
        methods=level_methods(coder, cuts),
        **found._asdict(),
    )


class Summaries(NamedTuple):
    """Fields of `Profiles`, with a row per sequence."""

    levels: Floats
    score: Floats
    model_bits: Floats
    data_bits: Floats


def summarise_rows(
    rows: Callable[[range], Codes],
    count: int,
    coder: Coder[Any],
    tree: Tree,
    p: float,
    workers: int,
    known: Mask | None = None,
) -> Summaries:
    """Measure `count` sequences with only a few in memory at a time. `rows` makes them from their numbers.

    If `known` is given, all of them have placeholders where it is false.
    """
    view = None if known is None else KnownPart(coder, known, tree, None)
    result = Summaries(np.empty((count, len(tree.level_joins))), *np.empty((3, count)))
    with task(count) as advance:
        for chunk in chunks(count, workers * max(1, _BATCH_SYMBOLS // tree.shape[0])):
            stack = rows(range(count)[chunk])
            if view is None:
                measured = profiles(stack, coder=coder, tree=tree, p=p, workers=workers)
            else:
                measured = summarise(view.walk(stack, workers), tree, p, coder)
            for name, column in result._asdict().items():
                column[chunk] = getattr(measured, name)
            advance(len(measured))
    return Summaries(*map(frozen, result))


def _around_placeholders(
    codes: Codes, known: Mask, starts: Indices, coder: Coder[Any], tree: Tree, p: float, workers: int
) -> tuple[Indices, Summaries]:
    """The starts of the windows that hold known symbols, and their measurements."""
    width = tree.shape[0]
    unknown = np.flatnonzero(~known)
    counts = width - (np.searchsorted(unknown, starts + width) - np.searchsorted(unknown, starts))
    if not counts.any():
        raise ValueError("every window holds nothing but placeholders; choose another width or step")
    starts, counts = starts[counts > 0], counts[counts > 0]
    result = Summaries(np.empty((len(starts), len(tree.level_joins))), *np.empty((3, len(starts))))

    def measure(chosen: Indices, mask: Mask | None) -> None:
        rows = sliding_window_view(codes, width)
        found = summarise_rows(lambda n: rows[starts[chosen[n]]], len(chosen), coder, tree, p, workers, mask)
        for column, values in zip(result, found, strict=True):
            column[chosen] = values

    # Windows without placeholders are one batch. Each of the others has a tree of its own.
    whole, broken = np.flatnonzero(counts == width), np.flatnonzero(counts < width)
    with task(len(starts)) as advance:
        measure(whole, None)
        advance(len(whole))
        for row in broken.tolist():
            measure(np.array([row]), known[starts[row] : starts[row] + width])
            advance(1)
    return starts, Summaries(*map(frozen, result))
