"""A sequence as the page writes it out, and where its symbols stand in that."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import Any

import numpy as np

from .._util.checks import Indices
from ..core.collection import Collection
from ..core.objects import Object, as_object
from ..core.program import Program
from ..io.places import line_starts, symbol_spans
from ..io.records import Record
from ..report.figures.style import symbol_words


@dataclass(frozen=True, eq=False)
class Source:
    """The page shows *cells*: the characters of the input's text if it has one, and otherwise its symbols.

    A collection's items follow one another in the order in which they were given.
    """

    x: Object | Collection
    unit: str
    """What one symbol is called."""
    record: Record | None = None

    @cached_property
    def cells(self) -> Object:
        shown: list[Any] = list(self._shown.values())
        if all(isinstance(own, str) for own in shown):
            return "".join(shown)
        return shown[0] if len(shown) == 1 else list(chain.from_iterable(map(symbol_words, shown)))

    @cached_property
    def starts(self) -> dict[Hashable, int]:
        """The first cell of each item. A lone sequence is the item None."""
        return _starts(self._shown)

    @property
    def has_lines(self) -> bool:
        return self.unit != "residue" and any(own.text is not None for own in self._records.values())

    def of_symbols(self, spans: Indices, items: Sequence[Hashable] | None = None) -> Indices:
        """The cells of (start, stop) pairs. They count within `items`, or else in what was measured."""
        if items is None and isinstance(self.x, Collection):
            numbers, spans = self.x.locate(spans)
            items = [self.x.names[number] for number in numbers.tolist()]
        if items is not None:
            sizes = np.array([[len(self._records[item].sequence)] for item in items])
            spans = np.minimum(spans, sizes) + [[self._first_symbols[item]] for item in items]
        if (table := self._symbol_cells) is None:
            return spans
        first, last = table[spans[:, 0]], table[spans[:, 1] - 1]
        return np.column_stack([first[:, 0], np.maximum(first[:, 1], last[:, 1])])

    def of_lines(self, lines: Indices, items: Sequence[Hashable] | None) -> Indices:
        """The cells of (first line, last line) pairs."""
        pairs = zip(items or [None] * len(lines), lines.clip(1).tolist(), strict=True)
        return np.array(
            [
                self._lines[item][[first - 1, last - 1], [0, 1]] + self.starts[item]
                for item, (first, last) in pairs
            ]
        )

    @cached_property
    def _records(self) -> dict[Hashable, Record]:
        if self.record is None:
            return {}
        return dict[Hashable, Record](self.record.items.items()) or {None: self.record}

    @cached_property
    def _shown(self) -> dict[Hashable, Object]:
        records = self._records.items()
        shown = {item: as_object(own.sequence) if own.text is None else own.text for item, own in records}
        return shown or {None: as_object(self.x)}

    @cached_property
    def _first_symbols(self) -> dict[Hashable, int]:
        return _starts({item: own.sequence for item, own in self._records.items()})

    @cached_property
    def _lines(self) -> dict[Hashable, Indices]:
        """For each item with a text, (line, 2): where each line starts and stops in it."""
        texts = {item: own.text for item, own in self._records.items() if own.text is not None}
        edges = {item: np.append(line_starts(text), len(text) + 1) for item, text in texts.items()}
        return {item: np.column_stack([own[:-1], own[1:] - 1]) for item, own in edges.items()}

    @cached_property
    def _symbol_cells(self) -> Indices | None:
        """(symbol, 2): where each symbol starts and stops. It is None if every symbol is one cell."""
        tables = {item: self._spans(item, own) for item, own in self._records.items()}
        if all(table is None for table in tables.values()):
            return None
        return np.concatenate(
            [
                self.starts[item]
                + (np.arange(len(self._shown[item]))[:, None] + np.arange(2) if table is None else table)
                for item, table in tables.items()
            ]
        )

    def _spans(self, item: Hashable, record: Record) -> Indices | None:
        """A node of a program covers the line on which it starts, or else that of the node before it."""
        if not isinstance(record.sequence, Program) or record.sequence.spans is None:
            return symbol_spans(record)
        lines = record.sequence.spans[:, 0]
        known = np.maximum.accumulate(np.where(lines > 0, np.arange(len(lines)), 0))
        spans: Indices = self._lines[item][lines[known].clip(1) - 1]
        return spans


def _starts(items: dict[Hashable, Any]) -> dict[Hashable, int]:
    return dict(zip(items, np.cumsum([0, *map(len, items.values())]).tolist(), strict=False))
