"""The winners of runs, side by side."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from ...core.checks import whole_number
from ...runs import Run
from ...runs.dotplot import dotplot
from ...search import StringSearch
from ..labels import rounded
from .canvas import axis_or_new
from .curves import runs_of
from .tiles import Tiles, as_rgb

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_PIXELS = 192


def plot_gallery(runs: Run | Iterable[Run], *, each: int = 1, ax: Axes | None = None) -> Axes:
    """Each run's winner above its score: an image, or a string's dot plot.

    Args:
        each: Show up to this many winners of an image run, which has four at most.
    """
    each = whole_number("each", each, least=1)
    shown = [tile for run in runs_of("plot_gallery", runs) for tile in _tiles(run, each)]
    columns = min(len(shown), 5)
    ax = axis_or_new(ax, 2 * columns, 2.2 * math.ceil(len(shown) / columns))
    tiles = Tiles(ax, len(shown), 1, 1)
    for tile, (picture, caption) in enumerate(shown):
        tiles.show(tile, picture, caption)
    return ax


def _tiles(run: Run, each: int) -> Iterator[tuple[NDArray[Any], str]]:
    if isinstance(run.search, StringSearch):
        yield dotplot(np.array(run.search._spelling.read([run.best])[0])), rounded(run.best_score)
    for winner in run.winners[:each]:
        intensities = run.settings["search"]["intensities"]
        picture = as_rgb(winner.genome.render(_PIXELS, intensities=intensities), intensities)
        yield picture, rounded(winner.score, winner.sd)
