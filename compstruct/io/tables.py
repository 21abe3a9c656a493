"""One column of a CSV table."""

import csv
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from enum import Enum, auto
from itertools import chain, islice, takewhile
from operator import itemgetter
from typing import NamedTuple

from .numbers import (
    MISSING,
    Cells,
    NotANumberError,
    as_numbers,
    as_tokens,
    code_cell,
    is_number,
    mostly_numbers,
    pack,
    parse_number,
)
from .options import ReadOptions
from .parsed import Parsed, counted, quoted
from .pieces import lines

DELIMITERS = {"\t": "tabs", ";": "semicolons", ",": "commas", "|": "bars"}
"""Where two fit equally the first wins, since cells hold commas far more often than tabs or semicolons."""

_SAMPLE_ROWS = 200
_HINT = re.compile(r'"?sep=(.)"?\n', re.IGNORECASE)  # Excel's first line
_BARE_QUOTE = re.compile(r'"(?<![^\t\n]")(?=[\t\n]|$)')

Row = list[str]


class Dialect(NamedTuple):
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
    pass


@contextmanager
def cells_of_any_length() -> Iterator[None]:
    """The csv module's limit is global, and lower than a document in another column needs."""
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


_SHOWN_NAMES = 20
_TOTAL = re.compile(r"(?:grand )?(?:totals?|sum):?", re.IGNORECASE)
_NUMBER = re.compile(r"#?([0-9]{1,9})")


def filled_width(row: Row) -> int:
    """Without the empty cells at its end, which spreadsheets add and other writers drop."""
    return next((width for width in range(len(row), 0, -1) if row[width - 1].strip()), 0)


def without_totals(text: str, dialect: Dialect) -> str:
    """The text without its last row, if that alone is called Total or Sum and otherwise holds numbers."""
    start = text.rfind("\n", 0, len(text.rstrip(f" \n{dialect.delimiter or ''}"))) + 1
    for label, *cells in dialect._replace(skip=0).sample(text[start:]):
        if _TOTAL.fullmatch(label) and mostly_numbers(cells):
            earlier = re.compile(rf'\n"?{re.escape(label)}\W').search(text, 0, start)
            return text if earlier else text[:start]
    return text


def asked_name(column: str | int | None, width: int) -> str | None:
    """`column`, unless it is the number of one."""
    if not isinstance(column, str):
        return None
    number = _NUMBER.fullmatch(column)
    return column if not number or int(number[1]) > width else None


def has_header(rows: list[Row], column: str | int | None) -> bool:
    """Whether the first row names the columns: it does if it is asked for a name, or is unlike the rest."""
    name = asked_name(column, len(rows[0]))
    if name is not None and (name in rows[0] or not _NUMBER.fullmatch(name)):
        return True
    if (header := looks_like_header(rows)) is None:
        raise ValueError(
            f"its first row, which starts with {quoted(rows[0][0])}, may be names or values; "
            "give --header or --no-header"
        )
    return header


def looks_like_header(rows: list[Row]) -> bool | None:
    """Whether the first row is unlike the rest; None if nothing shows it either way."""
    first, *rest = rows
    columns = [
        (top, [row[i] for row in rest if i < len(row) and row[i]]) for i, top in enumerate(first) if top
    ]
    numeric = [top for top, below in columns if mostly_numbers(below) and top.lower() not in MISSING]
    if numeric:
        return not all(map(is_number, numeric))
    if any(top in below for top, below in columns):
        return False
    if any(below and 4 * len(set(below)) <= len(below) for _, below in columns):
        return True  # all other values recur
    return None


