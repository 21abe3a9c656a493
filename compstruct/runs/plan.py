"""The contents of run.json, and whether a resumed run is still the same run.

Code of the user's own is named in a folder, but never stored or loaded.
"""

import inspect
import json
import platform
import re
from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path
from typing import Any, Self, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from .._util.checks import typed, whole_number
from .._util.units import Duration, seconds_in
from .._version import __version__
from ..api import Objective
from ..api.objective import coder_for, tree_for
from ..api.trees import tree_from_json
from ..coders.registry import (
    CoderChoice,
    coder_from_json,
    coder_to_json,
    saved_params,
)
from ..core.budget import check_budget, profile_seconds
from ..core.capabilities import capabilities
from ..core.chain import ChainTree
from ..core.coder import Coder, params_of, with_params
from ..search.base import Search, candidate_shape, check_is_search
from ..search.registry import BUILT_IN, CUSTOM, search_to_json
from .outdated import SCORE_VERSION, score_version_of_format_1, without_default_tree

Reward: TypeAlias = Callable[[Any], ArrayLike]
"""A function from a batch, as the search's `ask` gives it, to one number for each candidate."""

Environment: TypeAlias = dict[str, dict[str, str]]
"""The ``versions`` and the ``hardware`` that the last bits of a score depend on. No host or path is named."""


@dataclass(frozen=True, kw_only=True)
class Plan:
    """What a run is to do. Every field is a JSON value."""

    kind: str
    generations: int
    checkpoint_every: float
    search: dict[str, Any]
    objective: dict[str, Any]
    score_version: int = SCORE_VERSION
    """Which release's scores the population has. It rises when the population is scored again."""

    @classmethod
    def of(cls, search: Search, objective: Reward, generations: int, checkpoint_every: Duration) -> Self:
        kind, settings = search_to_json(search)
        return cls(
            kind=kind,
            generations=whole_number("generations", generations, least=0),
            checkpoint_every=seconds_in("checkpoint_every", checkpoint_every),
            search=settings,
            objective=describe_objective(objective, search),
        )

    @classmethod
    def from_json(cls, saved: dict[str, Any]) -> Self:
        if saved["kind"] == CUSTOM:
            typed("its search's class", saved["search"]["class"], str)
        elif saved["kind"] not in BUILT_IN:
            raise ValueError(f"its kind, {saved['kind']!r}, is unknown")
        if "function" not in saved["objective"]:
            typed("its coder", saved["objective"]["coder"], dict)
        version = saved.get("score_version") or score_version_of_format_1(saved)
        return cls(
            kind=saved["kind"],
            generations=whole_number("generations", saved["generations"], least=0),
            checkpoint_every=seconds_in("checkpoint_every", saved["checkpoint_every"]),
            search=dict(saved["search"]),
            objective=dict(saved["objective"]),
            score_version=whole_number("score_version", version, least=1, most=SCORE_VERSION),
        )

    @property
    def is_outdated(self) -> bool:
        return self.score_version < SCORE_VERSION

    @property
    def settings(self) -> dict[str, Any]:
        """The fields that decide the outcome."""
        return {"generations": self.generations, "search": self.search, "objective": self.objective}

    def amended(self, generations: int | None, checkpoint_every: Duration | None) -> Self:
        plan = self
        if generations is not None:
            plan = replace(plan, generations=whole_number("generations", generations, least=0))
        if checkpoint_every is not None:
            plan = replace(plan, checkpoint_every=seconds_in("checkpoint_every", checkpoint_every))
        return plan

    def is_same_run(self, other: Self) -> bool:
        """The files of one run differ in their tree, if only some were written after it was scored again."""
        mine, theirs = self.objective, other.objective
        if self.score_version != other.score_version:
            mine, theirs = without_default_tree(mine), without_default_tree(theirs)
        return (self.kind, self.search, mine) == (other.kind, other.search, theirs)

    def check_search(self, search: Search) -> None:
        """Refuse a search of another class, or with other settings. The class may have changed module."""
        check_is_search(search)
        kind, settings = search_to_json(search)
        then, now = (
            _without_module(self.search) | {"kind": self.kind},
            _without_module(settings) | {"kind": kind},
        )
        if change := _first_change(then, now, ["kind", *then, *now]):
            raise ValueError(f"this is not the run's search: it had {change}; pass one like the original")


def describe_objective(objective: Reward, search: Search) -> dict[str, Any]:
    """An objective as JSON values, once it is known to be able to score the search's candidates."""
    if isinstance(objective, type) or not callable(objective):
        raise TypeError(f"objective must be an Objective(...) or a function of a batch, not {objective!r}")
    if type(objective) is not Objective:
        while isinstance(objective, partial):
            objective = objective.func
        return {"function": getattr(objective, "__qualname__", type(objective).__qualname__)}

    shape = candidate_shape(search)
    tree = tree_for(objective, shape)  # refuses a shape before a population of it fills the memory
    settings: dict[str, Any] = json.loads(json.dumps(objective.settings(np.broadcast_to(0, shape))))
    if isinstance(chain := tree_from_json(settings["tree"]), ChainTree):
        population = getattr(search, "settings", {}).get("population", 1)
        coder = coder_for(objective, shape)
        seconds = population * profile_seconds(coder, tree)
        remedy = "choose a larger leaf, or a smaller size or population"
        check_budget(f"one generation of {population:,} chains", seconds, chain.budget, remedy)
    return settings


