"""The tree of a call: chosen, cut to an object's shape, and saved as JSON values."""

import math
from collections import deque
from dataclasses import asdict, fields, replace
from typing import Any, TypeAlias

import numpy as np

from .._util.checks import typed, whole_number
from ..core import layout
from ..core.capabilities import capabilities
from ..core.chain import ChainTree
from ..core.coder import Coder, check_kind, check_shape
from ..core.objects import SEQUENCE, kind_of, shape_of, tree_shape
from ..core.placeholders import SpreadTree, reduced_tree
from ..core.tree import BalancedTree, EvenTree, Tree, root_alone, tree_of, uncut
from ..core.view import View

AnyTree: TypeAlias = Tree | BalancedTree | ChainTree

_PAPER_TREE = BalancedTree()


def check_is_tree(tree: object) -> None:
    """Refuse what is neither a tree nor None, which leaves the choice to `build_tree`."""
    if tree is not None and not isinstance(tree, AnyTree):
        raise TypeError(
            f"tree must be a cs.BalancedTree(), a cs.ChainTree() or a cs.Tree.from_cuts(...), not {tree!r}"
        )


def build_tree(tree: AnyTree | None, coder: Coder[Any], shape: tuple[int, ...]) -> Tree:
    """The cuts for objects of this shape, if the coder takes such objects.

    With no tree, a coder that only fits cuts nothing, and any other gets the paper's tree.
    """
    axes = tree_shape(shape)
    if isinstance(tree, SpreadTree):  # there are no placeholders now, so its sizes count in full
        tree = tree_of(tree.layout) if tree.is_cut else uncut(tree.shape[0])
    if all(axes):  # for an empty one, the tree has the better message
        check_shape(coder, shape)
    if capabilities(coder).only_fits:
        if len(axes) > 1:
            raise TypeError(f"a coder of images needs the method join, and {type(coder).__name__} has none")
        if tree is None:
            return uncut(axes[0])
    elif isinstance(tree, EvenTree) and not tree.is_cut:  # that of another coder's profile
        return _PAPER_TREE.tile(tree.tile(axes).shape)
    if isinstance(tree, ChainTree):
        return tree.tile(axes, coder=coder)
    return (tree or _PAPER_TREE).tile(axes)


def tree_for_view(tree: AnyTree | None, view: View, *, in_batch: bool = False) -> Tree:
    """The tree over what the coder sees. In a batch, a sequence too short to hold a pattern gets no joins."""
    shape = view.codes.shape
    if isinstance(tree, Tree) and shape != tree.shape == shape_of(view.x) and shape[0]:
        check_shape(view.coder, shape)
        assert view.positions is not None
        is_spread = isinstance(tree, SpreadTree) and tree.bare.shape == shape
        return tree.bare if is_spread else reduced_tree(tree, view.positions)  # type: ignore[attr-defined]
    if in_batch and len(shape) == 1 and not (isinstance(tree, Tree) and shape[0]):
        leaf = SEQUENCE.chain_leaf if isinstance(tree, ChainTree) else SEQUENCE.balanced_leaf
        if shape[0] < 2 * min(leaf, getattr(tree, "leaf", None) or leaf):
            check_kind(view.coder, SEQUENCE.name)
            return root_alone(shape)
    if not shape[0] and view.positions is not None:
        raise ValueError("it holds nothing but placeholders; leave it out")
    return build_tree(tree, view.coder, shape)


def with_defaults(tree: AnyTree | None, coder: Coder[Any], shape: tuple[int, ...]) -> AnyTree | None:
    """The tree that `build_tree` takes, with its leaf written out; or None if nothing is cut."""
    if tree is None and capabilities(coder).only_fits:
        return None
    tree = tree or _PAPER_TREE
    if isinstance(tree, Tree) or tree.leaf:
        return tree
    kind = kind_of(shape)
    return replace(tree, leaf=kind.chain_leaf if isinstance(tree, ChainTree) else kind.balanced_leaf)


