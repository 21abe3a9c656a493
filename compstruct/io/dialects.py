"""How a table's cells are separated, and whether a text of any name is a table at all."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import chain, islice, pairwise
from typing import NamedTuple

from .headers import Row, filled_width
from .numbers import is_number, mostly_numbers, parse_number
from .options import DecimalMark, ReadOptions
from .tokens import lines

SUFFIXES = frozenset({".csv", ".tsv", ".tab"})
DELIMITERS = {"\t": "tabs", ";": "semicolons", ",": "commas", "|": "bars"}
"""Where two fit equally the first wins, since cells hold commas far more often than tabs or semicolons."""

LEAST_WRAPPED = 5
"""A list that was wrapped has at least this many numbers on a line."""

_SAMPLE_ROWS = 200
_SAMPLE_COLUMNS = 12
_SAMPLE_CHARACTERS = 2**20
_MOST_TITLES = 3
_LEAST_EQUAL = 0.9  # the share of a table's rows that have its width
_COMMENTS = re.compile(r"(?:[ \t]*+(?:#.*+)?\n)*+")
_QUOTED = re.compile(r'"([^"]*+)"')
_PLAIN_WORD = re.compile(r"[\w.:/+-]+")
_PADDED = re.compile(r"0\d+")
_HINT = re.compile(r'"?sep=(.)"?\n', re.IGNORECASE)  # Excel's first line
_BARE_QUOTE = re.compile(r'"(?<![^\t\n]")(?=[\t\n]|$)')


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
def cells_of_any_length() -> Iterator[None]:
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


class Grid(NamedTuple):
    """The first rows of a text, where a delimiter cuts them equally."""

    delimiter: str
    first_line: int
    """The index of the first row's line. Comments and titles stand above it."""
    rows: list[Row]

    @property
    def columns(self) -> list[tuple[str, ...]]:
        """The first few, without the first row, which may be a header."""
        return list(islice(zip(*self.rows[1:], strict=True), _SAMPLE_COLUMNS))

    @property
    def is_numeric(self) -> bool:
        return all(mostly_numbers(map(str.strip, column)) for column in self.columns if any(column))

    @property
    def has_names(self) -> bool:
        return not mostly_numbers(self.rows[0][:_SAMPLE_COLUMNS])

    @property
    def is_indexed(self) -> bool:
        """Whether the first column counts upwards, as times and row numbers do."""
        return all(a < b for a, b in pairwise(float(row[0]) for row in self.rows if row[0].isdecimal()))

    def as_one_number(self, decimal: DecimalMark | None = None) -> DecimalMark | None:
        """The decimal mark under which every row, such as 0,101 or 1,234,567, is also one number."""
        joined = [self.delimiter.join(row) for row in self.rows[1:]]
        marks: list[DecimalMark] = [decimal] if decimal else ["comma", "point"]
        return next((mark for mark in marks if all(parse_number(n, mark) is not None for n in joined)), None)


def find_grid(text: str, suffix: str, options: ReadOptions) -> Grid | None:
    """The rows of equal width with which the text starts, unless they are prose or one list of numbers."""
    head = text[:_SAMPLE_CHARACTERS]
    comments = _COMMENTS.match(head)
    start = options.skip or (comments[0].count("\n") if comments else 0)
    top = head.split("\n", start + _SAMPLE_ROWS)
    if len(top) > start + _SAMPLE_ROWS or len(head) < len(text):
        top.pop()  # what is left, or part of a line
    grids = [grid for each in (*DELIMITERS, " ") if (grid := _equal_rows(top, start, each))]
    for grid in grids:
        if grid.is_numeric:
            return None if _is_one_list(grid, top[start : grid.first_line], text, suffix, options) else grid
    return next((grid for grid in grids if _is_table_of_words(grid, suffix, options)), None)


def _equal_rows(top: list[str], start: int, delimiter: str) -> Grid | None:
    rows = {}
    for index, line in enumerate(top[start:], start):
        if '"' in line:
            line = _QUOTED.sub(lambda cell: cell[1].replace(delimiter, "_") or "_", line)
        if line.strip(f" \t{delimiter}"):
            rows[index] = line.split(None if delimiter == " " else delimiter)
    if len(rows) < 2:
        return None
    width = Counter(map(len, reversed(rows.values()))).most_common(1)[0][0]
    equal = {index: row for index, row in rows.items() if len(row) == width}
    titles = list(rows).index(first := next(iter(equal)))
    if titles > _MOST_TITLES or len(equal) < max(2, titles + 1, _LEAST_EQUAL * (len(rows) - titles)):
        return None
    filled = [sum(bool(cell.strip()) for cell in row[:_SAMPLE_COLUMNS]) for row in equal.values()]
    if 2 * sum(count > 1 for count in filled) <= len(filled):
        return None  # the delimiter only indents or ends the lines
    return Grid(delimiter, first, list(equal.values()))


def _is_one_list(grid: Grid, titles: list[str], text: str, suffix: str, options: ReadOptions) -> bool:
    """Whether rows of numbers are better explained as one sequence."""
    if grid.delimiter in ", " and grid.as_one_number(options.decimal):
        if grid.delimiter == " ":
            return suffix in SUFFIXES  # a spreadsheet has grouped the thousands
        if options.decimal is not None:
            return True
        padded = any(_PADDED.fullmatch(row[-1]) for row in grid.rows)  # as in 1,05
        if not grid.has_names and (padded or (any(titles) and not grid.is_indexed)):
            return True
    if grid.has_names or options.column is not None:
        return False
    cells = [cell for column in grid.columns for cell in column]
    if len(set(map(len, cells))) == 1 and any(map(_PADDED.fullmatch, cells)) and not grid.is_indexed:
        return True  # groups of digits, as of π
    last = text[text.rstrip().rfind("\n") + 1 :].split(None if grid.delimiter == " " else grid.delimiter)
    width = filled_width(grid.rows[0])
    return width >= LEAST_WRAPPED and filled_width(last) < width and is_number(last[0].strip())


def _is_table_of_words(grid: Grid, suffix: str, options: ReadOptions) -> bool:
    """Verse may have one comma on each line, and code three words, so equal widths are not enough."""
    columns = grid.columns
    if grid.delimiter == " ":
        if suffix in SUFFIXES or options.column is not None:
            return suffix not in SUFFIXES
        if any(not any(map(str.isalnum, "".join(column))) for column in columns):
            return False  # x = 1
        if sum(len(set(column)) > 1 for column in columns) < 2:
            return False  # line 1
    if len(grid.rows) < 4 or all(row[0].lstrip().startswith(("[", "(", "{")) for row in grid.rows[1:]):
        return False
    if any(mostly_numbers(map(str.strip, column)) for column in columns):
        return True
    spaced = any(cell.startswith(" ") for column in columns[1:] for cell in column)
    worded = any(all(map(_PLAIN_WORD.fullmatch, column)) for column in columns)
    return grid.delimiter in "\t;," and worded and not spaced
