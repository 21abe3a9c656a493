"""Results as CSV and bedGraph."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import TypeAlias

from ..io.records import Record
from .json import STATISTICS, Fields, result_fields
from .results import Result, Track

Cell: TypeAlias = str | int | float | None
Row: TypeAlias = dict[tuple[int, str], Cell]
"""Cells by level and name. A cell that belongs to no level has level 0."""

_READING = ("source", "name", "format", "unit", "encoding")
_NUMBERS = ("score", "model_bits", "data_bits")

_REGION = re.compile(r"(?:.*::)?(.+):(\d[\d,]{0,14})-(\d[\d,]{0,14})(?:\([+.]?\))?")
_MONTH = (
    r"jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?"
    r"|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?"
)
# An apostrophe gets another, so that dropping the first one always gives the text back.
_FORMULA = re.compile(r"\s*[=+\-@#'\uff1d\uff0b\uff0d\uff20]|[\t\r\n]")
_VALUE = re.compile(
    rf"(?=.*\d)(?:[\d\s.,:/+%$€£¥()-]|(?<=[\d.])[etz]|[ap]m|{_MONTH})+|\s*(?:true|false)\s*", re.I
)


def csv_line(cells: Iterable[Cell]) -> str:
    """Text is always quoted, since a spreadsheet may also split at semicolons or tabs."""
    return ",".join(
        "" if cell is None else _text(cell) if isinstance(cell, str) else repr(cell) for cell in cells
    )


def _text(text: str) -> str:
    """Quotes do not stop a formula, or 007 becoming 7 and MARCH1 a date. An apostrophe in front does."""
    if _FORMULA.match(text) or _VALUE.fullmatch(text):
        text = "'" + text
    return '"' + text.replace('"', '""') + '"'


def result_rows(result: Result) -> Iterator[Row]:
    """One row, or one for each window."""
    fields = result_fields(result)
    reading = {name: fields[name] for name in _READING} | {"notes": "; ".join(fields["notes"]) or None}
    for own in fields.get("windows", [fields]):
        place = {name: own[name] for name in ("start", "stop", "size") if name in own}
        how = {name: fields[name] for name in ("coder", "method")}
        general = reading | place | how | {name: own[name] for name in _NUMBERS}
        yield _row(general, own["levels"], fields)


def csv_lines(rows: Sequence[Row], *, header: bool = True) -> Iterator[str]:
    """A shorter input has fewer levels, and leaves the last columns empty."""
    columns = sorted(dict.fromkeys(key for row in rows for key in row), key=lambda key: key[0])
    if header and rows:
        yield ",".join(f"{name}_{level}" if level else name for level, name in columns)
    for row in rows:
        yield csv_line(map(row.get, columns))


def _row(general: Fields, levels: list[float], fields: Fields) -> Row:
    per_level = {"width": fields["level_widths"], "level": levels}
    if null := fields.get("null"):
        general |= {name: null[name] for name in ("surrogates", "k", "seed", "score_excess", "score_p_value")}
        per_level |= {"excess": null["excess"], "p_value": null["p_values"]}
    if spread := fields.get("sd"):
        general["score_sd"] = spread["score"]
    for varied, own in fields.get("robustness", {}).items():
        general |= {f"{varied}_{name}": own[name] for name in STATISTICS}
    row: Row = {(0, name): value for name, value in general.items()}
    for name, values in per_level.items():
        row |= {(level, name): value for level, value in enumerate(values, start=1)}
    return row


def track_line(name: str) -> str:
    return 'track type=bedGraph name="{}"'.format(re.sub(r'["\s]', " ", name))


def region(record: Record) -> tuple[str, range]:
    """The chromosome, as a word that no reader takes for a header line, and the record's positions on it.

    An excerpt is named as chr2:5001-7048. Its length shows whether that counts from 1, as samtools does,
    or from 0, as bedtools does.
    """
    name, length, start = record.name, len(record.sequence), 0
    if found := _REGION.fullmatch(name):
        first, last = (int(number.replace(",", "")) for number in (found[2], found[3]))
        if last >= length and last - length in (first, first - 1):
            name, start = found[1], last - length
    return re.sub(r"\s|^(?=#|track|browser)", "_", name), range(start, start + length)


def intervals(track: Track) -> Iterator[tuple[str, str, str, str]]:
    """The rows of a bedGraph. Where windows overlap, a position takes the score of the nearest one."""
    found, (name, place) = track.windows, region(track.record)
    starts, stops = found.starts + place.start, found.stops + place.start
    overlaps = starts[1:] < stops[:-1]
    starts[1:][overlaps] = stops[:-1][overlaps] = (starts[1:] + stops[:-1])[overlaps] // 2
    for start, stop, score in zip(starts.tolist(), stops.tolist(), found.score.tolist(), strict=True):
        yield name, str(start), str(stop), f"{score:.6g}"
