"""Figures of profiles, levels, windows and a run's progress."""

from __future__ import annotations

import math
from collections.abc import Iterable
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from ..._util.checks import Floats, Indices
from ...analysis.significance import Significance
from ...analysis.windows import Windows
from ...core.coder import Coder
from ...core.layout import even_cuts
from ...core.objects import SEQUENCE, Object, as_object, describe_shape, kind_of, shape_of, tree_shape
from ...core.profile import Profile, Profiles, level_density, level_slices
from ...core.tree import Tree
from ...io.raster import INKS
from ...runs import Run
from ..names import coder_label
from .runs import Tiles, as_rgb, runs_of
from .style import (
    CHARACTER_WIDTH,
    LITERAL,
    MONOSPACE,
    axis_or_new,
    colour_bar,
    expect,
    heat_scale,
    label_positions,
    name_label,
    rounded,
    size_in_points,
    symbol_colours,
    symbol_labels,
)

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.lines import Line2D

COLUMNS = 1024
"""A sequence's level with more joins is averaged into this many columns."""
OUTLINED = 128
"""The joins in a level, and the levels, up to which each join is drawn as a box with a border."""

_SURE_BITS = 16  # chance often gives a join fewer
_MARKED = 40  # points, up to which each gets a marker
_SHORT_LABEL = 18  # characters, up to which a legend has two columns
_BAND = (0.025, 0.975)

# So that the chance repeats of noise stay pale, the darkest colour takes at least so many bits in the
# narrowest cell that is drawn, within these bounds in bits a symbol.
_DARK_BITS = 32
_LEAST_SCALE = (0.1, 0.5)
_TICKS = 16
_SMALLEST_FONT = 5
_MOST_MAPS = 12


def plot_levels(
    result: Profile | Significance | Profiles, *, label: str | None = None, ax: Axes | None = None
) -> Axes:
    """Each level's value by the width of its joins. Call it again with the same `ax` to compare.

    A `Significance` adds its surrogates' mean, dashed, and the band that holds 95% of them. `Profiles`
    give their mean, and a band of one standard deviation.
    """
    expect("plot_levels", result, Profile, Significance, Profiles)
    measured = result.profile if isinstance(result, Significance) else result
    tree, levels = measured.tree, np.atleast_2d(measured.levels)
    if tree is None or measured.coder is None or not len(levels):
        raise ValueError("there are no profiles to draw; measure at least one object")
    if not levels.size:
        raise ValueError("these objects are too short to have levels; measure longer ones")
    ax, widths, mean = axis_or_new(ax, 5, 3.4), tree.level_widths, levels.mean(axis=0)
    (line,) = ax.plot(widths, mean, marker="o" if len(widths) <= _MARKED else "", markersize=4, clip_on=False)
    colour = line.get_color()
    if isinstance(result, Significance):
        ax.fill_between(
            widths, *np.quantile(result.null_levels, _BAND, axis=0), color=colour, alpha=0.15, lw=0
        )
        (null,) = ax.plot(widths, result.null_levels.mean(axis=0), color=colour, ls="--", lw=1)
        if label is None:
            _add_to_legend(ax, line, "measured")
            _add_to_legend(ax, null, f"{len(result.null_levels):,} shuffles")
    elif len(levels) > 1:
        sd = levels.std(axis=0, ddof=1)
        ax.fill_between(widths, np.maximum(mean - sd, 0), mean + sd, color=colour, alpha=0.15, lw=0)
    ax.set_xscale("log", base=2)
    ax.xaxis.get_major_locator().set_params(numticks=6)  # type: ignore[call-arg]
    ax.xaxis.set_major_formatter("{x:,.0f}")
    ax.set(xlabel=width_label(tree), ylabel=f"new bits per {kind_of(tree.shape).unit}")
    name_coder(ax, measured.coder)
    return _finish_axes(ax, line, label)


def plot_windows(windows: Windows, *, label: str | None = None, ax: Axes | None = None) -> Axes:
    """Each window's score at its centre. Call it again with the same `ax` to compare."""
    expect("plot_windows", windows, Windows)
    ax, centres = axis_or_new(ax, 10, 2.4), (windows.starts + windows.stops) / 2
    marker = "o" if len(windows) <= _MARKED else ""
    steps = np.diff(windows.starts)  # a longer step passes over windows without a score, so the line breaks
    breaks = np.flatnonzero(steps > steps.min(initial=windows.stops[-1])) + 1
    centres, scores = (np.insert(values, breaks, np.nan) for values in (centres, windows.score))
    (line,) = ax.plot(centres, scores, lw=1.2, marker=marker, markersize=3)
    ax.fill_between(centres, scores, color=line.get_color(), alpha=0.12, lw=0)
    ax.update_datalim([(0, 0), (windows.stops[-1], 0)])
    ax.margins(x=0)
    ax.set(xlabel="position", ylabel=f"score of {windows.tree.shape[0]:,} symbols")
    label_positions(ax, "x")
    name_coder(ax, windows.coder)
    return _finish_axes(ax, line, label)


