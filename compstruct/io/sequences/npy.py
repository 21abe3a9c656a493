"""NumPy's .npy files. Nothing is ever unpickled."""

import io
import math
import warnings
from pathlib import PurePath
from typing import Any

import numpy as np
from numpy.lib import format as npy_format
from numpy.typing import NDArray

from .headers import column_index
from .options import ReadOptions
from .parsed import Parsed
from .values import MISSING_REMEDY, symbols_of_numbers


def is_npy(data: bytes, name: PurePath) -> bool:
    return data.startswith(npy_format.MAGIC_PREFIX) or name.suffix.lower() == ".npy"


def read_array(data: bytes, options: ReadOptions) -> Parsed:
    if options.unit is not None:
        raise ValueError("an array is not text; leave out --unit")
    array, notes = _sequence(_load(data), options.column)
    if array.dtype.kind in "US" and options.bins is None:
        return Parsed(array.tolist(), "value", notes)
    if array.dtype.kind not in "biuf":
        raise ValueError(f"it holds {array.dtype.name}, not real numbers; save integers or floats")
    gaps = np.isnan(array)
    if gaps.any():
        if options.missing is None:
            raise ValueError(f"the value at index {gaps.argmax():,} is NaN; {MISSING_REMEDY}")
        array = array[~gaps]
    return symbols_of_numbers(array, gaps, options).after(*notes)


def _load(data: bytes) -> NDArray[Any]:
    """A view of `data`. np.load would copy it, and first allocate whatever the header claims."""
    file = io.BytesIO(data)
    try:
        with warnings.catch_warnings(action="ignore"):  # about files from Python 2
            first = npy_format.read_magic(file) == (1, 0)
            read_header = npy_format.read_array_header_1_0 if first else npy_format.read_array_header_2_0
            shape, fortran, dtype = read_header(file)
    except Exception:  # the header is parsed as Python, which fails in many ways
        raise ValueError("this is no .npy file, or a damaged one; save it again with numpy.save") from None
    if dtype.hasobject:
        raise ValueError("it holds pickled objects, which are never loaded; save an array of integers")
    count = math.prod(shape)
    if count <= 0 or not dtype.itemsize:
        raise ValueError("the array is empty; give one with values")
    if count * dtype.itemsize > len(data) - file.tell():
        raise ValueError("the array is cut short; get it again")
    return np.frombuffer(data, dtype, count, file.tell()).reshape(shape, order="F" if fortran else "C")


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
