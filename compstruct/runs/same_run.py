"""Whether the search, objective and coder that `resume` is given are those of the saved run."""

import inspect
import json
import math
from collections.abc import Callable, Collection
from dataclasses import replace
from typing import Any

import numpy as np

from .._util.checks import Floats
from .._util.errors import warn
from ..api import Objective
from ..api.objective import tree_for
from ..coders.registry import CoderChoice, coder_from_json, coder_to_json, saved_params
from ..core.coder import Coder, params_of, with_params
from ..core.tree import EvenTree, tree_of
from ..search.base import Search, candidate_shape, check_is_search, search_capabilities
from ..search.registry import search_to_json
from .plan import Reward, describe_objective, missing_resume_argument
from .state import RunState

_SAME_SCORE = 1e-4  # relative; single precision may round differently in a batch of one


def adopt_search(state: RunState, search: Search) -> None:
    """Put the caller's search in the place of the saved one, if it has the same class and settings."""
    check_is_search(search)
    kind, settings = search_to_json(search)
    then = {"kind": state.plan.kind} | _without_module(state.plan.search)
    now = {"kind": kind} | _without_module(settings)
    if change := _first_change(then, now, then | now):
        raise ValueError(f"this is not the run's search: it had {change}; pass one like the original")
    if (reached := state.search.generation) >= 0:
        search.restore(state.search.state())
    if search.generation != reached:
        raise ValueError(
            f"the run is at generation {reached}, but the search is at {search.generation}; "
            "pass a new search, whose restore() sets its generation"
        )
    state.search = search


def recover_objective(
    saved: dict[str, Any], search: Search, given: Reward | None, coder: CoderChoice
) -> Reward:
    """The saved objective, with the user's own parts as given. Other settings than the run's are refused."""
    if given is not None and coder is not None:
        raise TypeError("pass objective= or coder=, not both")
    keyword = missing_resume_argument(saved)
    if given is None:
        if keyword == "objective" or (keyword and coder is None):
            name = saved.get("function") or saved["coder"]["class"]
            option = "with --coder module:Class, or " * (keyword == "coder")
            raise ValueError(
                f"this run was scored by your own {name!r}, which a folder does not store; "
                f"pass it again {option}from Python: cs.resume(folder, {keyword}=...)"
            )
        given = Objective.from_json(json.dumps(saved if coder is None else saved | {"coder": None}))
        given = given if coder is None else replace(given, coder=coder)
    if keyword == "objective":
        describe_objective(given, search)  # refuses what cannot score these candidates
        return given  # a name says little, so `check_scores` judges it
    if type(given) is not Objective:
        raise _another_objective(
            f"it used cs.Objective, not {describe_objective(given, search)['function']!r}"
        )

    if given.coder is None and not keyword:  # the default may have changed since
        given = replace(given, coder=coder_from_json(saved["coder"]))
    elif not isinstance(given.coder, str | None):
        given = replace(given, coder=_with_saved_params(given.coder, saved["coder"]))
    then, now = _comparable(saved), _comparable(describe_objective(given, search))
    if change := _first_change(then, now, [name for name in then if name != "tree"]):
        raise _another_objective(f"it used {change}")
    if then["tree"] == now["tree"]:
        return given

    # One tree has several saved forms, and the run goes on with its own. Format 1 listed an even tree's cuts.
    recovered = replace(given, tree=Objective.from_json(json.dumps(saved | {"coder": None})).tree)
    old, new = (tree_for(objective, candidate_shape(search)) for objective in (recovered, given))
    if old != new and not (isinstance(given.tree, EvenTree) and new.is_cut and old == tree_of(new.layout)):
        raise _another_objective(f"it used {_first_change(then, now, ['tree'])}")
    return recovered


def check_given_params(saved: dict[str, Any], coder: Coder[Any], names: Collection[str]) -> None:
    """Refuse a coder if one of these settings, which the user spelled out, differs from the run's."""
    then = saved_params(saved.get("coder"), coder)
    if change := _first_change(then, params_of(coder), [n for n in then if n in names and n != "device"]):
        raise _another_objective(f"it used the coder's {change}")


def check_scores(state: RunState, objective: Reward, score: Callable[[Any, int, str], Floats]) -> str | None:
    """Catch the wrong function or coder by the score that it gives the run's best.

    If it is the run's own function and has changed, give that as a reason to score the population again.
    """
    rows, search, saved = state.history.rows, state.search, state.plan.objective
    if not len(rows) or not missing_resume_argument(saved):
        return None
    since = rows["generation"][rows["best_score"] == search.best_score]
    draw = int(since[0]) if len(since) else search.generation + 1  # or else it has just been scored again
    if draw == rows["generation"][0] > 0:  # perhaps scored before this run, by another objective
        return None

    def probe(*others: object) -> float:
        batch = [search.best, *others]
        stacked = np.array(batch) if isinstance(search.best, np.ndarray) else batch
        return float(score(stacked, draw, "checking the objective")[0])

    now = probe()
    if math.isclose(now, search.best_score, rel_tol=_SAME_SCORE, abs_tol=1e-12):
        return None
    evidence = f"the best candidate scored {search.best_score:.6g}, and now scores {now:.6g}"
    # A function may be noisy, or depend on its batch, so its name gets the benefit of the doubt.
    same_name = "function" in saved and describe_objective(objective, search) == saved
    if not same_name or (saved["function"].endswith("<lambda>") and probe() == now):
        raise _another_objective(evidence)
    if search_capabilities(search).rescore and probe(*search.ask()) == now:
        return f"the objective has changed ({evidence})"
    warn(f"{evidence}; unless the objective is noisy or depends on its batch, it has changed")
    return None


def _another_objective(evidence: str) -> ValueError:
    return ValueError(
        f"this is not the run's objective: {evidence}; pass the original, or start a new run from its "
        "population: cs.evolve(cs.Run.load(folder).search, objective, ...)"
    )


def _with_saved_params(coder: Coder[Any], saved: object) -> Coder[Any]:
    """A user's coder gets the run's value of each setting that it has left at its class's default."""
    if not (then := saved_params(saved, coder)):
        return coder
    now, keywords = params_of(coder), inspect.signature(type(coder)).parameters
    chosen = {name for name in then if name in keywords and now[name] != keywords[name].default}
    return with_params(coder, **{name: value for name, value in then.items() if name not in chosen})


def _comparable(objective: dict[str, Any]) -> dict[str, Any]:
    """An objective's settings in one flat table, without the device, which may change."""
    coder = objective["coder"]
    if "class" not in coder:  # a setting that is newer than the run had its default
        coder = coder_to_json(coder_from_json(coder))
    own = _without_module({name: value for name, value in coder.items() if name != "params"})
    settings = [*own.items(), *coder.get("params", {}).items()]
    flat = {name: value for name, value in objective.items() if name != "coder"}
    optional = "weights", "per_bit", "offsets", "placeholders"  # saved only if set
    flat |= {option: flat.get(option) for option in optional}
    return flat | {f"the coder's {name}": value for name, value in settings if name != "device"}


def _without_module(settings: dict[str, Any]) -> dict[str, Any]:
    return settings | ({"class": settings["class"].rpartition(":")[2]} if "class" in settings else {})


def _first_change(then: dict[str, Any], now: dict[str, Any], names: Collection[str]) -> str | None:
    changed = (name for name in names if then.get(name) != now.get(name))
    return next((f"{name} {then.get(name)!r}, not {now.get(name)!r}" for name in changed), None)
