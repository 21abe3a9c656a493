"""Options for reading, and the inputs that they give."""

from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Annotated, TypeAlias

import typer

from ..io.options import DecimalMark, Format, Missing, ReadOptions, Unit
from ..io.quantize import DEFAULT_INTENSITIES, DEFAULT_SIZE, Quantizer
from ..io.read import read_files, read_literals
from ..io.records import Failure, ImageRecord, Input, Record
from ..io.sources import list_files
from .options import switch, value
from .output import muted_stderr, note

Inputs: TypeAlias = Iterator[Input | Failure]

NO_INPUT = "there is no input; name a file, - for standard input, or --text TEXT"

Files = Annotated[
    list[str] | None, typer.Argument(metavar="FILE", help="Files or folders; - is standard input.")
]
Literals = Annotated[
    list[str] | None, value("TEXT", "Take this text as an input; may be repeated.", "--text")
]


def read_options(
    unit: Annotated[
        Unit | None, value("UNIT", "Cut text by char (the default), word, line, byte or token.")
    ] = None,
    language: Annotated[
        str | None, value("NAME", "The language of --unit token.  [default: by file name]")
    ] = None,
    format: Annotated[
        Format | None,
        value("NAME", "Read as text, fasta, fastq, genbank, embl, table, numbers, json or npy."),
    ] = None,
    encoding: Annotated[str | None, value("NAME", "The encoding of files without a byte-order mark.")] = None,
    column: Annotated[
        list[str] | None, value("NAME|N", "A table's column or a JSON field, by name or by number from 1.")
    ] = None,
    bins: Annotated[int | None, value("N", "Group numbers into N bins of equal count.")] = None,
    missing: Annotated[
        Missing | None, value("skip|keep", "Drop missing values, unknown residues and gaps, or count them.")
    ] = None,
    decimal: Annotated[DecimalMark | None, value("point|comma", "The decimal mark of numbers.")] = None,
    delimiter: Annotated[
        str | None, value("CHAR", "What separates a table's cells; also tab or space.")
    ] = None,
    header: Annotated[
        bool | None, switch("--header/--no-header", "Whether a table's first row holds names.")
    ] = None,
    skip: Annotated[int | None, value("N", "Lines above a table or numbers to pass over.")] = None,
    exclude: Annotated[
        list[str] | None, value("GLOB", "Skip these paths in folders; may be repeated.")
    ] = None,
) -> ReadOptions:
    if column and len(column) > 1:
        raise ValueError("--column is given more than once, but one column is read at a time; give one")
    return ReadOptions(
        unit=unit, language=language, format=format, encoding=encoding, column=column[0] if column else None,
        bins=bins, missing=missing, decimal=decimal, delimiter=delimiter, header=header, skip=skip,
        exclude=tuple(exclude or ()),
    )  # fmt: skip


def listed_files(files: list[str] | None, options: ReadOptions) -> list[str | Failure]:
    """The files that were named, or that the named folders hold. A note says what was skipped."""
    return list_files(files or (), exclude=options.exclude, note=note)


def read_inputs(
    files: Iterable[str | Failure], literals: list[str] | None, options: ReadOptions, quantizer: Quantizer
) -> Inputs:
    """What `listed_files` gave, then the literals. Libtiff's own remarks on a damaged file are muted."""
    inputs = chain(read_files(files, options, quantizer), read_literals(literals or (), options))
    while True:
        with muted_stderr():
            found = next(inputs, None)
        if found is None:
            return
        yield found


def read_sequences(
    files: list[str] | None, literals: list[str] | None, options: ReadOptions
) -> Iterator[Record | Failure]:
    """The inputs of a command that takes no images."""
    if not files and not literals:
        raise ValueError(NO_INPUT)
    quantizer = Quantizer(size=DEFAULT_SIZE, intensities=DEFAULT_INTENSITIES)
    for found in read_inputs(listed_files(files, options), literals, options, quantizer):
        if isinstance(found, ImageRecord):
            yield Failure(found.label, "this is an image, and the command takes sequences; leave it out")
        else:
            yield found
