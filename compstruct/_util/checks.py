"""Array types, and checks on arguments and on stored JSON. Every error names the argument or the field."""

import json
import math
import reprlib
from collections.abc import Iterable, Iterator, Mapping, Set
from contextlib import contextmanager
from numbers import Integral, Real
from typing import Any, TypeAlias, TypeGuard, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats: TypeAlias = NDArray[np.float64]
Indices: TypeAlias = NDArray[np.int64]
Codes: TypeAlias = NDArray[np.int32]
"""An object as coders see it: a sequence's symbols as 0, 1, …, or an image's (H, W, C) intensities."""

_Array = TypeVar("_Array", bound=NDArray[Any])
_Scalar = TypeVar("_Scalar", bound=np.generic)
_Kind = TypeVar("_Kind")

_JSON_NAMES: dict[type, str] = {dict: "an object", list: "a list", str: "a string", int: "a whole number"}


def packed(array: NDArray[Any], dtype: type[_Scalar]) -> NDArray[_Scalar]:
    """The array as kernels need it: contiguous and aligned. A view of a file's bytes may be neither."""
    return array.astype(dtype, order="C", copy=not array.flags.aligned)


def frozen(array: _Array) -> _Array:
    """The same array, made read-only because results and caches share it."""
    array.setflags(write=False)
    return array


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


def true_or_false(name: str, value: object) -> bool:
    """`value` as a bool, if it is Python's or NumPy's."""
    if not isinstance(value, bool | np.bool_):
        raise TypeError(f"{name} must be True or False, not {value!r}")
    return bool(value)


def real_number(name: str, value: object) -> float:
    """`value` as a float, which may be infinite or NaN."""
    if isinstance(value, bool) or not isinstance(value, Real):
        raise TypeError(f"{name} must be a number, not {reprlib.repr(value)}")
    try:
        return float(value)
    except OverflowError:
        return math.inf


def finite(name: str, value: object) -> float:
    """`value` as a float, if it is neither infinite nor NaN."""
    if not math.isfinite(number := real_number(name, value)):
        raise ValueError(f"{name} must be a finite number, not {number}")
    return number


def positive(name: str, value: object) -> float:
    """`value` as a float, if it is finite and above 0."""
    if not 0 < (number := real_number(name, value)) < math.inf:
        raise ValueError(f"{name} must be a finite number above 0, not {number:g}")
    return number


def is_listing(values: object) -> TypeGuard[Iterable[Any]]:
    """Whether the value is an ordered collection. A string, a set or a mapping is not."""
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


def _parsed(text: str | bytes) -> Any:
    """`json.loads`, with one kind of error for every kind of bad text."""
    try:
        return json.loads(text)
    except (RecursionError, ValueError) as error:
        raise ValueError(f"it is not valid JSON ({error})") from None


def typed(name: str, value: object, kind: type[_Kind]) -> _Kind:
    """A field of stored JSON, if it has the expected type."""
    if isinstance(value, bool) or not isinstance(value, kind):
        raise ValueError(f"{name} must be {_JSON_NAMES[kind]}, not {reprlib.repr(value)}")
    return value


@contextmanager
def load_versioned(
    text: str | bytes, what: str, newest: int, *, version_optional: bool = False
) -> Iterator[dict[str, Any]]:
    """Parse a stored JSON object whose `format_version` is at most `newest`.

    Read its fields inside the block. Whatever is wrong with them becomes one ValueError about `what`.
    """
    try:
        saved = typed("it", _parsed(text), dict)
        is_versioned = "format_version" in saved or not version_optional
        if is_versioned and finite("format_version", saved["format_version"]) > newest:
            raise ValueError(f"it has format {saved['format_version']}; upgrade compstruct")
        yield saved
    except KeyError as error:
        raise ValueError(f"cannot read {what}: it lacks the field {error}") from None
    except (OverflowError, RecursionError, TypeError, ValueError) as error:
        raise ValueError(f"cannot read {what}: {error}") from None
