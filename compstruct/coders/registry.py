"""The one table of built-in coders, and coders by name: loaded, saved and chosen by default.

A name that the user gives may import code. A name in a stored file never does.
"""

import json
from collections.abc import Callable, Iterable, Mapping
from functools import cache
from typing import Any, NamedTuple, TypeAlias

from .._util.checks import typed
from ..core.coder import Coder, check_is_coder, params_of, with_params
from ..core.objects import SEQUENCE, ObjectKind
from .context import ContextCoder
from .grammar import DecodableCoder, GrammarCoder
from .growth import GrowthCoder
from .library import LibraryCoder
from .patch import PatchCoder
from .tiles import TileCoder

ENTRY_POINTS = "compstruct.coders"


class Entry(NamedTuple):
    """One name for a built-in coder."""

    cls: type[Any]
    settings: Mapping[str, Any] = {}
    variants: tuple[str, ...] = ()
    """Other settings under which it also runs when coders are compared."""


BUILT_IN = {
    "grammar": Entry(GrammarCoder),
    "refined": Entry(GrammarCoder, {"refine": True}),
    "levenshtein": Entry(GrammarCoder, {"levenshtein": True}),
    "decodable": Entry(DecodableCoder),
    "context": Entry(ContextCoder),
    "growth": Entry(GrowthCoder),
    "library": Entry(LibraryCoder),
    "patch": Entry(PatchCoder, variants=("seed=1", "width=32", "steps=50")),
    "tiles": Entry(TileCoder, variants=("distinct=false",)),
}

_SAVED_AS = {entry.cls: name for name, entry in BUILT_IN.items() if not entry.settings}

DEFAULTS = {"sequence": "growth", "program": "library", "grid": "tiles", "picture": "patch"}
"""The coder of each kind of input, unless one is given. A grid is an image of one channel."""

PAPER = "paper"
"""A name for the paper's coder of whatever is measured. In a file of format 1, a coder of null means this."""

_PAPERS = {"sequence": "grammar", "program": "grammar", "grid": "patch", "picture": "patch"}

CoderChoice: TypeAlias = Coder[Any] | str | None
"""A coder, its name for `load_coder`, `PAPER`, or None for the default."""

Coders: TypeAlias = dict[str, Coder[Any]]


def checked_choice(coder: CoderChoice) -> CoderChoice:
    """The choice with its name loaded, unless the coder depends on the input."""
    if isinstance(coder, str):
        return coder if coder == PAPER else _built_in(coder) if coder in BUILT_IN else load_coder(coder)
    if coder is not None:
        check_is_coder(coder)
    return coder


def choose_coder(coder: CoderChoice, shape: tuple[int, ...], is_program: bool = False) -> Coder[Any]:
    """The coder that measures objects of this shape."""
    coder = checked_choice(coder)
    if coder is None or isinstance(coder, str):
        kind = "sequence" if len(shape) == 1 else "grid" if shape[2:] == (1,) else "picture"
        return _built_in((DEFAULTS if coder is None else _PAPERS)["program" if is_program else kind])
    return coder


def sequence_coder(coder: CoderChoice) -> Coder[Any]:
    """The coder of a function that takes only sequences."""
    return choose_coder(coder, (0,))


def paper_coder(kind: ObjectKind) -> Coder[Any]:
    """The paper's coder of sequences, or of images."""
    return _built_in(_PAPERS["sequence" if kind is SEQUENCE else "picture"])


@cache
def _built_in(name: str) -> Coder[Any]:
    return load_coder(name)


def compared_names(kind: ObjectKind) -> list[str]:
    """The built-in coders and variants that take this kind of object, as `load_coder` names them."""
    entries = {name: entry for name, entry in BUILT_IN.items() if entry.cls.input_kind == kind.name}
    entries.pop(DEFAULTS["program"], None)  # it takes no other sequence
    return [full for name, e in entries.items() for full in (name, *(f"{name},{v}" for v in e.variants))]


