"""JSON and JSON Lines: an array of symbols, or one field of each record."""

import json
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice
from types import UnionType
from typing import Any

from .numbers import Cells, NotANumberError, as_events, as_numbers, as_symbols, pack
from .options import ReadOptions
from .records import Named, Parsed, quoted
from .tables import column_index
from .text import composed, normalized
from .tokens import interned, lines, split_text

LINE_SUFFIXES = frozenset({".jsonl", ".ndjson"})
SUFFIXES = LINE_SUFFIXES | {".json"}

MOST_CHARACTERS = 64 * 2**20  # of one value, which takes up to thirty times its size once it is parsed
_SAMPLE = 100  # records in which the fields' names are sought
_STRING = r'"(?:[^"\\\n]|\\.)*+"'
_OPENING = re.compile(rf"[\s\[]*+\{{\s*+{_STRING}\s*+:|\s*+\[[\s\[]*+{_STRING}\s*+[,\]]")
_ROWS = re.compile(r"\s*+\[\s*+\[\s*+[-\d.]++\s*+,|\s*+\[\s*+[-\d.]++\s*+,[^\]\n]*+\]\s*\n\s*+\[")
_FIRST_LINE = re.compile(r"\s*+(.++)\s++\S")


def looks_like_json(text: str) -> bool:
    """Whether it opens as JSON does. One flat array of numbers is left to the reader of numbers."""
    return bool(_OPENING.match(text) or _ROWS.match(text))


def has_a_value_per_line(text: str, suffix: str) -> bool:
    """Whether this is JSON Lines. A file so named may instead hold one value, spread over its lines."""
    first = _FIRST_LINE.match(text)
    with suppress(ValueError):
        if first:
            parse_json(first[1])
            return True
    return suffix in LINE_SUFFIXES and not re.match(r"\s*(?:\[|\{ *\n)", text)


def read_json(text: str, options: ReadOptions, *, per_line: bool) -> Iterator[Named]:
    """Records that are named by their line or their place in an array, or one sequence without a name."""
    value = None if per_line else parse_json(text)
    if options.group is not None or options.format == "table":
        rows = _line_values(text) if per_line else enumerate(value if isinstance(value, list) else [value], 1)
        return iter([(None, _events(dict(rows), "line" if per_line else "item", options))])
    if per_line:
        return _records(_line_values(text), options)
    notes, column = list[str](), options.column
    if isinstance(value, dict):
        name = _field_name([value], column)
        value, notes, column = value[name], [f"field {quoted(name)}"], None
    value = _unwrapped(value)
    if isinstance(value, list) and value and all(isinstance(item, list) for item in value):
        if notes or len(widths := set(map(len, value))) > 1 or (options.unit and column is None):
            return _records(enumerate(value, 1), options)
        if column is None:
            raise ValueError(
                f"its {len(value):,} arrays are of equal length, so they may be a table's rows; pick a "
                "column with --column, or save them as JSON Lines to measure each"
            )
        index = column_index(column, None, widths.pop())
        value, notes = [row[index] for row in value], [f"column {index + 1}"]
    elif isinstance(value, list) and any(isinstance(item, dict) for item in value):
        if notes:
            raise ValueError(f"its {notes[0]} holds objects; save them as JSON Lines, and give --column")
        return _records(enumerate(value, 1), options)
    if isinstance(value, list) and value and options.unit and isinstance(value[0], str):
        return _records(enumerate(value, 1), options, notes)
    return iter([(None, _sequence(value, options).after(*notes))])


def _events(rows: dict[int, Any], noun: str, options: ReadOptions) -> Parsed:
    """The objects as a table's rows, so that each value of a field is one symbol."""
    for number, row in rows.items():
        if not isinstance(row, dict):
            problem = f"{noun} {number:,} is no object; give an object for each event"
            raise row if isinstance(row, ValueError) else ValueError(problem)

    def cells(column: str | int | None, option: str) -> tuple[Cells, str]:
        name = _field_name(list(rows.values()), column, option)
        own = {number: _cell(row.get(name)) for number, row in rows.items()}

        def where(wanted: str) -> str:
            return next(f"{noun} {number:,}" for number, cell in own.items() if cell == wanted)

        return Cells(pack([list(own.values())]), where, "point"), f"field {quoted(name)}"

    events, note = cells(options.column, "--column")
    if options.group is None:
        return as_symbols(events, options).after(note)
    cases, title = cells(options.group, "--group")
    return as_events(events, cases, options).after(note, f"grouped by {title}")


def _cell(value: Any) -> str:
    if isinstance(value, str):
        return composed(value).strip().replace("\r", "\n")
    return "" if value is None else json.dumps(value, ensure_ascii=False, sort_keys=True)


