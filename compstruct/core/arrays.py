"""Names for the array types that pass between the layers."""

from typing import Any, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float64]
Indices: TypeAlias = NDArray[np.int64]
Codes: TypeAlias = NDArray[np.int32]
"""An object as coders see it: a sequence's symbols as 0, 1, …, or an image's (H, W, C) intensities."""

_Array = TypeVar("_Array", bound=NDArray[Any])
_Scalar = TypeVar("_Scalar", bound=np.generic)


def packed(array: NDArray[Any], dtype: type[_Scalar]) -> NDArray[_Scalar]:
    """As kernels need it: contiguous, and aligned, which a view of a file's bytes may not be."""
    return array.astype(dtype, order="C", copy=not array.flags.aligned)


def frozen(array: _Array) -> _Array:
    """The same array, made read-only because results and caches share it."""
    array.setflags(write=False)
    return array
