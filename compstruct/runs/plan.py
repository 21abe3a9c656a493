"""The contents of run.json, and the environment that a run was scored in.

Code of the user's own is named in a folder, but never stored or loaded.
"""

import json
import platform
import re
from collections.abc import Callable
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
from ..core.budget import check_budget, profile_seconds
from ..core.capabilities import capabilities
from ..core.chain import ChainTree
from ..search.base import Search, candidate_shape, search_capabilities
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
        population = search_capabilities(search).settings.get("population", 1)
        seconds = population * profile_seconds(coder_for(objective, shape), tree)
        remedy = "choose a smaller size or population, or a larger leaf"
        check_budget(f"one generation of {population:,} chains", seconds, chain.budget, remedy)
    return settings


def missing_resume_argument(saved: dict[str, Any]) -> str | None:
    """The keyword by which `resume` needs the user's own part of this saved objective, if it has one."""
    if "function" in saved:
        return "objective"
    return "coder" if "class" in saved["coder"] else None


def environment_of(search: Search, coder: Any, *, remote: bool) -> Environment:
    versions = {"compstruct": __version__, "numpy": np.__version__, "python": platform.python_version()}
    hardware = {"system": f"{platform.system()} {platform.machine()}", "processor": _processor()}
    libraries = ["neat-python", "numba", "torch"] if search_capabilities(search).cppn_winners else []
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
