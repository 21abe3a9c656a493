"""Numbers as people write them and as programs print lists of them; missing values; and bins."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from decimal import Decimal
from itertools import chain, compress, filterfalse, islice
from typing import Any, NamedTuple, NoReturn

import numpy as np
from numpy.typing import NDArray

from .._util.checks import Codes
from .._util.units import plural
from .options import DecimalMark, Missing, ReadOptions
from .records import Parsed, quoted
from .tokens import interned, lines, pieces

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
_INTEGER = re.compile(rf"0|-?[1-9][0-9]{{0,{_LONGEST - 2}}}")
_CODE = re.compile(r"\r(0\d+|\d+[eE]\d+)\r")  # programs write no number as 007 or 10E1

_SAMPLE = 2**12  # characters
_MOST_TITLES = 3  # lines, comments and blank lines aside
_LONGEST_WORD = 20  # digits of a 64-bit integer
_SEPARATORS = [" ", ";", "|", ", ", ","]  # the first that cuts a list into numbers is taken
_PUNCTUATION = r'\s,;|"()\[\]{}'
_WORD = re.compile(rf"[^{_PUNCTUATION}]+")
_COMMENT_OR_BLANK = re.compile(r"[ \t,;]*+(?:#.*)?")
# As programs print a list: [1, 2], (1, 2), c(1, 2), or ids = tensor([[1, 2]], device='cuda:0').
_OPENING = re.compile(r"\s*+(?:\w++ *+(?:=|<-) *+)?(?:[\w.]*+\([\[{]*+|[\[{]++)")
_SCALAR = re.compile(r"np\.(?:u?int|float)\d\d?\(([^()]*)\)")  # as in [np.int64(1), np.int64(2)]
_BRACKETED = re.compile(rf"({_OPENING.pattern})([^\]}})]*+)[\]}})]++(?:,\s*+\w++=.*)?[,;]?\s*+")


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


def _whole_number(cell: str, decimal: DecimalMark) -> int | None:
    """The cell's value with every digit kept, if it is a whole number."""
    plain = _plain(cell, decimal)
    if plain is None or "inf" in plain.lower() or abs(int(plain.lower().partition("e")[2] or 0)) > _LONGEST:
        return None
    return whole if (whole := int(value := Decimal(plain))) == value else None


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

    def first_code(self) -> str | None:
        """The first cell like 007 or 10E1, whose spelling may count."""
        return next((found[1] for batch in self.packed if (found := _CODE.search(f"\r{batch}\r"))), None)

    def units(self) -> list[str]:
        return [unit for unit in _UNITS if any(unit in batch for batch in self.packed)]

    def refuse_gap(self, index: int) -> NoReturn:
        cell = next(islice(chain.from_iterable(self.batches()), index, None))
        raise ValueError(f"{self.place(cell)}; {MISSING_REMEDY}")

    def place(self, cell: str) -> str:
        return f"{self.where(cell)} holds {quoted(cell) if cell else 'no value'}"


class NotANumberError(ValueError):
    """A cell is no number. The message says where, and the caller adds the remedy."""


def pack(batches: Iterable[list[str]]) -> list[str]:
    """Join each batch into one string, to save memory. Decoded text holds no CR, so CR separates cells."""
    return ["\r".join(batch) for batch in batches if batch]


def as_symbols(cells: Cells, options: ReadOptions) -> Parsed:
    """A column as numbers, or cell by cell if some are no numbers or may be codes."""
    try:
        if options.bins is not None or (code := cells.first_code()) is None:
            return as_numbers(cells, options)
        reason = f"{cells.place(code)}, which may be a code"
    except NotANumberError as error:
        if options.bins is not None:
            raise ValueError(f"{error}; correct it, or leave out --bins") from None
        reason = str(error)
    # A whole number is the symbol that it would be in a column of numbers, so that files agree.
    distinct = set(chain.from_iterable(cells.batches()))
    symbols: dict[str, int | None] = {"": None} | {c: int(c) for c in filter(_INTEGER.fullmatch, distinct)}
    if not mostly_numbers(next(cells.batches())[:200]):
        return _as_tokens(cells, symbols, options)
    mark = options.decimal or cells.usual_decimal or "comma"
    others = [cell for cell in distinct - symbols.keys() if not _CODE.match(f"\r{cell}\r")]
    wholes = {cell: _whole_number(cell, mark) for cell in others} if len(cells.units()) < 2 else {}
    spellings = Counter([*wholes.values(), *symbols.values()])  # two of them may be codes, as 250 and 250.0
    symbols |= {cell: whole for cell, whole in wholes.items() if whole is not None and spellings[whole] == 1}
    symbols |= {cell: None for cell in others if cell.lower() in MISSING}
    return _as_tokens(cells, symbols, options).after(f"some cells compared as text, since {reason}")


