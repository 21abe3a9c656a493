import numpy as np
from numpy.typing import NDArray

from ..._util.checks import Codes, Floats, Indices

MAX_SIDE: int
MAX_PIXELS: int

class Workspace:
    def __init__(self, cancelled: Codes) -> None: ...
    def grow(self, image: Codes, parts: Indices, known: Indices) -> tuple[Indices, float, float, float]: ...
    def walk(
        self,
        images: Codes,
        spans: Indices,
        depths: Indices,
        first_part: Indices,
        parts: Indices,
        distinct: bool,
        bits: Floats,
        root_model_bits: Floats,
        root_data_bits: Floats,
    ) -> None: ...
    def explain(
        self,
        image: Codes,
        spans: Indices,
        depths: Indices,
        first_part: Indices,
        parts: Indices,
        distinct: bool,
        wanted: NDArray[np.uint8],
    ) -> dict[int, list[tuple[float, Indices]]]: ...