def column_index(column: str | int | None, names: Row | None, width: int) -> int:
    """From 0. Digits are a column's number, if there are that many columns; "#2" and an int always are."""
    choices = f"by number, 1 to {width:,}" + (f", or by name: {_listed(names)}" if names else "")
    if column is None:
        if width == 1:
            return 0
        raise ValueError(f"it has {width:,} columns; give --format text, or pick one with --column {choices}")
    named = columns_named(column, names) if names and isinstance(column, str) else []
    digits = _NUMBER.fullmatch(str(column))
    if digits and 1 <= (number := int(digits[1])) <= width:
        if named and named != [number - 1] and not str(column).startswith("#"):
            raise ValueError(
                f"column {named[0] + 1} is named {column!r}; give --column '#{named[0] + 1}' for that one, "
                f"or '#{number}' for column {number}"
            )
        return number - 1
    if len(named) > 1:
        numbers = " and ".join(str(index + 1) for index in named)
        raise ValueError(f"columns {numbers} are named {column!r}; give --column the number of one")
    if not named:
        raise ValueError(
            f"it has no column {column!r}; pass over a title with --skip, or pick one with --column {choices}"
        )
    return named[0]


def columns_named(column: str, names: Row) -> list[int]:
    exact = [index for index, name in enumerate(names) if name == column]
    return exact or [index for index, name in enumerate(names) if _folded(name) == _folded(column)]


def _folded(name: str) -> str:
    return " ".join(unicodedata.normalize("NFC", name).casefold().split())


def _listed(names: Row) -> str:
    return ", ".join(map(quoted, names[:_SHOWN_NAMES])) + ", ..." * (len(names) > _SHOWN_NAMES)


_MOST_TITLES = 20
_MOST_WIDE_TITLES = 3
_DIGIT = re.compile(r"\d")
_SPOILT_NUMBER = re.compile(r"\d|^#")  # such as "about 5" or "#DIV/0!"


class _Fit(Enum):
    """How a cell compares with those below it."""

    RECURS = auto()
    NUMBER = auto()  # above numbers
    WORD = auto()  # above numbers, dates or times
    UNIQUE = auto()  # above values that all recur
    UNKNOWN = auto()


def count_titles(rows: list[Row], options: ReadOptions) -> int:
    """How many of the first rows stand above the table."""
    width = max(map(filled_width, rows))
    name = None if options.header is False else asked_name(options.column, width)
    if width == 1:
        return 0 if options.header is False else _titles_of_one_column(rows, name)
    full = _first_full_row(rows)
    if name is not None and (named := _row_with_name(rows, name, full)) is not None:
        return named
    narrow = _narrow_titles(rows, full, options.header)
    if name is not None or options.header is False:
        return narrow
    return narrow + _wide_titles(rows[narrow:])


def usual_width(rows: list[Row]) -> int:
    return Counter(map(filled_width, rows)).most_common(1)[0][0]


def _first_full_row(rows: list[Row]) -> int:
    usual = max(2, usual_width(rows))
    for index, row in enumerate(rows[:_MOST_TITLES]):
        if is_number(row[0]) or (len(row) >= usual and 2 * filled_width(row) > usual):
            return index
    return 0


def _row_with_name(rows: list[Row], name: str, full: int) -> int | None:
    """The header, by the name that is asked for. A title or a value may be the same word."""
    found = None
    for index, row in enumerate(rows[: full + _MOST_WIDE_TITLES + 1]):
        if columns_named(name, row):
            if found is not None:
                if row != rows[found] and (_may_be_names(rows[index:]) or _heads(rows, index, full)):
                    found = index
            elif index > full:
                found = index if looks_like_header(rows[index:]) else None
            elif index == full or filled_width(row) > 1:
                found = index
            elif len(row) > 1 and looks_like_header(rows[full:]) is False:
                found = index  # only its first column has a name
        if index >= full and _Fit.RECURS in _fits(row, rows[index + 1 :]):
            break  # the values have begun
    return found


def _heads(rows: list[Row], index: int, full: int) -> bool:
    return index == full and looks_like_header(rows[full:]) is not False


