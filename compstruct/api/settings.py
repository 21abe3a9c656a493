"""Coders and trees as JSON values, and back. Reading never imports or runs what a file names."""

from dataclasses import asdict
from typing import Any

from ..coders.context import ContextCoder
from ..coders.grammar import DecodableCoder, GrammarCoder
from ..coders.patch import PatchCoder
from ..core.chain import ChainTree
from ..core.coder import Coder
from ..core.tree import BalancedTree, Tree
from .measure import AnyTree

_CODERS: dict[str, type[Any]] = {
    "grammar": GrammarCoder,
    "decodable": DecodableCoder,
    "context": ContextCoder,
    "patch": PatchCoder,
}


def coder_to_json(coder: Coder[Any] | None) -> dict[str, Any] | None:
    if coder is None:
        return None
    for name, kind in _CODERS.items():
        if type(coder) is kind:
            return {"name": name, **asdict(coder)}  # type: ignore[call-overload]
    return {"name": "custom", "class": f"{type(coder).__module__}:{type(coder).__qualname__}"}


def coder_from_json(saved: dict[str, Any] | None) -> Coder[Any] | None:
    if saved is None:
        return None
    options = dict(saved)
    name = options.pop("name")
    if name not in _CODERS:
        raise ValueError(f"its coder, {options.get('class', name)!r}, is not built in; pass it as coder=")
    coder: Coder[Any] = _CODERS[name](**options)
    return coder


def tree_to_json(tree: AnyTree | None) -> dict[str, Any] | None:
    if tree is None:
        return None
    if isinstance(tree, Tree):
        return {"name": "explicit", **tree._to_lists()}
    # Other options are written only where they are set, so that a run from before them is still the same run.
    usual = asdict(type(tree)())
    changed = {option: value for option, value in asdict(tree).items() if value != usual[option]}
    return {"name": "chain" if isinstance(tree, ChainTree) else "balanced", "leaf": tree.leaf, **changed}


def tree_from_json(saved: dict[str, Any] | None) -> AnyTree | None:
    if saved is None:
        return None
    options = dict(saved)
    name = options.pop("name")
    if name == "balanced":
        return BalancedTree(**options)
    if name == "chain":
        return ChainTree(**options)
    if name == "explicit":
        return Tree._from_lists(**options)
    raise ValueError(f"its tree, {name!r}, is unknown")
