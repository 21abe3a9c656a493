"""One input's maximal tree, beside what a reader needs to judge it."""

from dataclasses import dataclass
from typing import Any

from .. import api
from ..core.coder import Coder
from ..core.profile import Profile
from ..core.tree import BalancedTree
from ..io.records import Record
from .maximal import maximal_tree


@dataclass(frozen=True, eq=False, kw_only=True)
class Decomposition:
    record: Record
    grain: int
    profile: Profile
    """On the maximal tree."""
    balanced: Profile
    """On the balanced tree over the same leaves: one of those that the search beat."""
    coder: Coder[Any]


def decomposed(
    record: Record, *, grain: int, coder: Coder[Any], budget: float, workers: int
) -> Decomposition:
    x = record.sequence
    best = maximal_tree(x, grain=grain, coder=coder, budget=budget, workers=workers, progress=True)
    even = BalancedTree().over([*range(0, len(x), grain), len(x)])
    profile, balanced = (api.profile(x, coder=coder, tree=tree, workers=workers) for tree in (best, even))
    return Decomposition(record=record, grain=grain, profile=profile, balanced=balanced, coder=coder)
