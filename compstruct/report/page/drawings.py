"""Figures as SVG images for pages and notebooks, with the places in them that can be pointed at."""

from __future__ import annotations

import io
from base64 import b64encode
from collections.abc import Callable, Iterator
from html import escape
from typing import TYPE_CHECKING, NamedTuple

from ..._util.errors import MissingExtraError
from ...analysis.windows import Windows
from ...coders.common.grammar import Grammar
from ...core.objects import SEQUENCE, Object, kind_of
from ...core.profile import Profile, measured_object
from ...search import CPPN
from .. import figures
from ..figures.grammar import brackets_inches, rules_inches
from ..figures.profile import profile_inches
from ..figures.runs import network_inches
from ..figures.style import saving

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.transforms import Bbox

WIDE, HALF = 8.0, 4.0  # inches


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


def data_uri(kind: str, content: bytes) -> str:
    return f"data:{kind};base64,{b64encode(content).decode()}"


def draw(
    plot: Callable[[Axes], object], width: float, height: float, area: tuple[str, float, float] | None = None
) -> Drawn:
    """Plot on a new figure. Each artist with a gid is a spot, and so is `area`: (name, right, top) from 0."""
    from matplotlib import style
    from matplotlib.figure import Figure
    from matplotlib.transforms import Bbox

    file = io.BytesIO()
    with style.context("default"), saving():  # a page looks the same whatever its maker's settings
        figure = Figure(figsize=(width, height), layout="constrained")
        plot(ax := figure.add_subplot())
        figure.savefig(file, format="svg", dpi=150, metadata={"Date": None, "Creator": None})
        boxes = list(_named_boxes(ax))
        if area is not None:
            name, right, top = area
            corners = [(0, 0), (right, min(top, ax.get_ylim()[1]))]
            boxes.append((name, Bbox(ax.transData.transform(corners))))
    spots = []
    for name, box in boxes:
        share = box.transformed(figure.transFigure.inverted())
        edges = share.xmin, 1 - share.ymax, abs(share.width), abs(share.height)
        spots.append(Spot(name, *(round(100 * float(edge), 3) for edge in edges)))
    return Drawn(data_uri("image/svg+xml", file.getvalue()), spots)


def _named_boxes(ax: Axes) -> Iterator[tuple[str, Bbox]]:
    for line in ax.lines:
        if name := line.get_gid():
            yield name, line.get_path().get_extents(line.get_transform()).padded(1, 4)
    for patch in ax.patches:
        if name := patch.get_gid():
            yield name, patch.get_window_extent()


def profile(measured: Profile, x: Object | None) -> Drawn:
    area = (
        ("icicle", measured.size, len(measured.levels)) if kind_of(measured.tree.shape) is SEQUENCE else None
    )
    return draw(lambda ax: figures.plot_profile(measured, x, ax=ax), WIDE, profile_inches(measured, x), area)


def dots(x: Object) -> Drawn:
    """Its cells go in as they are: resampled, they would take ten times the bytes."""
    return draw(lambda ax: figures.plot_dots(x, ax=ax).images[0].set_interpolation("none"), WIDE, 5.6)


def track(windows: Windows) -> Drawn:
    area = "track", int(windows.stops[-1]), float("inf")
    return draw(lambda ax: figures.plot_windows(windows, ax=ax), WIDE, 2.2, area)


def brackets(grammar: Grammar) -> Drawn:
    return draw(lambda ax: figures.plot_brackets(grammar, ax=ax), WIDE, brackets_inches(grammar, WIDE))


def rule_graph(grammar: Grammar) -> Drawn:
    return draw(lambda ax: figures.plot_rules(grammar, ax=ax), WIDE, rules_inches(grammar))


def motifs(measured: Profile) -> Drawn:
    return draw(lambda ax: figures.plot_motifs(measured, ax=ax), WIDE, 4.8)


def network(genome: CPPN, intensities: int | None) -> Drawn:
    height = network_inches(genome, WIDE)
    return draw(lambda ax: figures.plot_cppn(genome, intensities=intensities, ax=ax), WIDE, height)


def notebook_html(value: Profile | Grammar | CPPN) -> str:
    """What a notebook shows of a result: a figure above its usual text."""
    text = f"<pre>{escape(repr(value))}</pre>"
    try:
        if isinstance(value, Profile):
            drawn = profile(value, measured_object(value))
        else:
            drawn = brackets(value) if isinstance(value, Grammar) else network(value, None)
    except MissingExtraError:
        return text
    style = "max-width:100%;background:white"
    return f'<img src="{drawn.uri}" alt="{type(value).__name__}" style="{style}">{text}'
