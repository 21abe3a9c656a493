from collections.abc import Sequence

from ..._util.checks import Codes, Floats, Indices
from ..common.sequence import Cuts
from .coder import ContextTree

class Workspace:
    def __init__(self, depth: int, length: int, alphabet: int, cancelled: Codes) -> None: ...
    def fit(self, codes: Codes, cuts: Cuts) -> tuple[bytes, bytes, float, float]: ...
    def join(self, whole: ContextTree, parts: Sequence[ContextTree]) -> float: ...
    def walk(
        self,
        codes: Codes,
        cuts: Cuts,
        spans: Indices,
        first_part: Indices,
        parts: Indices,
        bits: Floats,
        root_model_bits: Floats,
        root_data_bits: Floats,
    ) -> None: ...
