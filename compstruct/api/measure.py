"""Profiles and fits of users' objects."""

from dataclasses import replace
from functools import partial
from typing import Any, overload

from numpy.typing import ArrayLike

from .._util.checks import positive
from .._util.parallel import worker_count
from .._util.progress import showing
from ..coders.common.grammar import Grammar, with_symbols
from ..coders.registry import CoderChoice, checked_choice, choose_coder
from ..core.budget import check_budget, profile_seconds
from ..core.capabilities import capabilities
from ..core.coder import Coder, M, check_shape, check_values, fit_all
from ..core.explainer import Explainer
from ..core.objects import as_batch, describe_shape, encode, shape_of
from ..core.placeholders import Placeholders, SpreadTree
from ..core.profile import DEFAULT_POWER, Profile, Profiles, gathered, summarise
from ..core.tree import Tree
from ..core.view import View, view_of
from ..core.walk import walk
from .batches import stacks_of
from .trees import AnyTree, check_is_tree, tree_for_view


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

    `x` is a str, bytes, a list of hashable tokens, a 1-D integer array, a `Collection` of those, a 2-D grid
    or an (H, W, C) image. `coder` is a coder or its name; by default "growth" for sequences, "tiles" for an
    image of one channel and "patch" for any other. `p` is the power of the mean over levels. No rule spans a
    position in `boundaries`. The symbols in `placeholders`, such as "N" in DNA, count in positions and in
    nothing else. With `progress`, a call that lasts shows a bar on standard error.
    """
    p, workers = positive("p", p), worker_count(workers)
    view, cuts = prepare(x, coder, tree, placeholders, boundaries)
    explainer = Explainer(view, cuts, workers)
    with showing("measuring", visible=progress):
        if progress:
            announce_wait(view.coder, cuts)
        walked = explainer.walk()
    return _placed(summarise(walked, cuts, p, view.coder)[0], explainer)


def prepare(
    x: object,
    coder: CoderChoice,
    tree: AnyTree | None,
    placeholders: Placeholders = (),
    boundaries: ArrayLike | None = None,
) -> tuple[View, Tree]:
    """What the coder sees of one object, and the tree over that. Bad input is refused here."""
    check_is_tree(tree)
    view = view_of(x, partial(choose_coder, coder), placeholders, boundaries)
    cuts = tree_for_view(tree, view)
    check_values(view.coder, view.codes[None])
    return view, cuts


def announce_wait(coder: Coder[Any], tree: Tree, count: int = 1) -> None:
    """Say so if that many profiles will take long. A device that is missing raises its error first."""
    if capabilities(coder).hardware_name:
        coder.hardware_name()  # type: ignore[attr-defined]
    work = f"measuring {describe_shape(tree.shape)}" + f" {count:,} times" * (count > 1)
    check_budget(work, count * profile_seconds(coder, tree), None, "choose a smaller size or an excerpt")


def profiles(
    batch: object,
    *,
    coder: CoderChoice = None,
    tree: AnyTree | None = None,
    p: float = DEFAULT_POWER,
    placeholders: Placeholders = (),
    workers: int | None = None,
) -> Profiles:
    """The profiles of objects of one shape, on `workers` threads (by default, all usable cores).

    Pad sequences of different lengths, and name the padding in `placeholders`. One that is too short to
    hold a pattern has no levels, and scores 0.
    """
    p, workers, batch = positive("p", p), worker_count(workers), as_batch(batch)
    check_is_tree(tree)
    tree_for = partial(tree_for_view, tree, in_batch=True)
    stacks, views = stacks_of(batch, partial(choose_coder, checked_choice(coder)), tree_for, placeholders)
    if len(shapes := list(dict.fromkeys(shape_of(view.x) for view in views or ()))) > 1:
        raise ValueError(
            f"profiles needs objects of one shape, but got {shapes[0]} and {shapes[1]}; "
            "call cs.profile on each, or cs.score on all"
        )
    each: dict[int, Profile] = {}
    for rows, codes, boundaries, own, cuts in stacks:
        found = summarise(walk(own, codes, cuts, boundaries, workers), cuts, p, own)
        if views is None or (len(stacks) == 1 and all(view.positions is None for view in views)):
            if not capabilities(own).explains:
                return found
            # Unlike a closure, a partial can be pickled.
            return replace(found, _explainer=partial(_explainer, views or batch.copy(), own, cuts, workers))
        assert isinstance(rows, list)
        each |= {row: _placed(found[i], Explainer(views[row], cuts, workers)) for i, row in enumerate(rows)}
    return gathered([each[row] for row in sorted(each)], p)


def _placed(found: Profile, explainer: Explainer) -> Profile:
    """The profile of what the coder saw, in the positions of the user's object and able to name its rules."""
    view, tree = explainer.view, found.tree
    if view.positions is not None and len(view.positions):
        tree = SpreadTree(tree, view.positions, len(view.x))
    return replace(found, tree=tree, _explain=explainer if capabilities(view.coder).explains else None)


def _explainer(batch: Any, coder: Coder[Any], tree: Tree, workers: int, row: int) -> Explainer:
    x = batch[row]
    return Explainer(x if isinstance(x, View) else View(x, coder, encode(x, coder)), tree, workers)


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
    view = view_of(x, partial(choose_coder, coder), (), boundaries)
    if not view.codes.size:
        raise ValueError("cannot fit an empty object; give at least one symbol")
    check_shape(view.coder, view.codes.shape)
    check_values(view.coder, view.codes[None])
    with showing("fitting", visible=progress):
        [model] = fit_all(view.coder, [view.codes], None if view.boundaries is None else [view.boundaries])
    is_renumbered = isinstance(model, Grammar) and not capabilities(view.coder).original_symbols
    return with_symbols(model, view.x, view.codes) if is_renumbered else model
