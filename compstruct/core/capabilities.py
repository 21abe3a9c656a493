"""What a coder can do, worked out once. `Coder` describes each capability.

Code outside `coders/` never asks which class a coder has, or probes its members. It reads this record.
"""

import inspect
import weakref
from contextlib import suppress
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True, kw_only=True)
class Capabilities:
    """A flag with the name of a method says whether that method may be called."""

    only_fits: bool
    """It has no `join`, so its profiles come from one fit."""
    input_kind: str | None
    model_type: type
    original_symbols: bool
    any_colours: bool
    takes_arities: bool
    takes_boundaries: bool
    takes_parts: bool
    has_params: bool
    check_input_shape: bool
    check_input_values: bool
    estimate_seconds: bool
    reseeded: bool
    hardware_name: bool
    level_methods: bool
    profile_batch: bool
    substring_pricer: bool
    explain_joins: bool
    start_history: bool

    @property
    def explains(self) -> bool:
        """Whether the rules of its joins can be named."""
        return self.only_fits or self.explain_joins

    @property
    def keeps_apart(self) -> bool:
        """Whether boundaries can be given to its `fit`, or else marked by symbols of their own."""
        return self.takes_boundaries or (self.only_fits and not (self.original_symbols or self.takes_arities))

    @property
    def lists_motifs(self) -> bool:
        """Whether its model of a grid gives that grid's patterns."""
        return self.explains and hasattr(self.model_type, "motifs")


_known: dict[int, Capabilities] = {}  # by a coder's id, for as long as it lives


def capabilities(coder: Any) -> Capabilities:
    """The record of this coder. Coders are frozen, so it is kept."""
    if (found := _known.get(id(coder))) is None:
        found = _resolve(coder)
        with suppress(TypeError):  # the class has __slots__, and so no weak references
            weakref.finalize(coder, _known.pop, id(coder), None)
            _known[id(coder)] = found
    return found


def _resolve(coder: Any) -> Capabilities:
    return Capabilities(
        only_fits=not hasattr(coder, "join"),
        input_kind=getattr(coder, "input_kind", None),
        model_type=getattr(coder, "model_type", object),
        original_symbols=getattr(coder, "original_symbols", False) is True,
        any_colours=getattr(coder, "any_colours", False) is True,
        takes_arities=getattr(coder, "takes_arities", False) is True,
        takes_boundaries=_fit_takes(coder, "boundaries"),
        takes_parts=_fit_takes(coder, "parts"),
        has_params=hasattr(coder, "get_params") and hasattr(coder, "with_params"),
        check_input_shape=hasattr(coder, "check_input_shape"),
        check_input_values=hasattr(coder, "check_input_values"),
        estimate_seconds=hasattr(coder, "estimate_seconds"),
        reseeded=hasattr(coder, "reseeded"),
        hardware_name=hasattr(coder, "hardware_name"),
        level_methods=hasattr(coder, "level_methods"),
        profile_batch=_has_fast_path(coder, "profile_batch"),
        substring_pricer=_has_fast_path(coder, "substring_pricer"),
        explain_joins=_has_fast_path(coder, "explain_joins"),
        start_history=_has_fast_path(coder, "start_history"),
    )


def _has_fast_path(coder: Any, name: str) -> bool:
    """Whether the coder has this method, and the method stands in for the coder's own `fit` and `join`.

    One that comes from a base class or a wrapped coder would skip a `fit` or `join` that replaces theirs.
    """
    if not hasattr(coder, name):
        return False
    owner = getattr(getattr(coder, name), "__self__", coder)
    base = next((cls for cls in type(owner).__mro__ if name in vars(cls)), type(owner))
    return all(
        getattr(coder, method, None) == getattr(owner, method, None)
        and inspect.getattr_static(base, method, None) is inspect.getattr_static(type(owner), method, None)
        for method in ("fit", "join")
        if hasattr(base, "fit")  # a mixin has neither to replace
    )


def _fit_takes(coder: Any, keyword: str) -> bool:
    """`**kwargs` takes boundaries. It takes parts only if a base class names them."""
    try:
        accepted = inspect.signature(coder.fit).parameters
    except ValueError:  # a compiled method may have no signature
        return False
    if keyword in accepted:
        return True
    if not any(p.kind == p.VAR_KEYWORD for p in accepted.values()):
        return False
    inherited = (vars(cls)["fit"] for cls in type(coder).__mro__[1:] if "fit" in vars(cls))
    return keyword == "boundaries" or any(keyword in inspect.signature(fit).parameters for fit in inherited)
