"""A CPPN's graph, in which each node shows its own picture."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from ...search import CPPN
from ...search.cppn.graph import INPUTS, OUTPUTS
from ...search.cppn.render import node_values
from .canvas import BLUE, GREY, ORANGE, axis_or_new, expect, points
from .layers import Drawing, draw_route, layered

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_PIXELS = 48
_HALF = 0.36  # of a node's side; nodes stand 1 apart in a column
_NAMES = dict(zip([*INPUTS, *OUTPUTS], ["x", "y", "red", "green", "blue"], strict=True))


def plot_cppn(genome: CPPN, *, intensities: int | None = 4, ax: Axes | None = None) -> Axes:
    """The nodes that feed an output, from x and y at the left to the finished picture at the right.

    Each node's values run from black, their least, to white; a constant is grey. Blue connections are
    positive, orange ones negative, and stronger ones wider.

    Args:
        intensities: Of the finished picture, as for `CPPN.render`.
    """
    from matplotlib.patches import Rectangle

    expect("plot_cppn", genome, CPPN)
    finished = genome.render(4 * _PIXELS, intensities=intensities) / (intensities - 1 if intensities else 1)
    drawing = _layout(genome)
    last = max(x for x, _ in drawing.nodes.values())
    ax = axis_or_new(ax, 10, network_inches(genome, 10))
    across, down = points(ax)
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
    for key, values in node_values(genome._wiring, _PIXELS).items():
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
    edges = [(c.source, c.target) for incoming in genome._wiring.values() for c in incoming]
    columns = dict.fromkeys(INPUTS, 0)
    for node, incoming in genome._wiring.items():
        columns[node.key] = 1 + max((columns[c.source] for c in incoming), default=0)
    sources, last = {source for source, _ in edges}, max(columns.values())
    return layered(columns | {key: last for key in OUTPUTS if key not in sources}, edges)
