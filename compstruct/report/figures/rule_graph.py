"""Which rules are built from which."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from ...coders.grammar import Grammar
from ...core.checks import whole_number
from ...runs.dotplot import INKS
from ..labels import excerpt_label, is_spaced
from .canvas import CHARACTER_WIDTH, GREY, INK, MONOSPACE, axis_or_new, expect, points, say_nothing
from .layers import Drawing, draw_route, layered

if TYPE_CHECKING:
    from matplotlib.axes import Axes

TOP = 20
_HALF_WIDTH, _HALF_HEIGHT = 0.4, 0.4


def plot_rules(grammar: Grammar, *, top: int = TOP, ax: Axes | None = None) -> Axes:
    """The rule graph: each rule stands to the right of those in its body, with a line to each.

    Args:
        top: The most rules to show. They are those that gain most, each with all that it is built from.
    """
    expect("plot_rules", grammar, Grammar)
    shown = leading_rules(grammar, whole_number("top", top, least=1, most=200))
    if not shown:
        return say_nothing(axis_or_new(ax, 6, 1), "no rules: nothing repeats enough to pay for one")
    drawing = _layout(grammar, shown)
    columns = 1 + int(grammar.depths[shown].max())
    ax = axis_or_new(ax, min(3 * columns, 12), rules_inches(grammar, top))
    across, down = points(ax)
    characters = min(12 + int(grammar.lengths[shown].max()) / 2, 20)  # that a column should have room for
    size = min(0.6 * down / drawing.height, max(across / columns / characters, 5), 9)
    room = int(2 * _HALF_WIDTH * across / columns / size / CHARACTER_WIDTH) - 1
    for route in drawing.routes.values():
        draw_route(ax, route, half_width=_HALF_WIDTH, color=GREY, lw=1)
    spaced = is_spaced(grammar)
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
    """By gain, passing over any that would bring too many others with it."""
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
    return sorted({~symbol for symbol in grammar._bodies[rule] if symbol < 0})


def _box(ax: Axes, rule: int, x: float, y: float) -> None:
    from matplotlib.patches import Rectangle

    colour, corner = INKS[rule % len(INKS)] / 255, (x - _HALF_WIDTH, y - _HALF_HEIGHT)
    style = {"facecolor": 0.88 + 0.12 * colour, "edgecolor": colour, "gid": f"rule-{rule}"}
    ax.add_patch(Rectangle(corner, 2 * _HALF_WIDTH, 2 * _HALF_HEIGHT, lw=0.8, **style))
