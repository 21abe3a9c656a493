"""Suffix arrays of long residuals, by libdivsufsort."""

from functools import cache
from importlib import import_module
from types import ModuleType

import numpy as np
from numpy.typing import NDArray

from ...core.arrays import Codes


def suffix_order(spelling: NDArray[np.uint8], positions: Codes) -> Codes:
    """The suffixes in order, given some bytes and the suffix that starts at each, or -1."""
    sorter = _sorter()
    # Its OpenMP threads cost milliseconds a call and make forked children hang. This setting reaches
    # only the calling thread, and only the library's own copy of the runtime where wheels bundle one.
    library = sorter.dll.libdivsufsort
    threads = library.omp_get_max_threads() if hasattr(library, "omp_set_num_threads") else 0
    if threads:
        library.omp_set_num_threads(1)
    try:
        order: Codes = sorter.divsufsort(spelling)
    finally:
        if threads:
            library.omp_set_num_threads(threads)
    order = positions.take(order)
    return order[order >= 0]


@cache
def _sorter() -> ModuleType:
    return import_module("pydivsufsort")  # only long sequences need it
