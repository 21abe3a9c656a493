"""Choose the reader for a file."""

from collections.abc import Iterable, Iterator
from pathlib import PurePath

from . import fasta, npy
from . import numbers as plain_numbers
from .options import Format, ReadOptions
from .parsed import Parsed
from .quantize import LEAST_SIDE, QuantizedFile, Quantizer
from .records import Failure, ImageRecord, Input, Record
from .signatures import READABLE, SUFFIXES, image_format
from .sources import gunzip, inner_name, is_gzip, read_bytes
from .tables import read_column
from .text import Text, decode_text, literal_text, split_text

_TABLE_SUFFIXES = {".csv", ".tsv", ".tab"}


def records_in_bytes(
    data: bytes, source: str, options: ReadOptions, notes: tuple[str, ...]
) -> Iterable[Record | Failure]:
    if not data:
        raise ValueError("it is empty; give some text")
    if options.unit == "byte":
        return [_record(Parsed(data, "byte", notes), source, "bytes", None)]
    name = inner_name(source)
    if options.format == "npy" or (options.format is None and npy.is_npy(data, name)):
        return [_record(npy.read_array(data, options).after(*notes), source, "npy", None)]
    text = decode_text(data, options.encoding)
    return _records(text, source, _format_of(text.characters, name, options), options, notes)


def records_in_literal(literal: str, source: str, options: ReadOptions) -> Iterable[Record | Failure]:
    """What was typed is text, whatever it looks like, unless an option says otherwise."""
    if options.unit == "byte" or options.format == "npy":
        return records_in_bytes(literal.encode(errors="surrogateescape"), source, options, ())
    implied: Format = "table" if options.column is not None else "numbers" if options.bins else "text"
    return _records(literal_text(literal), source, options.format or implied, options, ())


def _format_of(text: str, name: PurePath, options: ReadOptions) -> Format:
    """Options count before the name, and the name before the content."""
    suffix = name.suffix.lower()
    if options.format is not None:
        return options.format
    if options.unit not in (None, "char"):
        return "text"
    if options.column is not None or (suffix in _TABLE_SUFFIXES and options.unit is None):
        return "table"
    if options.bins is not None:
        return "numbers"
    if suffix in fasta.SUFFIXES or fasta.looks_like_fasta(text):
        return "fasta"
    if options.unit is None and plain_numbers.look_like_numbers(text, options):
        return "numbers"
    return "text"


def _records(
    text: Text, source: str, format: Format, options: ReadOptions, notes: tuple[str, ...]
) -> Iterable[Record | Failure]:
    characters, encoding = text
    if format == "fasta":
        return (
            Failure(f"{source}, record {name}", str(found))
            if isinstance(found, ValueError)
            else _record(found.after(*notes), source, format, encoding, name)
            for name, found in fasta.read_records(characters)
        )
    if format == "table":
        parsed = read_column(characters, options)
    elif format == "numbers":
        parsed = plain_numbers.read_numbers(characters, options)
    else:
        parsed = split_text(characters, inner_name(source).name, options)
    return [_record(parsed.after(*notes), source, format, encoding)]


def _record(
    parsed: Parsed, source: str, format: str, encoding: str | None, name: str | None = None
) -> Record:
    return Record(
        source=source,
        name=name or inner_name(source).name,
        format=format,
        encoding=encoding,
        **parsed._asdict(),
    )


LITERAL = "--text"


def read_files(
    files: Iterable[str | Failure], options: ReadOptions, quantizer: Quantizer | None
) -> Iterator[Input | Failure]:
    """The inputs in what `list_files` gave, a file at a time. Without a quantizer, images are refused."""
    for file in files:
        if isinstance(file, Failure):
            yield file
            continue
        try:
            yield from _read_file(file, options, quantizer)
        except ValueError as error:
            yield Failure(file, str(error))


def read_literals(literals: Iterable[str], options: ReadOptions) -> Iterator[Record | Failure]:
    for literal in literals:
        try:
            yield from records_in_literal(literal, LITERAL, options)
        except ValueError as error:
            yield Failure(LITERAL, str(error))


def _read_file(source: str, options: ReadOptions, quantizer: Quantizer | None) -> Iterable[Input | Failure]:
    data = read_bytes(source)
    if packed := is_gzip(data):
        data = gunzip(data)
    if options.unit != "byte" and options.format is None:
        if image_format(data):
            return [ImageRecord(source, _image(data, quantizer))]
        if inner_name(source).suffix.lower() in SUFFIXES:  # a failed download, say, must not score as text
            raise ValueError(
                f"despite its name it is no {READABLE} image; get it again, or give --format text"
            )
    return records_in_bytes(data, source, options, ("gzipped",) * packed)


def _image(data: bytes, quantizer: Quantizer | None) -> QuantizedFile:
    if quantizer is None:
        raise ValueError("this is an image; read it with cs.quantize, or give --unit byte")
    image = quantizer.of_file(data)
    if min(image.width, image.height) < LEAST_SIDE:
        raise ValueError(
            f"it has only {image.width}×{image.height} pixels; give {LEAST_SIDE} or more on each side"
        )
    return image
