"""Which saved runs have scores that this release no longer gives.

Score version 2 replaced the growth coder's score, and divides by the unrounded number of levels.
"""

from typing import Any

from ..api import Objective
from ..api.objective import coder_for
from ..api.trees import tree_from_json, tree_to_json
from ..core.capabilities import capabilities
from ..core.objects import SEQUENCE
from ..core.tree import BalancedTree
from ..search.base import Search, candidate_shape, search_capabilities
from ..search.registry import CUSTOM

SCORE_VERSION = 2

_DEFAULT_TREE = tree_to_json(BalancedTree(leaf=SEQUENCE.balanced_leaf))


def score_version_of_format_1(plan: dict[str, Any]) -> int:
    """A plan of format 1 names no version. It gets the first, unless its scores are known to be today's."""
    objective = plan["objective"]
    if "function" in objective or plan["kind"] not in ("strings", CUSTOM):
        return SCORE_VERSION
    if plan["kind"] == CUSTOM or objective["coder"]["name"] in ("growth", "custom"):
        return 1  # the user's own search has no stored length, and their coder may extend the growth coder
    return 1 if _has_new_divisor(objective, (plan["search"]["length"],)) else SCORE_VERSION


def score_change(saved: dict[str, Any], objective: Objective, search: Search) -> str | None:
    """Why the population of an outdated run must be scored again, if it must."""
    shape = candidate_shape(search)
    if search.generation < 0:
        return None
    if capabilities(coder_for(objective, shape)).only_fits:
        change = "the growth coder's score has changed since this run was saved"
    elif _has_new_divisor(saved, shape):
        change = "the score at this length has changed by a constant factor since this run was saved"
    else:
        return None
    if not search_capabilities(search).rescore:
        raise ValueError(
            f"{change}; give {type(search).__name__} a method rescore(objective), which replaces each "
            "reward that it keeps by the one that objective(batch) gives now"
        )
    return change


def _has_new_divisor(objective: dict[str, Any], shape: tuple[int, ...]) -> bool:
    """Whether this saved objective divides by a number of levels that is not whole."""
    recipe = tree_from_json(objective["tree"])
    if objective["name"] != "compositionality" or not isinstance(recipe, BalancedTree):
        return False
    tree = recipe.tile(shape[:2])
    return tree.unrounded_levels != len(tree.level_joins)


def without_default_tree(objective: dict[str, Any]) -> dict[str, Any]:
    """Format 1 wrote out the default tree of sequences, whether or not it was given. This takes it out."""
    return objective | {"tree": None} if objective.get("tree") == _DEFAULT_TREE else objective
