"""Profiles and fits of users' objects."""

from functools import partial
from typing import Any, overload

import numpy as np
from numpy.typing import ArrayLike

from .._util.checks import Indices, boundary_positions, positive
from .._util.parallel import worker_count
from .._util.progress import showing
from ..coders.common.grammar import Grammar, with_symbols
from ..coders.registry import CoderChoice, checked_choice, choose_coder
from ..core.budget import check_budget, profile_seconds
from ..core.capabilities import capabilities
from ..core.coder import Coder, M, check_shape, check_values, fit_all
from ..core.explainer import Explainer
from ..core.objects import (
    Object,
    as_batch,
    as_object,
    describe_shape,
    encode,
    encode_batch,
    shape_of,
)
from ..core.placeholders import KnownPart, Placeholders, known_symbols
from ..core.profile import DEFAULT_POWER, Profile, Profiles, no_profiles, summarise
from ..core.rules import Source
from ..core.tree import Tree
from ..core.walk import walk
from .trees import AnyTree, build_tree, choose_tree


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
