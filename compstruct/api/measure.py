"""Profiles, scores, fits and joins of users' objects."""

from collections.abc import Callable, Iterable, Mapping, Set
from dataclasses import replace
from functools import partial
from itertools import accumulate, pairwise
from typing import Any, NamedTuple, TypeAlias, overload

import numpy as np
from numpy.typing import ArrayLike

from ..cluster import WORKERS_OR_EXECUTOR, Executor, Spreader, connected
from ..coders.grammar import Grammar, GrammarCoder
from ..coders.patch import PatchCoder
from ..core.arrays import Codes, Floats, Indices
from ..core.checks import boundary_positions, positive
from ..core.coder import Coder, M, Part
from ..core.profile import DEFAULT_POWER, Profile, Profiles, no_profiles, summarise
from ..core.progress import showing
from ..core.symbols import Alphabet
from ..core.threads import run_chunks, worker_count
from ..core.tree import BalancedTree, Tree
from ..core.walk import check_shape, check_values, fit_all, fused_walk, join_all, walk
from .explain import Explainers
from .objects import as_batch, as_object, concatenate, encode, encode_batch, shape_of, tree_shape

AnyTree: TypeAlias = Tree | BalancedTree

OBJECTIVES = ("compositionality", "structure")
_PAPER_TREE = BalancedTree()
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
    p: float = DEFAULT_POWER,
    workers: int | None = None,
    executor: Executor | None = None,
) -> Floats:
    """One score per object; the objects may differ in length.

    "compositionality" is the power mean of an object's levels, and "structure" its root's model bits.
    An `executor` takes the place of `workers`: a Dask scheduler's address or client, or any
    concurrent.futures executor.
    """
    check_objective(objective)
    check_coder(coder)
    if executor is None:
        return score_with(batch, objective, partial(choose_coder, coder), tree, p, workers)
    if workers is not None:
        raise ValueError(WORKERS_OR_EXECUTOR)
    batch = as_batch(batch)
    _jobs(batch, partial(choose_coder, coder), choose_tree(tree))
    remote = partial(score, objective=objective, coder=coder, tree=tree, p=positive("p", p))
    with connected(executor) as pool:
        assert pool is not None
        pool.check_sendable(remote)
        return Spreader(pool)(remote, batch)


def score_with(
    batch: object,
    objective: str,
    coder_for: Callable[[tuple[int, ...]], Coder[Any]],
    tree: AnyTree | None,
    p: float,
    workers: int | None,
) -> Floats:
    """`score`, with the coder picked by each object's shape."""
    p, workers, tree = positive("p", p), worker_count(workers), choose_tree(tree)
    jobs = _jobs(batch, coder_for, tree)
    scores = np.empty(sum(len(job.stack) for job in jobs))

    def run(job: _Job, cancelled: Codes | None = None) -> None:
        if objective == "structure":
            scores[job.rows] = walk(job.coder, job.stack, job.tree._root_alone(), None, workers).model_bits
        else:
            walked = walk(job.coder, job.stack, job.tree, None, workers)
            scores[job.rows] = summarise(walked, job.tree, p, job.coder).score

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


def _jobs(batch: object, coder_for: Callable[[tuple[int, ...]], Coder[Any]], tree: AnyTree) -> list[_Job]:
    """This refuses a bad item before any work is done."""
    jobs = []
    for rows, stack in encode_batch(batch):
        coder = coder_for(stack.shape[1:])
        try:
            jobs.append(_Job(rows, stack, coder, tile(tree, coder, stack.shape[1:])))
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


def join_bits(parts: Iterable[object], *, coder: Coder[Any] | None = None, separate: bool = False) -> float:
    """The novel structure of one join: the bits of the model of `parts` end to end, given each part's.

    With `separate`, no rule spans two parts.
    """
    if isinstance(parts, str | bytes | Mapping | Set) or not isinstance(parts, Iterable):
        raise TypeError(f"join_bits takes a list of parts, [a, b], not a {type(parts).__name__}")
    sequences = [as_object(part) for part in parts]
    if len(sequences) < 2:
        raise ValueError(f"a join needs two parts or more, not {len(sequences)}")
    lengths = [len(sequence) for sequence in sequences]
    if 0 in lengths:
        raise ValueError(f"part {lengths.index(0)} is empty; every part needs at least one symbol")

    whole = encode(concatenate(sequences))
    coder = choose_coder(coder, whole.shape)
    cuts = [0, *accumulate(lengths)]
    places = [(slice(start, stop),) for start, stop in pairwise(cuts)]
    wholes = fit_all(coder, [whole], [np.array(cuts[1:-1])] if separate else None)
    models = fit_all(coder, [whole[place] for place in places], None)
    return float(join_all(coder, wholes, [list(map(Part, models, places))])[0])


def check_objective(name: object) -> None:
    if not isinstance(name, str) or name not in OBJECTIVES:
        raise ValueError(f"unknown objective {name!r}; choose {' or '.join(map(repr, OBJECTIVES))}")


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


def choose_tree(tree: AnyTree | None) -> AnyTree:
    """The given tree, or else the paper's."""
    if tree is None:
        return _PAPER_TREE
    if not isinstance(tree, Tree | BalancedTree):
        raise TypeError(f"tree must be a cs.BalancedTree(...) or a cs.Tree.from_sizes(...), not {tree!r}")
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
