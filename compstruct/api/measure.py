"""Profiles, scores and fits of users' objects."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple, TypeAlias, overload

import numpy as np
from numpy.typing import ArrayLike

from .._util.checks import Codes, Floats, Indices, boundary_positions, positive
from .._util.parallel import run_chunks, worker_count
from .._util.progress import showing
from ..cluster import WORKERS_OR_EXECUTOR, Executor, Spreader, connected
from ..coders.common.grammar import Grammar, with_symbols
from ..coders.registry import CoderChoice, checked_choice, choose_coder
from ..core.budget import check_budget, profile_seconds
from ..core.capabilities import capabilities
from ..core.coder import Coder, M, check_shape, check_values, fit_all
from ..core.explainer import Explainer
from ..core.goals import Goal
from ..core.objects import (
    Object,
    as_batch,
    as_object,
    checked_offsets,
    describe_shape,
    encode,
    encode_batch,
    rotated,
    shape_of,
)
from ..core.placeholders import KnownPart, Placeholders, known_symbols
from ..core.profile import DEFAULT_POWER, Profile, Profiles, no_profiles, summarise
from ..core.rules import Source
from ..core.tree import Tree, root_alone
from ..core.walk import walk
from .trees import AnyTree, build_tree, choose_tree

_CoderFor: TypeAlias = Callable[[tuple[int, ...]], Coder[Any]]

_UNSHARED = 512  # the built-in coders score this many symbols in the calling thread, whatever `workers` is


class _Job(NamedTuple):
    """The objects of one shape in a batch."""

    rows: slice | list[int]
    stack: Codes
    coder: Coder[Any]
    tree: Tree


def profile(
    x: object,
    *,
    coder: CoderChoice = None,
    tree: AnyTree | None = None,
    p: float = DEFAULT_POWER,
    boundaries: ArrayLike | None = None,
    placeholders: Placeholders = (),
    workers: int | None = None,
    progress: bool = False,
) -> Profile:
    """The novel structure at every join of one object.

    `x` is a str, bytes, a list of hashable tokens, a 1-D integer array, a 2-D grid or an (H, W, C) image.
    `coder` is a coder or its name; by default "growth" for a sequence, "tiles" for an image of one channel
    and "patch" for any other. `p` is the power of the mean over levels. No rule spans a position in
    `boundaries`. The symbols in `placeholders`, such as "N" in DNA, keep their positions, but the coder does
    not see them. With `progress`, a call that lasts shows a bar on standard error.
    """
    p, workers = positive("p", p), worker_count(workers)
    x = as_object(x)
    shape = shape_of(x)
    coder = choose_coder(coder, shape)
    cuts, source = build_tree(choose_tree(tree), coder, shape), Source(_kept(x), coder)
    known = KnownPart(coder, known_symbols(x, placeholders), cuts, _boundaries(boundaries, shape))
    explainer = Explainer(coder, source, known, workers)
    with showing("measuring", visible=progress):
        if progress:
            work = f"measuring {describe_shape(cuts.shape)}"
            check_budget(work, profile_seconds(coder, cuts), None, "choose a smaller size or an excerpt")
        walked = (
            explainer.walk() if capabilities(coder).only_fits else known.walk(source.codes[None], workers)
        )
    return summarise(
        walked, cuts, p, coder, [explainer].__getitem__ if capabilities(coder).explains else None
    )[0]


def profiles(
    batch: object,
    *,
    coder: CoderChoice = None,
    tree: AnyTree | None = None,
    p: float = DEFAULT_POWER,
    workers: int | None = None,
) -> Profiles:
    """The profiles of objects of one shape, on `workers` threads (by default, all usable cores)."""
    p, workers, tree = positive("p", p), worker_count(workers), choose_tree(tree)
    coder, batch = checked_choice(coder), as_batch(batch)
    stacks = [stack for _, stack in encode_batch(batch, partial(choose_coder, coder))]
    if not stacks:
        return no_profiles(p)
    if len(stacks) > 1:
        raise ValueError(
            f"profiles needs objects of one shape, but got {stacks[0].shape[1:]} and {stacks[1].shape[1:]}; "
            "call cs.profile on each, or cs.score on all"
        )
    shape = stacks[0].shape[1:]
    coder = choose_coder(coder, shape)
    cuts = build_tree(tree, coder, shape)
    check_values(coder, stacks[0])
    walked = walk(coder, stacks[0], cuts, None, workers)
    if not capabilities(coder).explains:
        return summarise(walked, cuts, p, coder)
    kept = batch.copy() if isinstance(batch, np.ndarray) else [_kept(as_object(x)) for x in batch]
    # Unlike a closure, a partial can be pickled.
    return summarise(walked, cuts, p, coder, partial(_explainer, coder, kept, cuts, workers))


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
    workers: int | None = None,
    executor: Executor | None = None,
) -> Floats:
    """One score per object; the objects may differ in length.

    "compositionality" is the power mean of an object's levels, and "structure" its root's model bits.
    `Objective` describes the others, with their `width`, `levels` and `weights`, and also `per_bit` and
    `offsets`. An `executor` takes the place of `workers`: a Dask scheduler's address or client, or any
    concurrent.futures executor.
    """
    goal = Goal.of(objective, p, width, levels, weights, per_bit)
    offsets = None if offsets is None else checked_offsets(offsets)
    coder_for = partial(choose_coder, checked_choice(coder))
    if executor is None:
        return score_with(batch, goal, coder_for, tree, offsets, workers)
    if workers is not None:
        raise ValueError(WORKERS_OR_EXECUTOR)
    batch = as_batch(batch)
    _jobs(batch, goal, coder_for, choose_tree(tree, goal.name))
    remote = partial(score_with, goal=goal, coder_for=coder_for, tree=tree, offsets=offsets, workers=None)
    with connected(executor) as pool:
        assert pool is not None
        pool.check_sendable(remote)
        return Spreader(pool)(remote, batch)


def score_with(
    batch: object,
    goal: Goal,
    coder_for: _CoderFor,
    tree: AnyTree | None,
    offsets: Sequence[int] | None,
    workers: int | None,
) -> Floats:
    """`score` on this machine, of checked arguments. `coder_for` gives the coder for each shape of object."""
    if workers is not None:
        workers = worker_count(workers)
    jobs = _jobs(batch, goal, coder_for, choose_tree(tree, goal.name))
    if len(jobs) != 1:
        return _merged_scores(jobs, goal, offsets, workers or worker_count(None))
    [job] = jobs
    if job.stack.ndim == 2 and job.stack.size <= _UNSHARED and capabilities(job.coder).profile_batch:
        workers = 1  # asking the system for its cores would add an eighth to such a score
    return _scores(job, goal, offsets, workers or worker_count(None))


def _scores(job: _Job, goal: Goal, offsets: Sequence[int] | None, workers: int) -> Floats:
    if offsets is None:
        return _rewards(job, job.stack, goal, workers)
    total = np.zeros(len(job.stack))
    for offset in offsets:  # summed in order, so that rounding does not depend on the batch
        total += _rewards(job, rotated(job.stack, offset, job.coder), goal, workers)
    return total / len(offsets)


def _rewards(job: _Job, stack: Codes, goal: Goal, workers: int) -> Floats:
    if goal.name == "structure":
        # The root's model is all that counts, and only one that is built from its parts' needs them.
        tree = job.tree if capabilities(job.coder).takes_parts else root_alone(job.tree.shape)
        return walk(job.coder, stack, tree, None, workers).model_bits
    bits, model_bits, data_bits = walk(job.coder, stack, job.tree, None, workers)
    rewards = goal.rewards(bits, job.tree)
    return rewards if goal.per_bit is None else goal.charged(rewards, model_bits + data_bits, job.tree)


def _merged_scores(jobs: list[_Job], goal: Goal, offsets: Sequence[int] | None, workers: int) -> Floats:
    """The scores of objects of several shapes, in the order of their batch."""
    scores = np.empty(sum(len(job.stack) for job in jobs))

    def run(job: _Job, cancelled: Codes | None = None) -> None:
        scores[job.rows] = _scores(job, goal, offsets, workers)

    # A stack that is a small share of the batch gets one thread, beside others; a large one gets them all.
    total = sum(job.stack.size for job in jobs)
    small = []
    for job in jobs:
        if job.stack.size * 2 * workers <= total and capabilities(job.coder).profile_batch:
            small.append(job)
        else:
            run(job)
    if small:
        run_chunks(run, small, workers)
    return scores


def _jobs(batch: object, goal: Goal, coder_for: _CoderFor, tree: AnyTree | None) -> list[_Job]:
    """The batch, grouped by shape. A bad item is refused here, before any work is done."""
    jobs = []
    for rows, stack in encode_batch(batch, coder_for):
        shape = stack.shape[1:]
        coder = coder_for(shape)
        try:
            cuts = build_tree(tree, coder, shape)
            goal.check(cuts)
        except ValueError as error:
            if isinstance(rows, slice):
                raise
            raise ValueError(f"item {rows[0]} of the batch: {error}") from None
        check_values(coder, stack)
        jobs.append(_Job(rows, stack, coder, cuts))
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
    x: object, *, coder: str | None = None, boundaries: ArrayLike | None = None, progress: bool = False
) -> Any: ...
def fit(
    x: object, *, coder: CoderChoice = None, boundaries: ArrayLike | None = None, progress: bool = False
) -> Any:
    """The coder's model of one object: for a sequence, by default a Grammar.

    A boundary at position i keeps any rule from spanning x[i - 1] and x[i], and costs no bits.
    """
    x = as_object(x)
    coder = choose_coder(coder, shape_of(x))
    codes = encode(x, coder)
    if not codes.size:
        raise ValueError("cannot fit an empty object; give at least one symbol")
    check_shape(coder, codes.shape)
    check_values(coder, codes[None])
    cuts = _boundaries(boundaries, codes.shape)
    with showing("fitting", visible=progress):
        model = fit_all(coder, [codes], None if cuts is None else [cuts])[0]
    return (
        with_symbols(model, x, codes)
        if isinstance(model, Grammar) and not capabilities(coder).original_symbols
        else model
    )


def _kept(x: Object) -> Object:
    """The object as a profile keeps it. The caller may change an array later."""
    return x.copy() if isinstance(x, np.ndarray) else x


def _explainer(coder: Coder[Any], batch: Any, tree: Tree, workers: int, row: int) -> Explainer:
    return Explainer(coder, Source(batch[row], coder), KnownPart(coder, None, tree, None), workers)


def _boundaries(boundaries: ArrayLike | None, shape: tuple[int, ...]) -> Indices | None:
    if boundaries is None:
        return None
    if len(shape) != 1:
        raise ValueError("only sequences have boundaries; leave them out for an image")
    return boundary_positions(boundaries, shape[0])
