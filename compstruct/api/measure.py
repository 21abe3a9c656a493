"""Profiles, scores, fits and joins of users' objects."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple, TypeAlias, overload

import numpy as np
from numpy.typing import ArrayLike

from .._util.checks import Codes, Floats, Indices, boundary_positions, positive
from .._util.parallel import run_chunks, worker_count
from .._util.progress import showing
from ..cluster import WORKERS_OR_EXECUTOR, Executor, Spreader, connected
from ..coders.grammar import Grammar, GrammarCoder
from ..coders.patch import PatchCoder
from ..core.chain import ChainTree
from ..core.coder import Coder, M
from ..core.goals import Goal
from ..core.objects import (
    Alphabet,
    as_batch,
    as_object,
    checked_offsets,
    encode,
    encode_batch,
    rotated,
    shape_of,
    tree_shape,
)
from ..core.profile import DEFAULT_POWER, Profile, Profiles, no_profiles, summarise
from ..core.tree import BalancedTree, Tree
from ..core.walk import check_shape, check_values, fit_all, fused_walk, walk
from .explain import Explainers

AnyTree: TypeAlias = Tree | BalancedTree | ChainTree

_PAPER_GOAL = Goal()
_PAPER_TREE = BalancedTree()
_CHAIN = ChainTree()
_PAPER_GRAMMAR = GrammarCoder()
_PAPER_PATCHES = PatchCoder()


class _Job(NamedTuple):
    rows: slice | list[int]
    stack: Codes
    coder: Coder[Any]
    tree: Tree


def profile(
    x: object,
    *,
    coder: Coder[Any] | None = None,
    tree: AnyTree | None = None,
    p: float = DEFAULT_POWER,
    boundaries: ArrayLike | None = None,
    workers: int | None = None,
    progress: bool = False,
) -> Profile:
    """The novel structure at every join of one object.

    `x` is a str, bytes, a list of hashable tokens, a 1-D integer array or an (H, W, C) image. `p` is the
    power of the mean over levels. No rule spans a position in `boundaries`. With `progress`, a call that
    lasts shows a bar on standard error.
    """
    p, workers = positive("p", p), worker_count(workers)
    x = as_object(x)
    shape = shape_of(x)
    coder = choose_coder(coder, shape)
    cuts, stack = tile(choose_tree(tree), coder, shape), encode(x)[None]
    check_values(coder, stack)
    positions = _boundaries(boundaries, shape)
    with showing("measuring", visible=progress):
        walked = walk(coder, stack, cuts, positions, workers)
    return summarise(walked, cuts, p, coder, Explainers.of(coder, [x], positions, workers))[0]


def profiles(
    batch: object,
    *,
    coder: Coder[Any] | None = None,
    tree: AnyTree | None = None,
    p: float = DEFAULT_POWER,
    workers: int | None = None,
) -> Profiles:
    """The profiles of objects of one shape, on `workers` threads (by default, all usable cores)."""
    p, workers, tree = positive("p", p), worker_count(workers), choose_tree(tree)
    check_coder(coder)
    batch = as_batch(batch)
    stacks = [stack for _, stack in encode_batch(batch)]
    if not stacks:
        return no_profiles(p)
    if len(stacks) > 1:
        raise ValueError(
            f"profiles needs objects of one shape, but got {stacks[0].shape[1:]} and {stacks[1].shape[1:]}; "
            "call cs.profile on each, or cs.score on all"
        )
    shape = stacks[0].shape[1:]
    coder = choose_coder(coder, shape)
    cuts = tile(tree, coder, shape)
    check_values(coder, stacks[0])
    walked = walk(coder, stacks[0], cuts, None, workers)
    return summarise(walked, cuts, p, coder, Explainers.of(coder, batch, None, workers))


def score(
    batch: object,
    *,
    objective: str = "compositionality",
    coder: Coder[Any] | None = None,
    tree: AnyTree | None = None,
    p: float | None = None,
    width: int | None = None,
    levels: Sequence[float] | None = None,
    weights: Sequence[float] | None = None,
    offsets: Sequence[int] | None = None,
    workers: int | None = None,
    executor: Executor | None = None,
) -> Floats:
    """One score per object; the objects may differ in length.

    "compositionality" is the power mean of an object's levels, and "structure" its root's model bits.
    `Objective` describes the others, with their `width`, `levels` and `weights`, and the mean over `offsets`.
    An `executor` takes the place of `workers`: a Dask scheduler's address or client, or any
    concurrent.futures executor.
    """
    goal = Goal.of(objective, p, width, levels, weights)
    offsets = None if offsets is None else checked_offsets(offsets)
    check_coder(coder)
    scored = partial(
        score_with, goal=goal, coder_for=partial(choose_coder, coder), tree=tree, offsets=offsets
    )
    if executor is None:
        return scored(batch, workers=workers)
    if workers is not None:
        raise ValueError(WORKERS_OR_EXECUTOR)
    batch = as_batch(batch)
    _jobs(batch, goal, partial(choose_coder, coder), choose_tree(tree, goal))
    remote = partial(scored, workers=None)
    with connected(executor) as pool:
        assert pool is not None
        pool.check_sendable(remote)
        return Spreader(pool)(remote, batch)


def score_with(
    batch: object,
    goal: Goal,
    coder_for: Callable[[tuple[int, ...]], Coder[Any]],
    tree: AnyTree | None,
    offsets: Sequence[int] | None,
    workers: int | None,
) -> Floats:
    """`score`, with the coder picked by each object's shape."""
    workers = worker_count(workers)
    jobs = _jobs(batch, goal, coder_for, choose_tree(tree, goal))
    scores = np.empty(sum(len(job.stack) for job in jobs))

    def rewards(job: _Job, stack: Codes) -> Floats:
        if goal.name == "structure":
            return walk(job.coder, stack, job.tree._root_alone, None, workers).model_bits
        return goal.rewards(walk(job.coder, stack, job.tree, None, workers).bits, job.tree)

    def run(job: _Job, cancelled: Codes | None = None) -> None:
        if offsets is None:
            scores[job.rows] = rewards(job, job.stack)
        else:  # summed in order, so that rounding does not depend on the batch
            scores[job.rows] = sum(rewards(job, rotated(job.stack, k)) for k in offsets) / len(offsets)

    # A stack that is a small share of the batch gets one thread, beside others; a large one gets them all.
    total = sum(job.stack.size for job in jobs)
    small = []
    for job in jobs:
        if job.stack.size * 2 * workers <= total and fused_walk(job.coder):
            small.append(job)
        else:
            run(job)
    if small:
        run_chunks(run, small, workers)
    return scores


