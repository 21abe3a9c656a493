import numpy as np
from numpy.typing import NDArray

from .._util.checks import Codes, Floats

MUTATIONS: tuple[str, ...]

def mutate_blocks(
    strings: Codes, free: NDArray[np.uint8], shares: Floats, symbols: int, seed: int
) -> None: ...
