"""The array in the bytes of a .npy file. Nothing is ever unpickled. Errors give only the cause."""

import io
import math
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from numpy.lib import format as npy_format
from numpy.typing import NDArray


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