def tree_to_json(tree: AnyTree | None) -> dict[str, Any] | None:
    if tree is None:
        return None
    if isinstance(tree, EvenTree):
        sizes = {"length": tree.shape[0], "branching": tree.branching, "leaf": tree.leaf}
        return {"name": "even" if tree.is_cut else "uncut", **sizes}
    if isinstance(tree, Tree):
        return {"name": "explicit", **_explicit_to_json(tree)}
    # Other options are written only where they are set, so that a run from before them is still the same run.
    usual = asdict(type(tree)())
    changed = {option: value for option, value in asdict(tree).items() if value != usual[option]}
    return {"name": "chain" if isinstance(tree, ChainTree) else "balanced", "leaf": tree.leaf, **changed}


def tree_from_json(saved: dict[str, Any] | None) -> AnyTree | None:
    if saved is None:
        return None
    options = dict(typed("its tree", saved, dict))
    name = typed("its tree's name", options.pop("name"), str)
    if name == "explicit":
        return _image_tree(options) if "shape" in options else _sequence_tree(options)
    if name in ("even", "uncut"):
        length = whole_number("its tree's length", options["length"], least=2, most=2**31)
        recipe = BalancedTree(leaf=typed("its leaf", options["leaf"], int), branching=options["branching"])
        return recipe.tile((length,)) if name == "even" else uncut(length)
    if name not in ("balanced", "chain"):
        raise ValueError(f"its tree, {name!r}, is unknown")
    cls = ChainTree if name == "chain" else BalancedTree
    if unknown := options.keys() - {field.name for field in fields(cls)}:  # it may change the scores
        raise ValueError(f"its tree has no setting {min(unknown)!r}; correct it, or upgrade compstruct")
    return cls(**options)


def _explicit_to_json(tree: Tree) -> dict[str, Any]:
    """Flat lists, since JSON readers refuse deep nesting. An image's tree is saved as its recipe."""
    counts = np.diff(tree.layout.first_part)
    if len(tree.shape) == 1:
        return {"parts": counts.tolist(), "leaves": np.diff(tree.layout.spans[counts == 0, 0])[:, 0].tolist()}
    if tree.layout.is_chain:
        return {"shape": list(tree.shape), "strips": len(tree.level_joins) + 1}
    branching = math.isqrt(int(counts[-1]))
    saved = {"shape": list(tree.shape), "depth": len(tree.level_joins)}
    return saved if branching == 2 else saved | {"branching": branching}


def _image_tree(saved: dict[str, Any]) -> Tree:
    shape = tuple(whole_number("a side", side, least=1, most=2**14) for side in _counts(saved, "shape")[:2])
    if not shape:
        raise ValueError("its tree's shape is empty")
    if "strips" in saved:
        strips = whole_number("strips", saved["strips"], least=2, most=shape[0])
        return tree_of(layout.chain(layout.even_cuts(shape[0], strips), shape[1:]))
    branching = whole_number("branching", saved.get("branching", 2), least=2)
    depth = whole_number("depth", saved["depth"], least=1, most=layout.grid_depth(min(shape), branching, 1))
    return tree_of(layout.grid(shape, branching, depth))


def _sequence_tree(saved: dict[str, Any]) -> Tree:
    counts, leaves, waiting = _counts(saved, "parts"), deque(_counts(saved, "leaves")), deque[Any]()
    mismatch = ValueError("its tree's parts and leaves do not match")
    try:
        for count in counts:
            waiting.append([waiting.popleft() for _ in range(count)] if count else leaves.popleft())
    except IndexError:
        raise mismatch from None
    if leaves or len(waiting) != 1:
        raise mismatch
    return Tree.from_sizes(waiting[0])


def _counts(saved: dict[str, Any], name: str) -> list[int]:
    numbers = typed(f"its tree's {name}", saved[name], list)
    return [whole_number(f"a number in its tree's {name}", number, least=0) for number in numbers]
