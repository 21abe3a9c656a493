"""Figures of a sequence: its dot plot and its Hilbert curve."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from ..._util.checks import Floats, Indices, whole_number
from ..._util.units import plural
from ...core.layout import even_cuts
from ...core.objects import IMAGE, as_object, encode_sequence, kind_of
from ...core.placeholders import Placeholders, known_symbols
from ...core.profile import Profile, level_density, level_slices
from ...io.raster import binned_matches, dots, extended, min_match_length, rare_length
from .profile import name_coder
from .style import GREY, axis_or_new, colour_bar, heat_scale, label_positions, symbol_colours

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_CELLS = 4**7
_TRACED = 4**5  # cells, up to which the curve itself is drawn


def plot_dots(
    x: object,
    *,
    least: int | None = None,
    cells: int = 384,
    placeholders: Placeholders = (),
    ax: Axes | None = None,
) -> Axes:
    """A dot plot: (i, j) is marked where the sequence matches itself, so each repeat is a diagonal.

    Args:
        least: The fewest symbols in a row that count as a match. By default, a length that chance seldom
            gives; a short sequence then shows its other equal symbols faintly.
        cells: A longer sequence is drawn in this many cells a side, shaded by their number of matches.
        placeholders: Symbols that match nothing, such as unknown residues and gaps.
    """
    x, cells = as_object(x), whole_number("cells", cells, least=8, most=2048)
    codes = encode_sequence(x, None, "plot_dots")
    if not len(codes):
        raise ValueError("cannot draw an empty sequence; give at least one symbol")
    if least is not None:
        least = whole_number("least", least, least=1, most=len(codes))
    measured = codes
    if (known := known_symbols(x, placeholders)) is not None:  # each becomes a symbol of its own
        measured, codes = (
            codes[known],
            np.where(known, codes, codes.max() + np.cumsum(~known, dtype=np.int32)),
        )
    ax, extent = axis_or_new(ax, 5.4, 5), (0, len(codes), len(codes), 0)
    if len(codes) <= cells:
        length = least or rare_length(measured)
        ax.imshow(dots(codes, symbol_colours(x), length, faint=least is None), extent=extent)
    else:
        length = least or max(min_match_length(measured, cells), 1)
        _shaded(
            extended(binned_matches(codes, length, cells), (length - 1) * cells // len(codes)), extent, ax
        )
    ax.set_xlabel(f"matches of {plural(length, 'symbol')} or more")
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


def plot_hilbert(x: object, *, ax: Axes | None = None) -> Axes:
    """A sequence's symbols along Hilbert's curve; or, given its `Profile`, the new bits of all its levels.

    The curve starts at the top left. Beyond 16,384 symbols, each cell is a mean.
    """
    if isinstance(x, Profile) and kind_of(x.tree.shape) is IMAGE:
        raise ValueError("plot_hilbert takes a sequence's profile, not an image's; call plot_profile")
    length = x.size if isinstance(x, Profile) else len(encode_sequence(x, None, "plot_hilbert"))
    if not length:
        raise ValueError("cannot draw an empty sequence; give at least one symbol")
    ax, cells = axis_or_new(ax, 5.4, 5), min(length, _MOST_CELLS)
    if isinstance(x, Profile):
        edges = even_cuts(length, 4 ** ((cells.bit_length() - 1) // 2))  # fills the square
        values = np.sum([level_density(x, level, edges) for level in level_slices(x)], axis=0)
        shades = heat_scale(float(values.max()))
        colours = shades.to_rgba(values)[:, :3]
        colour_bar(ax, shades, "new bits per symbol, all levels")
        name_coder(ax, x.coder)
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
