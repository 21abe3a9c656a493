"""A profile where it lies: an icicle over a sequence, or a heat map of an image for each level."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

import numpy as np

from ...analysis.density import level_density, level_slices
from ...api.objects import Object, as_object, shape_of, tree_shape
from ...core.arrays import Floats
from ...core.layout import even_cuts
from ...core.profile import Profile
from ...core.tree import describe_shape
from ...runs.dotplot import INKS
from ..labels import rounded, symbol_labels
from .canvas import (
    CHARACTER_WIDTH,
    MONOSPACE,
    axis_or_new,
    colour_bar,
    expect,
    heat_scale,
    label_positions,
    points,
    symbol_colours,
)
from .curves import width_label
from .tiles import Tiles, as_rgb

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_COLUMNS = 1024  # a level with more joins is averaged into this many
_OUTLINED = 128  # joins in a level, and levels, up to which each join gets a border
_LEAST_SCALE = 0.5  # bits a symbol; so that the chance repeats of noise stay pale
_TICKS = 16
_SMALLEST_FONT = 5
_MOST_MAPS = 12


def plot_profile(profile: Profile, x: object = None, *, ax: Axes | None = None) -> Axes:
    """Each join's novel structure, in bits per symbol or pixel, over the place that it joins.

    A sequence gives an icicle, with the root on top; an image gives a heat map for each level.

    Args:
        x: What was measured. Its symbols or pixels are then drawn too.
    """
    expect("plot_profile", profile, Profile)
    shape, shown = profile.tree.shape, None if x is None else as_object(x)
    if shown is not None and (own := tree_shape(shape_of(shown))) != shape:
        raise ValueError(
            f"the profile is of {describe_shape(shape)}, but x has {describe_shape(own)}; "
            "pass what was measured, or leave x out"
        )
    ax = axis_or_new(ax, 9, profile_inches(profile, shown))
    return _icicle(profile, shown, ax) if len(shape) == 1 else _heat_maps(profile, shown, ax)


def profile_inches(profile: Profile, x: Object | None) -> float:
    if len(profile.tree.shape) == 1:
        return min(1.3 + 0.2 * len(profile.levels), 4.2)
    maps, (height, width) = min(len(profile.levels), _MOST_MAPS) + (x is not None), profile.tree.shape
    return float(np.clip(0.4 + 7 / min(maps, 4) * height / width * math.ceil(maps / 4), 1.8, 4.5))


def _icicle(profile: Profile, x: Object | None, ax: Axes) -> Axes:
    """Level i fills the heights from i to i + 1, and the symbols lie below 0."""
    from matplotlib.collections import PolyCollection

    tree, (length,), slices = profile.tree, profile.tree.shape, level_slices(profile)
    values, edges = profile.bits / tree.join_sizes, even_cuts(length, min(length, _COLUMNS))
    outlined = (tree.level_joins <= _OUTLINED) & (len(slices) <= _OUTLINED)
    levels = np.repeat(np.arange(len(slices)), tree.level_joins)
    boxes = outlined[levels]

    rows = np.full((len(slices), len(edges) - 1), np.nan)
    for level in np.flatnonzero(~outlined):
        spans = tree.join_spans[slices[level], 0]
        after = np.minimum(np.searchsorted(spans[:, 1], edges[:-1], side="right"), len(spans) - 1)
        covered = (spans[after, 0] < edges[1:]) & (edges[:-1] < spans[after, 1])
        rows[level, covered] = level_density(profile, slices[level], edges)[covered]
    averages = rows[np.isfinite(rows)]  # the few largest of these would leave all else pale
    shades = heat_scale(max(values[boxes].max(initial=0), np.quantile([0, *averages], 0.995), _LEAST_SCALE))
    if not outlined.all():
        extent = 0, length, 0, len(slices)
        ax.imshow(shades.to_rgba(rows), extent=extent, origin="lower", aspect="auto", interpolation="none")

    across, up = tree.join_spans[boxes, 0][:, [0, 1, 1, 0]], levels[boxes, None] + [0, 0, 1, 1]
    corners, colours = list(np.dstack([across, up])), shades.to_rgba(values[boxes])
    ax.add_collection(PolyCollection(corners, facecolors=colours, edgecolors="white", linewidths=0.8))

    colour_bar(ax, shades, "new bits per symbol", capped=averages.max(initial=0) > shades.get_clim()[1])
    below = 0.0 if x is None or length > _COLUMNS else max(1.0, len(slices) / 8)
    if x is not None and below:
        _symbols(x, below, ax)
    ticks = np.arange(len(slices))[:: -(1 + (len(slices) - 1) // _TICKS)]
    ax.set_yticks(ticks + 0.5, [f"{width:,.0f}" for width in tree.level_widths[ticks]])
    ax.set(xlim=(0, length), ylim=(-below, len(slices)), xlabel="position", ylabel=width_label(tree))
    label_positions(ax, "x")
    ax.tick_params(axis="y", length=0)
    ax.spines[:].set_visible(False)
    return ax


def _symbols(x: Object, height: float, ax: Axes) -> None:
    """As letters where those fit, and as a strip of colours unless that would only confuse them."""
    labels, room = symbol_labels(x), points(ax)[0] / len(x) / CHARACTER_WIDTH
    size = min(room / max(map(len, labels)), 11)
    lettered = size >= _SMALLEST_FONT
    if not lettered or len(set(labels)) <= len(INKS):
        extent = 0, len(x), -0.9 * height, -(0.65 if lettered else 0.2) * height
        ax.imshow(symbol_colours(x)[None], extent=extent, aspect="auto", interpolation="none")
    for position, label in enumerate(labels if lettered else ()):
        ax.text(position + 0.5, -0.35 * height, label, fontsize=size, **MONOSPACE)


def _heat_maps(profile: Profile, x: Object | None, ax: Axes) -> Axes:
    from matplotlib.patches import Rectangle

    tree, slices = profile.tree, level_slices(profile)
    chosen = np.unique(np.linspace(0, len(slices) - 1, _MOST_MAPS).round().astype(int)).tolist()
    values: Floats = profile.bits / tree.join_sizes
    picture = None if x is None else as_rgb(np.asarray(x))
    height, width = tree.shape
    grey = np.zeros((height, width, 1)) if picture is None else picture.mean(axis=2, keepdims=True)
    tiles = Tiles(ax, len(chosen) + (picture is not None), width, height)
    shades = heat_scale(float(values.max()))
    if picture is not None:
        tiles.show(0, picture, "image")
    for tile, level in enumerate(chosen, start=picture is not None):
        heat = np.ones((height, width, 3))
        left, top = tiles.corner(tile)
        for join in range(len(values))[slices[level]]:
            rows, columns = (slice(*span) for span in tree.join_spans[join].tolist())
            heat[rows, columns] = shades.to_rgba(values[join : join + 1])[0, :3] + _texture(
                grey[rows, columns]
            )
            if tree.level_joins[level] <= 2 * _OUTLINED:
                corner = left + columns.start, top + rows.start
                sides = columns.stop - columns.start, rows.stop - rows.start
                ax.add_patch(Rectangle(corner, *sides, fill=False, color="white", lw=0.8, gid=f"join-{join}"))
        tiles.show(
            tile, heat.clip(0, 1), f"width {tree.level_widths[level]:,.0f}: {rounded(profile.levels[level])}"
        )
    colour_bar(ax, shades, "new bits per pixel")
    return ax


def _texture(grey: Floats) -> Floats:
    """The picture shows through a box, whose mean colour stays that of its value."""
    texture: Floats = 0.35 * (grey - grey.mean())
    return texture
