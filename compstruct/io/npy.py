"""NumPy's .npy files."""

import io
import sys
import warnings
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .numbers import MISSING_REMEDY, symbols_of_numbers
from .options import ReadOptions
from .records import GRID, Parsed, QuantizedFile
from .samples import LEAST_SIDE
from .tables import column_index

_REMEDY = "get it again, or save one array of numbers with numpy.save"
_MOST_CHANNELS = 8  # a longer last axis more likely belongs to a stack of grids


def array_in(data: bytes) -> NDArray[Any]:
    """The one array in a .npy file's bytes."""
    file = io.BytesIO(data)
    try:
        with warnings.catch_warnings(action="ignore"):  # about files from Python 2
            array = np.load(file, allow_pickle=False)
    except Exception:  # the header is parsed as Python, which fails in many ways
        array = None
    if not isinstance(array, np.ndarray):
        raise ValueError("this is no .npy file, or it is damaged, cut short or holds pickled objects")
    if file.read(1):
        raise ValueError("more data follow its array, perhaps a second one")
    return array


def is_npy(data: bytes, suffix: str) -> bool:
    return data.startswith(np.lib.format.MAGIC_PREFIX) or suffix == ".npy"


def read_array(data: bytes, options: ReadOptions, grids: bool | None) -> Parsed | QuantizedFile:
    """A sequence or a grid. If neither `grids` nor an option says which, a grid has many rows and columns."""
    if options.group is not None:
        raise ValueError("an array has no cases; save it as a table, or leave out --group")
    if options.unit is not None:
        raise ValueError("an array is not text; leave out --unit")
    try:
        array = array_in(data)
    except ValueError as error:
        raise ValueError(f"{error}; {_REMEDY}") from None
    if not array.nbytes:
        raise ValueError("the array is empty; give one with values")
    if options.column is None and options.bins is None:
        if grids or (grids is None and array.ndim > 1 and min(array.shape[:2]) >= LEAST_SIDE):
            return grid_of(array)
    elif grids:
        raise ValueError("a grid is read whole and as it is; leave out --column and --bins")

    array, notes = _sequence(array, options.column)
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


def grid_of(array: NDArray[Any], notes: tuple[str, ...] = ()) -> QuantizedFile:
    """An (H, W) or (H, W, C) array as an image of its own values. Strings are numbered in their order."""
    strings = np.atleast_3d(array) if array.dtype.kind in "US" else None
    if array.ndim != 2 and not (array.ndim == 3 and array.shape[2] <= _MOST_CHANNELS):
        raise ValueError(
            f"an array of shape {array.shape} is not one grid; "
            f"save one of (rows, columns), or with up to {_MOST_CHANNELS} channels last"
        )
    if strings is not None:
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
    return QuantizedFile(
        pixels=pixels, format=GRID, width=array.shape[1], height=len(array), notes=notes, original=strings
    )


def _strings(array: NDArray[Any]) -> list[Any]:
    """Byte strings become text too. NumPy would make a broken str of a number that is no character."""
    if (
        array.dtype.kind == "U"
        and np.frombuffer(array.tobytes(), f"{array.dtype.byteorder}u4").max() > sys.maxunicode
    ):
        raise ValueError(f"its strings are damaged; {_REMEDY}")
    return [s.decode(errors="backslashreplace") if isinstance(s, bytes) else s for s in array.tolist()]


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
