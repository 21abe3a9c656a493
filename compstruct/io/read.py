"""`read`, and the steps from a path to its records: unpack, recognise the format, call its reader."""

import io
import os
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import fields
from pathlib import PurePath
from typing import Any, TypeAlias, get_args

from . import biosequences, json, npy, tables
from .collections import by_case
from .numbers import NumberList, read_numbers
from .options import DecimalMark, Format, Missing, ReadOptions, Unit
from .programs import read_program
from .quantize import Quantizer
from .records import Failure, ImageRecord, Input, Named, Parsed, QuantizedFile, Record
from .samples import LEAST_SIDE
from .signatures import IMAGE_FORMATS, IMAGE_SUFFIXES, image_format, refuse_text_format
from .sources import inner_name, list_files, read_bytes, unpacked
from .text import composed, decode_text, normalized
from .tokens import split_text

AnyPath: TypeAlias = str | os.PathLike[str]

LITERAL = "--text"
"""The source of an input that was typed on the command line."""

_NAMES = "|".join(option.name for option in fields(ReadOptions))
_VALUES = "|".join(
    [*(value for kind in (Format, Unit, Missing, DecimalMark) for value in get_args(kind)), "cp1251"]
)
_FLAG = re.compile(rf"(?<!\S)--({_NAMES})\b(?: ({_VALUES})\b)?")


def read(
    source: AnyPath | Iterable[AnyPath],
    *,
    unit: Unit | None = None,
    column: str | int | None = None,
    group: str | int | None = None,
    bins: int | None = None,
    format: Format | None = None,
    encoding: str | None = None,
    language: str | None = None,
    delimiter: str | None = None,
    header: bool | None = None,
    skip: int | None = None,
    missing: Missing | None = None,
    decimal: DecimalMark | None = None,
    exclude: str | Iterable[str] = (),
    on_error: Callable[[ValueError], object] | None = None,
) -> list[Record]:
    """The sequences in a file, a folder or a list of those: one for each file, or for each record in it.

    Text is cut by `unit`, into characters by default; for tokens, `language` names a Pygments lexer.
    The unit "tree" gives each source file as a `Program`.
    FASTA, FASTQ, GenBank, EMBL and JSON Lines hold several records. A table gives its `column`, by name
    or by number from 1, and so does JSON; `bins` groups numbers into that many bins of equal count.
    With `group`, the column that names each row's case, a log's sequence is a `Collection` of its cases.
    Files may be packed by gzip, bzip2 or xz. Within folders, paths that match a glob in `exclude` are
    skipped. The other options settle what a file leaves open, and an error names the one that is needed;
    docs/inputs.md has them all.

    A file or record that cannot be read raises a ValueError; or that is passed to `on_error`, and the
    rest are still read.
    """
    try:
        options = ReadOptions(
            unit=unit, column=column, bins=bins, format=format, encoding=encoding, language=language,
            delimiter=delimiter, header=header, skip=skip, missing=missing, decimal=decimal,
            group=group, exclude=(exclude,) if isinstance(exclude, str) else tuple(exclude),
        )  # fmt: skip
    except ValueError as error:
        raise ValueError(_with_keywords(str(error))) from None

    records = []
    for found in read_files(list_files(_paths(source), options), options, quantizer=None):
        if isinstance(found, Record):
            records.append(found)
        elif isinstance(found, Failure):
            problem = ValueError(f"{found.label}: {_with_keywords(found.reason)}")
            if on_error is None:
                raise problem
            on_error(problem)
    return records


def _paths(source: AnyPath | Iterable[AnyPath]) -> list[str]:
    single = isinstance(source, str | bytes | io.IOBase) or not isinstance(source, Iterable)
    paths: list[Any] = [source] if single else list(source)  # type: ignore[arg-type]
    for path in paths:
        if not isinstance(path, str | os.PathLike):
            raise TypeError(f"read takes a path or a list of paths, not a {type(path).__name__}")
    return list(map(os.fsdecode, paths))


def _with_keywords(message: str) -> str:
    """The message with the command line's options written as Python keywords."""
    message = message.replace("--header or --no-header", "header=True or header=False")
    message = message.replace("--no-header", "header=False")
    return _FLAG.sub(lambda flag: f"{flag[1]}={flag[2]!r}" if flag[2] else f"{flag[1]}=", message)


def read_files(
    files: Iterable[str | Failure], options: ReadOptions, quantizer: Quantizer | None
) -> Iterator[Input | Failure]:
    """The inputs in what `list_files` gave, a file at a time. Without a quantizer, images are refused."""
    for file in files:
        if isinstance(file, Failure):
            yield file
            continue
        try:
            yield from _in_bytes(*unpacked(read_bytes(file)), file, options, quantizer)
        except ValueError as error:
            yield Failure(file, str(error))


