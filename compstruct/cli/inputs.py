"""Options for reading, and the inputs that they give."""

from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Annotated, Any, NamedTuple

import typer

from ..coders.patch import PatchCoder
from ..coders.registry import estimate_of
from ..core.budget import Estimate
from ..core.coder import Coder, check_kind
from ..core.objects import IMAGE, SEQUENCE
from ..io import options as reading
from ..io.options import ReadOptions
from ..io.quantize import DEFAULT_INTENSITIES, DEFAULT_SIZE, Quantizer
from ..io.read import read_files, read_literals
from ..io.records import Failure, ImageRecord, Input, Record, Symbols
from ..io.sources import list_files
from .options import (
    CoderName,
    Exact,
    Intensities,
    Size,
    for_images,
    for_sequences,
    intensities_of,
    named_coder,
    switch,
    value,
)
from .output import BAD_INPUT, complain, muted_stderr

Inputs = Iterator[Input | Failure]

NO_INPUT = "there is no input; name a file, - for standard input, or --text TEXT"

Files = Annotated[
    list[str] | None, typer.Argument(metavar="FILE", help="Files or folders; - is standard input.")
]
Literals = Annotated[
    list[str] | None, value("TEXT", "Take this text as an input; may be repeated.", "--text")
]

Unit = Annotated[
    reading.Unit | None, value("UNIT", "Cut text by char (the default), word, line, byte or token.")
]
Language = Annotated[str | None, value("NAME", "The language of --unit token.  [default: by file name]")]
Format = Annotated[
    reading.Format | None,
    value("NAME", "Read as text, fasta, table, numbers or npy.  [default: by name and content]"),
]
Encoding = Annotated[str | None, value("NAME", "The encoding of files without a byte-order mark.")]
Column = Annotated[str | None, value("NAME|N", "A table's column, by name or by number from 1.")]
Bins = Annotated[int | None, value("N", "Group numbers into N bins of equal count.")]
Missing = Annotated[reading.Missing | None, value("skip|keep", "Drop missing values, or make them a symbol.")]
Decimal = Annotated[reading.DecimalMark | None, value("point|comma", "The decimal mark of numbers.")]
Delimiter = Annotated[str | None, value("CHAR", "What separates a table's cells; also tab or space.")]
Header = Annotated[bool | None, switch("--header/--no-header", "Whether a table's first row holds names.")]
Skip = Annotated[int | None, value("N", "Lines above a table or numbers to pass over.")]


def read_options(
    unit: Unit = None,
    language: Language = None,
    format: Format = None,
    encoding: Encoding = None,
    column: Column = None,
    bins: Bins = None,
    missing: Missing = None,
    decimal: Decimal = None,
    delimiter: Delimiter = None,
    header: Header = None,
    skip: Skip = None,
) -> ReadOptions:
    return ReadOptions(
        unit=unit, language=language, format=format, encoding=encoding, column=column, bins=bins,
        missing=missing, decimal=decimal, delimiter=delimiter, header=header, skip=skip,
    )  # fmt: skip


def read_inputs(
    files: Iterable[str | Failure], literals: list[str] | None, options: ReadOptions, quantizer: Quantizer
) -> Inputs:
    """What `list_files` gave, then the literals. Libtiff's own remarks on a damaged file are muted."""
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
    """For a command that takes no images."""
    if not files and not literals:
        raise ValueError(NO_INPUT)
    quantizer = Quantizer(size=DEFAULT_SIZE, intensities=DEFAULT_INTENSITIES)
    for found in read_inputs(list_files(files or ()), literals, options, quantizer):
        if isinstance(found, ImageRecord):
            yield Failure(found.label, "this is an image, and the command takes sequences; leave it out")
        else:
            yield found


def all_read(inputs: Iterable[Input | Failure]) -> list[Input]:
    """For a result that depends on every input: report all that failed, and go no further."""
    found = [
        Failure(x.label, "it is empty; leave it out") if isinstance(x, Record) and not len(x.sequence) else x
        for x in inputs
    ]
    failures = [x for x in found if isinstance(x, Failure)]
    for failure in failures:
        complain(str(failure))
    if failures:
        raise typer.Exit(BAD_INPUT)
    return [x for x in found if not isinstance(x, Failure)]


def sequences_of(records: list[Record]) -> list[Symbols]:
    """Their sequences, if these can share symbols."""
    kinds = {isinstance(x.sequence, str): x for x in records if not isinstance(x.sequence, list)}
    if len(kinds) > 1:
        raise ValueError(
            f"{kinds[True].label} was read as text and {kinds[False].label} as {kinds[False].format}, "
            "so they share no symbol; give one kind, or read all with --unit byte"
        )
    return [record.sequence for record in records]


class Items(NamedTuple):
    objects: list[Any]
    sizes: list[int]
    coder: Coder[Any]
    estimate: Estimate


class ItemOptions:
    def __init__(
        self,
        coder_name: CoderName = None,
        exact: Exact = False,
        size: Size = DEFAULT_SIZE,
        intensities: Intensities = DEFAULT_INTENSITIES,
    ) -> None:
        named = named_coder(coder_name)
        self._sequence_coder = for_sequences(named, exact=exact)
        self._image_coder = for_images(named or PatchCoder(), intensities=intensities, device="auto")
        self._quantizer = Quantizer(size=size, intensities=intensities_of(self._image_coder, intensities))

    def read(self, files: list[str] | None, literals: list[str] | None, options: ReadOptions) -> list[Input]:
        if not files and not literals:
            raise ValueError(NO_INPUT)
        return all_read(read_inputs(list_files(files or ()), literals, options, self._quantizer))

    def items(self, inputs: list[Input]) -> Items:
        images = [x for x in inputs if isinstance(x, ImageRecord)]
        records = [x for x in inputs if isinstance(x, Record)]
        if images and records:
            raise ValueError(f"{images[0].label} is an image and {records[0].label} is not; give one kind")
        coder, kind = (self._image_coder, IMAGE) if images else (self._sequence_coder, SEQUENCE)
        check_kind(coder, kind.name)
        if not images:
            sequences = sequences_of(records)
            return Items(sequences, list(map(len, sequences)), coder, estimate_of(coder, kind))
        by_width = {x.image.pixels.shape[1]: x.label for x in images}
        if len(by_width) > 1:
            (narrow, first), (wide, second), *_ = sorted(by_width.items())
            raise ValueError(
                f"images are put one above the other, but {first} is measured {narrow} pixels wide "
                f"and {second} {wide}; crop them to one shape"
            )
        pixels = [x.image.pixels for x in images]
        return Items(pixels, [x[..., 0].size for x in pixels], coder, estimate_of(coder, kind))
