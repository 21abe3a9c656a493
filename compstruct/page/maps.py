"""The boxes of a map: a profile's joins or a track's windows, as the script draws and picks them."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from .._util.checks import Floats
from ..analysis.significance import Significance
from ..analysis.windows import Windows
from ..core.collection import Collection
from ..core.layout import even_cuts
from ..core.profile import Profile, level_slices
from ..report.figures.profile import faded
from .source import Source
from .summary import verdict

Facts: TypeAlias = dict[str, Any]

_COLUMNS = 128  # boxes in a row, so that a phone shows each
_BARS = 512
_CONTRAST = 0.7  # a power, so that one dark box does not leave all others pale

# Noise should stay pale. So unless the input beats chance, the darkest shade takes at least so many bits in
# the narrowest box, up to this many a symbol.
_DARK_BITS, _DARK_DENSITY = 48, 0.5


class Region(NamedTuple):
    """A part of an image that is the darkest of its level under some seed."""

    join: int
    span: list[int]
    """(top, left, bottom, right)."""
    seeds: int
    """Under how many it is the darkest."""
    bits: Floats
    """Under each."""


def sequence_map(
    profile: Profile, tested: Significance | None, source: Source, paid: Mapping[int, list[int]]
) -> Facts:
    """A row for each level, in which neighbouring joins share a box if there are many.

    A collection has no order, so each of its rows is one box.
    """
    tree, shades, boxes = profile.tree, faded(profile).bits, list[Facts]()
    columns, narrowest = 1 if isinstance(source.x, Collection) else _COLUMNS, profile.size
    for level, joins in enumerate(level_slices(profile)):
        edges = joins.start + even_cuts(joins.stop - joins.start, min(joins.stop - joins.start, columns))
        for first, last in zip(edges[:-1].tolist(), edges[1:].tolist(), strict=True):
            start, stop = int(tree.join_spans[first, 0, 0]), int(tree.join_spans[last - 1, 0, 1])
            narrowest = min(narrowest, stop - start)
            if len(paying := first + np.flatnonzero(profile.bits[first:last])):
                left, width = round(start / profile.size, 5), round((stop - start) / profile.size, 5)
                place = {"level": level, "left": left, "width": width}
                if columns > 1:
                    place["span"] = source.of_symbols(np.array([[start, stop]]))[0].tolist()
                shade = shades[first:last].sum() / (stop - start)
                boxes.append(place | {"shade": shade} | _price(profile, paying.tolist(), paid))
    is_sure = verdict(tested).beats if tested else False
    least = 0 if is_sure else min(_DARK_BITS / narrowest, _DARK_DENSITY)
    darkest = max([least, *(box["shade"] for box in boxes)])
    for box in boxes:
        box["shade"] = round((box["shade"] / darkest) ** _CONTRAST, 3)
    return {
        "boxes": boxes,
        "scales": tree.level_widths.round().tolist(),
        "levels": profile.levels.tolist(),
        "chance": tested and tested.null_levels.max(axis=0).tolist(),
    }


def window_map(windows: Windows, source: Source) -> Facts:
    """One row of bars. Where windows are many, the best of each few stands for them."""
    groups = np.array_split(np.arange(len(windows)), min(len(windows), _BARS))
    best = np.array([own[windows.score[own].argmax()] for own in groups])
    spans = source.of_symbols(np.column_stack([windows.starts, windows.stops])[best])
    end, top = windows.stops[-1], windows.score.max()
    step = np.diff(windows.starts).min(initial=windows.tree.shape[0])
    boxes = [
        {
            "level": 0,
            "left": round(windows.starts[own[0]] / end, 5),
            "width": round(step * len(own) / end, 5),
            "shade": round(windows.score[i] / (top or 1), 3),
            "score": round(windows.score[i], 4),
            "span": span,
        }
        for own, i, span in zip(groups, best, spans.tolist(), strict=True)
    ]
    return {"boxes": boxes, "top": round(top, 4)}


def image_map(
    profile: Profile, joins: Iterable[int], paid: Mapping[int, list[int]], by_seed: Floats | None
) -> Facts:
    """A box for each of these joins. `by_seed` has the bits of all joins under each seed."""
    boxes, levels = [], np.repeat(np.arange(len(profile.levels)), profile.tree.level_joins)
    for join in sorted(joins):
        place = {"name": f"join-{join}", "level": int(levels[join]), "span": _corners(profile, join)}
        if by_seed is not None:
            place["bySeed"] = by_seed[:, join].round().tolist()
        boxes.append(place | _price(profile, [join], paid))
    return {"boxes": boxes, "scales": profile.tree.level_widths.round().tolist()}


def darkest_regions(profile: Profile, by_seed: Floats) -> list[Region]:
    """Each seed's darkest join in each level that has several, widest first."""
    regions, density = [], by_seed / profile.tree.join_sizes
    for level in reversed(level_slices(profile)):
        if level.stop - level.start > 1:
            peaks = density[:, level].argmax(axis=1)[density[:, level].any(axis=1)]
            joins, counts = np.unique(level.start + peaks, return_counts=True)
            ranked = sorted(zip(joins.tolist(), counts.tolist(), strict=True), key=lambda pair: -pair[1])
            regions += [Region(join, _corners(profile, join), n, by_seed[:, join]) for join, n in ranked]
    return regions


def _corners(profile: Profile, join: int) -> list[int]:
    corners: list[int] = profile.tree.join_spans[join].T.ravel().tolist()
    return corners


def _price(profile: Profile, joins: list[int], paid: Mapping[int, list[int]]) -> Facts:
    return {
        "bits": round(float(profile.bits[joins].sum()), 1),
        "patterns": sorted({row for join in joins for row in paid.get(join, ())}),
        "isPartial": any(join not in paid and profile.bits[join] for join in joins),
    }
