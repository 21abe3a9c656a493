"""Cut long texts a piece at a time, so that millions of small strings never exist at once."""

import re
from collections.abc import Iterable, Iterator

_PIECE = 2**18  # characters
_NEWLINE = re.compile("\n")
_SPACE = re.compile(r"\s")


def words(text: str) -> Iterator[list[str]]:
    """`text.split()`, in batches."""
    return (piece.split() for piece in pieces(text))


def lines(text: str) -> Iterator[list[str]]:
    """`text.split("\\n")`, in batches."""
    return (piece.split("\n") for piece in pieces(text, _NEWLINE))


def pieces(text: str, separator: re.Pattern[str] = _SPACE) -> Iterator[str]:
    """The text, cut at some of its separators, which are dropped."""
    start = 0
    while cut := separator.search(text, start + _PIECE):
        yield text[start : cut.start()]
        start = cut.end()
    yield text[start:]


def gathered(batches: Iterable[list[str]]) -> list[str]:
    """All the tokens in one list, where equal ones are one object."""
    known: dict[str, str] = {}
    tokens: list[str] = []
    for batch in batches:
        tokens += map(known.setdefault, batch, batch)
    return tokens


def line_at(text: str, position: int) -> int:
    return text.count("\n", 0, position) + 1
