"""Figures of a grammar: which rules use which, and where they lie."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ..._util.checks import Indices, whole_number
from ...coders.common.grammar import Grammar
from ...core.rules import RuleName
from ...io.raster import INKS
from .graph_layout import Drawing, draw_route, layered
from .style import (
    CHARACTER_WIDTH,
    GREY,
    INK,
    MONOSPACE,
    axis_or_new,
    excerpt_label,
    expect,
    is_spaced,
    message_only,
    size_in_points,
    symbol_labels,
)

if TYPE_CHECKING:
    from matplotlib.axes import Axes

TOP = 20
_HALF_WIDTH, _HALF_HEIGHT = 0.4, 0.4

_BRACKETED = 256  # symbols, by default
_MOST_BRACKETED = 4096
_COLUMNS = 64  # characters in a line; a single line may have half as many again
_PITCH = 1.25 * CHARACTER_WIDTH
_TEXT, _BRACKET, _GAP = 1.5, 1.1, 0.6  # heights, in units of the font's size


def plot_rules(grammar: Grammar, *, top: int = TOP, ax: Axes | None = None) -> Axes:
    """The rule graph: each rule stands to the right of those in its body, with a line to each.

    Args:
        top: The most rules to show. They are those that gain most, each with all that it is built from.
    """
    expect("plot_rules", grammar, Grammar)
    shown = leading_rules(grammar, whole_number("top", top, least=1, most=200))
    if not shown:
        return message_only(axis_or_new(ax, 6, 1), "no rules: nothing repeats enough to pay for one")
    drawing = _layout(grammar, shown)
    columns = 1 + int(grammar.depths[shown].max())
    ax = axis_or_new(ax, min(3 * columns, 12), rules_inches(grammar, top))
    across, down = size_in_points(ax)
    characters = min(12 + int(grammar.lengths[shown].max()) / 2, 20)  # that a column should have room for
    size = min(0.6 * down / drawing.height, max(across / columns / characters, 5), 9)
    room = int(2 * _HALF_WIDTH * across / columns / size / CHARACTER_WIDTH) - 1
    for route in drawing.routes.values():
        draw_route(ax, route, half_width=_HALF_WIDTH, color=GREY, lw=1)
    spaced = is_spaced(grammar.expand())
    for rule, (x, y) in drawing.nodes.items():
        text = excerpt_label(grammar.expand(rule), max(room - len(str(rule)) - 3, 2), spaced=spaced)
        _box(ax, rule, x, y)
        ax.text(
            x - 0.95 * _HALF_WIDTH, y, f"R{rule}: {text}", size=size, color=INK, **MONOSPACE
        ).set_horizontalalignment("left")
    half = max(drawing.height, down / size / 2.2) / 2
    ax.set(xlim=(-0.42, columns - 0.58), ylim=(half, -half))
    ax.set_axis_off()
    return ax


def rules_inches(grammar: Grammar, top: int = TOP) -> float:
    return 0.3 + 0.26 * _layout(grammar, leading_rules(grammar, top)).height


def leading_rules(grammar: Grammar, most: int) -> list[int]:
    """The rules that gain most, with those in their bodies. One that needs too many is passed over."""
    shown: set[int] = set()
    for leader in np.argsort(-grammar.gains, kind="stable").tolist():
        if len(shown) == most:
            break
        needed, waiting = set[int](), [leader]
        while waiting and len(shown) + len(needed) <= most:
            if (rule := waiting.pop()) not in shown and rule not in needed:
                needed.add(rule)
                waiting += _parts(grammar, rule)
        if len(shown) + len(needed) <= most:
            shown |= needed
    return sorted(shown)


def _layout(grammar: Grammar, rules: list[int]) -> Drawing:
    edges = [(part, rule) for rule in rules for part in _parts(grammar, rule)]
    return layered({rule: int(grammar.depths[rule]) for rule in rules}, edges)


def _parts(grammar: Grammar, rule: int) -> list[int]:
    return sorted({symbol.index for symbol in grammar.rules[rule] if isinstance(symbol, RuleName)})


def _box(ax: Axes, rule: int, x: float, y: float) -> None:
    from matplotlib.patches import Rectangle

    colour, corner = INKS[rule % len(INKS)] / 255, (x - _HALF_WIDTH, y - _HALF_HEIGHT)
    style = {"facecolor": 0.88 + 0.12 * colour, "edgecolor": colour, "gid": f"rule-{rule}"}
    ax.add_patch(Rectangle(corner, 2 * _HALF_WIDTH, 2 * _HALF_HEIGHT, lw=0.8, **style))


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
    labels, edges, lines = _bracket_layout(grammar, start, stop)
    height, width = (
        sum(line.height for line in lines),
        max(edges[line.stop] - edges[line.start] for line in lines),
    )
    ax = axis_or_new(ax, 10, _inches(lines, 10))
    across, down = size_in_points(ax)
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
    return _inches(_bracket_layout(grammar, 0, None)[2], width)


def _inches(lines: list[_Line], width: float) -> float:
    return 0.2 + width / _COLUMNS / _PITCH * sum(line.height for line in lines)


def _bracket_layout(grammar: Grammar, start: int, stop: int | None) -> tuple[list[str], Indices, list[_Line]]:
    """The symbols' labels, the characters before each, and the lines."""
    x = grammar.expand()
    start = whole_number("start", start, least=0, most=len(x) - 1)
    stop = (
        start + _BRACKETED
        if stop is None
        else whole_number("stop", stop, least=start + 1, most=start + _MOST_BRACKETED)
    )
    labels = symbol_labels(x[start:stop])
    spaced = not isinstance(x, str | bytes) and max(map(len, labels)) > 1
    edges = np.cumsum([0, *(len(label) + spaced for label in labels)])
    return labels, edges, _lines(edges, uses_within(grammar, start, start + len(labels)))


def uses_within(grammar: Grammar, start: int, stop: int) -> list[Use]:
    """The uses that overlap the stretch, with positions counted from its start."""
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
    """A bracket is open at an end where its use goes on in another line."""
    left, right = edges[max(use.start, line.start)] + 0.12, edges[min(use.stop, line.stop)] - 0.12
    bottom, colour = top + _BRACKET / 2, INKS[use.rule % len(INKS)] / 255
    heights = [top if use.start >= line.start else bottom, bottom, bottom]
    heights.append(top if use.stop <= line.stop else bottom)
    ax.plot([left, left, right, right], heights, color=colour, lw=size / 9)
    name = f"R{use.rule}"
    if 0.5 * len(name) + 0.4 < right - left:
        backing = {"facecolor": ax.get_facecolor(), "edgecolor": "none", "pad": 0.5}
        ax.text((left + right) / 2, bottom, name, size=0.62 * size, color=colour, bbox=backing, **MONOSPACE)
