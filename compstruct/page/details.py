"""What a page shows beyond a profile: shuffles, windows, a grammar, and the rules of the darkest joins."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from .._util.checks import Floats, Indices
from .._util.parallel import allowing_workers
from .._util.progress import showing
from ..analysis.significance import Significance, significance
from ..analysis.windows import Windows, windows
from ..api import fit
from ..api.trees import build_tree
from ..coders.common.grammar import Grammar
from ..core.budget import profile_seconds
from ..core.capabilities import capabilities
from ..core.coder import Coder
from ..core.layout import even_cuts
from ..core.objects import SEQUENCE, Object, kind_of
from ..core.profile import Join, Profile, level_density, level_slices, rules_of
from ..core.rules import JoinedRule
from ..core.tree import Tree
from ..report.figures.profile import COLUMNS, OUTLINED, darkest, faded, image_boxes
from ..report.results import costliest

MOST_SECTIONS = 10
"""The objects that a page draws. Any others get only a row in its table."""

_NAMED_JOINS = 4000  # of all the objects of a page
_RULES = 8  # of one join
_LARGEST_SHARES = 5
_DENSEST = 16
_WORK = 16  # the joins that are explained together cover the input this many times at most
_LEAST_WORK = 2**20  # symbols or pixels
_SURROGATES = range(3, 100)  # only a long input gets few, and its shuffles differ little
_WINDOW = range(128, 4097)

# Nobody asked for a page's shuffles and windows, so they are left out where they would take long.
_SHUFFLE_SECONDS = 10.0  # of estimated CPU time, for more than the fewest shuffles
_EXTRA_SECONDS = 30.0  # for the fewest shuffles, and as much for the windows
_SYMBOL_SECONDS = 1e-4  # more for each symbol, so that a book gets both too


@dataclass(frozen=True, eq=False, kw_only=True)
class PageDetails:
    """A detail is None where the coder cannot give it, or not quickly."""

    significance: Significance | None = None
    windows: Windows | None = None
    grammar: Grammar | None = None
    joins: list[dict[str, Any]] = field(default_factory=list)
    """The joins that stand out, as the script takes them. `paid` counts the rules that are left out too."""
    rules: dict[str, JoinedRule] = field(default_factory=dict)
    """Their costliest rules, named by the join's index and their rank."""


def page_details(
    x: Object, profile: Profile, *, workers: int, sections: int, tested: Significance | None = None,
    placeholders: str = "",
) -> PageDetails:  # fmt: skip
    """`sections` counts the page's objects, and `tested` holds the shuffles that the user asked for.

    A sequence with `placeholders` gets no whole grammar, since that would not have its positions.
    """
    coder, can, joins, rules = profile.coder, capabilities(profile.coder), [], dict[str, JoinedRule]()
    named = named_joins(profile, _NAMED_JOINS // sections) if can.explains else []
    with showing("finding the rules for the page"):
        explained = zip(named, rules_of(named), strict=True)
    for join, own in sorted(explained, key=lambda pair: pair[0].index):
        paid = [rule for rule in own if rule.bits > 0] or own  # free rules count only where all are free
        place = {"index": join.index, "level": join.level, "parts": join.parts}
        joins.append(place | {"bits": round(join.bits, 1), "paid": len(paid)})
        rules |= {f"rule-{join.index}-{rank}": rule for rank, rule in enumerate(costliest(paid, _RULES))}
    if kind_of(profile.tree.shape) is not SEQUENCE or can.takes_arities:
        return PageDetails(joins=joins, rules=rules)

    call = dict[str, Any](coder=coder, p=profile.p, placeholders=placeholders, workers=workers, progress=True)
    if tested is None and (surrogates := _affordable_surrogates(profile.tree, coder)):
        tested = significance(x, surrogates=surrogates, tree=profile.tree, **call)
    width = _affordable_window(profile.tree, coder)
    has_grammar = issubclass(can.model_type, Grammar) and not placeholders
    with allowing_workers(workers):
        return PageDetails(
            significance=tested,
            windows=windows(x, width, **call) if width else None,
            grammar=fit(x, coder=coder, progress=True) if has_grammar else None,
            joins=joins,
            rules=rules,
        )


def listed_joins(profile: Profile) -> list[Join]:
    """The joins with most of the score and the densest of each level, widest first."""
    density = faded(profile).bits / profile.tree.join_sizes
    peaks = np.array([level.start + density[level].argmax() for level in level_slices(profile)])
    densest = darkest(peaks, density[peaks])[:_DENSEST].tolist()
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
    ranked = [[join.index for join in listed_joins(profile)], darkest(outlined, density[outlined]).tolist()]
    if streaks:
        ranked.append(darkest(np.concatenate(streaks), np.concatenate(shades)).tolist())
    chosen = list(dict.fromkeys(join for own in ranked for join in own))[:most]
    affordable = np.cumsum(tree.join_sizes[chosen]) <= max(_WORK * profile.size, _LEAST_WORK)
    return [profile.joins[i] for i in chosen[: max(int(affordable.sum()), len(ranked[0]))]]


def _streaks(shown: Profile, level: slice) -> tuple[Indices, Floats]:
    """The costliest join with its middle in each column of a level, and the shade of that column."""
    edges, bits = even_cuts(shown.size, min(shown.size, COLUMNS)), shown.bits[level]
    order = np.argsort(-bits, kind="stable")[: np.count_nonzero(bits)]
    spans = shown.tree.join_spans[level, 0][order]
    columns, firsts = np.unique(np.searchsorted(edges, spans.mean(axis=1), "right") - 1, return_index=True)
    return level.start + order[firsts], level_density(shown, level, edges)[columns]


def _affordable_surrogates(tree: Tree, coder: Coder[Any]) -> int | None:
    seconds = _seconds(tree, coder)
    if _SURROGATES[0] * seconds > _EXTRA_SECONDS + _SYMBOL_SECONDS * tree.shape[0]:
        return None
    return min(max(int(_SHUFFLE_SECONDS / max(seconds, 1e-9)), _SURROGATES[0]), _SURROGATES[-1])


def _affordable_window(tree: Tree, coder: Coder[Any]) -> int | None:
    """A width that gives about 200 windows. They have the coder's default tree, so no other gets any."""
    (length,) = tree.shape
    width = min(max(1 << (length // 256).bit_length(), _WINDOW[0]), _WINDOW[-1])
    if length < 8 * width or tree != build_tree(None, coder, tree.shape):
        return None
    seconds = length // width * _seconds(build_tree(None, coder, (width,)), coder)
    return width if seconds <= _EXTRA_SECONDS + _SYMBOL_SECONDS * length else None


def _seconds(tree: Tree, coder: Any) -> float:
    """The coder's estimate for one profile. A coder that gives none may take any time."""
    return profile_seconds(coder, tree) if capabilities(coder).estimate_seconds else float("inf")
