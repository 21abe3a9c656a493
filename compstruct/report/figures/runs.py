"""Figures of what a search found: galleries and CPPNs."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from ..._util.checks import Floats, whole_number
from ...core.objects import SEQUENCE, as_object, kind_of, shape_of
from ...io.raster import colours_of, dotplot
from ...runs import Run
from ...search import CPPN
from ...search.base import string_codes
from ...search.cppn import wiring_of
from ...search.cppn_graph import INPUTS, OUTPUTS
from ...search.cppn_render import node_values
from .graph_layout import Drawing, draw_route, layered
from .style import BLUE, GREY, LITERAL, ORANGE, axis_or_new, expect, rounded, size_in_points

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_GAP = 0.06  # of a tile's longer side
_CAPTION_POINTS = 12  # for each line

_PIXELS = 192

_NODE_PIXELS = 48
_HALF = 0.36  # of a node's side; nodes stand 1 apart in a column
_NAMES = dict(zip([*INPUTS, *OUTPUTS], ["x", "y", "red", "green", "blue"], strict=True))


class Tiles:
    """A grid in reading order, with as many columns as makes the tiles largest. y runs downwards."""

    def __init__(self, ax: Axes, count: int, width: float, height: float, *, lines: int = 1) -> None:
        self._ax, self._width, self._height = ax, width, height
        gap, (across, down), caption = _GAP * max(width, height), size_in_points(ax), _CAPTION_POINTS * lines

        def scale(columns: int) -> float:
            return min(
                across / columns / (width + gap), (down / math.ceil(count / columns) - caption) / height
            )

        self._columns = max(range(1, count + 1), key=scale)
        rows = math.ceil(count / self._columns)
        self._columns = math.ceil(count / rows)
        self._pitch = width + gap, height + min(caption / max(scale(self._columns), 1e-9), height) + gap / 2
        self._limits = {"xlim": (0, self._columns * self._pitch[0] - gap), "ylim": (rows * self._pitch[1], 0)}
        self._font = min(9.0, max(scale(self._columns) * width / 9, 4))
        ax.set_axis_off()

    def corner(self, tile: int) -> tuple[float, float]:
        row, column = divmod(tile, self._columns)
        return column * self._pitch[0], row * self._pitch[1]

    def show(self, tile: int, picture: NDArray[Any], caption: str) -> None:
        """A picture of another shape keeps its proportions."""
        (left, top), (rows, columns) = self.corner(tile), picture.shape[:2]
        scale = min(self._width / columns, self._height / rows)
        extent = left, left + columns * scale, top + rows * scale, top
        self._ax.imshow(picture, extent=extent)
        self._ax.annotate(
            caption,
            (left + self._width / 2, top + self._height),
            xytext=(0, -2),
            textcoords="offset points",
            ha="center",
            va="top",
            fontsize=self._font,
            **LITERAL,
        )
        self._ax.set(**self._limits)


def as_rgb(image: NDArray[Any], intensities: int | None = None) -> Floats:
    """From 0 to 1. Without `intensities` the largest value is white. A grid's labels show as inks."""
    return colours_of(image, intensities) / 255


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
    if kind_of(shape_of(as_object(run.best))) is SEQUENCE:
        yield dotplot(string_codes(run.search, run.best)), rounded(run.best_score)
    elif not run.winners:
        yield as_rgb(run.best), rounded(run.best_score)
    for winner in run.winners[:each]:
        intensities = run.settings["search"]["intensities"]
        picture = as_rgb(winner.genome.render(_PIXELS, intensities=intensities), intensities)
        yield picture, rounded(winner.score, winner.sd)


def plot_cppn(genome: CPPN, *, intensities: int | None = 4, ax: Axes | None = None) -> Axes:
    """The nodes that feed an output, from x and y at the left to the finished picture at the right.

    Each node's values run from black, their least, to white; a constant is grey. Blue connections are
    positive, orange ones negative, and stronger ones wider.

    Args:
        intensities: Of the finished picture, as for `CPPN.render`.
    """
    from matplotlib.patches import Rectangle

    expect("plot_cppn", genome, CPPN)
    finished = genome.render(4 * _NODE_PIXELS, intensities=intensities) / (
        intensities - 1 if intensities else 1
    )
    drawing = _layout(genome)
    last = max(x for x, _ in drawing.nodes.values())
    ax = axis_or_new(ax, 10, network_inches(genome, 10))
    across, down = size_in_points(ax)
    large = min(drawing.height, max(2.4, drawing.height / 2))  # the finished picture's side
    pitch = float(np.clip((across / down * drawing.height - large - 1.2) / last, 1.15, 2.6))
    left, right = -0.5, last * pitch + 0.7 + large
    unit = min(across / (right - left), down / drawing.height)  # in points

    weights = {(c.source, c.target): c.weight for c in genome.connections}
    responses = {node.key: node.response for node in genome.nodes}
    for edge, route in drawing.routes.items():
        strength = weights[edge] * responses[edge[1]]
        width = unit / 60 * (0.5 + min(abs(strength), 4) / 2)
        colour = BLUE if strength > 0 else ORANGE
        draw_route(
            ax, [(x * pitch, y) for x, y in route], half_width=_HALF, color=colour, lw=width, alpha=0.7
        )

    names = {node.key: node.activation for node in genome.nodes} | _NAMES
    for key, values in node_values(wiring_of(genome), _NODE_PIXELS).items():
        x, y = drawing.nodes[key][0] * pitch, drawing.nodes[key][1]
        values = np.nan_to_num(values).clip(-1e300, 1e300)
        spread = float(np.ptp(values))
        shades = (values - values.min()) / spread if spread > 1e-9 else np.full_like(values, 0.5)
        ax.imshow(shades, "gray", vmin=0, vmax=1, extent=(x - _HALF, x + _HALF, y + _HALF, y - _HALF))
        ax.add_patch(Rectangle((x - _HALF, y - _HALF), 2 * _HALF, 2 * _HALF, fill=False, color=GREY, lw=0.6))
        ax.text(x, y + 0.5, names[key], size=min(unit / 5, 9), ha="center", va="center")
    ax.imshow(finished, extent=(right - large, right, large / 2, -large / 2), interpolation="none")
    ax.set(xlim=(left, right), ylim=(drawing.height / 2 + 0.1, -drawing.height / 2))
    ax.set_axis_off()
    return ax


def network_inches(genome: CPPN, width: float) -> float:
    drawing = _layout(genome)
    across = 1.4 * max(x for x, _ in drawing.nodes.values()) + 1.2 + max(2.4, drawing.height / 2)
    return 0.3 + drawing.height * min(width / across, 0.9)


def _layout(genome: CPPN) -> Drawing:
    """Outputs stand last; but one that feeds other nodes stands before those."""
    edges = [(c.source, c.target) for incoming in wiring_of(genome).values() for c in incoming]
    columns = dict.fromkeys(INPUTS, 0)
    for node, incoming in wiring_of(genome).items():
        columns[node.key] = 1 + max((columns[c.source] for c in incoming), default=0)
    sources, last = {source for source, _ in edges}, max(columns.values())
    return layered(columns | {key: last for key in OUTPUTS if key not in sources}, edges)


def runs_of(caller: str, runs: Run | Iterable[Run]) -> list[Run]:
    listed = list(runs) if isinstance(runs, Iterable) and not isinstance(runs, str) else [runs]
    for run in listed:
        expect(caller, run, Run)
    if not listed:
        raise ValueError("there are no runs to draw; give at least one")
    return listed
