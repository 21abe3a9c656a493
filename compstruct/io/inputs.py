"""Read each source as whatever the options, its name and its content show it to be."""

from collections.abc import Iterable, Iterator

from .compression import gunzip, inner_name, is_gzip
from .images import QuantizedFile, Quantizer
from .records import Failure, ImageRecord, Input, Record
from .resize import LEAST_SIDE
from .sequences import ReadOptions, records_in_bytes, records_in_literal
from .signatures import READABLE, SUFFIXES, image_format
from .source import read_bytes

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
