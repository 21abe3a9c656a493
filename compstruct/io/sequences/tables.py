"""One column of a CSV or TSV file."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from operator import itemgetter

from .cells import Cells, NotANumberError, as_numbers, as_tokens, code_cell, pack
from .dialects import DELIMITERS, Dialect, Row, cells_of_any_length, find_dialect
from .headers import column_index, filled_width, has_header, looks_like_header, without_totals
from .numerals import mostly_numbers
from .options import ReadOptions
from .parsed import Parsed, counted, quoted
from .titles import count_titles, usual_width

_BATCH = 2**16  # cells
_SAMPLE = 200


def read_column(text: str, options: ReadOptions) -> Parsed:
    with cells_of_any_length():
        text = text.replace("\xa0", " ")  # what is pasted into a cell looks no different with these
        dialect = find_dialect(text, options)
        body = without_totals(text, dialect)
        column = _Column.find(body, dialect, options)
        parsed = _symbols(column.cells(), options)
    return parsed.after(*column.notes(), *["last row, of totals, skipped"] * (len(body) < len(text)))


def _symbols(cells: Cells, options: ReadOptions) -> Parsed:
    try:
        if options.bins is not None or (code := code_cell(cells)) is None:
            return as_numbers(cells, options)
        reason = f"{cells.place(code)}, which may be a code"
    except NotANumberError as error:
        if options.bins is not None:
            raise ValueError(f"{error}; correct it, or leave out --bins") from None
        reason = str(error)
    parsed = as_tokens(cells, options)
    expected = mostly_numbers(next(cells.batches())[:_SAMPLE])
    return parsed.after(f"compared as text, since {reason}") if expected else parsed


@dataclass(frozen=True)
class _Column:
    text: str
    dialect: Dialect
    titles: int
    names: Row | None
    width: int
    index: int

    @classmethod
    def find(cls, text: str, dialect: Dialect, options: ReadOptions) -> "_Column":
        rows = dialect.sample(text)
        titles = count_titles(rows, options) if rows and options.skip is None else 0
        rows = rows[titles:]
        if len(rows) < 2:
            list(islice(dialect.rows(text), titles + 2))  # a bad quote is the better explanation
            raise ValueError("it has fewer than two rows; put each value in a row, or give --format text")
        width = min(len(rows[0]), max(map(filled_width, rows)))
        if options.header is False or (options.skip is not None and looks_like_header(rows) is False):
            width = max(width, usual_width(rows))  # values, unlike a header, may stop short
        if options.column is None:
            column_index(None, rows[0][:width], width)  # which column comes before whether there is a header
        header = has_header(rows, options.column) if options.header is None else options.header
        names = rows[0][:width] if header else None
        return cls(text, dialect, titles, names, width, column_index(options.column, names, width))

    def cells(self) -> Cells:
        values = map(itemgetter(1), self._values())
        return Cells(
            packed=pack(iter(lambda: list(islice(values, _BATCH)), [])),
            line_of=lambda wanted: next(line for line, cell in self._values() if cell == wanted),
            usual_decimal=None if self.dialect.delimiter == ";" else "point",
        )

    def notes(self) -> Iterator[str]:
        name = self.names[self.index] if self.names else ""
        yield f"column {quoted(name) if name else self.index + 1}"
        if delimiter := self.dialect.delimiter:
            yield f"separated by {DELIMITERS.get(delimiter, repr(delimiter))}"
        if self.names is None:
            yield "no header"
        if self.titles:
            yield f"{counted(self.titles, 'title row')} skipped"

    def _values(self) -> Iterator[tuple[int, str]]:
        """Each row's line and cell. A short row has empty cells at its end."""
        index, width = self.index, self.width
        for line, row in islice(self.dialect.rows(self.text), self.titles + (self.names is not None), None):
            if len(row) > width and filled_width(row) > width:
                raise ValueError(
                    f"line {line:,} has {filled_width(row)} cells, but the table has {width}; quote cells "
                    "that hold the delimiter, name it with --delimiter, or pass over a title with --skip"
                )
            yield line, row[index].strip() if index < len(row) else ""
