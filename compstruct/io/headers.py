"""The top of a table: which rows are titles, whether there is a header, and which column is asked for."""

import re
import unicodedata
from collections import Counter
from enum import Enum, auto
from itertools import takewhile

from .numbers import MISSING, is_number, mostly_numbers
from .options import ReadOptions
from .records import quoted

Row = list[str]

_SHOWN_NAMES = 20
_NUMBER = re.compile(r"#?([0-9]{1,9})")
_MOST_TITLES = 20
_MOST_WIDE_TITLES = 3
_DIGIT = re.compile(r"\d")
_SPOILT_NUMBER = re.compile(r"\d|^#")  # such as "about 5" or "#DIV/0!"


def filled_width(row: Row) -> int:
    """The row's width without empty cells at its end, which spreadsheets add and other writers drop."""
    return next((width for width in range(len(row), 0, -1) if row[width - 1].strip()), 0)


def _asked_name(column: str | int | None, width: int) -> str | None:
    """The name that --column asks for, or None if it gives a column's number."""
    if not isinstance(column, str):
        return None
    number = _NUMBER.fullmatch(column)
    return column if not number or int(number[1]) > width else None


def has_header(rows: list[Row], column: str | int | None) -> bool:
    """Whether the first row names the columns: it does if it is asked for a name, or is unlike the rest."""
    name = _asked_name(column, len(rows[0]))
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


def column_index(column: str | int | None, names: Row | None, width: int, *, noun: str = "column") -> int:
    """The column's index from 0. Digits are a number if there are that many columns; "#2" always is."""
    choices = column_choices(names, width)
    if column is None:
        if width == 1:
            return 0
        raise ValueError(f"it has {width:,} {noun}s; {choices}")
    named = _columns_named(column, names) if names and isinstance(column, str) else []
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
        title = "pass over a title with --skip, or " * (noun == "column")
        raise ValueError(f"it has no {noun} {column!r}; {title}{choices}")
    return named[0]


def column_choices(names: Row | None, width: int) -> str:
    by_name = f", or by name: {_listed(names)}" if names else ""
    return f"pick one with --column by number, 1 to {width:,}{by_name}"


def _columns_named(column: str, names: Row) -> list[int]:
    exact = [index for index, name in enumerate(names) if name == column]
    return exact or [index for index, name in enumerate(names) if _folded(name) == _folded(column)]


def _folded(name: str) -> str:
    return " ".join(unicodedata.normalize("NFC", name).casefold().split())


def _listed(names: Row) -> str:
    return ", ".join(map(quoted, names[:_SHOWN_NAMES])) + ", ..." * (len(names) > _SHOWN_NAMES)


class _Match(Enum):
    """How a cell compares with those below it."""

    RECURS = auto()  # the same value occurs below
    NUMBER = auto()  # a number above numbers
    WORD = auto()  # a word above numbers, dates or times
    UNIQUE = auto()  # a new value above values that all recur
    UNKNOWN = auto()


def count_titles(rows: list[Row], options: ReadOptions) -> int:
    """How many of the first rows stand above the table."""
    width = max(map(filled_width, rows))
    name = None if options.header is False else _asked_name(options.column, width)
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
    """The index of the header that holds this name. A title or a value may be the same word."""
    found = None
    for index, row in enumerate(rows[: full + _MOST_WIDE_TITLES + 1]):
        if _columns_named(name, row):
            if found is not None:
                if row != rows[found] and (_may_be_names(rows[index:]) or _heads(rows, index, full)):
                    found = index
            elif index > full:
                found = index if looks_like_header(rows[index:]) else None
            elif index == full or filled_width(row) > 1:
                found = index
            elif len(row) > 1 and looks_like_header(rows[full:]) is False:
                found = index  # only its first column has a name
        if index >= full and _Match.RECURS in _matches(row, rows[index + 1 :]):
            break  # the values have begun
    return found


def _heads(rows: list[Row], index: int, full: int) -> bool:
    return index == full and looks_like_header(rows[full:]) is not False


