from typing import Any

from ..._util.checks import Codes, Floats
from ...core.layout import CutIndex

class Workspace:
    def __init__(self, cancelled: Codes) -> None: ...
    def fit(self, codes: Codes) -> tuple[list[Codes], list[Codes], tuple[Any, ...], Floats, float, float]: ...
    def profile(
        self,
        codes: Codes,
        index: CutIndex | None,
        distinct: bool,
        bits: Floats,
        model_bits: Floats,
        data_bits: Floats,
    ) -> None: ...
