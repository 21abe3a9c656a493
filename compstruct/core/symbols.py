"""Symbols as the integers that coders see, and back."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _kernel
from .arrays import Codes, Indices, packed


def number_symbols(rows: NDArray[Any]) -> Codes:
    """Each row's integers as 0, 1, … in order of first appearance, so that their names cannot matter."""
    codes = np.empty(rows.shape, np.int32)
    _kernel.number_symbols(packed(rows, np.int64), codes)  # wraps uint64, one to one
    return codes


@dataclass(frozen=True)
class Alphabet:
    """The user's symbol for each code, as a sequence of the user's own type."""

    symbols: str | bytes | list[Hashable] | NDArray[Any]

    @classmethod
    def of(cls, sequence: str | bytes | list[Hashable] | NDArray[Any], codes: Codes) -> "Alphabet":
        # Codes are numbered by first appearance, so each first stands where the running maximum rises.
        firsts = np.flatnonzero(np.diff(np.maximum.accumulate(codes), prepend=-1))
        return cls(cls(sequence).spell(firsts))

    def spell(self, codes: Codes | Indices) -> Any:
        if isinstance(self.symbols, np.ndarray):
            return self.symbols[codes]
        spelled: list[Any] = [self.symbols[code] for code in codes.tolist()]
        if isinstance(self.symbols, str):
            return "".join(spelled)
        return bytes(spelled) if isinstance(self.symbols, bytes) else spelled

    def tokens(self) -> list[Hashable]:
        return list(self.symbols.tolist() if isinstance(self.symbols, np.ndarray) else self.symbols)
