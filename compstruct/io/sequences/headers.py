"""A table's header and totals, and which column is meant."""

import re
import unicodedata

from .dialects import Dialect, Row
from .numerals import MISSING, is_number, mostly_numbers
from .parsed import quoted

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
