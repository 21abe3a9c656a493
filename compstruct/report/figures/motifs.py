"""The figure of an image's motifs, each outlined with its copies."""

from __future__ import annotations

import math
from itertools import chain, zip_longest
from typing import TYPE_CHECKING

import numpy as np

from ..._util.checks import whole_number
from ...core.profile import Join, Profile, measured_object, rules_of
from ...core.rules import JoinedRule
from ...io.raster import colours_of
from .profile import name_coder
from .runs import Tiles
from .style import INK, axis_or_new, expect, message_only

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_COLUMNS = 4
_FADED = 0.72  # how far the pixels outside a motif's uses fade to white
_LONGEST_SIDE = 512  # pixels drawn in one panel


def plot_motifs(profile: Profile, *, count: int = 8, ax: Axes | None = None) -> Axes:
    """The image once for each of its costliest motifs, with that motif and its copies outlined.

    The motifs are taken in turn from each level, and shown largest level first. A dashed box marks the join
    that found one, and a dotted line the axis of a motif that is its own mirror image. The profile must come
    from a coder that names its rules, such as `TileCoder`.
    """
    from matplotlib.patches import Rectangle

    expect("plot_motifs", profile, Profile)
    image, count = measured_object(profile), whole_number("count", count, least=1, most=100)
    if not isinstance(image, np.ndarray) or image.ndim != 3:
        raise ValueError(
            "plot_motifs takes the profile of an image under a coder with rules, such as cs.TileCoder()"
        )
    motifs, (height, width) = _costliest(profile, count), profile.tree.shape
    columns = min(max(len(motifs), 1), _COLUMNS)
    ax = axis_or_new(ax, 2.2 * columns, 2.5 * max(1, math.ceil(len(motifs) / columns)))
    name_coder(ax, profile.coder)
    if not motifs:
        return message_only(ax, "No join adds a motif.")

    colours, step = colours_of(image), math.ceil(max(height, width) / _LONGEST_SIDE)
    faded = (colours + _FADED * (255 - colours)).astype(np.uint8)
    tiles = Tiles(ax, len(motifs), width, height, lines=2)
    for tile, (join, rule) in enumerate(motifs):
        picture, (x, y) = faded.copy(), tiles.corner(tile)
        for top, bottom, left, right in rule.spans.tolist():
            picture[top:bottom, left:right] = colours[top:bottom, left:right]
        for span, style in [(join.span, "--"), *((span, "-") for span in rule.spans.tolist())]:
            top, bottom, left, right = span
            box = Rectangle((x + left, y + top), right - left, bottom - top, fill=False, clip_on=False)
            box.set(edgecolor=INK, linestyle=style, linewidth=1.2 if style == "-" else 0.5)
            ax.add_patch(box)
        for columns_at, rows_at in _mirror_lines(rule):
            ax.plot(np.add(x, columns_at), np.add(y, rows_at), ":", color=INK, linewidth=1.2)
        size, places = "×".join(map(str, rule.text.shape[1::-1])), len(np.unique(rule.spans, axis=0))
        uses = "symmetric" if places == 1 < len(rule.spans) else f"{len(rule.spans):,} uses"
        tiles.show(tile, picture[::step, ::step], f"{size} pixels\n{uses}, {rule.bits:,.0f} bits")
    return ax


def _mirror_lines(rule: JoinedRule) -> list[tuple[tuple[float, float], tuple[float, float]]]:
    """The x and the y of the ends of each axis about which the first use is a copy of itself."""
    top, bottom, left, right = rule.spans[0].tolist()
    x, y = (left + right) / 2, (top + bottom) / 2
    axes = {
        1: ((x, x), (top, bottom)),
        2: ((left, right), (y, y)),
        4: ((left, right), (top, bottom)),
        7: ((left, right), (bottom, top)),
    }
    in_place = rule.orientations[(rule.spans == rule.spans[0]).all(axis=1)]
    return [axes[orientation] for orientation in in_place.tolist() if orientation in axes]


def _costliest(profile: Profile, count: int) -> list[tuple[Join, JoinedRule]]:
    """Each level's costliest motif, then each one's second, and so on, until there are `count`."""
    ends = np.cumsum(profile.tree.level_joins)
    levels = np.split(np.arange(len(profile.bits)), ends[:-1])[::-1]
    leading = (own[np.argsort(-profile.bits[own], kind="stable")[:count]].tolist() for own in levels)
    joins = [profile.joins[i] for i in chain(*leading) if profile.bits[i]]
    by_level: dict[int, list[tuple[Join, JoinedRule]]] = {}
    for join, rules in zip(joins, rules_of(joins), strict=True):
        by_level.setdefault(join.level, []).extend((join, rule) for rule in rules if rule.bits)
    ranked = (sorted(own, key=lambda motif: -motif[1].bits) for own in by_level.values())
    chosen = list(filter(None, chain(*zip_longest(*ranked))))[:count]
    return sorted(chosen, key=lambda motif: -motif[0].level)
