"""Fixed positions. The search breeds only the free ones, so no operator can disturb the rest."""

from collections.abc import Iterable, Mapping, Sequence
from typing import TypeAlias

import numpy as np

from ..core.checks import whole_number
from .population import Strings
from .spelling import Spelling, Symbol

Fixed: TypeAlias = Mapping[int, Symbol] | Iterable[int]


class Template:
    """Strings of one length that agree at some positions.

    Args:
        fixed: A symbol for each position, or just the positions, which then keep the symbols of `start`.
        start: The codes of the starting strings, which must fit.
    """

    def __init__(self, length: int, fixed: Fixed, spelling: Spelling, start: Sequence[Sequence[int]]) -> None:
        if isinstance(fixed, str) or not isinstance(fixed, Iterable):
            raise TypeError(f"fixed must be {{position: symbol}} or a list of positions, not {fixed!r}")
        for n, string in enumerate(start):
            if len(string) != length:
                raise ValueError(f"starting string {n} has {len(string)} symbols, but the length is {length}")

        self.length = length
        self.fixed: dict[int, int] = {}
        for given in fixed:
            position = whole_number("a fixed position", given, least=0, most=length - 1)
            if isinstance(fixed, Mapping):
                code = spelling.code(fixed[given], f"fixed position {position}")
            elif start:
                code = start[0][position]
            else:
                raise ValueError("the fixed positions have no symbols; give each one, or a starting string")
            for n, string in enumerate(start):
                if string[position] != code:
                    raise ValueError(
                        f"starting string {n} has {spelling.symbol(string[position])!r} at position "
                        f"{position}, which is fixed to {spelling.symbol(code)!r}; make them agree"
                    )
            self.fixed[position] = code
        self.free = length - len(self.fixed)

    def strip(self, strings: Strings) -> Strings:
        """The free positions alone."""
        return np.ascontiguousarray(np.delete(strings, list(self.fixed), axis=1))

    def fill(self, free: Strings) -> Strings:
        """Whole strings, given their free positions."""
        if not self.fixed:
            return free
        strings = np.empty((len(free), self.length), free.dtype)
        strings[:, list(self.fixed)] = list(self.fixed.values())
        strings[:, np.delete(np.arange(self.length), list(self.fixed))] = free
        return strings
