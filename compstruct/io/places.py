"""Where the symbols of a text stand in it, as offsets and as lines and columns."""

import re
from collections.abc import Iterator

import numpy as np

from .._util.checks import Indices
from .records import Record


def token_spans(text: str, tokens: list[str]) -> Indices:
    """(token, 2): where each token starts and stops in the text that it was cut from."""

    def edges() -> Iterator[int]:
        stop = 0
        for token in tokens:
            # A lexer adds a final newline, which an unclosed string takes in.
            start = text.find(token, stop)
            start = stop if start < 0 else start
            stop = min(start + len(token), len(text))
            yield from (start, stop)

    return np.fromiter(edges(), np.int64, 2 * len(tokens)).reshape(-1, 2)


def symbol_spans(record: Record) -> Indices | None:
    """`token_spans` of a record of words, lines or tokens. It is None for any other."""
    if record.text is None or not isinstance(record.sequence, list):
        return None
    if record.unit != "line":
        return token_spans(record.text, record.sequence)
    starts = _line_starts(record.text)
    return np.column_stack([starts, np.append(starts[1:] - 1, len(record.text))])


class Lines:
    """The lines and columns of a text file's symbols. Both count from 1, and a column is one character."""

    def __init__(self, text: str, spans: Indices | None) -> None:
        self._text, self._starts, self._spans = text, _line_starts(text), spans

    @staticmethod
    def of(record: object) -> "Lines | None":
        """None unless the record is a whole text. A JSON field's lines, for one, are not its file's."""
        if not isinstance(record, Record) or record.format != "text" or record.text is None:
            return None
        return Lines(record.text, symbol_spans(record))

    def start(self, symbol: int) -> str:
        """The place of a symbol's first character, as line:column."""
        return self._place(symbol if self._spans is None else self._spans[symbol, 0])

    def span(self, start: int, stop: int) -> str:
        """The places of the first and the last character of some symbols."""
        last = (
            stop - 1 if self._spans is None else max(self._spans[stop - 1, 0], self._spans[stop - 1, 1] - 1)
        )
        return f"{self.start(start)} to {self._place(last)}"

    def quote(self, start: int, stop: int) -> str:
        """Some symbols as they stand in the text, with each run of white space as one space."""
        if self._spans is not None:
            start, stop = self._spans[start, 0], self._spans[stop - 1, 1]
        return " ".join(self._text[start:stop].split())

    def _place(self, offset: int) -> str:
        line = np.searchsorted(self._starts, offset, side="right")
        return f"{line}:{offset - self._starts[line - 1] + 1}"


def _line_starts(text: str) -> Indices:
    return np.array([0, *(newline.end() for newline in re.finditer("\n", text))], np.int64)
