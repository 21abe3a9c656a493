"""One column of a CSV table."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import chain, islice
from operator import itemgetter
from typing import NamedTuple

from .headers import Row, column_index, count_titles, filled_width, has_header, looks_like_header, usual_width
from .numbers import (
    Cells,
    NotANumberError,
    as_numbers,
    as_tokens,
    code_cell,
    mostly_numbers,
    pack,
    parse_number,
)
from .options import ReadOptions
from .records import Parsed, counted, quoted
from .tokens import lines

DELIMITERS = {"\t": "tabs", ";": "semicolons", ",": "commas", "|": "bars"}
"""Where two fit equally the first wins, since cells hold commas far more often than tabs or semicolons."""

_SAMPLE_ROWS = 200
_BATCH = 2**16  # cells
_TOTAL = re.compile(r"(?:grand )?(?:totals?|sum):?", re.IGNORECASE)
_HINT = re.compile(r'"?sep=(.)"?\n', re.IGNORECASE)  # Excel's first line
_BARE_QUOTE = re.compile(r'"(?<![^\t\n]")(?=[\t\n]|$)')


def read_column(text: str, options: ReadOptions) -> Parsed:
    with _cells_of_any_length():
        text = text.replace("\xa0", " ")  # what is pasted into a cell looks no different with these
        dialect = find_dialect(text, options)
        body = _without_totals(text, dialect)
        column = _Column.find(body, dialect, options)
        parsed = _symbols(column.cells(), options)
    return parsed.after(*column.notes(), *["last row, of totals, skipped"] * (len(body) < len(text)))


class Dialect(NamedTuple):
    """How a table's text is cut into rows and cells."""

    delimiter: str | None
    """None for a single column."""
    skip: int
    """Lines before the table."""
    quoting: bool = True

    def rows(self, text: str) -> Iterator[tuple[int, Row]]:
        """The rows that are not empty, each with the number of its last line."""
        reader = csv.reader(
            (line + "\n" for line in islice(chain.from_iterable(lines(text)), self.skip, None)),
            delimiter=self.delimiter or "\x1f",
            quoting=csv.QUOTE_MINIMAL if self.quoting else csv.QUOTE_NONE,
            skipinitialspace=True,
            strict=True,
        )
        line = self.skip
        try:
            for row in reader:
                line = self.skip + reader.line_num
                if row and (row[0].strip() or "".join(row).strip()):
                    yield line, row
        except csv.Error:
            raise QuotingError(
                f"the row at line {line + 1:,} has a stray or unclosed quote; correct it, "
                "or name the delimiter with --delimiter"
            ) from None

    def sample(self, text: str) -> list[Row]:
        """The first rows, trimmed. A bad quote ends them, and is reported when the table is read."""
        rows = []
        with suppress(QuotingError):
            for _, row in islice(self.rows(text), _SAMPLE_ROWS):
                rows.append([cell.strip() for cell in row])
        return rows


class QuotingError(ValueError):
    """A row has a stray or unclosed quote."""


@contextmanager
def _cells_of_any_length() -> Iterator[None]:
    """Lift the csv module's global limit on a cell's length, since another column may hold documents."""
    limit = csv.field_size_limit(2**31 - 1)
    try:
        yield
    finally:
        csv.field_size_limit(limit)


def find_dialect(text: str, options: ReadOptions) -> Dialect:
    delimiter, skip = options.delimiter, options.skip or 0
    if hint := _HINT.match(text):
        delimiter, skip = delimiter or hint[1], skip or 1
    if delimiter is not None:
        return _dialect(text, delimiter, skip)
    best, best_fit = Dialect(None, skip), (0, 0)
    for dialect in (_dialect(text, each, skip) for each in DELIMITERS if each in text):
        rows = dialect.sample(text)
        if dialect.delimiter == "," and _are_decimal_commas(rows, options):
            continue
        if (fit := _fit(rows)) > best_fit:
            best, best_fit = dialect, fit
    return best


def _dialect(text: str, delimiter: str, skip: int) -> Dialect:
    """Many TSV files quote nothing, so that a quote is a character like any other."""
    dialect = Dialect(delimiter, skip)
    if delimiter != "\t" or '"' not in text:
        return dialect
    try:
        multiline = any("\n" in cell for _, row in dialect.rows(text) for cell in row)
    except QuotingError:
        return dialect._replace(quoting=False)
    return dialect._replace(quoting=not (multiline and _BARE_QUOTE.search(text)))


def _fit(rows: list[Row]) -> tuple[int, int]:
    """How many rows a delimiter has cut, and how many of those equally; zeros if it has cut few."""
    widths = [len(row) for row in rows if len(row) > 1]
    if 2 * len(widths) > len(rows) or (len(widths) > 1 and len(rows[0]) > 1):
        return len(widths), Counter(widths).most_common(1)[0][1]
    return 0, 0


def _are_decimal_commas(rows: list[Row], options: ReadOptions) -> bool:
    """Under a heading of one cell, 1,5 is one number."""
    return (
        bool(rows)
        and (len(rows[0]) == 1 or options.decimal == "comma")
        and all(parse_number(",".join(row), "comma") is not None for row in rows if len(row) > 1)
    )


def _without_totals(text: str, dialect: Dialect) -> str:
    """The text without its last row, if that alone is called Total or Sum and otherwise holds numbers."""
    start = text.rfind("\n", 0, len(text.rstrip(f" \n{dialect.delimiter or ''}"))) + 1
    for label, *cells in dialect._replace(skip=0).sample(text[start:]):
        if _TOTAL.fullmatch(label) and mostly_numbers(cells):
            earlier = re.compile(rf'\n"?{re.escape(label)}\W').search(text, 0, start)
            return text if earlier else text[:start]
    return text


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
    expected = mostly_numbers(next(cells.batches())[:_SAMPLE_ROWS])
    return parsed.after(f"compared as text, since {reason}") if expected else parsed


@dataclass(frozen=True)
class _Column:
    """Where in a table's text the wanted column stands."""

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
