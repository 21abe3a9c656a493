"""Numbers as people and spreadsheets write them."""

import decimal as exact
import re
from collections.abc import Iterable

from .options import Decimal

MISSING = frozenset({"", "na", "n/a", "#n/a", "nan", "null", "none"})
"""In lower case: what stands for no value, among numbers."""

UNITS = "$€£¥%"

_SIGNS = UNITS + " \xa0\u202f"
_GROUPS = "' \xa0\u202f\u2019"
_MARKS: dict[Decimal, tuple[str, str]] = {"point": (".", ","), "comma": (",", ".")}
_ASCII = {ord("−"): ord("-")} | {code + 0xFEE0: code for code in b"+,-.0123456789"}  # from full width
_NEGATIVE = re.compile(r"-(.+)|(.+)-|\((.+)\)")  # the last two are accountants'
_LEAST_SHARE = 0.9
_LONGEST = 400  # characters; no float has more, and int() refuses thousands


def _numeral(mark: str, group: str) -> re.Pattern[str]:
    whole = rf"\d+|[1-9]\d{{0,2}}(?:[{group}{_GROUPS}]\d{{3}})+"
    return re.compile(rf"[+-]?(?:(?:{whole})(?:[{mark}]\d*)?|[{mark}]\d+)(?:[eE][+-]?\d+)?", re.ASCII)


_NUMERALS = {decimal: _numeral(*marks) for decimal, marks in _MARKS.items()}
_PLAIN = {decimal: str.maketrans(mark, ".", group + _GROUPS) for decimal, (mark, group) in _MARKS.items()}


def parse_number(cell: str, decimal: Decimal) -> int | float | None:
    """The cell's value, if it is a number. Thousands may be grouped, and currency or % is ignored."""
    if (plain := _plain(cell, decimal)) is None:
        return None
    return int(plain) if plain.lstrip("+-").isdigit() and abs(float(plain)) < 2**62 else float(plain)


def exact_spelling(cell: str, decimal: Decimal) -> str | None:
    """One text for all spellings of a number, with every digit kept."""
    if (plain := _plain(cell, decimal)) is None:
        return None
    if abs(int(plain.lower().partition("e")[2] or 0)) > _LONGEST:
        return plain  # too long to write out
    digits = f"{exact.Decimal(plain) or 0:f}"
    return digits.rstrip("0").rstrip(".") if "." in digits else digits


def _plain(cell: str, decimal: Decimal) -> str | None:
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
    """Missing values aside. A stray word among numbers is a fault to report, and no sign of text."""
    numbers = [is_number(cell) for cell in cells if cell.lower() not in MISSING]
    return bool(numbers) and sum(numbers) >= _LEAST_SHARE * len(numbers)


def infer_decimal(batches: Iterable[list[str]]) -> tuple[Decimal | None, str | None]:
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
