"""What stands above and below a table's values, and which column is meant."""

import re
import unicodedata
from collections import Counter

from .dialects import Dialect, Row
from .numerals import MISSING, is_number, mostly_numbers
from .parsed import quoted

_MOST_TITLES = 20
_SHOWN_NAMES = 20
_TOTAL = re.compile(r"(?:grand )?(?:totals?|sum):?", re.IGNORECASE)
_SPOILT_NUMBER = re.compile(r"\d|^#")  # such as "about 5" or "#DIV/0!"
_NUMBER = re.compile(r"#?([0-9]{1,9})")


def filled_width(row: Row) -> int:
    """Without the empty cells at its end, which spreadsheets add and other writers drop."""
    return next((width for width in range(len(row), 0, -1) if row[width - 1].strip()), 0)


def count_titles(rows: list[Row], column: str | int | None) -> int:
    """How many of the first rows stand above the table. They are narrower than it."""
    widths = [filled_width(row) for row in rows]
    if max(widths) == 1:
        return _titles_of_one_column([row[0] for row in rows], column)
    usual = max(2, Counter(widths).most_common(1)[0][0])
    for count, (row, width) in enumerate(zip(rows[:_MOST_TITLES], widths, strict=False)):
        if is_number(row[0]) or (len(row) >= usual and 2 * width > usual):
            return count
    return 0


def without_totals(text: str, dialect: Dialect) -> str:
    """The text without its last row, if that alone is called Total or Sum and otherwise holds numbers."""
    start = text.rfind("\n", 0, len(text.rstrip(f" \n{dialect.delimiter or ''}"))) + 1
    for label, *cells in dialect._replace(skip=0).sample(text[start:]):
        if _TOTAL.fullmatch(label) and mostly_numbers(cells):
            earlier = re.compile(rf'\n"?{re.escape(label)}\W').search(text, 0, start)
            return text if earlier else text[:start]
    return text


def has_header(rows: list[Row], column: str | int | None) -> bool:
    """Whether the first row names the columns: it does if it is asked for a name, or is unlike the rest."""
    first, *rest = rows
    if isinstance(column, str):
        number = _NUMBER.fullmatch(column)
        if not number or (int(number[1]) > len(first) and column in first):
            return True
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
    raise ValueError(
        f"its first row, which starts with {quoted(first[0])}, may be names or values; "
        "give --header or --no-header"
    )


def column_index(column: str | int | None, names: Row | None, width: int) -> int:
    """From 0. Digits are a column's number, if there are that many columns; "#2" and an int always are."""
    choices = f"by number, 1 to {width:,}" + (f", or by name: {_listed(names)}" if names else "")
    if column is None:
        if width == 1:
            return 0
        raise ValueError(f"it has {width:,} columns; give --format text, or pick one with --column {choices}")
    named = _named(column, names) if names and isinstance(column, str) else []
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


def _named(column: str, names: Row) -> list[int]:
    exact = [index for index, name in enumerate(names) if name == column]
    return exact or [index for index, name in enumerate(names) if _folded(name) == _folded(column)]


def _folded(name: str) -> str:
    return " ".join(unicodedata.normalize("NFC", name).casefold().split())


def _titles_of_one_column(cells: Row, column: str | int | None) -> int:
    """Here a title is as wide as the table, so only the header's name, or numbers below it, show it."""
    if isinstance(column, str) and not _NUMBER.fullmatch(column):
        named = _named(column, cells)
        return named[0] if len(named) == 1 and named[0] < _MOST_TITLES else 0
    words = next(
        (i for i, cell in enumerate(cells[:_MOST_TITLES]) if is_number(cell) or cell.lower() in MISSING), 0
    )
    if not words or _SPOILT_NUMBER.search(cells[words - 1]):
        return 0
    return words - 1 if mostly_numbers(cells[words:]) else 0


def _listed(names: Row) -> str:
    return ", ".join(map(quoted, names[:_SHOWN_NAMES])) + ", ..." * (len(names) > _SHOWN_NAMES)
