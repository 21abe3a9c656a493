"""A sequence folded into a square along Hilbert's curve, which keeps neighbours close."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from ...analysis.batches import sequence_codes
from ...analysis.density import level_density, level_slices
from ...api.objects import as_object
from ...core.arrays import Indices
from ...core.layout import even_cuts
from ...core.profile import Profile
from .canvas import axis_or_new, colour_bar, heat_scale, symbol_colours

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_CELLS = 4**7
_TRACED = 4**5  # cells, up to which the curve itself is drawn


def plot_hilbert(x: object, *, ax: Axes | None = None) -> Axes:
    """A sequence's symbols along Hilbert's curve; or, given its `Profile`, the new bits of all its levels.

    The curve starts at the top left. Beyond 16,384 symbols, each cell is a mean.
    """
    if isinstance(x, Profile) and len(x.tree.shape) > 1:
        raise ValueError("plot_hilbert takes a sequence's profile, not an image's; call plot_profile")
    length = x.size if isinstance(x, Profile) else len(sequence_codes(x, "plot_hilbert"))
    if not length:
        raise ValueError("cannot draw an empty sequence; give at least one symbol")
    ax, cells = axis_or_new(ax, 5.4, 5), min(length, _MOST_CELLS)
    if isinstance(x, Profile):
        edges = even_cuts(length, 4 ** ((cells.bit_length() - 1) // 2))  # fills the square
        values = np.sum([level_density(x, level, edges) for level in level_slices(x)], axis=0)
        shades = heat_scale(float(values.max()))
        colours = shades.to_rgba(values)[:, :3]
        colour_bar(ax, shades, "new bits per symbol, all levels")
    else:
        edges, inks = even_cuts(length, cells), symbol_colours(as_object(x))
        colours = np.add.reduceat(inks, edges[:-1], dtype=np.uint32) / np.diff(edges)[:, None] / 255

    rows, columns = hilbert_curve(len(colours))
    picture = np.ones((rows.max() + 1, columns.max() + 1, 3))
    picture[rows, columns] = colours.clip(0, 1)
    ax.imshow(picture, interpolation="none")
    if len(colours) <= _TRACED:
        ax.plot(columns, rows, color="white", lw=0.8, alpha=0.8, marker="o", markevery=[0], markersize=4)
    ax.set_axis_off()
    return ax


def hilbert_curve(count: int) -> tuple[Indices, Indices]:
    """The rows and columns of the first `count` cells of the smallest curve that has so many."""
    rows = columns = np.zeros(1, np.int64)
    side = 1
    while len(rows) < count:  # four copies, the first and last mirrored so that their ends meet
        rows, columns = (
            np.concatenate([columns, rows + side, rows + side, side - 1 - columns]),
            np.concatenate([rows, columns, columns + side, 2 * side - 1 - rows]),
        )
        side *= 2
    return rows[:count], columns[:count]
