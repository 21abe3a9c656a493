"""Coders and trees as JSON values, and back. Reading never imports or runs what a file names."""

from dataclasses import asdict, fields
from typing import Any

from .._util.checks import typed, whole_number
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
    name, options = _named("coder", saved)
    if name not in _CODERS:
        raise ValueError(f"its coder, {options.get('class', name)!r}, is not built in; pass it as coder=")
    coder: Coder[Any] = _made("coder", _CODERS[name], options)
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
    name, options = _named("tree", saved)
    if name == "explicit":
        return _explicit_tree(options)
    if name not in ("balanced", "chain"):
        raise ValueError(f"its tree, {name!r}, is unknown")
    tree: AnyTree = _made("tree", ChainTree if name == "chain" else BalancedTree, options)
    return tree


def _named(part: str, saved: object) -> tuple[str, dict[str, Any]]:
    options = dict(typed(f"its {part}", saved, dict))
    return typed(f"its {part}'s name", options.pop("name"), str), options


def _made(part: str, kind: type[Any], options: dict[str, Any]) -> Any:
    """An unknown setting is not ignored, since it may change the scores."""
    if unknown := options.keys() - {field.name for field in fields(kind)}:
        raise ValueError(f"its {part} has no setting {min(unknown)!r}; correct it, or upgrade compstruct")
    return kind(**options)


def _explicit_tree(saved: dict[str, Any]) -> Tree:
    for name in ["shape"] if "shape" in saved else ["parts", "leaves"]:
        for number in typed(f"its tree's {name}", saved[name], list):
            whole_number(f"a number in its tree's {name}", number, least=0)
    if saved.get("shape") == []:
        raise ValueError("its tree's shape is empty")
    try:
        return Tree._from_lists(**saved)
    except IndexError:
        raise ValueError("its tree's parts and leaves do not match") from None
