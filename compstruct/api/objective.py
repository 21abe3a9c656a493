"""A score with its settings, as one value that can be called, pickled and saved."""

from __future__ import annotations

import json
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from functools import cached_property
from typing import Any

from .._util.checks import Floats, load_versioned, whole_number
from ..coders.registry import CoderChoice, checked_choice, choose_coder, coder_from_json, coder_to_json
from ..core.coder import Coder, other_seed, params_of, with_params
from ..core.goals import Goal
from ..core.objects import as_object, checked_offsets, shape_of
from ..core.tree import Tree
from .measure import score_with
from .trees import AnyTree, build_tree, choose_tree, tree_from_json, tree_to_json, with_defaults

FORMAT_VERSION = 2

_PRESCRIPTIONS = ("width", "levels", "weights", "per_bit")
_OPTIONAL = (*_PRESCRIPTIONS, "offsets")  # saved only where they are set


@dataclass(frozen=True)
class Objective:
    """`score` with its options fixed: `objective(batch)` gives one float per object, larger for better.

    - "compositionality": structure at all nested scales; the power mean of the levels.
    - "structure": the root's model bits, the paper's control.
    - "scale": one characteristic scale; the level of that `width`, less twice the (1/p)-norm of the others.
    - "accumulation": on a chain, the power mean of the bits that each piece adds, per symbol of the piece.
    - "target": minus the (1/p)-power mean of the distances from `levels`; 0 is a perfect match.
    """

    name: str = "compositionality"
    _: KW_ONLY
    coder: CoderChoice = None
    tree: AnyTree | None = None
    p: float | None = None
    """The lower, the more the worst level counts. By default 0.75, or 0.25 for "accumulation"."""
    width: int | None = None
    """For "scale": the width of the joins that are to stand out, in symbols or pixels."""
    levels: Sequence[float] | None = None
    """For "target": the wanted value of each level, finest first."""
    weights: Sequence[float] | None = None
    """How much each level counts, finest first; 0 leaves it free. For "scale" they multiply the others."""
    per_bit: float | None = None
    """For "compositionality": divide by the object's total bits per symbol or pixel, to this power, from 0
    to 1. A search then drops whatever it does not reuse."""
    offsets: Sequence[int] | None = None
    """Take the mean over the object's rotations by these amounts, so that no one set of cuts decides."""
    workers: int | None = field(default=None, compare=False)
    """Threads. They change no score, so they are neither compared nor saved."""
    _default_seed: int = field(default=0, repr=False)  # how `reseeded` reaches a coder not yet chosen

    def __post_init__(self) -> None:
        for option in ("p", *_PRESCRIPTIONS):
            object.__setattr__(self, option, getattr(self._goal, option))
        if self.offsets is not None:
            object.__setattr__(self, "offsets", checked_offsets(self.offsets))
        object.__setattr__(self, "coder", checked_choice(self.coder))
        choose_tree(self.tree)
        if self.workers is not None:
            whole_number("workers", self.workers, least=1)

    def __call__(self, batch: object) -> Floats:
        return score_with(batch, self._goal, self._coder_for, self.tree, self.offsets, self.workers)

    def __getstate__(self) -> dict[str, Any]:
        """A pickle names the default coders, since a coder of None in an older one means the paper's."""
        return vars(self) | {"coder": coder_to_json(None) if self.coder is None else self.coder}

    def __setstate__(self, state: dict[str, Any]) -> None:
        coder = state["coder"]
        vars(self).update(state, coder=coder_from_json(coder) if isinstance(coder, dict | None) else coder)

    @cached_property
    def _goal(self) -> Goal:
        return Goal.of(self.name, self.p, self.width, self.levels, self.weights, self.per_bit)

    def _coder_for(self, shape: tuple[int, ...]) -> Coder[Any]:
        coder = choose_coder(self.coder, shape)
        if self._default_seed and coder is not self.coder and "seed" in params_of(coder):
            return with_params(coder, seed=self._default_seed)
        return coder

    def reseeded(self, n: int) -> Objective:
        """This objective under its coder's n-th other seed. A coder without randomness scores as before."""
        n = whole_number("n", n, least=0)
        if isinstance(self.coder, str | None):
            return replace(self, _default_seed=other_seed(self._default_seed, n))
        reseed = getattr(self.coder, "reseeded", None)
        return self if reseed is None else replace(self, coder=reseed(n))

    def to_dict(self) -> dict[str, Any]:
        """The settings as JSON values. A tree of None is the default. Of your own coder, no code is saved."""
        own = {option: getattr(self, option) for option in _OPTIONAL}
        return {
            "name": self.name,
            "p": self.p,
            **{option: list(v) if isinstance(v, tuple) else v for option, v in own.items() if v is not None},
            "coder": coder_to_json(self.coder),
            "tree": tree_to_json(self.tree),
        } | ({"default_seed": self._default_seed} if self._default_seed else {})

    def settings(self, x: object) -> dict[str, Any]:
        """`to_dict`, with the defaults that apply to the object `x` written out."""
        shape = shape_of(as_object(x))
        coder = coder_for(self, shape)
        tree = with_defaults(choose_tree(self.tree, self.name), coder, shape)
        return replace(self, coder=coder, tree=tree, _default_seed=0).to_dict()

    def to_json(self) -> str:
        return json.dumps({"format_version": FORMAT_VERSION, **self.to_dict()})

    @classmethod
    def from_json(cls, text: str, *, coder: CoderChoice = None) -> Objective:
        """Read what `to_json` wrote. Pass a coder of your own again; it gets back its saved parameters."""
        with load_versioned(text, "this objective", FORMAT_VERSION, version_optional=True) as saved:
            return cls(
                saved["name"],
                coder=coder_from_json(saved["coder"] if coder is None else saved.get("coder"), coder),
                tree=tree_from_json(saved["tree"]),
                p=saved["p"],
                **{option: saved.get(option) for option in _OPTIONAL},
                _default_seed=whole_number("default_seed", saved.get("default_seed", 0), least=0),
            )


def coder_for(objective: Objective, shape: tuple[int, ...]) -> Coder[Any]:
    """The coder with which the objective scores objects of this shape."""
    return objective._coder_for(shape)


def tree_for(objective: Objective, shape: tuple[int, ...]) -> Tree:
    """The cuts on which it scores them. This raises whatever scoring objects of this shape would."""
    tree = build_tree(choose_tree(objective.tree, objective.name), coder_for(objective, shape), shape)
    objective._goal.check(tree)
    return tree
