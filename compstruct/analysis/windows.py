"""The score along a long sequence."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from .._util.checks import Floats, Indices, frozen, positive, whole_number
from .._util.parallel import chunks, worker_count
from .._util.progress import showing, task
from .._util.units import plural
from ..api.measure import profiles
from ..api.trees import AnyTree, build_tree, check_is_tree
from ..coders.registry import CoderChoice, sequence_coder
from ..core.budget import DAY_SECONDS, check_budget, profile_seconds
from ..core.coder import Coder
from ..core.objects import as_object, encode_sequence
from ..core.placeholders import Placeholders, known_symbols
from ..core.profile import DEFAULT_POWER, Profiles, level_methods
from ..core.tree import Tree

_BATCH_SYMBOLS = 2**19


@dataclass(frozen=True, eq=False, kw_only=True)
class Windows:
    """Row i describes x[starts[i]:stops[i]], as `profile` would."""

    starts: Indices
    stops: Indices
    score: Floats
    levels: Floats
    """(window, level), finest level first. A window with many placeholders has fewer, and then zeros."""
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
    check_is_tree(tree)
    codes = encode_sequence(x, coder, "windows")
    if width > len(codes):
        raise ValueError(
            f"a window of {width:,} symbols does not fit in {len(codes):,}; choose a narrower one"
        )
    try:
        cuts = build_tree(tree, coder, (width,))
    except ValueError as error:
        raise ValueError(f"cannot measure windows of this width: {error}") from None

    rows = sliding_window_view(codes, width)
    starts = np.arange(0, len(rows), min(step, len(codes)), dtype=np.int64)
    unknown = codes[:0]
    if (known := known_symbols(as_object(x), placeholders)) is not None:
        unknown, before = np.unique(codes[~known]), np.concatenate([[0], np.cumsum(known)])
        starts = starts[before[starts + width] > before[starts]]
        if not starts.size:
            raise ValueError("every window holds nothing but placeholders; choose another width or step")

    def measure(numbers: range) -> Profiles:
        return profiles(
            rows[starts[numbers]], coder=coder, tree=tree, p=p, placeholders=unknown, workers=workers
        )

    with showing("measuring windows", visible=progress):
        seconds = len(starts) * profile_seconds(coder, cuts)
        check_budget(plural(len(starts), "window"), seconds, budget, "choose a larger step")
        found = summarise_rows(measure, len(starts), cuts, workers)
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


def summarise_rows(measure: Callable[[range], Profiles], count: int, tree: Tree, workers: int) -> Summaries:
    """Measure `count` sequences, by their numbers, with only a few in memory at a time."""
    result = Summaries(np.zeros((count, len(tree.level_joins))), *np.empty((3, count)))
    with task(count) as advance:
        for chunk in chunks(count, workers * max(1, _BATCH_SYMBOLS // tree.shape[0])):
            found = measure(range(count)[chunk])
            result.levels[chunk, : found.levels.shape[1]] = found.levels
            result.score[chunk] = found.score
            result.model_bits[chunk], result.data_bits[chunk] = found.model_bits, found.data_bits
            advance(len(found))
    return Summaries(*map(frozen, result))
