"""A sequence from one of NumPy's .npy files."""

import sys
from pathlib import PurePath
from typing import Any

import numpy as np
from numpy.lib import format as npy_format
from numpy.typing import NDArray

from ..arrays import array_in
from .headers import column_index
from .options import ReadOptions
from .parsed import Parsed, counted
from .values import MISSING_REMEDY, symbols_of_numbers

_REMEDY = "get it again, or save an array of numbers with numpy.save"


def is_npy(data: bytes, name: PurePath) -> bool:
    return data.startswith(npy_format.MAGIC_PREFIX) or name.suffix.lower() == ".npy"


def read_array(data: bytes, options: ReadOptions) -> Parsed:
    if options.unit is not None:
        raise ValueError("an array is not text; leave out --unit")
    try:
        array, spare = array_in(data)
    except ValueError as error:
        raise ValueError(f"{error}; {_REMEDY}") from None
    if not array.nbytes:
        raise ValueError("the array is empty; give one with values")
    array, notes = _sequence(array, options.column)
    if spare:  # such as a second array, saved to the same open file
        notes = (*notes, f"{counted(spare, 'byte')} after the array ignored")
    if array.dtype.kind in "US" and options.bins is None:
        return Parsed(_strings(array), "value", notes)
    if array.dtype.kind not in "biuf":
        raise ValueError(f"it holds {array.dtype.name}, not real numbers; save integers or floats")
    gaps = np.isnan(array)
    if gaps.any():
        if options.missing is None:
            raise ValueError(f"the value at index {gaps.argmax():,} is NaN; {MISSING_REMEDY}")
        array = array[~gaps]
    return symbols_of_numbers(array, gaps, options).after(*notes)


def _strings(array: NDArray[Any]) -> list[Any]:
    """NumPy would make a broken str of a number that is no character."""
    if (
        array.dtype.kind == "U"
        and np.frombuffer(array.tobytes(), f"{array.dtype.byteorder}u4").max() > sys.maxunicode
    ):
        raise ValueError(f"its strings are damaged; {_REMEDY}")
    return list(array.tolist())


def _sequence(array: NDArray[Any], column: str | int | None) -> tuple[NDArray[Any], tuple[str, ...]]:
    notes: tuple[str, ...] = ()
    if names := array.dtype.names:
        name = names[column_index(column, list(names), len(names))]
        array, notes = array[name], (f"column {name!r}",)
    elif column is not None and array.ndim in (1, 2):
        table = array.reshape(len(array), -1)
        index = column_index(column, None, table.shape[1])
        array, notes = table[:, index], (f"column {index + 1}",)
    if array.size != max(array.shape, default=1):
        remedy = "pick a column with --column, or " * (array.ndim == 2)
        raise ValueError(f"an array of shape {array.shape} is not one sequence; {remedy}save a 1-D array")
    return array.reshape(-1), notes
