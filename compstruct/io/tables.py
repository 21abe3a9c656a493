"""Read one column of a table, by four rules. What they leave open is an error that names an option.

1. The delimiter is the one given, or the first that cuts the rows equally.
2. With a column's name, the header is the first of the top rows that holds it. Rows above it are titles.
3. Otherwise a word above numbers is a name, and a cell that is a number or recurs is a value.
4. A file of another suffix is a table only if its equal rows hold numbers alone, or are cut by tabs, or by
   semicolons or commas with no space after them.
"""

import csv
import math
import re
import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, islice, pairwise, zip_longest
from statistics import fmean, mode
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._util.units import plural
from .numbers import MISSING, Cells, as_events, as_symbols, is_number, mostly_numbers, pack, parse_number
from .options import DecimalMark, ReadOptions
from .records import Parsed, quoted
from .tokens import lines

Row = list[str]

SUFFIXES = frozenset({".csv", ".tsv", ".tab"})

# In the order in which they are tried: cells hold commas far more often than tabs or semicolons.
_DELIMITERS = {"\t": "tabs", ";": "semicolons", ",": "commas", "|": "bars", " ": "spaces"}
_TOP_ROWS = 20  # among which the header stands
_SAMPLE_ROWS, _SAMPLE_COLUMNS, _SAMPLE_CHARACTERS = 200, 50, 2**20
_SHOWN_NAMES = 20
_BATCH = 2**16  # cells
_HINT = re.compile(r'"?sep=(.)"?\n', re.IGNORECASE)  # Excel's first line
_COMMENTS = re.compile(r"(?:[ \t]*+(?:#++(?: .*+)?)?\n)*+")
_BARE_QUOTE = re.compile(r'"(?<![^\t\n]")(?=[\t\n]|$)')
_PLAIN_WORD = re.compile(r"[\w.:/+-]*")
_COLUMN_NUMBER = re.compile(r"#?([0-9]{1,9})")
_TOTAL = re.compile(r"(?:grand )?(?:totals?|sum):?", re.IGNORECASE)


