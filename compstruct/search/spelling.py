"""Strings in the caller's symbols, and as the integers that the search works on."""

from collections import Counter
from collections.abc import Iterable, Mapping, Set
from numbers import Integral
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ..core.checks import whole_number

Symbol: TypeAlias = str | int
Spelled: TypeAlias = Any
"""A string or a batch of them. The alphabet decides the type: int64 arrays, str, or lists of symbols."""

_PAPER_SYMBOLS = 8
_MOST_SYMBOLS = 2**31 - 1


class Spelling:
    """An alphabet: the characters of a str, a list of symbols, or else the integers below `symbols`."""

    def __init__(self, symbols: int | None, alphabet: str | Iterable[Symbol] | None) -> None:
        self.alphabet = None if alphabet is None else _checked(alphabet)
        self._codes = {symbol: code for code, symbol in enumerate(self.alphabet or ())}
        if symbols is None:
            symbols = len(self._codes) or _PAPER_SYMBOLS
        self.symbols = whole_number("symbols", symbols, least=2, most=_MOST_SYMBOLS)
        if self._codes and self.symbols != len(self._codes):
            raise ValueError(f"symbols is {symbols}, but the alphabet has {len(self._codes)}; leave it out")

    def spell(self, codes: NDArray[Any]) -> Spelled:
        """(string, position) as a new batch."""
        if self.alphabet is None:
            return codes.astype(np.int64)
        strings = np.array(list(self.alphabet), object)[codes].tolist()
        return list(map("".join, strings)) if isinstance(self.alphabet, str) else strings

    def symbol(self, code: int) -> Symbol:
        return code if self.alphabet is None else self.alphabet[code]

    def code(self, symbol: object, where: str) -> int:
        symbol = int(symbol) if isinstance(symbol, Integral) else symbol
        if isinstance(symbol, str | int) and symbol in self._codes:
            return self._codes[symbol]
        if self.alphabet is None and isinstance(symbol, int) and 0 <= symbol < self.symbols:
            return symbol
        if self.alphabet is None:
            remedy = f"use the integers from 0 to {self.symbols - 1}, or give an alphabet"
        else:
            remedy = f"use only the symbols of the alphabet, {self.alphabet!r}"
        raise ValueError(f"{where} is {symbol!r}; {remedy}")

    def read(self, strings: Iterable[Spelled]) -> list[list[int]]:
        """The codes of the starting strings."""
        rows = _plain(strings)
        if not isinstance(rows, list) or not all(isinstance(_plain(row), str | list) for row in rows):
            raise TypeError("start must be a list of strings; for one string, pass [x]")
        return [
            [self.code(s, f"position {i} of starting string {n}") for i, s in enumerate(_plain(row))]
            for n, row in enumerate(rows)
        ]


def _checked(alphabet: object) -> str | list[Symbol]:
    symbols: object = _plain(alphabet)
    if isinstance(symbols, list) and all(isinstance(s, str | Integral) for s in symbols):
        symbols = [str(s) if isinstance(s, str) else int(s) for s in symbols]
    elif not isinstance(symbols, str):
        raise TypeError(f"alphabet must be a str, or a list of str or whole numbers, not {alphabet!r}")
    if len(symbols) < 2:
        raise ValueError(f"an alphabet needs two symbols or more, not {len(symbols)}")
    ((commonest, count),) = Counter(symbols).most_common(1)
    if count > 1:
        raise ValueError(f"the alphabet has {commonest!r} {count} times; give each symbol once")
    return symbols


def _plain(values: Any) -> Any:
    """An ordered collection as a list of Python's own values; anything else as it is."""
    if hasattr(values, "tolist"):
        return values.tolist()
    ordered = isinstance(values, Iterable) and not isinstance(values, str | Set | Mapping)
    return list(values) if ordered else values