def named_coders(
    coders: Iterable[str] | Mapping[str, Coder[Any] | str], shape: tuple[int, ...] = (0,)
) -> Coders:
    """Coders by name, from a list of names or a dict, for objects of this shape."""
    if isinstance(coders, str) or not isinstance(coders, Iterable):
        raise TypeError(f"coders must be a list of names or a dict of coders, not {coders!r}")
    if not isinstance(coders, Mapping):
        coders = {name: name if name == PAPER else load_coder(name) for name in coders}
    if not coders:
        raise ValueError("there are no coders to compare; name one or more")
    if None in coders.values():
        check_is_coder(None)
    return {str(name): choose_coder(coder, shape) for name, coder in coders.items()}


def load_coder(name: str) -> Coder[Any]:
    """The coder that `--coder` would give: a built-in name, an installed entry point, or `module:Class`.

    Settings follow after commas, as in "context,depth=4" or "grammar,refine=true". A value is read as JSON,
    or else kept as text. All but the built-in names import code, so pass only names that you trust.
    """
    if not isinstance(name, str):
        raise TypeError(f"a coder's name is a str such as 'context', not {name!r}")
    base, *assignments = (piece.strip() for piece in name.split(","))
    settings = dict(_setting(assignment, name) for assignment in assignments)
    entry = BUILT_IN.get(base)
    make = _imported(base) if entry is None else entry.cls
    settings = settings if entry is None else {**entry.settings, **settings}
    try:
        coder: Coder[Any] = make(**settings)
    except (TypeError, ValueError) as error:
        raise ValueError(f"cannot make the coder {name!r}: {error}") from error
    if not hasattr(coder, "fit"):
        raise ValueError(f"{base!r} gives no coder; name a class with a method fit")
    return coder


def coder_to_json(coder: CoderChoice) -> dict[str, Any]:
    """A coder's name and settings. One of the user's own is named by its class."""
    coder = checked_choice(coder)
    if coder is None or isinstance(coder, str):
        return {"name": "by input", **(DEFAULTS if coder is None else _PAPERS)}
    params = params_of(coder)
    if type(coder) in _SAVED_AS:
        return {"name": _SAVED_AS[type(coder)], **params}
    saved: dict[str, Any] = {
        "name": "custom",
        "class": f"{type(coder).__module__}:{type(coder).__qualname__}",
    }
    params = {name: value for name, value in params.items() if _survives_json(value)}
    return saved | ({"params": params} if params else {})


def coder_from_json(saved: dict[str, Any] | None, given: CoderChoice = None) -> CoderChoice:
    """The coder that `coder_to_json` described, or the `given` one in its place.

    A given coder of the user's own gets the saved settings back, if it has the class that was saved.
    """
    if (given := checked_choice(given)) is not None:
        return given if isinstance(given, str) else with_params(given, **saved_params(saved, given))
    if saved is None or saved == coder_to_json(PAPER):
        return PAPER
    if saved == coder_to_json(None):
        return None
    options = dict(typed("its coder", saved, dict))
    name = typed("its coder's name", options.pop("name"), str)
    if name not in _SAVED_AS.values():
        raise ValueError(f"its coder, {options.get('class', name)!r}, is not built in; pass it as coder=")
    default = BUILT_IN[name].cls()
    _check_known(options, default)
    return with_params(default, **options)


def saved_params(saved: object, coder: Coder[Any]) -> dict[str, Any]:
    """The settings that `saved` holds for a user's coder of this class. The class may have changed module."""
    if not isinstance(saved, dict) or str(saved.get("class")).rpartition(":")[2] != type(coder).__qualname__:
        return {}
    params = typed("its coder's params", saved.get("params", {}), dict)
    _check_known(params, coder)
    return params


def _check_known(settings: dict[str, Any], coder: Coder[Any]) -> None:
    """An unknown setting is not ignored, since it may change the scores."""
    if unknown := settings.keys() - params_of(coder).keys():
        raise ValueError(f"its coder has no setting {min(unknown)!r}; correct it, or upgrade compstruct")


def _survives_json(value: object) -> bool:
    """Other settings, such as a model's weights, are left out of what is saved."""
    try:
        return bool(json.loads(json.dumps(value, allow_nan=False)) == value)
    except (RecursionError, TypeError, ValueError):
        return False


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