def _narrow_titles(rows: list[Row], full: int, header: bool | None) -> int:
    """Count the narrow titles. A narrow row above values may instead be the header, or sparse values."""
    if not full:
        return 0
    body = rows[full:]
    headed = False if header is False else looks_like_header(body)
    if header and not headed and _Match.RECURS not in _matches(body[0], body[1:]):
        headed = None  # names may be numbers, as years are
    firsts = [row[0] for row in body]
    if headed and not any(row[0] and row[0] in firsts[1:] for row in rows[:full]):
        return full
    for index, row in enumerate(rows[:full]):
        if filled_width(row) > 1:
            if headed is False and (header is False or len(row) >= filled_width(body[0])):
                return index
            raise _ambiguous(row, "a title or part of the table")
        if headed is False:
            if row[0] in firsts:
                return index
            numbered = mostly_numbers(firsts) and row[0].lower() not in MISSING
            if header or not (numbered or _match(row[0], firsts) is _Match.WORD):
                raise _ambiguous(row, "a title or part of the table")
    return full


def _wide_titles(rows: list[Row]) -> int:
    """Count the titles that hold the delimiter. They are as wide as the table, so a header must follow."""

    def is_no_value(index: int) -> bool:
        return not {_Match.RECURS, _Match.NUMBER} & set(_matches(rows[index], rows[index + 1 :]))

    near = takewhile(is_no_value, range(1, min(len(rows), _MOST_WIDE_TITLES + 1)))
    if not (count := max((index for index in near if _may_be_names(rows[index:])), default=0)):
        return 0
    names, *body = rows[count:]
    if _Match.RECURS in _matches(rows[0], body):
        return 0
    if _Match.UNKNOWN in _matches(names, body) or not all(_is_title(row, names) for row in rows[:count]):
        raise _ambiguous(names, "values or a header below a title")
    return count


def _is_title(row: Row, names: Row) -> bool:
    """Whether it is words that would make a worse header than `names`."""
    return not is_number(row[0]) and (len(row) != len(names) or any(map(is_number, row)))


def _may_be_names(rows: list[Row]) -> bool:
    """Whether the first row is like no value in any column, and clearly unlike them in some."""
    found = set(_matches(rows[0], rows[1:]))
    return found == {_Match.UNIQUE} or (_Match.WORD in found and not found & {_Match.RECURS, _Match.NUMBER})


def _matches(row: Row, below: list[Row]) -> list[_Match]:
    return [
        _match(cell, [other[index] for other in below if index < len(other) and other[index]])
        for index, cell in enumerate(row)
        if cell
    ]


def _match(cell: str, below: list[str]) -> _Match:
    if not below or cell.lower() in MISSING:
        return _Match.UNKNOWN
    if is_number(cell) and mostly_numbers(below):
        return _Match.NUMBER
    if cell in below:
        return _Match.RECURS
    if mostly_numbers(below) or all(map(_DIGIT.search, below)):
        return _Match.UNKNOWN if _SPOILT_NUMBER.search(cell) else _Match.WORD
    return _Match.UNIQUE if 4 * len(set(below)) <= len(below) else _Match.UNKNOWN


def _titles_of_one_column(rows: list[Row], name: str | None) -> int:
    """Count the titles of a one-column table. Only the header's name or the values below can show them."""
    cells = [row[0] for row in rows]
    if name is not None:
        named = _columns_named(name, cells)
        return named[0] if len(named) == 1 and named[0] < _MOST_TITLES else 0
    words = next(
        (i for i, cell in enumerate(cells[:_MOST_TITLES]) if is_number(cell) or cell.lower() in MISSING), 0
    )
    if words and not _SPOILT_NUMBER.search(cells[words - 1]) and mostly_numbers(cells[words:]):
        return words - 1
    return _wide_titles([row[:1] for row in rows])


def _ambiguous(row: Row, readings: str) -> ValueError:
    return ValueError(
        f"the row that starts with {quoted(next(filter(None, row)))} may be {readings}; "
        "say with --skip how many lines stand above the table, 0 if none"
    )
