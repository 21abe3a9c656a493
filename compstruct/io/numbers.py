"""Numbers as people write them, missing values, and bins."""

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from decimal import Decimal
from itertools import filterfalse, islice
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .._util.checks import Codes
from .._util.units import plural
from .options import DecimalMark, Missing, ReadOptions
from .records import Parsed, quoted
from .tokens import interned

MISSING = frozenset({"", "na", "n/a", "#n/a", "nan", "null", "none"})
"""The words, in lower case, that stand for a missing value among numbers."""

MISSING_REMEDY = "give --missing skip to drop missing values, or --missing keep to make them a symbol"

_UNITS = "$€£¥%"

_SIGNS = _UNITS + " \xa0\u202f"
_GROUPS = "' \xa0\u202f\u2019"
_MARKS: dict[DecimalMark, tuple[str, str]] = {"point": (".", ","), "comma": (",", ".")}
_ASCII = {ord("−"): ord("-")} | {code + 0xFEE0: code for code in b"+,-.0123456789"}  # from full width
_NEGATIVE = re.compile(r"-(.+)|(.+)-|\((.+)\)")  # the last two are accountants'
_LONGEST = 400  # characters; no float has more, and int() refuses thousands

_NOT_PLAIN = re.compile(r"[^0-9.eE+-]")
_PADDED = re.compile(r"\r0\d+\r")
_CODE = re.compile(r"\r(?:0\d+|\d\d+[eE]\d+)\r")  # programs write no number as 007 or 10E1
_BARE_EXPONENT = re.compile(r"\r\d+[eE]\d+\r")


def _numeral(mark: str, group: str) -> re.Pattern[str]:
    whole = rf"\d+|[1-9]\d{{0,2}}(?:[{group}{_GROUPS}]\d{{3}})+"
    return re.compile(rf"[+-]?(?:(?:{whole})(?:[{mark}]\d*)?|[{mark}]\d+)(?:[eE][+-]?\d+)?", re.ASCII)


_NUMERALS = {decimal: _numeral(*marks) for decimal, marks in _MARKS.items()}
_PLAIN = {decimal: str.maketrans(mark, ".", group + _GROUPS) for decimal, (mark, group) in _MARKS.items()}


def parse_number(cell: str, decimal: DecimalMark) -> int | float | None:
    """The cell's value, if it is a number. Thousands may be grouped, and currency or % is ignored."""
    if (plain := _plain(cell, decimal)) is None:
        return None
    return int(plain) if plain.lstrip("+-").isdigit() and abs(float(plain)) < 2**62 else float(plain)


def _exact_spelling(cell: str, decimal: DecimalMark) -> str | None:
    """One text for all spellings of a number, with every digit kept."""
    if (plain := _plain(cell, decimal)) is None:
        return None
    if abs(int(plain.lower().partition("e")[2] or 0)) > _LONGEST:
        return plain  # too long to write out
    digits = f"{Decimal(plain) or 0:f}"
    return digits.rstrip("0").rstrip(".") if "." in digits else digits


def _plain(cell: str, decimal: DecimalMark) -> str | None:
    """The number as Python writes it."""
    bare = cell.translate(_ASCII).strip(_SIGNS)
    if negative := _NEGATIVE.fullmatch(bare):
        bare = "-" + "".join(negative.groups("")).strip(_SIGNS)
    if bare.lower() in ("inf", "-inf"):
        return bare
    if len(bare) > _LONGEST or not _NUMERALS[decimal].fullmatch(bare):
        return None
    return bare.translate(_PLAIN[decimal])


def is_number(cell: str) -> bool:
    return parse_number(cell, "point") is not None or parse_number(cell, "comma") is not None


