"""The strings that a search may propose: their alphabet, fixed positions, mutation and crossover."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence, Set
from numbers import Integral
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from .._util.checks import whole_number

Strings: TypeAlias = NDArray[np.unsignedinteger[Any]]
"""(string, position), C-contiguous, in the narrowest type that holds the alphabet."""

Symbol: TypeAlias = str | int
Decoded: TypeAlias = Any
"""A string or a batch in the user's symbols. The alphabet decides: int64 arrays, str, or lists."""

_PAPER_SYMBOLS = 8
_MOST_SYMBOLS = 2**31 - 1


class StringAlphabet:
    """An alphabet: the characters of a str, a list of symbols, or else the integers below `symbols`."""

    def __init__(self, symbols: int | None, alphabet: str | Iterable[Symbol] | None) -> None:
        self.names = None if alphabet is None else _checked(alphabet)
        self._codes = {symbol: code for code, symbol in enumerate(self.names or ())}
        if symbols is None:
            symbols = len(self._codes) or _PAPER_SYMBOLS
        self.symbols = whole_number("symbols", symbols, least=2, most=_MOST_SYMBOLS)
        if self._codes and self.symbols != len(self._codes):
            raise ValueError(f"symbols is {symbols}, but the alphabet has {len(self._codes)}; leave it out")

    def decode(self, codes: NDArray[Any]) -> Decoded:
        """Codes of shape (string, position) as a new batch in the user's symbols."""
        if self.names is None:
            return codes.astype(np.int64)
        strings = np.array(list(self.names), object)[codes].tolist()
        return list(map("".join, strings)) if isinstance(self.names, str) else strings

    def symbol(self, code: int) -> Symbol:
        return code if self.names is None else self.names[code]

    def code(self, symbol: object, where: str) -> int:
        symbol = int(symbol) if isinstance(symbol, Integral) else symbol
        if isinstance(symbol, str | int) and symbol in self._codes:
            return self._codes[symbol]
        if self.names is None and isinstance(symbol, int) and 0 <= symbol < self.symbols:
            return symbol
        if self.names is None:
            remedy = f"use the integers from 0 to {self.symbols - 1}, or give an alphabet"
        else:
            remedy = f"use only the symbols of the alphabet, {self.names!r}"
        raise ValueError(f"{where} is {symbol!r}; {remedy}")

    def encode(self, strings: Iterable[Decoded]) -> list[list[int]]:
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


Fixed: TypeAlias = Mapping[int, Symbol] | Iterable[int]


class Template:
    """Strings of one length that agree at some positions.

    Args:
        fixed: A symbol for each position, or just the positions, which then keep the symbols of `start`.
        start: The codes of the starting strings, which must fit.
    """

    def __init__(
        self, length: int, fixed: Fixed, alphabet: StringAlphabet, start: Sequence[Sequence[int]]
    ) -> None:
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
                code = alphabet.code(fixed[given], f"fixed position {position}")
            elif start:
                code = start[0][position]
            else:
                raise ValueError("the fixed positions have no symbols; give each one, or a starting string")
            for n, string in enumerate(start):
                if string[position] != code:
                    raise ValueError(
                        f"starting string {n} has {alphabet.symbol(string[position])!r} at position "
                        f"{position}, which is fixed to {alphabet.symbol(code)!r}; make them agree"
                    )
            self.fixed[position] = code
        self.free = length - len(self.fixed)
        self.is_free = np.ones(length, np.bool_)
        self.is_free[list(self.fixed)] = False

    def strip(self, strings: Strings) -> Strings:
        """The free positions alone."""
        return strings.compress(self.is_free, axis=1) if self.fixed else strings

    def fill(self, free: Strings) -> Strings:
        """Whole strings, given their free positions."""
        if not self.fixed:
            return free
        strings = np.empty((len(free), self.length), free.dtype)
        strings[:, list(self.fixed)] = list(self.fixed.values())
        strings[:, self.is_free] = free
        return strings


def distinct_strings(rng: np.random.Generator, count: int, length: int, symbols: int) -> Strings:
    """`count` uniformly random strings, no two equal, even if that is all the strings there are."""
    strings = rng.integers(symbols, size=(count, length), dtype=np.min_scalar_type(symbols - 1))
    # As many leading symbols as fit in an int64 make a number that is drawn without replacement.
    digits = min(length, int(62 / math.log2(symbols)))
    numbers = rng.choice(symbols**digits, size=count, replace=False)
    strings[:, :digits] = numbers[:, None] // symbols ** np.arange(digits) % symbols
    return strings


def tournament(rng: np.random.Generator, ranked: Strings, count: int) -> Strings:
    """The winners of `count` binary tournaments among strings that are sorted best first."""
    winners: Strings = ranked[rng.integers(len(ranked), size=(2, count)).min(axis=0)]
    return winners


def cross(rng: np.random.Generator, strings: Strings, donors: Strings, rate: float) -> None:
    """With probability `rate`, give each string its donor's symbols between two distinct cuts."""
    count, length = strings.shape
    if length < 2:
        return
    first = rng.integers(length, size=(count, 1))
    second = (first + rng.integers(1, length, size=(count, 1))) % length
    crossed = rng.random((count, 1)) < rate
    positions = np.arange(length)
    np.copyto(strings, donors, where=crossed & ((positions >= first) != (positions >= second)))


def mutate(rng: np.random.Generator, strings: Strings, symbols: int, rate: float) -> None:
    """Redraw each symbol with probability `rate`."""
    # Drawing how many and then which has the law of one coin per symbol, at `rate` times the cost.
    count = rng.binomial(strings.size, rate)
    places = rng.choice(strings.size, size=count, replace=False, shuffle=False)
    strings.put(places, rng.integers(symbols, size=count, dtype=strings.dtype))
