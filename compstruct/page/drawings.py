"""Figures as SVG images for pages and notebooks, with the places in them that can be pointed at."""

from __future__ import annotations

import io
from base64 import b64encode
from collections.abc import Callable, Sequence
from html import escape
from typing import TYPE_CHECKING, NamedTuple

from .._util.errors import MissingExtraError
from ..analysis.windows import Windows
from ..coders.common.grammar import Grammar
from ..core.objects import Object
from ..core.profile import Profile, Profiles, measured_object
from ..report import figures
from ..report.figures.grammar import brackets_inches
from ..report.figures.profile import profile_inches
from ..report.figures.runs import network_inches
from ..report.figures.style import saving
from ..search import CPPN

if TYPE_CHECKING:
    from matplotlib.axes import Axes

WIDE, MIDDLING, HALF = 8.0, 4.5, 4.0  # inches; on a phone, the labels of a middling figure can still be read
_LEGEND_LINE = 0.18


class Spot(NamedTuple):
    """A place that can be pointed at. Its box is in percent of the figure."""

    name: str
    left: float
    top: float
    width: float
    height: float


class Drawn(NamedTuple):
    uri: str
    spots: list[Spot]
    narrow: Drawn | None = None
    """The same figure for a phone, where the labels of a wide one would be too small."""


def data_uri(kind: str, content: bytes) -> str:
    return f"data:{kind};base64,{b64encode(content).decode()}"


def draw(plot: Callable[[Axes], object], width: float, height: float) -> Drawn:
    """Plot on a new figure. Each patch with a gid is a spot."""
    from matplotlib import style
    from matplotlib.figure import Figure

    file = io.BytesIO()
    with style.context("default"), saving():  # a page looks the same whatever its maker's settings
        figure = Figure(figsize=(width, height), layout="constrained")
        plot(ax := figure.add_subplot())
        figure.savefig(file, format="svg", dpi=150, metadata={"Date": None, "Creator": None})
        boxes = [(name, patch.get_window_extent()) for patch in ax.patches if (name := patch.get_gid())]
    spots = []
    for name, box in boxes:
        share = box.transformed(figure.transFigure.inverted())
        edges = share.xmin, 1 - share.ymax, abs(share.width), abs(share.height)
        spots.append(Spot(name, *(round(100 * float(edge), 3) for edge in edges)))
    return Drawn(data_uri("image/svg+xml", file.getvalue()), spots)


def draw_twice(plot: Callable[[Axes], object], height: float, narrow_height: float) -> Drawn:
    """A wide figure with its narrow version."""
    return draw(plot, WIDE, height)._replace(narrow=draw(plot, HALF, narrow_height))


def heat_maps(measured: Profile, x: Object) -> Drawn:
    (rows, columns), pairs = measured.tree.shape, len(measured.levels) // 2 + 1
    in_pairs = max(min(pairs * (1.6 * rows / columns + 0.3), 6), 1.8)
    return draw_twice(
        lambda ax: figures.plot_profile(measured, x, ax=ax), profile_inches(measured, x), in_pairs
    )


def levels(results: Sequence[tuple[str, Profile | Profiles]]) -> Drawn:
    """Each result comes with its label."""
    height = 2.5 + _LEGEND_LINE * len(results)
    return draw(
        lambda ax: [figures.plot_levels(own, label=name, ax=ax) for name, own in results], MIDDLING, height
    )


def track(tracks: Sequence[tuple[str, Windows]]) -> Drawn:
    height = 2.4 + _LEGEND_LINE * len(tracks)
    return draw_twice(
        lambda ax: [figures.plot_windows(own, label=name, ax=ax) for name, own in tracks], height, height
    )


def brackets(grammar: Grammar) -> Drawn:
    return draw(lambda ax: figures.plot_brackets(grammar, ax=ax), WIDE, brackets_inches(grammar, WIDE))


def network(genome: CPPN, intensities: int | None) -> Drawn:
    height = network_inches(genome, WIDE)
    return draw(lambda ax: figures.plot_cppn(genome, intensities=intensities, ax=ax), WIDE, height)


def notebook_html(value: Profile | Grammar | CPPN) -> str:
    """What a notebook shows of a result: a figure above its usual text."""
    text = f"<pre>{escape(repr(value))}</pre>"
    try:
        if isinstance(value, Profile):
            x = measured_object(value)
            drawn = draw(lambda ax: figures.plot_profile(value, x, ax=ax), WIDE, profile_inches(value, x))
        else:
            drawn = brackets(value) if isinstance(value, Grammar) else network(value, None)
    except MissingExtraError:
        return text
    style = "max-width:100%;background:white"
    return f'<img src="{drawn.uri}" alt="{type(value).__name__}" style="{style}">{text}'