def mostly_numbers(cells: Iterable[str]) -> bool:
    """Whether nine in ten values are numbers. A stray word among them is a fault, not a sign of text."""
    values = [cell for cell in cells if cell.lower() not in MISSING]
    words = islice(filterfalse(is_number, values), len(values) // 10, None)
    return bool(values) and next(words, None) is None


def _infer_decimal(batches: Iterable[list[str]]) -> tuple[DecimalMark | None, str | None]:
    """The decimal mark, by the first cell that can have only one; or else a cell in doubt, like 1,234."""
    doubtful = None
    for batch in batches:
        for cell in dict.fromkeys(batch):
            point, comma = parse_number(cell, "point"), parse_number(cell, "comma")
            if (point is None) != (comma is None):
                return "point" if comma is None else "comma", None
            if point is None and cell.lower() not in MISSING:
                return None, None  # these are not all numbers, whatever the mark
            if point != comma:
                doubtful = doubtful or cell
    return None, doubtful


def symbols_of_numbers(values: NDArray[Any], gaps: NDArray[np.bool_], options: ReadOptions) -> Parsed:
    """Integers or bins from numbers. `gaps` is true where one is missing, and `values` holds the others."""
    if not values.size:
        raise ValueError("it holds no values; check the file")
    if options.bins is None:
        parsed = Parsed(_integers(values), "value")
    else:
        bins, used = _binned(values, options.bins)
        fewer = f" of the {options.bins:,} asked for" * (used < options.bins)
        parsed = Parsed(bins, "bin", (plural(used, "bin") + fewer,))
    if options.missing is None or not gaps.any():
        return parsed
    if options.missing == "keep":
        symbols = np.full(len(gaps), None)
        symbols[~gaps] = parsed.sequence
        parsed = parsed._replace(sequence=symbols.tolist())
    return parsed.after(_missing_note(int(gaps.sum()), options.missing))


def _missing_note(count: int, missing: Missing) -> str:
    return f"{plural(count, 'missing value')} {'kept as a symbol' if missing == 'keep' else 'skipped'}"


def _integers(values: NDArray[Any]) -> NDArray[Any]:
    if values.dtype.kind != "f":
        return values
    whole = (values == np.rint(values)) & (np.abs(values) < np.float64(2**63))
    if not whole.all():
        raise ValueError(
            f"it holds numbers that are not integers, such as {values[whole.argmin()]:g}; "
            "group them with --bins"
        )
    return values.astype(np.int64)


def _binned(values: NDArray[Any], bins: int) -> tuple[Codes, int]:
    """Each value's bin, from 0 up, and the number of bins used. They are as equally full as ties allow."""
    ordered = np.sort(values)
    if np.count_nonzero(rises := ordered[1:] != ordered[:-1]) < bins:
        floors = ordered[1:][rises]  # each value gets a bin of its own
    else:
        # A run of equal values that straddles a cut goes to the side that holds most of it.
        cuts = np.arange(1, bins) * len(ordered) // bins
        starts, stops = (np.searchsorted(ordered, ordered[cuts], side) for side in ("left", "right"))
        nearest = np.where(
            ((cuts - starts <= stops - cuts) & (starts > 0)) | (stops == len(ordered)), starts, stops
        )
        floors = ordered[np.unique(nearest)]
    del ordered
    return np.searchsorted(floors, values, "right").astype(np.int32), len(floors) + 1


class Cells(NamedTuple):
    """The cells of one column, or the words of a file of numbers, before they are parsed."""

    packed: list[str]
    """The cells in batches, as `pack` joins them."""
    where: Callable[[str], str]
    """Where a cell first has this text, such as "line 3"."""
    usual_decimal: DecimalMark | None
    """What 1.234 means if no other cell tells; None where both are usual."""

    def batches(self) -> Iterator[list[str]]:
        return (batch.split("\r") for batch in self.packed)

    def with_marks(self) -> Iterator[list[str]]:
        """The batches that hold a point or a comma."""
        return (batch.split("\r") for batch in self.packed if "." in batch or "," in batch)

    def place(self, cell: str) -> str:
        return f"{self.where(cell)} holds {quoted(cell) if cell else 'no value'}"


class NotANumberError(ValueError):
    """A cell is no number. The message says where, and the caller adds the remedy."""


def pack(batches: Iterable[list[str]]) -> list[str]:
    """Join each batch into one string, to save memory. Decoded text holds no CR, so CR separates cells."""
    return ["\r".join(batch) for batch in batches if batch]


def as_numbers(cells: Cells, options: ReadOptions) -> Parsed:
    """The cells as integers or bins, so that the spelling of a number does not matter."""
    if not cells.packed:
        raise ValueError("it holds no values; check the file, and --skip if you gave it")
    notes = _unit_notes(cells)
    decimal, doubtful = (options.decimal, None) if options.decimal else _infer_decimal(cells.with_marks())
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
    """The cells as strings, compared by their spelling."""
    tokens = interned(cells.batches())
    if not (empty := tokens.count("")):
        return Parsed(tokens, "value")
    if options.missing is None:
        raise ValueError(f"{cells.place('')}; {MISSING_REMEDY}")
    kept = tokens if options.missing == "keep" else list(filter(None, tokens))
    return Parsed(kept, "value", (_missing_note(empty, options.missing),))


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
        units = [unit for unit in _UNITS if unit in batch and unit not in seen]
        for cell in batch.split("\r") if units else ():
            for unit in units:
                if unit in cell and unit not in seen:
                    if not is_number(cell):
                        return []  # parsing reports it
                    if other := next((known for known in seen.values() if known != cell), None):
                        raise NotANumberError(f"{cells.place(cell)}, in another unit than {quoted(other)}")
                    seen[unit] = cell
    return [f"{unit} signs ignored" for unit in seen]


def _spelled_alike(cells: Cells, decimal: DecimalMark) -> Cells:
    """The cells rewritten so that equal numbers are equal text, and missing values are empty."""

    def respelled(batch: list[str]) -> list[str]:
        known = {cell: _exact_spelling(cell, decimal) or "" for cell in set(batch)}
        return [known[cell] for cell in batch]

    return cells._replace(packed=pack(map(respelled, cells.batches())))


def _beyond_floats(values: NDArray[Any]) -> bool:
    """Whether these are integers, such as hashes, so long that floats would merge some."""
    return bool(values.size and np.abs(values).max() >= 2**53 and (values == np.rint(values)).all())


def _parse(batch: list[str], decimal: DecimalMark, cells: Cells) -> tuple[NDArray[Any], NDArray[np.bool_]]:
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
