"""A stretch of a sequence, with a bracket under each use of a rule."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ...coders.grammar import Grammar
from ...core.arrays import Indices
from ...core.checks import whole_number
from ...runs.dotplot import INKS
from ..labels import symbol_labels
from .canvas import CHARACTER_WIDTH, GREY, MONOSPACE, axis_or_new, expect, points

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_SHOWN = 256
_MOST = 4096
_COLUMNS = 64  # characters in a line; a single line may have half as many again
_PITCH = 1.25 * CHARACTER_WIDTH
_TEXT, _BRACKET, _GAP = 1.5, 1.1, 0.6  # heights, in units of the font's size


class Use(NamedTuple):
    rule: int
    start: int
    stop: int
    tier: int
    """0 for a use with no other inside it, and otherwise one more than any of those."""


class _Line(NamedTuple):
    start: int
    stop: int
    uses: list[Use]

    @property
    def height(self) -> float:
        return _TEXT + _BRACKET * max((use.tier + 1 for use in self.uses), default=0) + _GAP


def plot_brackets(
    grammar: Grammar, *, start: int = 0, stop: int | None = None, ax: Axes | None = None
) -> Axes:
    """The sequence from `start` to `stop`, with its rules bracketed. By default that is 256 symbols."""
    expect("plot_brackets", grammar, Grammar)
    labels, edges, lines = _layout(grammar, start, stop)
    height, width = (
        sum(line.height for line in lines),
        max(edges[line.stop] - edges[line.start] for line in lines),
    )
    ax = axis_or_new(ax, 10, _inches(lines, 10))
    across, down = points(ax)
    size, top = min(across / width / _PITCH, down / height, 13), 0.0
    ax.set(xlim=(0, across / size / _PITCH), ylim=(down / size, 0))
    tops = []
    for line in lines:
        own = edges - edges[line.start]
        for i in range(line.start, line.stop):
            ax.text((own[i] + own[i + 1]) / 2, top + _TEXT / 2, labels[i], size=size, **MONOSPACE)
        for use in line.uses:
            _bracket(ax, use, line, own, top + _TEXT + _BRACKET * use.tier, size)
        tops.append(top + _TEXT / 2)
        top += line.height
    ax.set_yticks(tops, [f"{start + line.start:,}" for line in lines], color=GREY, size=min(size, 9))
    ax.set_xticks([])
    ax.tick_params(length=0)
    ax.spines[:].set_visible(False)
    return ax


def brackets_inches(grammar: Grammar, width: float) -> float:
    return _inches(_layout(grammar, 0, None)[2], width)


def _inches(lines: list[_Line], width: float) -> float:
    return 0.2 + width / _COLUMNS / _PITCH * sum(line.height for line in lines)


def _layout(grammar: Grammar, start: int, stop: int | None) -> tuple[list[str], Indices, list[_Line]]:
    """The symbols' labels, the characters before each, and the lines."""
    x = grammar.expand()
    start = whole_number("start", start, least=0, most=len(x) - 1)
    stop = start + _SHOWN if stop is None else whole_number("stop", stop, least=start + 1, most=start + _MOST)
    labels = symbol_labels(x[start:stop])
    spaced = not isinstance(x, str | bytes) and max(map(len, labels)) > 1
    edges = np.cumsum([0, *(len(label) + spaced for label in labels)])
    return labels, edges, _lines(edges, uses_within(grammar, start, start + len(labels)))


def uses_within(grammar: Grammar, start: int, stop: int) -> list[Use]:
    """Those that overlap the stretch, with positions counted from its start."""
    uses, tiers = [], np.zeros(stop - start, np.int64)
    for rule, length in enumerate(grammar.lengths.tolist()):  # a rule holds only earlier rules
        places = grammar.positions(rule)
        for place in places[slice(*np.searchsorted(places, [start - length + 1, stop]))].tolist():
            covered = tiers[max(place - start, 0) : place + length - start]
            uses.append(Use(rule, place - start, place + length - start, int(covered.max())))
            covered[:] = uses[-1].tier + 1
    return uses


def _lines(edges: Indices, uses: list[Use]) -> list[_Line]:
    lines, start, columns = [], 0, edges[-1] if edges[-1] <= 1.5 * _COLUMNS else _COLUMNS
    while start < len(edges) - 1:
        stop = max(int(np.searchsorted(edges, edges[start] + columns, side="right")) - 1, start + 1)
        lines.append(_Line(start, stop, [use for use in uses if use.start < stop and use.stop > start]))
        start = stop
    return lines


def _bracket(ax: Axes, use: Use, line: _Line, edges: Indices, top: float, size: float) -> None:
    """It is open at an end where it goes on in another line."""
    left, right = edges[max(use.start, line.start)] + 0.12, edges[min(use.stop, line.stop)] - 0.12
    bottom, colour = top + _BRACKET / 2, INKS[use.rule % len(INKS)] / 255
    heights = [top if use.start >= line.start else bottom, bottom, bottom]
    heights.append(top if use.stop <= line.stop else bottom)
    ax.plot([left, left, right, right], heights, color=colour, lw=size / 9, gid=f"rule-{use.rule}")
    name = f"R{use.rule}"
    if 0.5 * len(name) + 0.4 < right - left:
        backing = {"facecolor": ax.get_facecolor(), "edgecolor": "none", "pad": 0.5}
        ax.text((left + right) / 2, bottom, name, size=0.62 * size, color=colour, bbox=backing, **MONOSPACE)
