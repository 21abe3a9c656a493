"""Numbers with white space between them."""

import re
from functools import partial

from .cells import Cells, NotANumberError, as_numbers, pack, padded_cell
from .numerals import MISSING, is_number, mostly_numbers
from .options import ReadOptions
from .parsed import Parsed, counted
from .pieces import line_at, words

_SAMPLE = 2**12  # characters
_MOST_TITLES = 3  # lines, comments and blank lines aside
_LONGEST = 20  # digits of a 64-bit integer


def look_like_numbers(text: str, options: ReadOptions) -> bool:
    """A run of digits, as of π, is text, even if it is wrapped into lines."""
    start = _start(text, options.skip)
    sample = text[start : start + _SAMPLE].split()
    if len(sample) < 2 or any(len(word) > _LONGEST and word.isdigit() for word in sample[:2]):
        return False
    titles = [line for line in text[:start].split("\n") if not line.startswith("#")]
    if not options.skip and len(" ".join(titles).split()) > len(sample):
        return False
    return mostly_numbers(sample)


def read_numbers(text: str, options: ReadOptions) -> Parsed:
    start = _start(text, options.skip)
    if options.skip and options.skip >= (last := line_at(text, start)):
        raise ValueError(f"it has only {counted(last, 'line')}; give a lower --skip")
    cells = Cells(pack(words(text[start:])), partial(_line_of, text, start), "point")
    if options.format is None and options.bins is None and (padded := padded_cell(cells)):
        raise ValueError(
            f"{cells.place(padded)}, so these may be groups of digits; give --format numbers or --format text"
        )
    try:
        parsed = as_numbers(cells, options)
    except NotANumberError as error:
        raise ValueError(
            f"{error}; correct it, pick a table's column with --column, or give --format text"
        ) from None
    skipped = sum(bool(line.strip()) for line in text[:start].split("\n"))
    return parsed.after(f"{counted(skipped, 'title line')} skipped") if skipped else parsed


def _start(text: str, skip: int | None) -> int:
    """Where the numbers start: after `skip` lines, or by default after comments and a title."""
    position = lines = titles = 0
    while lines != skip and (end := text.find("\n", position)) >= 0:
        sample = text[position : min(end, position + _SAMPLE)].split()
        if skip is None and sample and not sample[0].startswith("#"):
            titles += 1
            if titles > _MOST_TITLES or not _is_title(sample):
                break
        position, lines = end + 1, lines + 1
    return position


def _is_title(line: list[str]) -> bool:
    values = [is_number(word) or word.lower() in MISSING for word in line]
    return not values[0] and 2 * sum(values) <= len(values)


def _line_of(text: str, start: int, word: str) -> int:
    found = re.compile(rf"(?<!\S){re.escape(word)}(?!\S)").search(text, start)
    return line_at(text, found.start() if found else start)