def _jobs(
    batch: object, goal: Goal, coder_for: Callable[[tuple[int, ...]], Coder[Any]], tree: AnyTree
) -> list[_Job]:
    """This refuses a bad item before any work is done."""
    jobs = []
    for rows, stack in encode_batch(batch):
        coder = coder_for(stack.shape[1:])
        try:
            jobs.append(_Job(rows, stack, coder, tile(tree, coder, stack.shape[1:])))
            goal.check(jobs[-1].tree)
        except ValueError as error:
            if isinstance(rows, slice):
                raise
            raise ValueError(f"item {rows[0]} of the batch: {error}") from None
        check_values(coder, stack)
    return jobs


@overload
def fit(
    x: str | bytes | list[Any],
    *,
    coder: None = None,
    boundaries: ArrayLike | None = None,
    progress: bool = False,
) -> Grammar: ...
@overload
def fit(x: object, *, coder: Coder[M], boundaries: ArrayLike | None = None, progress: bool = False) -> M: ...
@overload
def fit(
    x: object, *, coder: None = None, boundaries: ArrayLike | None = None, progress: bool = False
) -> Any: ...
def fit(
    x: object, *, coder: Coder[Any] | None = None, boundaries: ArrayLike | None = None, progress: bool = False
) -> Any:
    """The coder's model of one object: by default, a sequence's Grammar or an image's PatchModel.

    A boundary at position i keeps any rule from spanning x[i - 1] and x[i], and costs no bits.
    """
    x = as_object(x)
    codes = encode(x)
    if not codes.size:
        raise ValueError("cannot fit an empty object; give at least one symbol")
    cuts = _boundaries(boundaries, codes.shape)
    with showing("fitting", visible=progress):
        model = fit_all(choose_coder(coder, codes.shape), [codes], None if cuts is None else [cuts])[0]
    return replace(model, _alphabet=Alphabet.of(x, codes)) if isinstance(model, Grammar) else model


def check_coder(coder: object) -> None:
    if isinstance(coder, type):
        raise TypeError(f"coder must be an instance; write {coder.__name__}()")
    if coder is not None and not (hasattr(coder, "fit") and hasattr(coder, "join")):
        raise TypeError(f"a coder needs the methods fit and join, as cs.GrammarCoder() has; got {coder!r}")


def choose_coder(coder: Coder[Any] | None, shape: tuple[int, ...]) -> Coder[Any]:
    """The given coder, or else the paper's for objects of this shape."""
    check_coder(coder)
    if coder is not None:
        return coder
    return _PAPER_GRAMMAR if len(shape) == 1 else _PAPER_PATCHES


def choose_tree(tree: AnyTree | None, goal: Goal = _PAPER_GOAL) -> AnyTree:
    """The given tree, or else the paper's for that goal."""
    if tree is None:
        return _CHAIN if goal.name == "accumulation" else _PAPER_TREE
    if not isinstance(tree, AnyTree):
        raise TypeError(
            f"tree must be a cs.BalancedTree(), a cs.ChainTree() or a cs.Tree.from_cuts(...), not {tree!r}"
        )
    return tree


def tile(tree: AnyTree, coder: Coder[Any], shape: tuple[int, ...]) -> Tree:
    """The cuts for objects of this shape, if the coder takes such objects."""
    if all(tree_shape(shape)):  # for an empty one, the tree has the better message
        check_shape(coder, shape)
    return tree.tile(tree_shape(shape))


def _boundaries(boundaries: ArrayLike | None, shape: tuple[int, ...]) -> Indices | None:
    if boundaries is None:
        return None
    if len(shape) != 1:
        raise ValueError("only sequences have boundaries; leave them out for an image")
    return boundary_positions(boundaries, shape[0])
