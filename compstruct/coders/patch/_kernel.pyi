from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from ..._util.checks import Codes, Floats, Indices
from .tasks import Reals

PATHS: tuple[str, ...]
"""What this processor can run, of "avx2", "avx512", "neon" and "bf16". Faster paths come later."""
VECTOR: int

def aligned_zeros(size: int) -> NDArray[np.float32]: ...

class Pixels:
    def __init__(self, inputs: Reals, shares: Reals, targets: Reals, counts: Indices) -> None: ...

class Trainer:
    def __init__(
        self,
        path: str,
        width: int,
        channels: int,
        values: int,
        rows: tuple[int, int],
        start: Indices,
        networks: int,
        update: Mapping[str, float],
        cancelled: Codes,
    ) -> None: ...
    def advance(
        self, tasks: Indices, state: Reals, training: Pixels, held_out: Pixels, taken: int, rates: Floats
    ) -> Floats: ...
    def predict(self, weights: Reals, inputs: Reals) -> Reals: ...
