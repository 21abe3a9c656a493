import numpy as np
from numpy.typing import NDArray

from ...core.arrays import Codes, Floats, Indices
from .coder import GrammarCoder

MAX_EXHAUSTIVE: int

class Workspace:
    def __init__(self, coder: GrammarCoder, length: int, alphabet: int, cancelled: Codes) -> None: ...
    def load(self, codes: Codes, cuts: NDArray[np.uint8] | None) -> None: ...
    def spelled(self) -> tuple[NDArray[np.uint8], Codes]: ...
    def round(self, suffix_order: Codes | None, stale_at: int, least: int) -> tuple[int, int]: ...
    def finish(self) -> None: ...
    def grammar(self) -> tuple[Codes, Codes, Codes, Floats, float, float]: ...
    def join(
        self, whole: tuple[Codes, Codes], parts: list[tuple[Codes, Codes]], sparse: bool
    ) -> tuple[float, Codes, Codes, Codes]: ...
    def walk(
        self,
        codes: Codes,
        cuts: NDArray[np.uint8] | None,
        spans: Indices,
        first_part: Indices,
        join_of: Indices,
        root: int,
        bits: Floats,
        root_model_bits: Floats,
        root_data_bits: Floats,
    ) -> None: ...

def assign(cost: Floats) -> Codes: ...