def as_events(cells: Cells, cases: Cells, options: ReadOptions) -> Parsed:
    """A column as `as_symbols` gives it, with the case of each symbol."""
    names = interned(cases.batches())
    if "" in names and options.missing is None:
        raise ValueError(f"{cases.place('')} for its case; {MISSING_REMEDY}")
    if options.missing != "skip":
        return as_symbols(cells, options)._replace(cases=names)
    parsed = as_symbols(cells, replace(options, missing="keep"))
    kept = [name != "" and event is not None for name, event in zip(names, parsed.sequence, strict=True)]
    notes = [note for note in parsed.notes if not note.endswith("kept as a symbol")]
    notes += [_missing_note(kept.count(False), "skip")] * (not all(kept))
    return Parsed(
        np.array(parsed.sequence, object)[kept].tolist(),
        parsed.unit,
        tuple(notes),
        cases=list(compress(names, kept)),
    )


def as_numbers(cells: Cells, options: ReadOptions) -> Parsed:
    """The cells as integers or bins, so that the spelling of a number does not matter."""
    if not cells.packed:
        raise ValueError("it holds no values; check the file, and --skip if you gave it")
    marked = (batch.split("\r") for batch in cells.packed if "." in batch or "," in batch)
    decimal, doubtful = (options.decimal, None) if options.decimal else _infer_decimal(marked)
    parts = (_parse(batch, decimal or "point", cells) for batch in cells.batches())
    values, gaps = map(np.concatenate, zip(*parts, strict=True))
    if len(units := cells.units()) > 1:  # one currency or percent sign can be ignored, but $5 is not €5
        raise NotANumberError(f"its numbers have different units, {' and '.join(units)}")
    if doubtful is not None and ("," in doubtful or cells.usual_decimal is None):
        raise ValueError(
            f"{cells.place(doubtful)}, which may be a fraction or thousands; "
            "give --decimal point or --decimal comma"
        )
    if options.missing is None and gaps.any():
        cells.refuse_gap(int(gaps.argmax()))
    if options.bins is None and values.dtype.kind == "f" and _beyond_floats(values):
        exact = {cell: _whole_number(cell, decimal or "point") for batch in cells.batches() for cell in batch}
        known = {cell: whole for cell, whole in exact.items() if whole is not None or cell.lower() in MISSING}
        parsed = _as_tokens(cells, known, options)
    else:
        parsed = symbols_of_numbers(values, gaps, options)
    return parsed.after(
        *(f"{unit} signs ignored" for unit in units), *["decimal commas"] * (decimal == "comma")
    )


def _as_tokens(cells: Cells, symbols: dict[str, int | None], options: ReadOptions) -> Parsed:
    """Each cell as its entry in `symbols`, or else as its text. None stands for a missing value."""
    tokens = [symbols.get(cell, cell) for cell in interned(cells.batches())]
    if not (absent := tokens.count(None)):
        return Parsed(tokens, "value")
    if options.missing is None:
        cells.refuse_gap(tokens.index(None))
    kept = tokens if options.missing == "keep" else [token for token in tokens if token is not None]
    return Parsed(kept, "value", (_missing_note(absent, options.missing),))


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


