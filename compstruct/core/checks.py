"""Checks on arguments, with errors that name the argument."""

import math
from collections.abc import Iterable, Mapping, Set
from numbers import Integral, Real
from typing import Any, TypeGuard

import numpy as np
from numpy.typing import ArrayLike

from .arrays import Indices


def whole_number(name: str, value: object, *, least: int, most: int | None = None) -> int:
    """`value` as an int, if it is a whole number in range."""
    if isinstance(value, bool) or not isinstance(value, Integral):
        raise TypeError(f"{name} must be a whole number, not {value!r}")
    number = int(value)
    if number < least:
        raise ValueError(f"{name} must be at least {least:,}, not {number:,}")
    if most is not None and number > most:
        raise ValueError(f"{name} must be at most {most:,}, not {number:,}")
    return number


def positive(name: str, value: object) -> float:
    """`value` as a float, if it is finite and above 0."""
    if isinstance(value, bool) or not isinstance(value, Real):
        raise TypeError(f"{name} must be a number, not {value!r}")
    try:
        number = float(value)
    except OverflowError:
        number = math.inf
    if not 0 < number < math.inf:
        raise ValueError(f"{name} must be a finite number above 0, not {number:g}")
    return number


def is_listing(values: object) -> TypeGuard[Iterable[Any]]:
    """Whether these are several things in an order: not one text, and no set or mapping."""
    return isinstance(values, Iterable) and not isinstance(values, str | bytes | Mapping | Set)


def boundary_positions(boundaries: ArrayLike, length: int) -> Indices:
    """The boundaries inside a sequence, ascending. Those at its two ends change nothing and are dropped."""
    try:
        positions = np.asarray(boundaries)
    except ValueError:  # ragged
        positions = np.asarray(None)
    if positions.ndim != 1 or (positions.size and positions.dtype.kind not in "iu"):
        raise TypeError("boundaries must be a list of whole-number positions, such as [16, 40]")
    outside = positions[(positions < 0) | (positions > length)]
    if outside.size:
        raise ValueError(
            f"boundary {outside[0]} lies outside the sequence; give positions from 0 to {length}"
        )
    return np.unique(positions[(positions > 0) & (positions < length)]).astype(np.int64)
