"""A file that is one list of numbers: between spaces, commas or semicolons, and perhaps in brackets."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from .._util.units import plural
from .numbers import MISSING, Cells, NotANumberError, as_numbers, is_number, mostly_numbers, pack, padded_cell
from .options import ReadOptions
from .records import Parsed
from .tokens import line_at, lines, pieces

_SAMPLE = 2**12  # characters
_MOST_TITLES = 3  # lines, comments and blank lines aside
_LONGEST_WORD = 20  # digits of a 64-bit integer
_SEPARATORS = [" ", ";", "|", ", ", ","]  # the first that cuts the text into numbers is taken
_PUNCTUATION = r'\s,;|"()\[\]{}'
_WORD = re.compile(rf"[^{_PUNCTUATION}]+")
# As programs print a list: [1, 2], (1, 2), c(1, 2), or ids = tensor([[1, 2]], device='cuda:0').
_OPENING = re.compile(r"\s*+(?:\w++ *+(?:=|<-) *+)?(?:[\w.]*+\()?[\[{]*+")
_SCALAR = re.compile(r"np\.(?:u?int|float)\d\d?\(([^()]*)\)")  # as in [np.int64(1), np.int64(2)]
_CLOSING = re.compile(r"[\]})]++(?:,\s*+\w++=.*)?[,;]?\s*+")


class _Layout(NamedTuple):
    titles: str
    """The lines above the numbers."""
    body: str
    """The numbers, without the brackets around them."""
    separator: str | None
    """None if these are no numbers."""


def look_like_numbers(text: str, options: ReadOptions) -> bool:
    """Whether this is a list of numbers. A run of digits, as of π, is text even if it is wrapped."""
    titles, body, separator = _layout(text, options)
    sample = _WORD.findall(body[:_SAMPLE])
    if any(len(word) > _LONGEST_WORD and word.isdigit() for word in sample[:2]):
        return False
    prose = [line for line in titles.split("\n") if not line.startswith("#")]
    if not options.skip and len(" ".join(prose).split()) > len(sample):
        return False
    return separator is not None or (len(sample) > 3 and mostly_numbers(sample))


def is_one_row(text: str, options: ReadOptions) -> bool:
    """Whether the text is one row or one bracket of numbers, with no row of names above it."""
    if options.column is not None or options.unit is not None:
        return False
    titles, body, separator = _layout(text, options)
    if separator is None or len(titles) + len(body) < len(text):  # brackets were taken off
        return separator is not None
    rows = body.strip(f" \t\n{separator}")
    if "\n" in rows or len(_WORD.findall(rows[:_SAMPLE])) < 3:
        return False
    names = titles.rstrip().rpartition("\n")[2].rstrip(separator)
    return separator == " " or names.count(separator) < rows.count(separator)


def read_numbers(text: str, options: ReadOptions) -> Parsed:
    titles, body, separator = _layout(text, options)
    above = titles.count("\n")
    if options.skip and options.skip > above:
        raise ValueError(f"it has only {plural(above + 1, 'line')}; give a lower --skip")
    if separator is None and _opening(body):
        raise ValueError(
            "its numbers stand in several brackets, or in one that is not closed; save one list, "
            "a CSV table, or JSON Lines with a list on each line"
        )

    def where(cell: str) -> str:
        word = rf"(?<![^{_PUNCTUATION}]){re.escape(cell)}(?![^{_PUNCTUATION}])"
        found = re.search(word if cell else r'[,;|][ "]*+[,;|]', body)
        return f"line {above + line_at(body, found.start() if found else 0):,}"

    cells = Cells(pack(_split(body, separator or " ")), where, None if separator == ";" else "point")
    if options.format is None and options.bins is None and (padded := padded_cell(cells)):
        raise ValueError(
            f"{cells.place(padded)}, so these may be groups of digits; give --format numbers or --format text"
        )
    try:
        parsed = as_numbers(cells, options)
    except NotANumberError as error:
        raise ValueError(f"{error}; correct it, or if these are not numbers, give --format text") from None
    skipped = sum(bool(line.strip(" \t,;")) for line in titles.split("\n"))
    return parsed.after(f"{plural(skipped, 'title line')} skipped") if skipped else parsed


def _layout(text: str, options: ReadOptions) -> _Layout:
    start = _start(text, options.skip)
    body = text[start:]
    body = _unbracketed(_SCALAR.sub(r"\1", body) if _SCALAR.search(body[:40]) else body)
    sample = body[:_SAMPLE]
    for separator in _SEPARATORS:
        cells = [cell for batch in _split(sample, separator) for cell in batch]
        if any(cell.endswith((",", ";", "|") if separator == " " else ",") for cell in cells):
            continue  # "1," would pass for a number with a decimal comma
        if len(cells) > 1 and mostly_numbers(cells[: -1 if len(body) > _SAMPLE else None]):
            return _Layout(text[:start], body, separator)
    return _Layout(text[:start], body, None)


def _opening(text: str) -> str:
    """The start of a printed list, up to its first number; or "" if the text is none."""
    found = _OPENING.match(text)
    return found[0] if found and found[0].endswith(("[", "(", "{")) else ""


def _unbracketed(text: str) -> str:
    if not (opening := _opening(text)):
        return text
    stop = re.search(r"[\]})]", text)
    if not stop or not _CLOSING.fullmatch(text, stop.start()):
        return text
    return "\n" * opening.count("\n") + text[len(opening) : stop.start()]


def _split(body: str, separator: str) -> Iterator[list[str]]:
    """The cells in batches. A line's end separates them too, and separators before it are ignored."""
    if separator == " ":
        yield from (piece.split() for piece in pieces(body))
        return
    for batch in lines(body):
        joined = separator.join(filter(None, (line.rstrip(" \t" + separator) for line in batch)))
        for piece in pieces(joined, re.compile(re.escape(separator))) if joined else ():
            yield [cell.strip(' \t"') for cell in piece.split(separator)]


def _start(text: str, skip: int | None) -> int:
    """Where the numbers start: after `skip` lines, or by default after comments and a title."""
    position = count = titles = 0
    while count != skip and (end := text.find("\n", position)) >= 0:
        line = text[position : min(end, position + _SAMPLE)].strip()
        if skip is None and line.strip(",;") and not line.startswith("#"):
            titles += 1
            if titles > _MOST_TITLES or not _is_title(line):
                break
        position, count = end + 1, count + 1
    return position


def _is_title(line: str) -> bool:
    """Whether it starts with a word, and no more than half of it is numbers."""
    if _opening(line) == line:
        return False
    for words in line.split(), _WORD.findall(line) or [line]:
        values = [is_number(word) or word.lower() in MISSING for word in words]
        if values[0] or 2 * sum(values) > len(values):
            return False
    return True