def plot_progress(runs: Run | Iterable[Run], *, label: str | None = None, ax: Axes | None = None) -> Axes:
    """The best score so far by generation, and each generation's mean as a faint line.

    Several runs share a colour, as replicates should. Call it again with the same `ax` to compare.
    """
    listed = runs_of("plot_progress", runs)
    ax, lines = axis_or_new(ax, 5, 3.4), list["Line2D"]()
    for history in (run.history for run in listed):
        generations, colour = history["generation"], lines[0].get_color() if lines else None
        marker = "o" if len(history) == 1 else ""
        lines += ax.plot(generations, history["best_score"], color=colour, lw=1.4, marker=marker)
        ax.plot(generations, history["mean_score"], color=lines[0].get_color(), lw=0.7, alpha=0.3)
    ax.set(xlabel="generation", ylabel="best score so far; mean (faint)")
    label_positions(ax, "x")
    return _finish_axes(ax, lines[0], label)


def name_coder(ax: Axes, coder: Coder[Any]) -> None:
    """Name the coder in the top right corner, after the coders of whatever the axis shows already."""
    names = [*filter(None, ax.get_title("right").split("; ")), coder_label(coder)]
    ax.set_title("; ".join(dict.fromkeys(names)), loc="right", fontsize=9, color="0.4", **LITERAL)


def width_label(tree: Tree) -> str:
    if not tree.is_cut:
        return "scale"
    widths = np.diff(tree.join_spans[:, -1])[:, 0]
    is_even = np.abs(widths - np.repeat(tree.level_widths, tree.level_joins)).max() < 1
    return "width of join" if is_even else "mean width of a level's joins"


def _finish_axes(ax: Axes, line: Line2D, label: str | None) -> Axes:
    ax.update_datalim([(ax.dataLim.x0, 0)])
    line.sticky_edges.y.append(0)
    ax.autoscale_view()
    ax.spines[["top", "right"]].set_visible(False)
    if label is not None:
        _add_to_legend(ax, line, label)
    return ax


def _add_to_legend(ax: Axes, line: Line2D, label: str) -> None:
    """The legend stands below the axis, where it hides no curve.

    Matplotlib leaves out of a legend any label that starts with _, so an invisible character leads it.
    """
    text = name_label(label)
    line.set_label("\N{WORD JOINER}" * text.startswith("_") + text)
    columns = 2 if max(map(len, ax.get_legend_handles_labels()[1])) <= _SHORT_LABEL else 1
    below: dict[str, Any] = {"loc": "upper center", "bbox_to_anchor": (0.5, 0), "borderaxespad": 3.8}
    for entry in ax.legend(frameon=False, fontsize=9, ncols=columns, **below).get_texts():
        entry.set(**LITERAL)


def plot_profile(profile: Profile, x: object = None, *, ax: Axes | None = None) -> Axes:
    """Each join's novel structure, in bits per symbol or pixel, over the place that it joins.

    A sequence gives an icicle, with the root on top; an image gives a heat map for each level. A join of
    fewer than 16 bits, which chance often gives, is faded in proportion.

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
    name_coder(ax, profile.coder)
    return _icicle(profile, shown, ax) if kind_of(shape) is SEQUENCE else _heat_maps(profile, shown, ax)


def profile_inches(profile: Profile, x: Object | None) -> float:
    if kind_of(profile.tree.shape) is SEQUENCE:
        return min(1.3 + 0.2 * len(profile.levels), 4.2)
    maps, (height, width) = min(len(profile.levels), _MOST_MAPS) + (x is not None), profile.tree.shape
    return float(np.clip(0.4 + 7 / min(maps, 4) * height / width * math.ceil(maps / 4), 1.8, 4.5))


def faded(profile: Profile) -> Profile:
    """The profile as it is shaded. Three bits in a narrow join are dense, but they are only noise."""
    return replace(profile, bits=profile.bits * np.minimum(profile.bits / _SURE_BITS, 1))


def image_boxes(profile: Profile, level: slice) -> Indices:
    """The joins of an image's level that get a border: all of them, or in a fine level the costliest."""
    joins = np.arange(level.start, level.stop)
    return joins if len(joins) <= 2 * OUTLINED else darkest(joins, profile.bits[level])[: 2 * OUTLINED]


