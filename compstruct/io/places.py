"""Where the symbols of a text stand in it, as lines and columns, or as positions of residues."""

import re
from collections.abc import Iterator
from functools import cache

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
    """`token_spans` of words, lines, tokens, or residues whose gaps were dropped. None for any other."""
    if record.text is None or record.unit == "tree":
        return None
    if record.unit == "residue":
        letters = np.frombuffer(record.text.encode(), np.uint8)
        return np.flatnonzero(np.isin(letters, list(map(ord, set(record.sequence)))))[:, None] + np.arange(2)
    if not isinstance(record.sequence, list):
        return None
    if record.unit != "line":
        return token_spans(record.text, record.sequence)
    starts = line_starts(record.text)
    return np.column_stack([starts, np.append(starts[1:] - 1, len(record.text))])


class Lines:
    """The lines and columns of a text file's symbols. Both count from 1, and a column is one character."""

    legend = "Places are line:column."

    def __init__(self, text: str, spans: Indices | None) -> None:
        self._text, self._starts, self._spans = text, line_starts(text), spans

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


class Residues:
    """The positions of residues, as in their file: from 1, with the end included and with gaps counted."""

    legend = "Positions count from 1."

    def __init__(self, record: Record) -> None:
        self._spans = symbol_spans(record)

    def start(self, symbol: int) -> str:
        return f"{(symbol if self._spans is None else self._spans[symbol, 0]) + 1:,}"

    def span(self, start: int, stop: int) -> str:
        return f"{self.start(start)} to {self.start(stop - 1)}"


class ItemPlaces:
    """The places of a collection's symbols: the item's name, then line:column or else a position in it."""

    def __init__(self, record: Record) -> None:
        self._record = record
        self.places = cache(lambda item: _own_places(record.items[item]))

    @property
    def legend(self) -> str:
        if self._record.unit == "residue":
            return "Positions count from 1 within each item."
        has_lines = any(isinstance(self.places(item), Lines) for item in self._record.items)
        return "Places are item:line:column." if has_lines else "Places count from 0 within each item."

    def locate(self, symbols: Indices) -> tuple[list[str], Indices]:
        """For positions in `Record.symbols`, their items and their positions within those."""
        collection = self._record.sequence
        items, places = collection.locate(np.column_stack([symbols, symbols]))
        return [collection.names[item] for item in items.tolist()], places[:, 0]

    def within(self, item: str, symbol: int) -> str:
        if isinstance(places := self.places(item), Lines):
            return f"{item}:{places.start(symbol)}"
        return f"{item} at {places.start(symbol) if places else f'{symbol:,}'}"

    def start(self, symbol: int) -> str:
        [item], [place] = self.locate(np.array([symbol]))
        return self.within(item, place)

    def span(self, start: int, stop: int) -> str:
        return f"{self.start(start)} to {self.start(stop - 1)}"

    def quote(self, start: int, stop: int) -> str:
        """As `Lines.quote`; it is empty unless one item's text holds them all."""
        [item], [place] = self.locate(np.array([start]))
        lines, end = self.places(item), place + stop - start
        is_held = end <= len(self._record.items[item].sequence)
        return lines.quote(place, end) if isinstance(lines, Lines) and is_held else ""


def places_of(record: object) -> Lines | Residues | ItemPlaces | None:
    """What names the places of an input, if its plain positions are not the best names.

    A JSON field gets none, since its lines are not its file's.
    """
    if not isinstance(record, Record):
        return None
    if record.items:
        return ItemPlaces(record)
    return _own_places(record) if record.format == "text" or record.unit == "residue" else None


def _own_places(record: Record) -> Lines | Residues | None:
    if record.unit == "residue":
        return Residues(record)
    return None if record.text is None or record.unit == "tree" else Lines(record.text, symbol_spans(record))


def line_starts(text: str) -> Indices:
    return np.array([0, *(newline.end() for newline in re.finditer("\n", text))], np.int64)
