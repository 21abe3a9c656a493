"""A comparison of coders as one figure."""

from __future__ import annotations

import io
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from ..._util.checks import Floats
from ..._util.files import write_output
from ...bench.comparison import Comparison, inputs_of, score_rows
from ...core.objects import kind_of
from ..comparison import coder_labels, known_answers
from .style import BLUE, GREY, LITERAL, expect, name_label, saving

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

FIGURE_SUFFIXES = (".png", ".svg", ".pdf")

_MOST_ROWS = 30
_ROW_INCHES = 0.27


def plot_comparison(comparison: Comparison) -> Figure:
    """A Matplotlib figure of the summaries, the scores and the rank agreement."""
    expect("plot_comparison", comparison, Comparison)
    from matplotlib.figure import Figure

    count, rows = len(comparison.trials), min(len(score_rows(comparison)), _MOST_ROWS)
    heights = [_ROW_INCHES * (count + 2) + 0.7, _ROW_INCHES * max(rows, 1.5 * count) + 1.5]
    figure = Figure(figsize=(max(11, 5 + 1.2 * count), sum(heights)), layout="constrained")
    grid = figure.add_gridspec(2, 1, height_ratios=heights)
    upper, lower = figure.add_subfigure(grid[0]), figure.add_subfigure(grid[1])
    _summaries(upper.subplots(1, 2 + len(known_answers(comparison)), sharey=True), comparison)
    if np.isnan(comparison.agreement).all() or count < 2:
        _scores(lower.subplots(), comparison)
    else:
        left, right = lower.subplots(1, 2)
        _scores(left, comparison)
        _agreement(right, comparison)
    return figure


def write_figure(comparison: Comparison, path: Path) -> None:
    file = io.BytesIO()
    with saving():
        plot_comparison(comparison).savefig(file, format=path.suffix[1:].lower(), dpi=150)
    write_output(path, file.getvalue())


def _summaries(panels: Sequence[Axes], comparison: Comparison) -> None:
    unit = kind_of(inputs_of(comparison)[0].profile.tree.shape).unit
    summaries, baselines = comparison.summaries.values(), comparison.baselines
    lengths = [summary.code_length for summary in summaries] + list(baselines.values())
    _bars(panels[0], f"Bits per {unit}", lengths, "{:.2f}", coders=len(summaries))
    speeds = [float(f"{summary.speed:.2g}") for summary in summaries]
    _bars(panels[1], f"{unit.title()}s per second", speeds, "{:,.0f}", coders=len(summaries))
    for axes, (title, shares) in zip(panels[2:], known_answers(comparison).items(), strict=True):
        _bars(axes, title.capitalize(), shares, "{:.1%}", coders=len(summaries))
        axes.set_xlim(0, 1.3)
    panels[0].set_yticks(
        range(len(lengths)), map(name_label, [*coder_labels(comparison)[0], *baselines]), **LITERAL
    )
    panels[0].invert_yaxis()


def _bars(axes: Axes, title: str, values: list[float], style: str, *, coders: int) -> None:
    colours = [BLUE if i < coders else GREY for i in range(len(values))]
    axes.bar_label(axes.barh(range(len(values)), values, color=colours), fmt=style.format, padding=3)
    axes.set(xticks=[], xlim=(0, 1.45 * max(values) or 1))
    axes.set_title(title, loc="left")
    axes.tick_params(length=0)
    axes.spines[["top", "right", "bottom"]].set_visible(False)


def _scores(axes: Axes, comparison: Comparison) -> None:
    rows = score_rows(comparison)
    names, scores = [name for name, _ in rows[:_MOST_ROWS]], np.array([row for _, row in rows[:_MOST_ROWS]])
    shown = f" of the first {_MOST_ROWS} of {len(rows):,} inputs" * (len(rows) > _MOST_ROWS)
    axes.set_title(f"Scores{shown}, shaded within each coder", loc="left")
    largest = scores.max(axis=0)
    _grid(
        axes, scores, scores / np.where(largest > 0, largest, 1), names, coder_labels(comparison)[1], "{:.3f}"
    )


def _agreement(axes: Axes, comparison: Comparison) -> None:
    axes.set_title("Rank agreement (Spearman)", loc="left")
    _grid(axes, comparison.agreement, comparison.agreement, *coder_labels(comparison), "{:.2f}")
    axes.set_box_aspect(0.8)
    axes.set_anchor("N")


def _grid(
    axes: Axes, values: Floats, shades: Floats, rows: list[str], columns: list[str], style: str
) -> None:
    """Shades run from −1, red, to 1, blue."""
    axes.imshow(shades, cmap="RdBu", vmin=-1.2, vmax=1.2, aspect="auto")
    for (row, column), value in np.ndenumerate(values):
        colour = "white" if abs(shades[row, column]) > 0.7 else "black"
        text = "–" if np.isnan(value) else style.format(value)
        axes.text(column, row, text, ha="center", va="center", color=colour)
    axes.set_yticks(range(len(rows)), map(name_label, rows), **LITERAL)
    axes.set_xticks(
        range(len(columns)),
        map(name_label, columns),
        rotation=30,
        ha="right",
        rotation_mode="anchor",
        **LITERAL,
    )
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
