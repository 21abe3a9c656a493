"""Lines: levels by their width, the score along a sequence, and a search's score by generation."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

import numpy as np

from ...analysis import Significance, Windows
from ...core.profile import Profile, Profiles
from ...core.tree import Tree
from ...runs import Run
from ..labels import name_label
from .canvas import LITERAL, axis_or_new, expect, label_positions

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.lines import Line2D

_MARKED = 40  # points, up to which each gets a marker
_BAND = (0.025, 0.975)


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
    if tree is None or not len(levels):
        raise ValueError("there are no profiles to draw; measure at least one object")
    ax, widths, mean = axis_or_new(ax, 5, 3.4), tree.level_widths, levels.mean(axis=0)
    (line,) = ax.plot(widths, mean, marker="o" if len(widths) <= _MARKED else "", markersize=4, clip_on=False)
    colour = line.get_color()
    if isinstance(result, Significance):
        ax.fill_between(
            widths, *np.quantile(result.null_levels, _BAND, axis=0), color=colour, alpha=0.15, lw=0
        )
        (null,) = ax.plot(widths, result.null_levels.mean(axis=0), color=colour, ls="--", lw=1)
        if label is None:
            _name(ax, line, "measured")
            _name(ax, null, f"{len(result.null_levels):,} shuffles")
    elif len(levels) > 1:
        sd = levels.std(axis=0, ddof=1)
        ax.fill_between(widths, np.maximum(mean - sd, 0), mean + sd, color=colour, alpha=0.15, lw=0)
    ax.set_xscale("log", base=2)
    ax.xaxis.get_major_locator().set_params(numticks=6)  # type: ignore[call-arg]
    ax.xaxis.set_major_formatter("{x:,.0f}")
    ax.set(xlabel=width_label(tree), ylabel=f"new bits per {'symbol' if len(tree.shape) == 1 else 'pixel'}")
    return _finished(ax, line, label)


def plot_windows(windows: Windows, *, label: str | None = None, ax: Axes | None = None) -> Axes:
    """Each window's score at its centre. Call it again with the same `ax` to compare."""
    expect("plot_windows", windows, Windows)
    ax, centres = axis_or_new(ax, 10, 2.4), (windows.starts + windows.stops) / 2
    marker = "o" if len(windows) <= _MARKED else ""
    (line,) = ax.plot(centres, windows.score, lw=1.2, marker=marker, markersize=3)
    ax.fill_between(centres, windows.score, color=line.get_color(), alpha=0.12, lw=0)
    ax.update_datalim([(0, 0), (windows.stops[-1], 0)])
    ax.margins(x=0)
    ax.set(xlabel="position", ylabel=f"score of {windows.tree.shape[0]:,} symbols")
    label_positions(ax, "x")
    return _finished(ax, line, label)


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
    return _finished(ax, lines[0], label)


def width_label(tree: Tree) -> str:
    widths = np.diff(tree.join_spans[:, -1])[:, 0]
    is_even = np.abs(widths - np.repeat(tree.level_widths, tree.level_joins)).max() < 1
    return "width of join" if is_even else "mean width of a level's joins"


def runs_of(caller: str, runs: Run | Iterable[Run]) -> list[Run]:
    listed = list(runs) if isinstance(runs, Iterable) and not isinstance(runs, str) else [runs]
    for run in listed:
        expect(caller, run, Run)
    if not listed:
        raise ValueError("there are no runs to draw; give at least one")
    return listed


def _finished(ax: Axes, line: Line2D, label: str | None) -> Axes:
    ax.update_datalim([(ax.dataLim.x0, 0)])
    line.sticky_edges.y.append(0)
    ax.autoscale_view()
    ax.spines[["top", "right"]].set_visible(False)
    if label is not None:
        _name(ax, line, label)
    return ax


def _name(ax: Axes, line: Line2D, label: str) -> None:
    """Matplotlib leaves out of a legend any label that starts with _, so an invisible character leads it."""
    text = name_label(label)
    line.set_label("\N{WORD JOINER}" * text.startswith("_") + text)
    for entry in ax.legend(frameon=False, fontsize=9).get_texts():
        entry.set(**LITERAL)
