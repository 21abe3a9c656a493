"""Read one column of a table."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from operator import itemgetter

from .._util.units import plural
from .dialects import (
    DELIMITERS,
    LEAST_WRAPPED,
    SUFFIXES,
    Dialect,
    Grid,
    cells_of_any_length,
    find_dialect,
    find_grid,
)
from .headers import (
    Row,
    column_choices,
    column_index,
    count_titles,
    filled_width,
    has_header,
    looks_like_header,
    usual_width,
)
from .numbers import (
    Cells,
    NotANumberError,
    as_numbers,
    as_tokens,
    code_cell,
    is_number,
    mostly_numbers,
    pack,
)
from .options import ReadOptions
from .records import Parsed, quoted

_SAMPLE_ROWS = 200
_DELIMITER_NAMES = DELIMITERS | {" ": "spaces"}
_BATCH = 2**16  # cells
_TOTAL = re.compile(r"(?:grand )?(?:totals?|sum):?", re.IGNORECASE)


def read_column(text: str, suffix: str, options: ReadOptions) -> Parsed:
    with cells_of_any_length():
        text = text.replace("\xa0", " ")  # what is pasted into a cell looks no different with these
        dialect = find_dialect(text, options)
        if options.delimiter is None and (grid := find_grid(text, suffix, options)):
            if grid.delimiter == " " and (grid.is_numeric or dialect.delimiter is None):
                text = _without_comments(text, grid, options).replace("\t", " ")
                dialect, grid = Dialect(" ", dialect.skip), find_grid(text, suffix, options) or grid
            elif grid.is_numeric and suffix not in SUFFIXES:
                dialect = dialect._replace(delimiter=grid.delimiter)
            if options.column is None and options.format is None and suffix not in SUFFIXES:
                width = max(map(filled_width, grid.rows))
                names = [name.strip() for name in grid.rows[0]] if looks_like_header(grid.rows) else None
                raise ValueError(
                    f"it has {width:,} columns; {column_choices(names, width)}{_other_reading(grid)}"
                )
        body = _without_totals(text, dialect)
        column = _Column.find(body, dialect, options)
        parsed = _symbols(column.cells(), options)
    return parsed.after(*column.notes(), *["last row, of totals, skipped"] * (len(body) < len(text)))


def _other_reading(grid: Grid) -> str:
    """For a table that is known by its rows alone: what else they may be, as the end of an error message."""
    if not grid.is_numeric:
        return "; if it is no table, give --format text"
    if grid.delimiter == "," and (mark := grid.as_one_number()):
        count = "two" if len(grid.rows[1]) == 2 else "several"
        doubt = f"; a row such as {quoted(','.join(grid.rows[1]))} could be {count} columns"
        if grid.has_names and not grid.rows[0][1].startswith(" "):  # unlike the heading "Height, cm"
            return f"{doubt}, so it is not read as one number"
        return f"{doubt}, but if it is one number, give --decimal {mark}"
    if grid.has_names or len(grid.rows[0]) < LEAST_WRAPPED:
        return ""
    return "; if its rows are one sequence that was wrapped, give --format numbers"


def _without_comments(text: str, grid: Grid, options: ReadOptions) -> str:
    """Blank the comments above the table. The last may be its header, as numpy.savetxt writes it."""
    *above, rest = text.split("\n", grid.first_line)
    kept = ["" if line.lstrip().startswith("#") else line for line in above]
    names = above[-1].lstrip("# ").split() if above and not kept[-1] else []
    is_header = len(names) == len(grid.rows[0]) and not any(map(is_number, names))
    if is_header and options.header is not False and not grid.has_names:
        kept[-1] = " ".join(names)
    return "\n".join([*kept, rest])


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
            raise ValueError("it has fewer than two rows; put each value in a row of its own")
        width = min(len(rows[0]), max(map(filled_width, rows)))
        if options.header is False or (options.skip is not None and looks_like_header(rows) is False):
            width = max(width, usual_width(rows))  # values, unlike a header, may stop short
        if options.column is None and width > 1:  # which column comes before whether there is a header
            names = None if looks_like_header(rows) is False else rows[0][:width]
            raise ValueError(f"it has {width:,} columns; {column_choices(names, width)}")
        header = has_header(rows, options.column) if options.header is None else options.header
        names = rows[0][:width] if header else None
        return cls(text, dialect, titles, names, width, column_index(options.column, names, width))

    def cells(self) -> Cells:
        values = map(itemgetter(1), self._values())
        return Cells(
            packed=pack(iter(lambda: list(islice(values, _BATCH)), [])),
            where=lambda wanted: next(f"line {line:,}" for line, cell in self._values() if cell == wanted),
            usual_decimal=None if self.dialect.delimiter == ";" else "point",
        )

    def notes(self) -> Iterator[str]:
        name = self.names[self.index] if self.names else ""
        yield f"column {quoted(name) if name else self.index + 1}"
        if delimiter := self.dialect.delimiter:
            yield f"separated by {_DELIMITER_NAMES.get(delimiter, repr(delimiter))}"
        if self.names is None:
            yield "no header"
        if self.titles:
            yield f"{plural(self.titles, 'title row')} skipped"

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
