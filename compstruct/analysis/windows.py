"""The score along a long sequence."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from .._util.checks import Codes, Floats, Indices, frozen, positive, whole_number
from .._util.parallel import chunks, worker_count
from .._util.progress import showing, task
from ..api.measure import profiles
from ..api.trees import AnyTree, choose_tree, tile
from ..coders.registry import choose_coder
from ..core.coder import Coder
from ..core.objects import encode_sequence
from ..core.profile import DEFAULT_POWER, level_methods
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
    coder: Coder[Any] | None = None,
    tree: AnyTree | None = None,
    p: float = DEFAULT_POWER,
    workers: int | None = None,
    progress: bool = False,
) -> Windows:
    """Measure the windows of `width` symbols that start at 0, `step`, 2·`step`, … and fit in the sequence.

    By default they do not overlap. A shorter piece at the end is left out, since its score would average
    other levels. `tree` cuts one window; the other options are those of `profile`.
    """
    width = whole_number("width", width, least=1)
    step = width if step is None else whole_number("step", step, least=1)
    p, workers, codes = positive("p", p), worker_count(workers), encode_sequence(x, coder, "windows")
    if width > len(codes):
        raise ValueError(
            f"a window of {width:,} symbols does not fit in {len(codes):,}; choose a narrower one"
        )
    coder = choose_coder(coder, (width,))
    try:
        cuts = tile(choose_tree(tree), coder, (width,))
    except ValueError as error:
        raise ValueError(f"cannot measure windows of this width: {error}") from None

    step = min(step, len(codes))
    rows = sliding_window_view(codes, width)[::step]
    with showing("measuring windows", visible=progress):
        found = summarise_rows(lambda numbers: rows[numbers], len(rows), coder, cuts, p, workers)
    starts = np.arange(len(rows), dtype=np.int64) * step
    return Windows(
        starts=frozen(starts),
        stops=frozen(starts + width),
        tree=cuts,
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
    rows: Callable[[range], Codes], count: int, coder: Coder[Any], tree: Tree, p: float, workers: int
) -> Summaries:
    """Measure `count` sequences with only a few in memory at a time. `rows` makes them from their numbers."""
    result = Summaries(np.empty((count, len(tree.level_joins))), *np.empty((3, count)))
    with task(count) as advance:
        for chunk in chunks(count, _BATCH_SYMBOLS // tree.shape[0]):
            measured = profiles(rows(range(count)[chunk]), coder=coder, tree=tree, p=p, workers=workers)
            for name, column in result._asdict().items():
                column[chunk] = getattr(measured, name)
            advance(len(measured))
    return Summaries(*map(frozen, result))
