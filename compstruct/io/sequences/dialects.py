"""Cut a table's text into rows, and find the delimiter that does it."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import chain, islice
from typing import NamedTuple

from .numerals import parse_number
from .options import ReadOptions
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