def darkest(joins: Indices, shades: Floats) -> Indices:
    """The joins that have any shade, darkest first."""
    ranked: Indices = joins[np.argsort(-shades, kind="stable")[: np.count_nonzero(shades)]]
    return ranked


def _icicle(profile: Profile, x: Object | None, ax: Axes) -> Axes:
    """Level i fills the heights from i to i + 1, and the symbols lie below 0."""
    from matplotlib.collections import PolyCollection

    profile = faded(profile)
    tree, (length,), slices = profile.tree, profile.tree.shape, level_slices(profile)
    values, edges = profile.bits / tree.join_sizes, even_cuts(length, min(length, COLUMNS))
    outlined = (tree.level_joins <= OUTLINED) & (len(slices) <= OUTLINED)
    levels = np.repeat(np.arange(len(slices)), tree.level_joins)
    boxes = outlined[levels]

    rows = np.full((len(slices), len(edges) - 1), np.nan)
    for level in np.flatnonzero(~outlined):
        spans = tree.join_spans[slices[level], 0]
        after = np.minimum(np.searchsorted(spans[:, 1], edges[:-1], side="right"), len(spans) - 1)
        covered = (spans[after, 0] < edges[1:]) & (edges[:-1] < spans[after, 1])
        rows[level, covered] = level_density(profile, slices[level], edges)[covered]
    averages = rows[np.isfinite(rows)]  # the few largest of these would leave all else pale
    least = np.clip(_DARK_BITS / max(length / COLUMNS, tree.join_sizes.min()), *_LEAST_SCALE)
    shades = heat_scale(max(values[boxes].max(initial=0), np.quantile([0, *averages], 0.99), least))
    if not outlined.all():
        extent = 0, length, 0, len(slices)
        ax.imshow(shades.to_rgba(rows), extent=extent, origin="lower", aspect="auto", interpolation="none")

    across, up = tree.join_spans[boxes, 0][:, [0, 1, 1, 0]], levels[boxes, None] + [0, 0, 1, 1]
    corners, colours = list(np.dstack([across, up])), shades.to_rgba(values[boxes])
    borders = np.minimum(0.15 * size_in_points(ax)[0] * tree.join_sizes[boxes] / length, 0.8)
    ax.add_collection(PolyCollection(corners, facecolors=colours, edgecolors="white", linewidths=borders))

    colour_bar(ax, shades, "new bits per symbol", capped=averages.max(initial=0) > shades.get_clim()[1])
    below = 0.0 if x is None or length > COLUMNS else max(1.0, len(slices) / 8)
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
    """Draw the symbols as letters where those fit, and as colours unless there are too many."""
    labels, room = symbol_labels(x), size_in_points(ax)[0] / len(x) / CHARACTER_WIDTH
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
    values: Floats = faded(profile).bits / tree.join_sizes
    picture = None if x is None else as_rgb(np.asarray(x))
    height, width = tree.shape
    grey = np.zeros((height, width, 1)) if picture is None else picture.mean(axis=2, keepdims=True)
    tiles = Tiles(ax, len(chosen) + (picture is not None), width, height)
    shades = heat_scale(float((profile.bits / tree.join_sizes).max()))
    if picture is not None:
        tiles.show(0, picture, "image")
    for tile, level in enumerate(chosen, start=picture is not None):
        heat = np.ones((height, width, 3))
        left, top = tiles.corner(tile)
        boxes = set(image_boxes(profile, slices[level]).tolist())
        border = 0.8 if tree.level_joins[level] <= 2 * OUTLINED else 0
        for join in range(len(values))[slices[level]]:
            rows, columns = (slice(*span) for span in tree.join_spans[join].tolist())
            heat[rows, columns] = shades.to_rgba(values[join : join + 1])[0, :3] + _texture(
                grey[rows, columns]
            )
            if join in boxes:
                corner = left + columns.start, top + rows.start
                sides = columns.stop - columns.start, rows.stop - rows.start
                ax.add_patch(
                    Rectangle(corner, *sides, fill=False, color="white", lw=border, gid=f"join-{join}")
                )
        tiles.show(
            tile, heat.clip(0, 1), f"width {tree.level_widths[level]:,.0f}: {rounded(profile.levels[level])}"
        )
    colour_bar(ax, shades, "new bits per pixel")
    return ax


def _texture(grey: Floats) -> Floats:
    """The picture shows through a box, whose mean colour stays that of its value."""
    texture: Floats = 0.35 * (grey - grey.mean())
    return texture
