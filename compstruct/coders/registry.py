"""Coders by name. A name may import code, so only names that the user gives come here, never stored ones."""

import json
from collections.abc import Callable
from functools import partial
from typing import Any

from ..core.coder import Coder
from .context import ContextCoder
from .grammar import DecodableCoder, GrammarCoder
from .patch import PatchCoder

ENTRY_POINTS = "compstruct.coders"

BUILT_IN: dict[str, Callable[..., Coder[Any]]] = {
    "grammar": GrammarCoder,
    "refined": partial(GrammarCoder, refine=True),
    "levenshtein": partial(GrammarCoder, levenshtein=True),
    "decodable": DecodableCoder,
    "context": ContextCoder,
    "patch": PatchCoder,
}


def load_coder(name: str) -> Coder[Any]:
    """The coder that `--coder` would give: a built-in name, an installed entry point, or `module:Class`.

    Settings follow after commas, as in "context,depth=4" or "grammar,refine=true". A value is read as JSON,
    or else kept as text. All but the built-in names import code, so pass only names that you trust.
    """
    if not isinstance(name, str):
        raise TypeError(f"a coder's name is a str such as 'context', not {name!r}")
    base, *assignments = (piece.strip() for piece in name.split(","))
    settings = dict(_setting(assignment, name) for assignment in assignments)
    make = BUILT_IN.get(base) or _imported(base)
    try:
        coder = make(**settings)
    except (TypeError, ValueError) as error:
        raise ValueError(f"cannot make the coder {name!r}: {error}") from error
    if not (hasattr(coder, "fit") and hasattr(coder, "join")):
        raise ValueError(f"{base!r} gives no coder; name a class with the methods fit and join")
    return coder


def check_suits(coder: Coder[Any], *, image: bool) -> None:
    """Refuse a built-in coder of the other kind of object. What others take, only they know."""
    name = type(coder).__name__
    if image and isinstance(coder, GrammarCoder | DecodableCoder | ContextCoder):
        raise ValueError(f"{name} takes sequences, not images; choose a coder such as patch")
    if not image and isinstance(coder, PatchCoder):
        raise ValueError(f"{name} takes images, not sequences; choose a coder such as grammar or context")


def _setting(assignment: str, name: str) -> tuple[str, object]:
    key, equals, value = (piece.strip() for piece in assignment.partition("="))
    if not equals or not key.isidentifier():
        raise ValueError(f"cannot read the coder {name!r}; give one name, then settings: context,depth=4")
    try:
        return key, json.loads(value.lower() if value in ("True", "False") else value)
    except (RecursionError, ValueError):
        return key, value


def _imported(name: str) -> Callable[..., Coder[Any]]:
    from importlib.metadata import EntryPoint, entry_points  # slow to import, and rarely needed

    if ":" in name:
        targets = {name}
        if not all(word.isidentifier() for side in name.split(":", 1) for word in side.split(".")):
            raise ValueError(f"cannot read the coder {name!r}; give module:Class, with no path and no .py")
    else:
        installed = entry_points(group=ENTRY_POINTS)
        targets = {entry.value for entry in installed.select(name=name)}
        if not targets:
            known = ", ".join([*BUILT_IN, *sorted(installed.names - BUILT_IN.keys())])
            raise ValueError(f"unknown coder {name!r}; choose among {known}, or give module:Class")
        if len(targets) > 1:
            raise ValueError(f"several packages offer a coder {name!r}; give {' or '.join(sorted(targets))}")
    try:
        found: Callable[..., Coder[Any]] = EntryPoint(name, targets.pop(), ENTRY_POINTS).load()
    except ImportError as error:
        raise ValueError(
            f"cannot load the coder {name!r}: {error}; install it, or put its folder on PYTHONPATH"
        ) from error
    except Exception as error:  # importing runs the user's module, which may raise anything
        raise ValueError(f"cannot load the coder {name!r}: {type(error).__name__}: {error}") from error
    return found
