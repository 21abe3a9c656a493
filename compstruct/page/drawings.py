"""Figures as SVG images for pages and notebooks, with the places in them that can be pointed at."""

from __future__ import annotations

import io
from base64 import b64encode
from collections.abc import Callable, Iterator, Sequence
from html import escape
from typing import TYPE_CHECKING, NamedTuple

from .._util.errors import MissingExtraError
from ..analysis.significance import Significance
from ..analysis.windows import Windows
from ..coders.common.grammar import Grammar
from ..core.objects import SEQUENCE, Object, kind_of
from ..core.profile import Profile, Profiles, measured_object
from ..report import figures
from ..report.figures.grammar import brackets_inches, rules_inches
from ..report.figures.profile import profile_inches
from ..report.figures.runs import network_inches
from ..report.figures.style import saving
from ..search import CPPN

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.transforms import Bbox

WIDE, MIDDLING, HALF = 8.0, 4.5, 4.0  # inches; on a phone, the labels of a middling figure can still be read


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


def draw_twice(
    plot: Callable[[Axes], object],
    height: float,
    area: tuple[str, float, float] | None = None,
    *,
    narrow_height: float | None = None,
) -> Drawn:
    """A wide figure with its narrow version."""
    return draw(plot, WIDE, height, area)._replace(narrow=draw(plot, HALF, narrow_height or height, area))


def _named_boxes(ax: Axes) -> Iterator[tuple[str, Bbox]]:
    for line in ax.lines:
        if name := line.get_gid():
            yield name, line.get_path().get_extents(line.get_transform()).padded(1, 4)
    for patch in ax.patches:
        if name := patch.get_gid():
            yield name, patch.get_window_extent()


def profile(measured: Profile, x: Object) -> Drawn:
    """The page shows a sequence's symbols beside the figure, so only an image is drawn in it."""
    height = profile_inches(measured, x)
    if kind_of(measured.tree.shape) is not SEQUENCE:
        (rows, columns), pairs = measured.tree.shape, len(measured.levels) // 2 + 1
        in_pairs = min(pairs * (1.6 * rows / columns + 0.3), 6)
        return draw_twice(
            lambda ax: figures.plot_profile(measured, x, ax=ax), height, narrow_height=max(in_pairs, 1.8)
        )
    area = "icicle", measured.size, len(measured.levels)
    return draw_twice(
        lambda ax: figures.plot_profile(measured, ax=ax), height, area, narrow_height=min(height, 3.4)
    )


def dots(x: Object, placeholders: str) -> Drawn:
    def plot(ax: Axes) -> None:
        figures.plot_dots(x, placeholders=placeholders, ax=ax)
        ax.images[0].set_interpolation("none")  # resampled, its cells would take ten times the bytes

    return draw(plot, MIDDLING, 3.1)


def levels(results: Sequence[tuple[str | None, Profile | Significance | Profiles]]) -> Drawn:
    """Each result comes with its label, if it needs one."""
    return draw(
        lambda ax: [figures.plot_levels(own, label=name, ax=ax) for name, own in results], MIDDLING, 2.5
    )


def track(tracks: Sequence[tuple[str | None, Windows]], *, pointable: bool = True) -> Drawn:
    area = ("track", int(tracks[0][1].stops[-1]), float("inf")) if pointable else None
    return draw_twice(
        lambda ax: [figures.plot_windows(own, label=name, ax=ax) for name, own in tracks], 2.4, area
    )


def brackets(grammar: Grammar) -> Drawn:
    return draw(lambda ax: figures.plot_brackets(grammar, ax=ax), WIDE, brackets_inches(grammar, WIDE))


def rule_graph(grammar: Grammar) -> Drawn:
    return draw(lambda ax: figures.plot_rules(grammar, ax=ax), WIDE, rules_inches(grammar))


def motifs(measured: Profile) -> Drawn:
    return draw_twice(lambda ax: figures.plot_motifs(measured, ax=ax), 4.8, narrow_height=6)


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
