"""Alphabets, strings and positions as people type them."""

from collections.abc import Iterable
from string import ascii_letters, digits
from typing import Any

from ...search.spelling import Spelled, Symbol
from ..numbers import numbers_in

GLYPHS = digits + ascii_letters
"""A character for each of the first integer symbols."""


class Notation:
    """How one search's strings are typed and printed.

    An alphabet with commas or spaces is a list of names; any other is one of characters. Without one,
    symbols are `GLYPHS`, or numbers where those run out.
    """

    def __init__(self, alphabet: str | None, symbols: int | None) -> None:
        self.alphabet = _words(alphabet) if alphabet and len(_words(alphabet)) > 1 else alphabet
        self._glyphs = (symbols or 0) <= len(GLYPHS)

    def string(self, text: str) -> list[Symbol]:
        """What is no symbol stays as it was typed, for the search to name."""
        words = _words(text)
        if self.alphabet is not None:
            return list("".join(words) if isinstance(self.alphabet, str) else words)
        if self._glyphs and len(words) == 1:
            return [GLYPHS.index(c) if c in GLYPHS else c for c in words[0]]
        return [int(word) if word.isdecimal() else word for word in words]

    def fixed(self, items: Iterable[str], start: list[list[Symbol]]) -> dict[int, Symbol]:
        """Each item is POSITION=SYMBOLS, or positions that keep the symbols of `start`."""
        fixed: dict[int, Symbol] = {}
        for item in items:
            where, equals, text = item.partition("=")
            positions = numbers_in("--fixed", where)
            if equals:
                symbols = self.string(text)
                if not symbols or len(positions) not in (1, len(symbols)):
                    raise ValueError(
                        f"--fixed {item} needs a symbol for each position, as in 0=ATG or 0,5=AT"
                    )
                if len(positions) == 1:
                    positions = list(range(positions[0], positions[0] + len(symbols)))
            elif start and max(positions) < len(start[0]):
                symbols = [start[0][position] for position in positions]
            else:
                raise ValueError(
                    f"--fixed {item} needs symbols; write POSITION=SYMBOLS, or a --start with them"
                )
            for position, symbol in zip(positions, symbols, strict=True):
                if fixed.setdefault(position, symbol) != symbol:
                    raise ValueError(f"--fixed gives position {position} two symbols; drop one")
        return fixed


def written(string: Spelled, settings: dict[str, Any]) -> str:
    """A string of a search with these settings, as --start takes it."""
    if isinstance(string, str):
        return string
    if "alphabet" not in settings and settings["symbols"] <= len(GLYPHS):
        return "".join(GLYPHS[symbol] for symbol in string)
    return " ".join(map(str, string))


def _words(text: str) -> list[str]:
    return text.replace(",", " ").split()
