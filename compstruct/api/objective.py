"""Scores of batches, and a score with its settings as one value that can be called, pickled and saved."""

from __future__ import annotations

import json
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass, field, fields, replace
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from .._util.checks import Floats, boundary_positions, load_versioned, whole_number
from .._util.parallel import run_chunks, worker_count
from ..cluster import WORKERS_OR_EXECUTOR, Executor, Spreader, connected
from ..coders.registry import (
    BUILT_IN,
    CoderChoice,
    checked_choice,
    choose_coder,
    coder_from_json,
    coder_to_json,
)
from ..core.capabilities import capabilities
from ..core.chain import ChainTree
from ..core.coder import Coder, other_seed, params_of, with_params
from ..core.goals import Goal
from ..core.objects import as_batch, as_object, checked_offsets, rotated, shape_of
from ..core.placeholders import Placeholders, listed_placeholders
from ..core.program import Program
from ..core.tree import Tree
from ..core.view import View
from .batches import Stack, stacks_of
from .trees import (
    AnyTree,
    build_tree,
    check_is_tree,
    tree_for_view,
    tree_from_json,
    tree_to_json,
    with_defaults,
)

FORMAT_VERSION = 2

_PRESCRIPTIONS = ("width", "levels", "weights", "per_bit")
_KEPT_CODERS = {str, type(None), *(entry.cls for entry in BUILT_IN.values())}
_OPTIONAL = (*_PRESCRIPTIONS, "offsets", "placeholders")  # saved only where they are set
_SMALL = 4_096  # symbols or rows
_SHAPES = 128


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
    placeholders: Placeholders | None = None
    """Symbols that say nothing, such as padding. A sequence scores as it would without them."""
    workers: int | None = field(default=None, compare=False)
    """Threads. They change no score, so they are neither compared nor saved."""
    _default_seed: int = field(default=0, repr=False)  # how `reseeded` reaches a coder not yet chosen

    def __post_init__(self) -> None:
        for option in ("p", *_PRESCRIPTIONS):
            object.__setattr__(self, option, getattr(self._goal, option))
        if self.offsets is not None:
            object.__setattr__(self, "offsets", checked_offsets(self.offsets))
        object.__setattr__(self, "coder", checked_choice(self.coder))
        if self.placeholders is not None:
            object.__setattr__(self, "placeholders", listed_placeholders(self.placeholders) or None)
        check_is_tree(self.tree)
        if self.workers is not None:
            whole_number("workers", self.workers, least=1)

    def __call__(self, batch: object) -> Floats:
        stacks, workers = self._stacks(batch), worker_count(self.workers)
        if len(stacks) == 1:
            return self._scores(stacks[0], workers)
        scores = np.empty(sum(len(stack.codes) for stack in stacks))

        def score_stack(stack: Stack) -> None:
            scores[stack.rows] = self._scores(stack, workers)

        # A stack that is a small share of the batch gets one thread, beside others; a large one gets all.
        share, small = sum(stack.codes.size for stack in stacks) / (2 * workers), []
        for stack in stacks:
            if stack.codes.size <= share and capabilities(stack.coder).profile_batch:
                small.append(stack)
            else:
                score_stack(stack)
        run_chunks(lambda stack, _: score_stack(stack), small, workers)
        return scores

    def _stacks(self, batch: object) -> list[Stack]:
        return stacks_of(batch, self._coder_for, self._tree_for, self.placeholders or ())[0]

    def _tree_for(self, view: View) -> Tree:
        """A short object's tree is kept, since a loop asks for the same shapes again and again."""
        shape = view.codes.shape
        is_kept = shape[0] <= _SMALL and (view.positions is None or not isinstance(self.tree, Tree))
        if not is_kept or (tree := self._trees.get(shape)) is None:
            tree = tree_for_view(self._chosen_tree, view, in_batch=True)
            self._goal.check(tree)
            if is_kept and len(self._trees) < _SHAPES:
                self._trees[shape] = tree
        return tree

    @property
    def _chosen_tree(self) -> AnyTree | None:
        return ChainTree() if self.tree is None and self.name == "accumulation" else self.tree

    @cached_property
    def _trees(self) -> dict[tuple[int, ...], Tree]:
        return {}

    def _scores(self, stack: Stack, workers: int) -> Floats:
        _, codes, boundaries, coder, tree = stack
        if self.offsets is None or not codes.size:
            return self._goal.scores(coder, codes, tree, boundaries, workers)
        total, length = np.zeros(len(codes)), codes.shape[1]
        for offset in self.offsets:  # summed in order, so that rounding does not depend on the batch
            cuts = boundaries
            if cuts is not None:
                cuts = boundary_positions((np.append(cuts, 0) - offset % length) % length, length)
            total += self._goal.scores(coder, rotated(codes, offset, coder), tree, cuts, workers)
        return total / len(self.offsets)

    def __getstate__(self) -> dict[str, Any]:
        """A pickle names the default coders, since a coder of None in an older one means the paper's."""
        state = {field.name: getattr(self, field.name) for field in fields(self)}
        return state | {"coder": coder_to_json(None) if self.coder is None else self.coder}

    def __setstate__(self, state: dict[str, Any]) -> None:
        coder = state["coder"]
        vars(self).update(state, coder=coder_from_json(coder) if isinstance(coder, dict | None) else coder)

    @cached_property
    def _goal(self) -> Goal:
        return Goal.of(self.name, self.p, self.width, self.levels, self.weights, self.per_bit)

    def _coder_for(self, shape: tuple[int, ...], is_program: bool = False) -> Coder[Any]:
        coder = choose_coder(self.coder, shape, is_program)
        if self._default_seed and coder is not self.coder and "seed" in params_of(coder):
            return with_params(coder, seed=self._default_seed)
        return coder

    def reseeded(self, n: int) -> Objective:
        """This objective under its coder's n-th other seed. A coder without randomness scores as before."""
        n = whole_number("n", n, least=0)
        if isinstance(self.coder, str | None):
            return replace(self, _default_seed=other_seed(self._default_seed, n))
        coder: Any = self.coder
        return replace(self, coder=coder.reseeded(n)) if capabilities(coder).reseeded else self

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
        coder = self._coder_for(shape, isinstance(x, Program))
        tree = with_defaults(self._chosen_tree, coder, shape)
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