def _line_values(text: str) -> Iterator[tuple[int, Any]]:
    """Each line's number, with its value or with what is wrong with it."""
    for number, line in enumerate(chain.from_iterable(lines(text)), 1):
        try:
            if line.strip(" \t\x1a"):
                yield number, parse_json(line, number)
        except ValueError as error:
            yield number, error


def _records(
    values: Iterable[tuple[int, Any]], options: ReadOptions, above: Iterable[str] = ()
) -> Iterator[Named]:
    """A record for each text or array. Single numbers form one sequence, as a table's column does.

    Strings in an array are symbols, unless there is a unit to cut them by, or no array holds more than one.
    """
    values = iter(values)
    first = list(islice(values, _SAMPLE))
    objects = [value for _, value in first if isinstance(value, dict)]
    name = _field_name(objects, options.column) if objects else None
    notes, others, count = list(above) if name is None else [f"field {quoted(name)}"], [], 0
    arrays = [value for value in [each.get(name) for each in objects] or dict(first).values() if value]
    are_texts = options.unit is not None or all(isinstance(_unwrapped(array), str) for array in arrays)
    for number, value in chain(first, values):
        if isinstance(value, dict):
            value = value.get(name)
        if not isinstance(value, str | list | dict | ValueError):
            others.append((number, value))
            continue
        count += not isinstance(value, ValueError)
        for place, own in _texts(str(number), value) if are_texts else [(str(number), value)]:
            try:
                yield place, own if isinstance(own, ValueError) else _sequence(own, options).after(*notes)
            except ValueError as error:
                yield place, error
    if others and not count:
        yield None, _sequence([value for _, value in others], options).after(*notes)
    elif others:
        problem = ValueError(f"it has no text or array{''.join(f' in {note}' for note in notes)}; remove it")
        yield from ((str(number), problem) for number, _ in others)


def _texts(name: str, value: Any) -> list[tuple[str, Any]]:
    """The texts of an array, named as 3.1 and 3.2; or else the value itself."""
    value = _unwrapped(value)
    if isinstance(value, list) and value and all(isinstance(_unwrapped(item), str) for item in value):
        return [(f"{name}.{n}", _unwrapped(item)) for n, item in enumerate(value, 1)]
    return [(name, value)]


def _unwrapped(value: Any, kinds: type | UnionType = str | list) -> Any:
    """The text or array that stands alone in a batch of one, as tokenizers and models give it."""
    while isinstance(value, list) and len(value) == 1 and isinstance(value[0], kinds):
        [value] = value
    return value


def parse_json(text: str, first_line: int = 1) -> Any:
    if len(text) > MOST_CHARACTERS:
        raise ValueError(
            f"it holds a JSON value of over {MOST_CHARACTERS // 2**20} MiB; save it as JSON Lines or .npy"
        )
    try:
        return json.loads(text.strip("\ufeff\x1a"), strict=False)
    except json.JSONDecodeError as error:
        line, cause = first_line + error.lineno - 1, error.msg.removesuffix(" at")
        raise ValueError(f"line {line:,} is not valid JSON ({cause}); correct it") from None
    except (RecursionError, ValueError):
        raise ValueError("its JSON is nested too deeply, or holds an enormous number; simplify it") from None


def _field_name(objects: list[dict[str, Any]], column: str | int | None, option: str = "--column") -> str:
    names = list(dict.fromkeys(chain.from_iterable(objects)))
    if not names:
        raise ValueError("its JSON holds no field; check the file")
    if column in names:
        return str(column)
    return names[column_index(column, names, len(names), noun="field", option=option)]


def _sequence(value: Any, options: ReadOptions) -> Parsed:
    if isinstance(value, str) and options.bins is None:
        return split_text(composed(normalized(value)), "", options.unit, options.language)
    value = _unwrapped(value, list)
    kinds = set(map(type, value)) if isinstance(value, list) else set()
    if kinds == {str} and options.bins is None:
        return Parsed(interned([list(map(composed, value))]), "value")
    if not kinds or kinds & {str, list, dict}:
        wanted = "numbers" if options.bins else "text, an array of numbers or an array of strings"
        raise ValueError(f"it holds other things than {wanted}; pick another field with --column")
    cells = [str(int(item)) if isinstance(item, bool) else json.dumps(item) for item in value]
    try:
        return as_numbers(
            Cells(pack([cells]), lambda cell: f"item {cells.index(cell) + 1:,}", "point"), options
        )
    except NotANumberError as error:
        raise ValueError(f"{error}; correct it") from None
