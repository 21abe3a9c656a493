"""A layered drawing of a graph without cycles, after Sugiyama: columns, waypoints, then barycentres."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Mapping
from itertools import pairwise
from statistics import fmean
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

import numpy as np

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Edge: TypeAlias = tuple[int, int]
Point: TypeAlias = tuple[float, float]

_WAYPOINT = 0.12  # its height; a node's is 1
_SWEEPS = 4


class Drawing(NamedTuple):
    """Column c stands at x = c, and each is centred on y = 0."""

    nodes: dict[int, Point]
    routes: dict[Edge, list[Point]]
    height: float


def layered(columns: Mapping[int, int], edges: Iterable[Edge]) -> Drawing:
    """`columns` gives each node's column. Every edge must lead to a later column."""
    stacks: list[list[Hashable]] = [[] for _ in range(max(columns.values()) + 1)]
    for node, column in columns.items():
        stacks[column].append(node)
    before: dict[Hashable, list[Hashable]] = {}
    after: dict[Hashable, list[Hashable]] = {}
    chains: dict[Edge, list[Hashable]] = {}
    for source, target in edges:
        waypoints = [(source, target, column) for column in range(columns[source] + 1, columns[target])]
        for waypoint in waypoints:
            stacks[waypoint[2]].append(waypoint)
        chains[source, target] = [source, *waypoints, target]
        for first, second in pairwise(chains[source, target]):
            after.setdefault(first, []).append(second)
            before.setdefault(second, []).append(first)

    heights: dict[Hashable, float] = {}

    def place(stack: list[Hashable]) -> float:
        sizes = np.array([_WAYPOINT if isinstance(item, tuple) else 1.0 for item in stack])
        heights.update(zip(stack, (np.cumsum(sizes) - sizes / 2 - sizes.sum() / 2).tolist(), strict=True))
        return float(sizes.sum())

    height = max(map(place, stacks))
    for neighbours, order in [(after, stacks[::-1]), (before, stacks)] * _SWEEPS:
        for stack in order:
            pulls = {item: fmean(heights[n] for n in neighbours.get(item, [item])) for item in stack}
            stack.sort(key=pulls.__getitem__)
            place(stack)
    return Drawing(
        {node: (column, heights[node]) for node, column in columns.items()},
        {
            edge: [(column, heights[item]) for column, item in enumerate(chain, start=columns[edge[0]])]
            for edge, chain in chains.items()
        },
        height,
    )


def draw_route(ax: Axes, route: list[Point], *, half_width: float, **style: Any) -> None:
    """From the right side of its first node to the left side of its last, level through each column."""
    from matplotlib.patches import PathPatch
    from matplotlib.path import Path

    vertices, codes = list[Point](), list[Any]()
    for (x, y), (next_x, next_y) in pairwise(route):
        middle = (x + next_x) / 2
        vertices += [(x + half_width, y), (middle, y), (middle, next_y), (next_x - half_width, next_y)]
        codes += [Path.LINETO if codes else Path.MOVETO, *[Path.CURVE4] * 3]
    ax.add_artist(PathPatch(Path(vertices, codes), fill=False, zorder=0, **style))
