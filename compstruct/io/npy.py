"""NumPy's .npy files."""

import io
import math
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import PurePath
from typing import Any

import numpy as np
from numpy.lib import format as npy_format
from numpy.typing import NDArray

from .._util.units import plural
from .headers import column_index
from .numbers import MISSING_REMEDY, symbols_of_numbers
from .options import ReadOptions
from .records import GRID, Parsed, QuantizedFile
from .samples import LEAST_SIDE

_REMEDY = "get it again, or save an array of numbers with numpy.save"
_MOST_CHANNELS = 8  # a longer last axis more likely belongs to a stack of grids


def array_in(data: bytes) -> tuple[NDArray[Any], int]:
    """The array, which may be a view of `data`, and how many bytes follow it.

    np.load would copy it, and first allocate whatever the header claims.
    """
    file = io.BytesIO(data)
    with _parsing():
        version = npy_format.read_magic(file)
        first = version == (1, 0)
        read_header = npy_format.read_array_header_1_0 if first else npy_format.read_array_header_2_0
        shape, fortran, dtype = read_header(file)
        if min(shape, default=0) < 0:
            raise ValueError
    if dtype.hasobject:
        raise ValueError("it holds pickled objects, which are never loaded")
    if (spare := len(data) - file.tell() - math.prod(shape) * dtype.itemsize) < 0:
        raise ValueError("the array is cut short")
    with _parsing():
        if version not in ((1, 0), (2, 0)):  # names in UTF-8, which only NumPy's whole reader decodes
            return npy_format.read_array(io.BytesIO(data), allow_pickle=False), spare
        return np.ndarray(shape, dtype, data, file.tell(), order="F" if fortran else "C"), spare


@contextmanager
def _parsing() -> Iterator[None]:
    with warnings.catch_warnings(action="ignore"):  # about files from Python 2
        try:
            yield
        except Exception:  # the header is parsed as Python, which fails in many ways
            raise ValueError("this is no .npy file, or a damaged one") from None


def is_npy(data: bytes, name: PurePath) -> bool:
    return data.startswith(npy_format.MAGIC_PREFIX) or name.suffix.lower() == ".npy"


def read_array(data: bytes, options: ReadOptions) -> Parsed:
    array, ignored = _loaded(data, options)
    array, notes = _sequence(array, options.column)
    notes += ignored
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


def holds_grid(data: bytes, options: ReadOptions) -> bool:
    """Whether the array has rows and columns enough to measure, and no option asks for a sequence."""
    shape = _loaded(data, options)[0].shape
    return len(shape) > 1 and min(shape[:2]) >= LEAST_SIDE and options.column is None and options.bins is None


def read_grid(data: bytes, options: ReadOptions) -> QuantizedFile:
    """An (H, W) or (H, W, C) array as an image of its own values. Strings are numbered in their order."""
    array, notes = _loaded(data, options)
    if options.column is not None or options.bins is not None:
        raise ValueError("a grid is read whole and as it is; leave out --column and --bins")
    if array.ndim != 2 and not (array.ndim == 3 and array.shape[2] <= _MOST_CHANNELS):
        raise ValueError(
            f"an array of shape {array.shape} is not one grid; "
            f"save one of (rows, columns), or with up to {_MOST_CHANNELS} channels last"
        )
    if array.dtype.kind in "US":
        array = np.unique(array, return_inverse=True)[1].reshape(array.shape)
    elif (
        array.dtype.kind == "f"
        and (np.abs(array.astype(np.float64)) <= 2**53).all()
        and not (array % 1).any()
    ):
        array = array.astype(np.int64)
    elif array.dtype.kind not in "biu":
        raise ValueError(
            f"a grid holds whole numbers, but this {array.dtype.name} array has others; round or bin them"
        )
    pixels = np.atleast_3d(array.astype(np.uint8) if array.dtype.kind == "b" else array)
    return QuantizedFile(pixels=pixels, format=GRID, width=array.shape[1], height=len(array), notes=notes)


def _loaded(data: bytes, options: ReadOptions) -> tuple[NDArray[Any], tuple[str, ...]]:
    if options.unit is not None:
        raise ValueError("an array is not text; leave out --unit")
    try:
        array, spare = array_in(data)
    except ValueError as error:
        raise ValueError(f"{error}; {_REMEDY}") from None
    if not array.nbytes:
        raise ValueError("the array is empty; give one with values")
    # Spare bytes may be a second array, saved to the same open file.
    return array, (f"{plural(spare, 'byte')} after the array ignored",) if spare else ()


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
        remedy = "pick a column with --column, measure it with --grid, or " * (array.ndim == 2)
        raise ValueError(f"an array of shape {array.shape} is not one sequence; {remedy}save a 1-D array")
    return array.reshape(-1), notes