def read_literals(literals: Iterable[str], options: ReadOptions) -> Iterator[Input | Failure]:
    """What was typed on the command line is text, whatever it looks like, unless an option says otherwise."""
    for literal in literals:
        try:
            if options.unit == "byte" or options.format == "npy":
                yield from _in_bytes(literal.encode(errors="surrogateescape"), (), LITERAL, options, None)
            else:
                text, is_data = normalized(literal), options.format or options.column or options.bins
                format = _text_format(text, "", options) if is_data else "text"
                yield from _inputs(_parsed(text, PurePath(), format, options), LITERAL, format)
        except ValueError as error:
            yield Failure(LITERAL, str(error))


def _in_bytes(
    data: bytes, notes: tuple[str, ...], source: str, options: ReadOptions, quantizer: Quantizer | None
) -> Iterable[Input | Failure]:
    """Bytes as they are, an array, a picture, or text in one of its formats."""
    name, grids = inner_name(source), quantizer.grids if quantizer else False
    suffix = name.suffix.lower()
    if options.unit == "byte":
        if not data:
            raise ValueError("it is empty; give some text")
        return _inputs([(None, Parsed(data, "byte"))], source, "bytes", notes)
    if options.format == "npy" or (options.format is None and npy.is_npy(data, suffix)):
        return _inputs([(None, npy.read_array(data, options, grids))], source, "npy", notes)
    if options.format is None and image_format(data):
        return (ImageRecord(source, image) for image in _images(data, quantizer))
    if options.format is None and suffix in IMAGE_SUFFIXES:  # such as a failed download
        raise ValueError(
            f"despite its name it is no {IMAGE_FORMATS} image; get it again, or give --format text"
        )
    text, encoding = decode_text(data, options.encoding)
    format = _text_format(text, suffix, options)
    if format == "table" and grids and not (options.column or options.bins or options.unit):
        return [ImageRecord(source, npy.grid_of(*tables.read_cells(text, suffix, options)))]
    return _inputs(_parsed(text, name, format, options), source, format, notes, encoding)


def _images(data: bytes, quantizer: Quantizer | None) -> Iterator[QuantizedFile]:
    if quantizer is None:
        raise ValueError("this is an image; read it with cs.quantize, or give --unit byte")
    for image in quantizer.of_file(data):
        if min(image.width, image.height) < LEAST_SIDE:
            raise ValueError(
                f"it has only {image.width}×{image.height} pixels; give {LEAST_SIDE} or more on each side"
            )
        yield image


def _text_format(text: str, suffix: str, options: ReadOptions) -> str:
    """The value of `Record.format`. A format that is recognised but not read raises a ValueError."""
    if options.unit == "tree":
        return options.format or "text"
    is_json = suffix in json.SUFFIXES or (suffix not in tables.SUFFIXES and json.looks_like_json(text))
    if options.format not in (None, "json") and not (options.format == "table" and is_json):
        return options.format
    listed = NumberList.of(text, options.skip) if options.column is None and options.unit is None else None
    if listed and listed.is_one_row and suffix not in json.LINE_SUFFIXES and not json.looks_like_json(text):
        return "numbers"
    as_code = options.unit in ("line", "token") and options.column is None and options.format is None
    if (is_json or options.format) and not as_code:
        return "jsonl" if json.has_a_value_per_line(text, suffix) else "json"
    if options.unit not in (None, "char"):
        return "text"
    is_table = options.column is not None or (suffix in tables.SUFFIXES and options.unit is None)
    if not is_table or text.startswith("<"):  # --column is often given for an XES log
        refuse_text_format(text)
    if is_table:
        return "table"
    if format := biosequences.format_by_content(text) or biosequences.SUFFIXES.get(suffix):
        return format
    if listed is None:
        return "text"
    if tables.looks_like_table(text, options):
        return "table"
    return "numbers" if options.bins or listed.is_plausible else "text"


def _parsed(text: str, name: PurePath, format: str, options: ReadOptions) -> Iterable[Named]:
    if format in ("json", "jsonl"):
        return json.read_json(text, options, per_line=format == "jsonl")
    text = composed(text)
    match format:
        case "text" if options.unit == "tree":
            return [(None, read_program(text, name, options.language))]
        case "text":
            if options.column is not None:
                raise ValueError(
                    f"--unit {options.unit} and --column do not go together, except for JSON; leave one out"
                )
            return [(None, split_text(text, name.name, options.unit, options.language))]
        case "table":
            return [(None, tables.read_column(text, name.suffix.lower(), options))]
        case "numbers":
            return [(None, read_numbers(text, options))]
    return biosequences.read_records(text, format, name.suffix.lower(), options.missing)


def _inputs(
    found: Iterable[Named], source: str, format: str, notes: tuple[str, ...] = (), encoding: str | None = None
) -> Iterator[Input | Failure]:
    """What a reader found, with where it came from."""
    for name, parsed in found:
        if isinstance(parsed, ValueError):
            yield Failure(f"{source}, record {name}", str(parsed))
        elif isinstance(parsed, QuantizedFile):
            yield ImageRecord(source, parsed)
        else:
            own = parsed.after(*notes)._asdict()
            cases, name = own.pop("cases"), name or inner_name(source).name
            record = Record(source=source, name=name, format=format, encoding=encoding, **own)
            yield record if cases is None else by_case(record, cases)
