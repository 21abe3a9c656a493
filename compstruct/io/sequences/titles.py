"""Where a table starts. A row is passed over only on evidence that it is a title."""

import re
from collections import Counter
from enum import Enum, auto
from itertools import takewhile

from .dialects import Row
from .headers import asked_name, columns_named, filled_width, looks_like_header
from .numerals import MISSING, is_number, mostly_numbers
from .options import ReadOptions
from .parsed import quoted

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
            if header or not (numbered or _fit(row[0], firsts) is _Fit.WORD):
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
        _fit(cell, [other[index] for other in below if index < len(other) and other[index]])
        for index, cell in enumerate(row)
        if cell
    ]


def _fit(cell: str, below: list[str]) -> _Fit:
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
