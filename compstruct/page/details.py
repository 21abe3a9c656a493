"""What a page works out beyond a profile: shuffles, other seeds, and the rules of the darkest joins."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from .. import api
from .._util.checks import Floats
from .._util.progress import showing
from ..analysis.robustness import DEFAULT_SEEDS, Repeats
from ..analysis.significance import Significance, significance
from ..core.budget import profile_seconds
from ..core.capabilities import capabilities
from ..core.objects import SEQUENCE, kind_of
from ..core.profile import Profile, rules_of
from ..core.rules import JoinedRule
from ..report.figures.profile import darkest, faded

MOST_SECTIONS = 10
"""The objects that a page draws. Any others get only a row in its table."""

_EXPLAINED = 2**14  # joins, of all the objects of a page
_WORK = 16  # joins that must be fitted again cover the input this many times at most
_LEAST_WORK = 2**20  # symbols or pixels

# Nobody asked for a page's shuffles and seeds, so they are few or left out where they would take long.
# All times are estimates of CPU time.
_FEWEST, _TELLING, _MOST = 3, 19, 99  # shuffles; it takes 19 to reach p = 0.05
_MOST_SECONDS, _TELLING_SECONDS = 0.5, 10.0
_EXTRA_SECONDS = 30.0  # for the fewest shuffles, or for one more seed
_SYMBOL_SECONDS = 1e-4  # more for each symbol, so that a book gets shuffles too


@dataclass(frozen=True, eq=False, kw_only=True)
class PageDetails:
    significance: Significance | None = None
    """None where the coder cannot give it, or not quickly."""
    explained: dict[int, tuple[JoinedRule, ...]] = field(default_factory=dict)
    """The rules of the darkest joins, by the join's index."""
    share: float = 1
    """The object's part of the page."""


def page_details(
    x: object, profile: Profile, *, workers: int, sections: int, tested: Significance | None = None,
    placeholders: str = "",
) -> PageDetails:  # fmt: skip
    """`sections` counts the page's objects, and `tested` holds the shuffles that the user asked for."""
    can = capabilities(profile.coder)
    joins = explained_joins(profile, _EXPLAINED // sections) if can.explains else []
    with showing("finding the rules for the page"):
        explained = dict(zip(joins, rules_of([profile.joins[join] for join in joins]), strict=True))
    can_shuffle = kind_of(profile.tree.shape) is SEQUENCE and not can.takes_arities
    if tested is None and can_shuffle and (surrogates := _affordable_surrogates(profile)):
        call = dict[str, Any](coder=profile.coder, tree=profile.tree, p=profile.p, placeholders=placeholders)
        tested = significance(x, surrogates=surrogates, workers=workers, progress=True, **call)
    return PageDetails(significance=tested, explained=explained, share=1 / sections)


def explained_joins(profile: Profile, most: int) -> list[int]:
    """The darkest join of each level, and then the darkest of all: `most` in all."""
    tree = profile.tree
    joins = darkest(np.arange(tree.join_count), faded(profile).bits / tree.join_sizes)
    levels = np.searchsorted(np.cumsum(tree.level_joins), joins, side="right")
    peaks = joins[np.sort(np.unique(levels, return_index=True)[1])]
    chosen = list(dict.fromkeys([*peaks.tolist(), *joins[:most].tolist()]))[:most]
    if capabilities(profile.coder).only_fits:
        return chosen
    affordable = np.cumsum(tree.join_sizes[chosen]) <= max(_WORK * profile.size, _LEAST_WORK)
    return chosen[: int(affordable.sum())]


def bits_by_seed(x: object, profile: Profile, workers: int) -> Floats | None:
    """(seed, join): the profile's bits, then those under other seeds. None for a coder without seeds."""
    if not capabilities(profile.coder).reseeded:
        return None
    coders = Repeats(profile.coder, DEFAULT_SEEDS if _seconds(profile) <= _EXTRA_SECONDS else 1).coders[1:]
    with showing("measuring other seeds for the page"):
        others = [api.profile(x, coder=coder, tree=profile.tree, workers=workers) for coder in coders]
    return np.array([own.bits for own in (profile, *others)])


def _affordable_surrogates(profile: Profile) -> int | None:
    seconds = max(_seconds(profile), 1e-9)
    if _FEWEST * seconds > _EXTRA_SECONDS + _SYMBOL_SECONDS * profile.size:
        return None
    least = min(max(int(_TELLING_SECONDS / seconds), _FEWEST), _TELLING)
    return min(max(int(_MOST_SECONDS / seconds), least), _MOST)


def _seconds(profile: Profile) -> float:
    """The coder's estimate for one such profile. A coder that gives none may take any time."""
    coder = profile.coder
    return profile_seconds(coder, profile.tree) if capabilities(coder).estimate_seconds else float("inf")