class NumberList(NamedTuple):
    """A text taken as one list of numbers."""

    above: list[str]
    """The comments and titles above the numbers."""
    body: str
    """The numbers, without the brackets around them."""
    separator: str | None
    """None if no separator cuts the body into numbers."""
    is_bracketed: bool
    titles: list[str]
    """The lines above that are no comments, and that --skip did not pass over."""

    @classmethod
    def of(cls, text: str, skip: int | None) -> "NumberList":
        """The list after `skip` lines, or by default after comments and a title."""
        above: list[str] = []
        titles: list[str] = []
        start = 0
        while len(above) != skip and (end := text.find("\n", start)) >= 0:
            line = text[start : min(end, start + _SAMPLE)]
            if skip is None and not _COMMENT_OR_BLANK.fullmatch(line):
                if len(titles) == _MOST_TITLES or not _is_title(line):
                    break
                titles.append(line)
            above.append(line)
            start = end + 1
        body = _SCALAR.sub(r"\1", text[start:]) if _SCALAR.search(text, start, start + 40) else text[start:]
        if bracketed := _BRACKETED.fullmatch(body):
            body = "\n" * bracketed[1].count("\n") + bracketed[2]
        for separator in _SEPARATORS:
            cells = [cell for batch in _split(body[:_SAMPLE], separator) for cell in batch]
            if any(cell.endswith((",", ";", "|") if separator == " " else ",") for cell in cells):
                continue  # "1," would pass for a number with a decimal comma
            if len(cells) > 1 and mostly_numbers(cells[: -1 if len(body) > _SAMPLE else None]):
                return cls(above, body, separator, bool(bracketed), titles)
        return cls(above, body, None, bool(bracketed), titles)

    @property
    def is_plausible(self) -> bool:
        """Whether these are numbers, under fewer words of title. A run of digits, as of π, is text."""
        words = _WORD.findall(self.body[:_SAMPLE])
        if any(len(word) > _LONGEST_WORD and word.isdigit() for word in words[:2]):
            return False
        numbers = self.separator is not None or (len(words) > 3 and mostly_numbers(words))
        return numbers and len(" ".join(self.titles).split()) <= len(words)

    @property
    def is_one_row(self) -> bool:
        """Whether this is one row or one bracket of numbers, with no row of names above it."""
        if self.separator is None or not self.is_plausible:
            return False
        row = self.body.strip(f" \t\n{self.separator}")
        names = max((len(_WORD.findall(line)) for line in self.titles), default=0)
        return self.is_bracketed or ("\n" not in row and len(_WORD.findall(row[:_SAMPLE])) > max(2, names))


def read_numbers(text: str, options: ReadOptions) -> Parsed:
    above, body, separator, *_ = NumberList.of(text, options.skip)
    if options.skip and options.skip > len(above):
        raise ValueError(f"it has only {plural(len(above) + 1, 'line')}; give a lower --skip")
    if separator is None and _OPENING.match(body):
        raise ValueError(
            "its numbers stand in several brackets, or in one that is not closed; save one list, "
            "a CSV table, or JSON Lines with a list on each line"
        )

    def where(cell: str) -> str:
        word = rf"(?<![^{_PUNCTUATION}]){re.escape(cell)}(?![^{_PUNCTUATION}])"
        found = re.search(word if cell else r'[,;|][ "]*+[,;|]', body)
        line = len(above) + 1 + body.count("\n", 0, found.start() if found else 0)
        return f"line {line:,}"

    cells = Cells(pack(_split(body, separator or " ")), where, None if separator == ";" else "point")
    if options.format is None and options.bins is None and (code := cells.first_code()) and code[0] == "0":
        raise ValueError(
            f"{cells.place(code)}, so these may be groups of digits; give --format numbers or --format text"
        )
    try:
        parsed = as_numbers(cells, options)
    except NotANumberError as error:
        raise ValueError(f"{error}; correct it, or if these are not numbers, give --format text") from None
    skipped = sum(bool(line.strip(" \t,;")) for line in above)
    return parsed.after(f"{plural(skipped, 'title line')} skipped") if skipped else parsed


def _split(body: str, separator: str) -> Iterator[list[str]]:
    """The cells in batches. A line's end separates them too, and separators before it are ignored."""
    if separator == " ":
        yield from (piece.split() for piece in pieces(body))
        return
    for batch in lines(body):
        joined = separator.join(filter(None, (line.rstrip(" \t" + separator) for line in batch)))
        for piece in pieces(joined, re.compile(re.escape(separator))) if joined else ():
            yield [cell.strip(' \t"') for cell in piece.split(separator)]


def _is_title(line: str) -> bool:
    """Whether it starts with a word, and no more than half of it is numbers."""
    values = [is_number(word) or word.lower() in MISSING for word in _WORD.findall(line) or [line]]
    return not (_OPENING.fullmatch(line) or values[0] or 2 * sum(values) > len(values))