def _narrow_titles(rows: list[Row], full: int, header: bool | None) -> int:
    """Narrow rows above a header are titles. Above values they may be the header, or sparse values."""
    if not full:
        return 0
    body = rows[full:]
    headed = False if header is False else looks_like_header(body)
    if header and not headed and _Fit.RECURS not in _fits(body[0], body[1:]):
        headed = None  # names may be numbers, as years are
    firsts = [row[0] for row in body]
    if headed and not any(row[0] and row[0] in firsts[1:] for row in rows[:full]):
        return full
    for index, row in enumerate(rows[:full]):
        if filled_width(row) > 1:
            if headed is False and (header is False or len(row) >= filled_width(body[0])):
                return index
            raise _doubt(row, "a title or part of the table")
        if headed is False:
            if row[0] in firsts:
                return index
            numbered = mostly_numbers(firsts) and row[0].lower() not in MISSING
            if header or not (numbered or _title_fit(row[0], firsts) is _Fit.WORD):
                raise _doubt(row, "a title or part of the table")
    return full


def _wide_titles(rows: list[Row]) -> int:
    """A title that holds the delimiter is as wide as the table, so only a header below it shows it."""

    def is_no_value(index: int) -> bool:
        return not {_Fit.RECURS, _Fit.NUMBER} & set(_fits(rows[index], rows[index + 1 :]))

    near = takewhile(is_no_value, range(1, min(len(rows), _MOST_WIDE_TITLES + 1)))
    if not (count := max((index for index in near if _may_be_names(rows[index:])), default=0)):
        return 0
    names, *body = rows[count:]
    if _Fit.RECURS in _fits(rows[0], body):
        return 0
    if _Fit.UNKNOWN in _fits(names, body) or not all(_is_title(row, names) for row in rows[:count]):
        raise _doubt(names, "values or a header below a title")
    return count


def _is_title(row: Row, names: Row) -> bool:
    """Whether it is words that would make a worse header than `names`."""
    return not is_number(row[0]) and (len(row) != len(names) or any(map(is_number, row)))


def _may_be_names(rows: list[Row]) -> bool:
    """Whether the first row is like no value in any column, and clearly unlike them in some."""
    fits = set(_fits(rows[0], rows[1:]))
    return fits == {_Fit.UNIQUE} or (_Fit.WORD in fits and not fits & {_Fit.RECURS, _Fit.NUMBER})


def _fits(row: Row, below: list[Row]) -> list[_Fit]:
    return [
        _title_fit(cell, [other[index] for other in below if index < len(other) and other[index]])
        for index, cell in enumerate(row)
        if cell
    ]


def _title_fit(cell: str, below: list[str]) -> _Fit:
    if not below or cell.lower() in MISSING:
        return _Fit.UNKNOWN
    if is_number(cell) and mostly_numbers(below):
        return _Fit.NUMBER
    if cell in below:
        return _Fit.RECURS
    if mostly_numbers(below) or all(map(_DIGIT.search, below)):
        return _Fit.UNKNOWN if _SPOILT_NUMBER.search(cell) else _Fit.WORD
    return _Fit.UNIQUE if 4 * len(set(below)) <= len(below) else _Fit.UNKNOWN


def _titles_of_one_column(rows: list[Row], name: str | None) -> int:
    """Here a title is as wide as the table, so only the header's name, or what is below it, shows it."""
    cells = [row[0] for row in rows]
    if name is not None:
        named = columns_named(name, cells)
        return named[0] if len(named) == 1 and named[0] < _MOST_TITLES else 0
    words = next(
        (i for i, cell in enumerate(cells[:_MOST_TITLES]) if is_number(cell) or cell.lower() in MISSING), 0
    )
    if words and not _SPOILT_NUMBER.search(cells[words - 1]) and mostly_numbers(cells[words:]):
        return words - 1
    return _wide_titles([row[:1] for row in rows])


def _doubt(row: Row, readings: str) -> ValueError:
    return ValueError(
        f"the row that starts with {quoted(next(filter(None, row)))} may be {readings}; "
        "say with --skip how many lines stand above the table, 0 if none"
    )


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
