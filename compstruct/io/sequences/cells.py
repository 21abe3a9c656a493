"""Written values, from a column or a list of numbers, as a sequence."""

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .numerals import MISSING, UNITS, exact_spelling, infer_decimal, is_number, parse_number
from .options import Decimal, ReadOptions
from .parsed import Parsed, quoted
from .pieces import gathered
from .values import MISSING_REMEDY, missing_note, symbols_of_numbers

_NOT_PLAIN = re.compile(r"[^0-9.eE+-]")
_PADDED = re.compile(r"\r0\d+\r")
_CODE = re.compile(r"\r(?:0\d+|\d\d+[eE]\d+)\r")  # programs write no number as 007 or 10E1
_BARE_EXPONENT = re.compile(r"\r\d+[eE]\d+\r")


class Cells(NamedTuple):
    packed: list[str]
    """What `pack` gave."""
    line_of: Callable[[str], int]
    """The first line on which a cell has this text."""
    usual_decimal: Decimal | None
    """What 1.234 means if no other cell tells; None where both are usual."""

    def batches(self) -> Iterator[list[str]]:
        return (batch.split("\r") for batch in self.packed)

    def with_marks(self) -> Iterator[list[str]]:
        """The batches that hold a point or a comma."""
        return (batch.split("\r") for batch in self.packed if "." in batch or "," in batch)

    def place(self, cell: str) -> str:
        return f"line {self.line_of(cell):,} holds {quoted(cell) if cell else 'no value'}"


class NotANumberError(ValueError):
    """Says where; the caller knows the remedy."""


def pack(batches: Iterable[list[str]]) -> list[str]:
    """A string a batch is far smaller than a string a cell. Text that has been read holds no CR."""
    return ["\r".join(batch) for batch in batches if batch]


def as_numbers(cells: Cells, options: ReadOptions) -> Parsed:
    """Integers or bins, so that the spelling of a number does not matter."""
    if not cells.packed:
        raise ValueError("it holds no values; check the file, and --skip if you gave it")
    notes = _unit_notes(cells)
    decimal, doubtful = (options.decimal, None) if options.decimal else infer_decimal(cells.with_marks())
    parts, gaps, absent = [], [], None
    for batch in cells.batches():
        numbers, gap = _parse(batch, decimal or "point", cells)
        parts.append(numbers)
        gaps.append(gap)
        if absent is None and gap.any():
            absent = batch[gap.argmax()]
    if doubtful is not None and ("," in doubtful or cells.usual_decimal is None):
        raise ValueError(
            f"{cells.place(doubtful)}, which may be a fraction or thousands; "
            "give --decimal point or --decimal comma"
        )
    if absent is not None and options.missing is None:
        raise ValueError(f"{cells.place(absent)}; {MISSING_REMEDY}")
    values = np.concatenate(parts)
    del parts
    if options.bins is None and values.dtype.kind == "f" and _beyond_floats(values):
        parsed = as_tokens(_spelled_alike(cells, decimal or "point"), options)
    else:
        parsed = symbols_of_numbers(values, np.concatenate(gaps), options)
    if decimal == "comma":
        notes.append("decimal commas")
    if power := _first(_BARE_EXPONENT, (batch for batch in cells.packed if "e" in batch or "E" in batch)):
        notes.append(f"values such as {quoted(power)} read as numbers with exponents")
    return parsed.after(*notes)


def as_tokens(cells: Cells, options: ReadOptions) -> Parsed:
    tokens = gathered(cells.batches())
    if not (empty := tokens.count("")):
        return Parsed(tokens, "value")
    if options.missing is None:
        raise ValueError(f"{cells.place('')}; {MISSING_REMEDY}")
    kept = tokens if options.missing == "keep" else list(filter(None, tokens))
    return Parsed(kept, "value", (missing_note(empty, options.missing),))


def padded_cell(cells: Cells) -> str | None:
    """The first cell like 007, which may be a code whose zeros count."""
    return _first(_PADDED, cells.packed)


def code_cell(cells: Cells) -> str | None:
    """The first cell like 007 or 10E1, whose spelling may count."""
    return _first(_CODE, cells.packed)


def _first(cell: re.Pattern[str], packed: Iterable[str]) -> str | None:
    return next((found[0].strip() for batch in packed if (found := cell.search(f"\r{batch}\r"))), None)


def _unit_notes(cells: Cells) -> list[str]:
    """One currency or percent sign can be ignored, but $5 is not €5."""
    seen: dict[str, str] = {}
    for batch in cells.packed:
        units = [unit for unit in UNITS if unit in batch and unit not in seen]
        for cell in batch.split("\r") if units else ():
            for unit in units:
                if unit in cell and unit not in seen:
                    if not is_number(cell):
                        return []  # parsing reports it
                    if other := next((known for known in seen.values() if known != cell), None):
                        raise NotANumberError(f"{cells.place(cell)}, in another unit than {quoted(other)}")
                    seen[unit] = cell
    return [f"{unit} signs ignored" for unit in seen]


def _spelled_alike(cells: Cells, decimal: Decimal) -> Cells:
    """With equal numbers as equal text, and missing values empty."""

    def respelled(batch: list[str]) -> list[str]:
        known = {cell: exact_spelling(cell, decimal) or "" for cell in set(batch)}
        return [known[cell] for cell in batch]

    return cells._replace(packed=pack(map(respelled, cells.batches())))


def _beyond_floats(values: NDArray[Any]) -> bool:
    """Whether these are integers, such as hashes, so long that floats would merge some."""
    return bool(values.size and np.abs(values).max() >= 2**53 and (values == np.rint(values)).all())


def _parse(batch: list[str], decimal: Decimal, cells: Cells) -> tuple[NDArray[Any], NDArray[np.bool_]]:
    """The numbers that are there, and for each cell whether it is missing."""
    joined = "".join(batch)
    if not _NOT_PLAIN.search(joined) and (decimal == "point" or "." not in joined):
        for kind in (int, float):
            with suppress(ValueError, OverflowError):
                return np.fromiter(map(kind, batch), kind, len(batch)), np.zeros(len(batch), bool)
    known = {}
    for cell in dict.fromkeys(batch):
        if (number := parse_number(cell, decimal)) is not None:
            known[cell] = number
        elif cell.lower() not in MISSING:
            raise NotANumberError(f"{cells.place(cell)}, which is no number with a decimal {decimal}")
    numbers = [known[cell] for cell in batch if cell in known]
    return np.array(numbers, None if numbers else int), np.array([cell not in known for cell in batch])