def missing_resume_argument(saved: dict[str, Any]) -> str | None:
    """The keyword by which `resume` needs the user's own part of this saved objective, if it has one."""
    if "function" in saved:
        return "objective"
    return "coder" if "class" in saved["coder"] else None


def recover_objective(plan: Plan, search: Search, given: Reward | None, coder: CoderChoice) -> Reward:
    """The plan's objective, with the user's own parts as given."""
    saved = plan.objective
    # An outdated plan has the default tree written out whether or not it was asked for.
    if plan.is_outdated and getattr(given, "tree", None) is None:
        saved = without_default_tree(saved)
    if given is not None and coder is not None:
        raise TypeError("pass objective= or coder=, not both")
    if given is None:
        if (keyword := missing_resume_argument(saved)) == "objective" or (keyword and coder is None):
            name = saved.get("function") or saved["coder"]["class"]
            option = "with --coder module:Class, or " * (keyword == "coder")
            raise ValueError(
                f"this run was scored by your own {name!r}, which a folder does not store; "
                f"pass it again {option}from Python: cs.resume(folder, {keyword}=...)"
            )
        given = Objective.from_json(json.dumps(saved if coder is None else saved | {"coder": None}))
        given = given if coder is None else replace(given, coder=coder)
    if type(given) is Objective and not isinstance(given.coder, str | None):
        given = replace(given, coder=_with_saved_params(given.coder, saved.get("coder")))
    elif type(given) is Objective and given.coder is None and not missing_resume_argument(saved):
        given = replace(given, coder=coder_from_json(saved["coder"]))  # the default may have changed since

    described = describe_objective(given, search)
    if "function" in saved:
        return given  # a name says little, so the caller judges it by its scores
    if "function" in described:
        raise another_objective(f"it used cs.Objective, not {described['function']!r}")
    # A coder that has a join gets the default tree back.
    then = _comparable(plan.objective if described["tree"] else saved)
    if change := _first_change(then, _comparable(described), then):
        raise another_objective(f"it used {change}")
    return given


def check_given_params(saved: dict[str, Any], coder: Coder[Any], names: Collection[str]) -> None:
    """Refuse a coder if one of these settings, which the user spelled out, differs from the run's."""
    then = saved_params(saved.get("coder"), coder)
    if change := _first_change(then, params_of(coder), [n for n in then if n in names and n != "device"]):
        raise another_objective(f"it used the coder's {change}")


def relocated(objective: Reward, search: Search, *, workers: int | None, device: str | None) -> Reward:
    """The same objective on other threads or another device."""
    if workers is not None:
        if not isinstance(objective, Objective):
            raise ValueError("workers applies to a cs.Objective, not to your own function; leave it out")
        objective = replace(objective, workers=workers)
    if device is not None:
        coder = coder_for(objective, candidate_shape(search)) if isinstance(objective, Objective) else None
        if not isinstance(objective, Objective) or coder is None or "device" not in params_of(coder):
            raise ValueError("device applies to a coder with that setting, not to this run; leave it out")
        objective = replace(objective, coder=with_params(coder, device=device))
    return objective


def another_objective(evidence: str) -> ValueError:
    return ValueError(
        f"this is not the run's objective: {evidence}; pass the original, or start a new run from its "
        "population: cs.evolve(cs.Run.load(folder).search, objective, ...)"
    )


def environment_of(search: Search, coder: Any, *, remote: bool) -> Environment:
    versions = {"compstruct": __version__, "numpy": np.__version__, "python": platform.python_version()}
    hardware = {"system": f"{platform.system()} {platform.machine()}", "processor": _processor()}
    libraries = ["neat-python", "numba", "torch"] if hasattr(search, "cppn_winners") else []
    if coder is not None and capabilities(coder).hardware_name:
        hardware["device"] = "on an executor" if remote else coder.hardware_name()
        libraries.append("torch")
    for name in libraries:
        from importlib import metadata  # slow to import, and strings need none

        with suppress(metadata.PackageNotFoundError):  # a reward of the user's own needs no torch
            versions[name] = metadata.version(name)
    return {"versions": versions, "hardware": hardware}


def environment_changes(then: Environment, now: Environment) -> list[str]:
    return [
        f"{name} was {before} and is now {now[part][name]}"
        for part in now
        for name, before in then[part].items()
        if now[part].get(name, before) != before
    ]


@cache
def _processor() -> str:
    with suppress(OSError):
        if match := re.search(r"^model name\s*: (.+)", Path("/proc/cpuinfo").read_text(), re.MULTILINE):
            return match[1]
    return platform.processor() or "unknown"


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
    flat |= {option: flat.get(option) for option in ("weights", "per_bit", "offsets")}  # saved only if set
    return flat | {f"the coder's {name}": value for name, value in settings if name != "device"}


def _without_module(settings: dict[str, Any]) -> dict[str, Any]:
    return settings | ({"class": settings["class"].rpartition(":")[2]} if "class" in settings else {})


def _first_change(then: dict[str, Any], now: dict[str, Any], names: Collection[str]) -> str | None:
    changed = (name for name in names if then.get(name) != now.get(name))
    return next((f"{name} {then.get(name)!r}, not {now.get(name)!r}" for name in changed), None)