@dataclass(frozen=True)
class _Table:
    """A text, cut into rows and cells by one delimiter."""

    text: str
    delimiter: str | None
    """None for a single column."""
    skip: int
    """Lines before the table."""
    quoting: bool = True

    def rows(self) -> Iterator[tuple[int, Row]]:
        """The rows that are not empty, each with the number of its last line."""
        source: Iterator[str] = islice(chain.from_iterable(lines(self.text)), self.skip, None)
        if self.delimiter == " ":
            source = (line.replace("\t", " ").strip() for line in source)
        reader = csv.reader(
            (line + "\n" for line in source),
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
            raise ValueError(
                f"the row at line {line + 1:,} has a stray or unclosed quote; correct it, "
                "or name the delimiter with --delimiter"
            ) from None

    @cached_property
    def sample(self) -> list[Row]:
        """The first rows, trimmed. A bad quote ends them, and is reported when the table is read."""
        rows = []
        with suppress(ValueError):
            for _, row in islice(self.rows(), _SAMPLE_ROWS):
                rows.append([cell.strip() for cell in row])
        return rows

    @cached_property
    def columns(self) -> list[list[str]]:
        """The first columns of the sample."""
        return list(map(list, islice(zip_longest(*self.sample, fillvalue=""), _SAMPLE_COLUMNS)))

    @cached_property
    def usual_length(self) -> int:
        """The commonest number of cells in a row."""
        return mode(map(len, reversed(self.sample))) if self.sample else 0

    @cached_property
    def width(self) -> int:
        """The number of columns, without those at the end that are empty throughout."""
        return min(self.usual_length, max(map(_filled_width, self.sample), default=0))

    @property
    def is_equal(self) -> bool:
        """Whether most rows are cut equally, and nine in ten of those below any titles."""
        equal = [len(row) == self.usual_length for row in self.sample]
        return self.width > 1 and 2 * sum(equal) > len(equal) and fmean(equal[equal.index(True) :]) >= 0.9

    @cached_property
    def numeric(self) -> list[bool]:
        """Which columns hold numbers. Their lower halves tell, since titles and names stand at the top."""
        return [mostly_numbers(column[len(column) // 2 :]) for column in self.columns]

    @property
    def holds_numbers_alone(self) -> bool:
        return all(self.numeric[: self.width])

    def is_header(self, index: int) -> bool | None:
        """Whether a row of the sample holds names or values. It is None if its cells do not settle that."""
        verdicts = set()
        for column, numeric in zip(self.columns, self.numeric, strict=True):
            cell = column[index] if index < len(column) else ""
            if cell.lower() not in MISSING and (numeric or column.count(cell) > 1):
                verdicts.add(numeric and not is_number(cell))
        return verdicts.pop() if len(verdicts) == 1 else None


def _filled_width(row: Row) -> int:
    """The row's width without empty cells at its end, which spreadsheets add and other writers drop."""
    return next((width for width in range(len(row), 0, -1) if row[width - 1].strip()), 0)


def _cut(text: str, suffix: str, options: ReadOptions) -> _Table:
    """The text under its delimiter, below Excel's hint and any comments."""
    hint, comments = _HINT.match(text), _COMMENTS.match(text)
    above = hint or comments
    skip = (above[0].count("\n") if above else 0) if options.skip is None else options.skip or int(bool(hint))
    if delimiter := options.delimiter or (hint[1] if hint else None):
        return _with_delimiter(text, delimiter, skip)
    tables = [_with_delimiter(text, each, skip) for each in _DELIMITERS if each in text]
    tables = [table for table in tables if not _cuts_values(table, suffix, options)]
    equal = [table for table in tables if table.is_equal]
    numbers = [table for table in equal if table.holds_numbers_alone]
    ragged = [table for table in tables if table.delimiter != " " and table.usual_length > 1]
    # Cells often hold spaces, so rows that another delimiter cuts unequally come before those.
    ranked = chain(numbers, (table for table in equal if table.delimiter != " "), ragged, equal)
    return next(ranked, _Table(text, None, skip))


def _with_delimiter(text: str, delimiter: str, skip: int) -> _Table:
    """Many TSV files quote nothing, so that a quote is a character like any other."""
    table = _Table(text, delimiter, skip)
    if delimiter != "\t" or '"' not in text:
        return table
    with suppress(ValueError):
        if not (sum("\n" in "".join(row) for _, row in table.rows()) and _BARE_QUOTE.search(text)):
            return table
    return replace(table, quoting=False)


def _cuts_values(table: _Table, suffix: str, options: ReadOptions) -> bool:
    """Whether the delimiter is part of the values: a space in a CSV file, or the comma of 1,5."""
    headed = bool(table.sample) and len(table.sample[0]) == 1
    if table.delimiter == " ":
        return suffix in SUFFIXES and (headed or not table.holds_numbers_alone)
    if table.delimiter != "," or not (headed or (options.decimal and options.column is None)):
        return False
    joined = (",".join(row) for row in table.sample[1:] if len(row) > 1)
    return all(parse_number(cell, options.decimal or "comma") is not None for cell in joined)


def looks_like_table(text: str, options: ReadOptions) -> bool:
    """Whether a file of another suffix is a table. Verse may have a comma on each line, and logs do."""
    table = _cut(text[:_SAMPLE_CHARACTERS], "", options)
    if len(table.sample) < 2 or not table.is_equal:
        return False
    if table.holds_numbers_alone:
        return True
    if table.delimiter not in ("\t", ";", ",") or len(table.sample) < 4:
        return False
    columns = [column[len(column) // 2 :] for column in table.columns]
    columns = list(filter(any, columns))  # a delimiter that only indents the lines leaves an empty one
    spaced = table.delimiter != "\t" and 2 * table.text.count(f"{table.delimiter} ") > len(table.sample)
    return len(columns) > 1 and not spaced and any(all(map(_PLAIN_WORD.fullmatch, each)) for each in columns)


def read_cells(text: str, suffix: str, options: ReadOptions) -> tuple[NDArray[Any], tuple[str, ...]]:
    """A table that is a grid, as numbers if all its cells are, and notes on what was passed over."""
    table = _cut(text.replace("\xa0", " "), suffix, options)
    found = [(line, [cell.strip() for cell in row[: _filled_width(row)]]) for line, row in table.rows()]
    if len(found) < 2 or table.width < 2:
        raise ValueError("a grid needs rows of several cells; name what separates them with --delimiter")
    titles, has_header = _top(table, options)
    first = found[titles][1]
    if options.header is None and first in [[str(n + i) for i in range(len(first))] for n in (0, 1)]:
        raise ValueError("its first row may only number the columns; give --header or --no-header")
    for line, row in found[titles:]:
        if len(row) != table.width or not all(row):
            raise ValueError(
                f"line {line:,} has {sum(map(bool, row))} filled cells, but the grid is {table.width} wide; "
                "fill every cell, leave out names of rows, or pass over a title with --skip"
            )
    rows = [row for _, row in found[titles + has_header :]]
    values = {cell: parse_number(cell, options.decimal or "point") for cell in set(chain(*rows))}
    notes = (f"{plural(titles + has_header, 'row')} above it skipped",) * bool(titles + has_header)
    cells = rows if None in values.values() else [[values[cell] for cell in row] for row in rows]
    return np.array(cells), notes


def read_column(text: str, suffix: str, options: ReadOptions) -> Parsed:
    limit = csv.field_size_limit(2**31 - 1)  # another column may hold documents
    try:
        # What is pasted into a cell looks no different with no-break spaces.
        table = _cut(text.replace("\xa0", " "), suffix, options)
        return _read_column(_with_commented_header(table, options), suffix, options)
    finally:
        csv.field_size_limit(limit)


def _read_column(table: _Table, suffix: str, options: ReadOptions) -> Parsed:
    if len(table.sample) < 2:
        list(islice(table.rows(), 2))  # a bad quote is the better explanation
        raise ValueError("it has fewer than two rows; put each value in a row of its own")
    if options.column is None and table.width > 1:  # which column comes before whether there is a header
        raise ValueError(_which_column(table, suffix))
    titles, has_header = _top(table, options)
    first = table.sample[titles]
    width = max(table.width, min(len(first), max(map(_filled_width, table.sample[titles:]))))
    names = first[:width] if has_header else None
    index = column_index(options.column, names, width)
    start = titles + has_header
    totals = _line_of_totals(table, start)

    def values(index: int) -> Iterator[tuple[int, str]]:
        """Each row's line and cell. A short row has empty cells at its end."""
        most = min(width, len(first)) if names and _is_name(options.column, width) else width
        for line, row in islice(table.rows(), start, None):
            if len(row) > most and _filled_width(row) > most:
                raise ValueError(
                    f"line {line:,} has {_filled_width(row)} cells, but the table has {most}; quote cells "
                    "that hold the delimiter, name it with --delimiter, or pass over a title with --skip"
                )
            if line != totals:
                yield line, row[index].strip() if index < len(row) else ""

    def cells(index: int) -> Cells:
        column = (cell for _, cell in values(index))
        return Cells(
            packed=pack(iter(lambda: list(islice(column, _BATCH)), [])),
            where=lambda wanted: next(f"line {line:,}" for line, cell in values(index) if cell == wanted),
            usual_decimal=None if table.delimiter == ";" else "point",
        )

    def title(index: int) -> str:
        return f"column {quoted(names[index]) if names and any(names[index : index + 1]) else index + 1}"

    if options.group is None:
        parsed = as_symbols(cells(index), options)
    else:
        group = column_index(options.group, names, width, option="--group")
        parsed = as_events(cells(index), cells(group), options).after(f"grouped by {title(group)}")
    notes = {
        title(index): True,
        f"separated by {_DELIMITERS.get(table.delimiter or '', repr(table.delimiter))}": table.delimiter,
        "no header": not has_header,
        f"{plural(titles, 'title row')} skipped": titles,
        "last row, of totals, skipped": totals,
    }
    return parsed.after(*(note for note, applies in notes.items() if applies))


def _with_commented_header(table: _Table, options: ReadOptions) -> _Table:
    """The table with the last comment above it as its header, if that is as numpy.savetxt writes one."""
    if not table.skip or options.skip is not None or options.header is False or table.is_header(0):
        return table
    *above, comment, rest = table.text.split("\n", table.skip)
    headed = replace(table, text="\n".join([*above, comment.lstrip("# "), rest]), skip=table.skip - 1)
    fits = "#" in comment and headed.sample and len(headed.sample[0]) == table.width
    return headed if fits and headed.is_header(0) is not False else table


def _top(table: _Table, options: ReadOptions) -> tuple[int, bool]:
    """How many titles stand above the table, and whether a header follows them."""
    titles = _count_titles(table) if options.skip is None else 0
    if options.header is not False and _is_name(options.column, table.width):
        top = table.sample[: _TOP_ROWS if options.skip is None else 1]
        # A title or a value may be the same word as the name.
        holders = [
            index
            for index, row in enumerate(top)
            if _columns_named(str(options.column), row)
            and (index <= titles or table.is_header(index) is not False)
        ]
        best = min(
            holders, key=lambda index: (index < titles, options.column not in top[index]), default=titles
        )
        return best, True
    header = table.is_header(titles) if options.header is None else options.header
    second_header = options.header is not False and table.is_header(titles + 1)
    if options.skip is None and (second_header or (titles and not (header and table.is_header(titles)))):
        raise ValueError(
            "cannot tell which of its first rows is the header; give --column a name, or say with --skip "
            "how many lines stand above the table, 0 if none"
        )
    if header is None:
        raise ValueError(
            f"cannot tell whether the row that starts with {quoted(table.sample[titles][0])} is the header; "
            "give --header or --no-header"
        )
    return titles, header


def _count_titles(table: _Table) -> int:
    """Count the first rows that are unlike the table in width, or stand apart above a header."""
    top = list(islice(table.rows(), min(_TOP_ROWS, len(table.sample))))
    filled = mode(map(_filled_width, reversed(table.sample)))
    for index, ((line, row), (next_line, _)) in enumerate(pairwise(top)):
        if table.is_header(index) is False:
            return max(0, index - 1)  # the row above the first values is the header
        apart = next_line > line + 1 and table.is_header(index + 1)
        if not apart and filled <= _filled_width(row) <= table.usual_length:
            return index
    return 0


def _line_of_totals(table: _Table, start: int) -> int | None:
    """The line of the last row, if that is called Total or Sum and its numbers are the columns' sums."""

    def is_sum(index: int, cell: str, mark: DecimalMark) -> bool:
        column = ("".join(row[index : index + 1]) for _, row in islice(table.rows(), start, None))
        total, with_total = parse_number(cell, mark), sum(parse_number(each, mark) or 0 for each in column)
        rounding = 0 if isinstance(with_total, int) else 1e-4
        return total is not None and math.isclose(with_total, 2 * total, rel_tol=rounding)

    text = table.text.rstrip(f" \n{table.delimiter or ''}")
    for label, *cells in replace(table, text=text[text.rfind("\n") + 1 :], skip=0).sample:
        numbers = [(index, cell) for index, cell in enumerate(cells, 1) if is_number(cell)]
        is_called_so = (
            _TOTAL.fullmatch(label) and table.columns[0].count(label) < 2 and "".join(cells).strip("0")
        )
        if is_called_so and numbers and all(is_sum(*n, "point") or is_sum(*n, "comma") for n in numbers):
            return text.count("\n") + 1
    return None


def _which_column(table: _Table, suffix: str) -> str:
    """The error for a table of several columns. One that is known by its rows alone may be something else."""
    titles = _count_titles(table)
    names = None if table.is_header(titles) is False else table.sample[titles][: table.width]
    message = f"it has {table.width:,} columns; {_column_choices(names, table.width)}"
    if table.delimiter == "," and is_number(row := ",".join(table.sample[-1])):
        return f"{message}; if {quoted(row)} is one number, give --decimal comma or --decimal point"
    message += "; if it is a map, measure it with --grid" * (names is None)
    if suffix in SUFFIXES:
        return message
    listed = "--format numbers or " * (table.holds_numbers_alone and names is None)
    return f"{message}; if it is no table, give {listed}--format text"


def column_index(
    column: str | int | None, names: Row | None, width: int, *, noun: str = "column", option: str = "--column"
) -> int:
    """The column's index from 0. Digits are a number if there are that many columns; "#2" always is."""
    choices = _column_choices(names, width, option)
    if column is None:
        if width == 1:
            return 0
        raise ValueError(f"it has {width:,} {noun}s; {choices}")
    named = _columns_named(column, names) if names and isinstance(column, str) else []
    digits = _COLUMN_NUMBER.fullmatch(str(column))
    if digits and 1 <= (number := int(digits[1])) <= width:
        if named and named != [number - 1] and not str(column).startswith("#"):
            raise ValueError(
                f"column {named[0] + 1} is named {column!r}; give {option} '#{named[0] + 1}' for that one, "
                f"or '#{number}' for column {number}"
            )
        return number - 1
    if len(named) > 1:
        numbers = " and ".join(str(index + 1) for index in named)
        raise ValueError(f"columns {numbers} are named {column!r}; give {option} the number of one")
    if not named:
        layout = "give --delimiter or --skip if it is cut wrongly, or " * (noun == "column")
        raise ValueError(f"it has no {noun} {column!r}; {layout}{choices}")
    return named[0]


def _is_name(column: str | int | None, width: int) -> bool:
    number = _COLUMN_NUMBER.fullmatch(str(column))
    return isinstance(column, str) and (not number or int(number[1]) > width)


def _column_choices(names: Row | None, width: int, option: str = "--column") -> str:
    by_number = f"pick one with {option} by number, 1 to {width:,}"
    if not names:
        return by_number
    listed = ", ".join(map(quoted, names[:_SHOWN_NAMES])) + ", ..." * (len(names) > _SHOWN_NAMES)
    return f"{by_number}, or by name: {listed}"


def _columns_named(column: str, names: Row) -> list[int]:
    exact = [index for index, name in enumerate(names) if name == column]
    return exact or [index for index, name in enumerate(names) if _folded(name) == _folded(column)]


def _folded(name: str) -> str:
    return " ".join(unicodedata.normalize("NFC", name).casefold().lstrip("#").split())
