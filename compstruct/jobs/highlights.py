"""Which joins stand out in the figure of a profile, so that a page can name their rules."""

from dataclasses import replace

import numpy as np

from .._util.checks import Floats, Indices
from ..core.layout import even_cuts
from ..core.objects import SEQUENCE, kind_of
from ..core.profile import Join, Profile, level_density, level_slices

COLUMNS = 1024
"""A sequence's level with more joins is averaged into this many columns."""
OUTLINED = 128
"""The joins in a level, and the levels, up to which each join is drawn as a box with a border."""
SURE_BITS = 16
"""Chance often gives a join fewer bits than this."""

_LARGEST_SHARES = 5
_DENSEST = 16
_WORK = 16  # the joins that are explained together cover the input this many times at most
_LEAST_WORK = 2**20  # symbols or pixels


def faded(profile: Profile) -> Profile:
    """The profile as it is shaded. Three bits in a narrow join are dense, but they are only noise."""
    return replace(profile, bits=profile.bits * np.minimum(profile.bits / SURE_BITS, 1))


def listed_joins(profile: Profile) -> list[Join]:
    """Those with most of the score and the densest of each level, widest first."""
    density = faded(profile).bits / profile.tree.join_sizes
    peaks = np.array([level.start + density[level].argmax() for level in level_slices(profile)])
    densest = _darkest(peaks, density[peaks])[:_DENSEST].tolist()
    chosen = {*densest, *(join.index for join in profile.joins.top(_LARGEST_SHARES))}
    return sorted((profile.joins[i] for i in chosen), key=lambda join: (-join.level, -join.bits))


def named_joins(profile: Profile, most: int) -> list[Join]:
    """The listed joins, then all the boxes, then the darkest streaks of the finer levels: `most` in all."""
    tree, shown = profile.tree, faded(profile)
    density, boxes, streaks, shades = shown.bits / tree.join_sizes, [], [], []
    for level in level_slices(profile):
        if kind_of(tree.shape) is not SEQUENCE:
            boxes.append(image_boxes(profile, level))
        elif level.stop - level.start <= OUTLINED:
            boxes.append(np.arange(level.start, level.stop))
        else:
            joins, shade = _streaks(shown, level)
            streaks.append(joins)
            shades.append(shade)
    outlined = np.concatenate(boxes)
    ranked = [[join.index for join in listed_joins(profile)], _darkest(outlined, density[outlined]).tolist()]
    if streaks:
        ranked.append(_darkest(np.concatenate(streaks), np.concatenate(shades)).tolist())
    chosen = list(dict.fromkeys(join for own in ranked for join in own))[:most]
    affordable = np.cumsum(tree.join_sizes[chosen]) <= max(_WORK * profile.size, _LEAST_WORK)
    return [profile.joins[i] for i in chosen[: max(int(affordable.sum()), len(ranked[0]))]]


def image_boxes(profile: Profile, level: slice) -> Indices:
    """The joins of an image's level that get a border: all of them, or in a fine level the costliest."""
    joins = np.arange(level.start, level.stop)
    return joins if len(joins) <= 2 * OUTLINED else _darkest(joins, profile.bits[level])[: 2 * OUTLINED]


def _streaks(shown: Profile, level: slice) -> tuple[Indices, Floats]:
    """The costliest join with its middle in each column of a level, and the shade of that column."""
    edges, bits = even_cuts(shown.size, min(shown.size, COLUMNS)), shown.bits[level]
    costliest = np.argsort(-bits, kind="stable")[: np.count_nonzero(bits)]
    spans = shown.tree.join_spans[level, 0][costliest]
    columns, firsts = np.unique(np.searchsorted(edges, spans.mean(axis=1), "right") - 1, return_index=True)
    return level.start + costliest[firsts], level_density(shown, level, edges)[columns]


def _darkest(joins: Indices, shades: Floats) -> Indices:
    """The joins that have any shade, darkest first."""
    ranked: Indices = joins[np.argsort(-shades, kind="stable")[: np.count_nonzero(shades)]]
    return ranked
