"""An objective as a run folder records it, and back. Code of the user's own is named, never loaded."""

import json
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from ..api import Objective
from ..api.objective import coder_for, tree_for
from ..api.trees import tree_from_json
from ..coders.patch import PatchCoder
from ..coders.registry import coder_from_json, coder_to_json, estimate_of
from ..core.budget import refusal, step_seconds
from ..core.chain import ChainTree
from ..core.coder import Coder
from ..core.objects import kind_of
from ..search import Search

Reward: TypeAlias = Callable[[Any], ArrayLike]
"""From a batch, as the search's `ask` gives it, to one number for each candidate."""


def describe(objective: Reward, search: Search) -> dict[str, Any]:
    if isinstance(objective, type) or not callable(objective):
        raise TypeError(f"objective must be an Objective(...) or a function of a batch, not {objective!r}")
    if type(objective) is Objective:
        tree_for(objective, search._shape)  # before a population of such candidates fills the memory
        settings = objective.settings(np.broadcast_to(0, search._shape))
        if isinstance(tree := tree_from_json(settings["tree"]), ChainTree):
            _check_budget(tree, objective, search)
        return settings
    while isinstance(objective, partial):
        objective = objective.func
    return {"function": getattr(objective, "__qualname__", type(objective).__qualname__)}


def _check_budget(chain: ChainTree, objective: Objective, search: Search) -> None:
    shape, population = search._shape, search.settings["population"]
    estimate = estimate_of(coder_for(objective, shape), kind_of(shape))
    seconds = population * float(step_seconds(estimate, tree_for(objective, shape).join_sizes).sum())
    if seconds > chain.budget:
        remedy = "choose a larger leaf, or a smaller size or population"
        raise refusal(f"one generation of {population:,} chains", seconds, chain.budget, remedy)


def own_part(saved: dict[str, Any]) -> str | None:
    """The keyword of `resume` that must bring what the folder cannot hold, if there is any such thing."""
    if "function" in saved:
        return "objective"
    return "coder" if "class" in saved["coder"] else None


def own_coder(objective: Objective) -> Coder[Any] | None:
    """Its coder, if a folder cannot hold it."""
    return objective.coder if "class" in (coder_to_json(objective.coder) or {}) else None


def recover(saved: dict[str, Any], search: Search, given: Reward | None, coder: Coder[Any] | None) -> Reward:
    """The objective that `saved` describes, with the user's own parts as given."""
    if given is not None and coder is not None:
        raise TypeError("pass objective= or coder=, not both")
    if given is None:
        if (keyword := own_part(saved)) == "objective" or (keyword and coder is None):
            name = saved.get("function") or saved["coder"]["class"]
            option = "with --coder module:Class, or " * (keyword == "coder")
            raise ValueError(
                f"this run was scored by your own {name!r}, which a folder does not store; "
                f"pass it again {option}from Python: cs.resume(folder, {keyword}=...)"
            )
        given = Objective.from_json(json.dumps(saved), coder=coder)

    described = json.loads(json.dumps(describe(given, search)))
    if "function" in saved:
        return given  # names say little, so it is judged by its scores
    if "function" in described:
        raise ValueError(another_objective(f"it used cs.Objective, not {described['function']!r}"))
    then, now = _essentials(saved), _essentials(described)
    if changed := [
        f"{name} {then[name]!r}, not {now.get(name)!r}" for name in then if then[name] != now.get(name)
    ]:
        raise ValueError(another_objective(f"it used {changed[0]}"))
    return given


def relocated(objective: Reward, search: Search, *, workers: int | None, device: str | None) -> Reward:
    """The same objective on other threads or another device."""
    if workers is not None:
        if not isinstance(objective, Objective):
            raise ValueError("workers applies to a cs.Objective, not to your own function; leave it out")
        objective = replace(objective, workers=workers)
    if device is not None:
        coder = coder_for(objective, search._shape) if isinstance(objective, Objective) else None
        if not isinstance(objective, Objective) or not isinstance(coder, PatchCoder):
            raise ValueError("device applies to images under the patch coder, not to this run; leave it out")
        objective = replace(objective, coder=replace(coder, device=device))
    return objective


def another_objective(evidence: str) -> str:
    return (
        f"this is not the run's objective: {evidence}; pass the original, or start a new run from its "
        "population: cs.evolve(cs.Run.load(folder).search, objective, ...)"
    )


def _essentials(settings: dict[str, Any]) -> dict[str, Any]:
    """Flat settings, less what may change: the device, and the module that holds a coder's class."""
    coder = settings["coder"]
    if "class" not in coder:  # a setting that is newer than the run had its default
        coder = coder_to_json(coder_from_json(coder))
    coder = {name: value for name, value in coder.items() if name != "device"}
    if "class" in coder:
        coder["class"] = coder["class"].rpartition(":")[2]
    flat = {name: value for name, value in settings.items() if name != "coder"}
    for option in ("weights", "offsets"):  # saved only where they are set
        flat.setdefault(option, None)
    return flat | {f"the coder's {name}": value for name, value in coder.items()}