def score(
    batch: object,
    *,
    objective: str = "compositionality",
    coder: CoderChoice = None,
    tree: AnyTree | None = None,
    p: float | None = None,
    width: int | None = None,
    levels: Sequence[float] | None = None,
    weights: Sequence[float] | None = None,
    per_bit: float | None = None,
    offsets: Sequence[int] | None = None,
    placeholders: Placeholders | None = None,
    workers: int | None = None,
    executor: Executor | None = None,
) -> Floats:
    """One score per object; the objects may differ in length. One too short to hold a pattern scores 0.

    "compositionality" is the power mean of an object's levels, and "structure" its root's model bits.
    `Objective` describes the others, with their `width`, `levels` and `weights`, and also `per_bit`,
    `offsets` and `placeholders`. An `executor` takes the place of `workers`: a Dask scheduler's address or
    client, or any concurrent.futures executor.
    """
    if executor is not None and workers is not None:
        raise ValueError(WORKERS_OR_EXECUTOR)
    options = tree, p, width, levels, weights, per_bit, offsets, placeholders
    is_kept = isinstance(objective, str) and isinstance(workers, int | None) and type(coder) in _KEPT_CODERS
    if is_kept and all(option is None for option in options):
        scorer = _plain_objective(objective, coder, workers, id(coder))  # type: ignore[arg-type]
    else:
        scorer = Objective(
            objective, coder=coder, tree=tree, p=p, width=width, levels=levels, weights=weights,
            per_bit=per_bit, offsets=offsets, placeholders=placeholders, workers=workers,
        )  # fmt: skip
    if executor is None:
        return scorer(batch)
    batch = as_batch(batch)
    scorer._stacks(batch)  # so that a bad item is refused here
    with connected(executor) as pool:
        assert pool is not None
        return Spreader(pool)(scorer, batch)


@lru_cache(maxsize=16, typed=True)
def _plain_objective(name: str, coder: CoderChoice, workers: int | None, _identity: int) -> Objective:
    """Making one would double a short string's time. Coders that compare equal may differ in their device."""
    return Objective(name, coder=coder, workers=workers)


def coder_for(objective: Objective, shape: tuple[int, ...]) -> Coder[Any]:
    """The coder with which the objective scores objects of this shape."""
    return objective._coder_for(shape)


def tree_for(objective: Objective, shape: tuple[int, ...]) -> Tree:
    """The cuts on which it scores them. This raises whatever scoring objects of this shape would."""
    tree = build_tree(objective._chosen_tree, coder_for(objective, shape), shape)
    objective._goal.check(tree)
    return tree
