"""A sequence against itself."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from ...analysis.batches import sequence_codes
from ...analysis.matches import binned_matches, extended, telling_length
from ...api.objects import as_object
from ...core.arrays import Floats
from ...core.checks import whole_number
from ...runs.dotplot import dots, rare_length
from .canvas import GREY, axis_or_new, colour_bar, label_positions, symbol_colours

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def plot_dots(x: object, *, least: int | None = None, cells: int = 384, ax: Axes | None = None) -> Axes:
    """A dot plot: (i, j) is marked where the sequence matches itself, so each repeat is a diagonal.

    Args:
        least: The fewest symbols in a row that count as a match. By default, a length that chance seldom
            gives; a short sequence then shows its other equal symbols faintly.
        cells: A longer sequence is drawn in this many cells a side, shaded by their number of matches.
    """
    x, cells = as_object(x), whole_number("cells", cells, least=8, most=2048)
    codes = sequence_codes(x, "plot_dots")
    if not len(codes):
        raise ValueError("cannot draw an empty sequence; give at least one symbol")
    if least is not None:
        least = whole_number("least", least, least=1, most=len(codes))
    ax, extent = axis_or_new(ax, 5.4, 5), (0, len(codes), len(codes), 0)
    if len(codes) <= cells:
        length = least or rare_length(codes)
        ax.imshow(dots(codes, symbol_colours(x), length, faint=least is None), extent=extent)
    else:
        length = least or telling_length(codes, cells)
        _shaded(
            extended(binned_matches(codes, length, cells), (length - 1) * cells // len(codes)), extent, ax
        )
    ax.set_xlabel(f"matches of {length:,} symbol{'s' * (length != 1)} or more")
    label_positions(ax, "x", "y")
    ax.locator_params(nbins=4)
    ax.spines[:].set_color(GREY)
    return ax


def _shaded(matches: Floats, extent: tuple[int, int, int, int], ax: Axes) -> None:
    from matplotlib import colormaps
    from matplotlib.colors import ListedColormap, LogNorm

    blues = ListedColormap(colormaps["Blues"](np.linspace(0.55, 1, 32))).with_extremes(bad="white")
    scale = LogNorm(1, max(10, matches.max()))
    shades = ax.imshow(
        np.ma.masked_equal(matches, 0), blues, scale, extent=extent, interpolation_stage="rgba"
    )
    ax.axline((0, 0), slope=1, color=GREY, lw=0.5)
    bar = colour_bar(ax, shades, "matches in a cell")
    bar.ax.yaxis.set_major_formatter("{x:,.0f}")
    bar.ax.yaxis.set_minor_formatter("")
