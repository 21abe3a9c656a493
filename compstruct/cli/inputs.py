"""The one path from a command's arguments to its inputs, and to the coder of each."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain
from typing import Annotated, Any, TypeVar

import typer

from ..coders.registry import DEFAULTS, PAPER, load_coder, paper_coder
from ..core.capabilities import capabilities
from ..core.coder import Coder, check_kind
from ..core.objects import IMAGE, SEQUENCE
from ..io.options import DecimalMark, Format, Missing, ReadOptions, Unit
from ..io.pixel_art import in_common_colours
from ..io.quantize import DEFAULT_INTENSITIES, DEFAULT_SIZE, Quantizer
from ..io.read import read_files, read_literals
from ..io.records import GRID, Failure, ImageRecord, Input, without_placeholders
from ..io.sources import list_files
from .options import CoderName, Exact, for_sequences, intensities_of, named_coder, switch, value, with_options
from .output import BAD_INPUT, complain, muted_stderr, note

_T = TypeVar("_T")

Files = Annotated[
    list[str] | None, typer.Argument(metavar="FILE", help="Files or folders; - is standard input.")
]
Literals = Annotated[
    list[str] | None, value("TEXT", "Take this text as an input; may be repeated.", "--text")
]
Size = Annotated[
    int | None, value("N", f"Shrink images to N pixels on the shorter side.  [default: {DEFAULT_SIZE}]")
]
Intensities = Annotated[
    int | None, value("N", f"Quantise images to N intensities a channel.  [default: {DEFAULT_INTENSITIES}]")
]


def read_options(
    unit: Annotated[
        Unit | None, value("UNIT", "Cut text by char (the default), word, line, byte, token or tree.")
    ] = None,
    language: Annotated[
        str | None, value("NAME", "The language of --unit token or tree.  [default: by file name]")
    ] = None,
    format: Annotated[
        Format | None,
        value("NAME", "Read as text, fasta, fastq, genbank, embl, table, numbers, json or npy."),
    ] = None,
    encoding: Annotated[str | None, value("NAME", "The encoding of text.  [default: detected]")] = None,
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


class Sources:
    """The files, folders and texts that a command was given. A note says what a folder's listing skipped."""

    def __init__(
        self, files: list[str] | None, literals: list[str] | None, options: ReadOptions, required: bool = True
    ) -> None:
        if required and not files and not literals:
            raise ValueError("there is no input; name a file, - for standard input, or --text TEXT")
        self._listed = list_files(files or (), options, note)
        self._literals, self._options = literals or (), options
        self.paths = [file for file in self._listed if isinstance(file, str)]

    def read(self, quantizer: Quantizer) -> Iterator[Input | Failure]:
        """The files' inputs, then the texts. Libtiff's own remarks on a damaged file are muted."""
        inputs = chain(
            read_files(self._listed, self._options, quantizer), read_literals(self._literals, self._options)
        )
        while True:
            with muted_stderr():
                found = next(inputs, None)
            if found is None:
                return
            yield found


class Failures(list[Failure]):
    """The inputs that a command could not use. It reports each at once, and goes on with the others."""

    def report(self, failure: Failure) -> None:
        complain(str(failure))
        self.append(failure)

    def left_out(self, values: Iterable[_T | Failure]) -> Iterator[_T]:
        """The values, with the failures among them reported and left out."""
        for x in values:
            if isinstance(x, Failure):
                self.report(x)
            else:
                yield x

    def exit_if_any(self) -> None:
        if self:
            raise typer.Exit(BAD_INPUT)


class Coders:
    """The coder of each kind of input, and the quantizer that reads pictures for them."""

    def __init__(
        self, name: str | None, *, exact: bool, size: int | None, intensities: int | None,
        paper: bool = False, patch: bool = False, grids: bool = False, **settings: object,
    ) -> None:  # fmt: skip
        """The coder of this `name` takes all inputs. Otherwise each kind gets its default.

        `paper` selects the paper's coder of sequences, and `patch` or `intensities` its coder of images.
        `settings` are the options that set a parameter of the coder of images.
        """
        named = None if name == PAPER else named_coder(name)
        paper, patch = paper or name == PAPER, patch or name == PAPER
        self.sequence = for_sequences(paper_coder(SEQUENCE) if paper else named, exact=exact)
        self.named = self.sequence if name or exact or paper else None
        """The coder of sequences, unless that is only the default."""
        self.picture = with_options(named or paper_coder(IMAGE), intensities=intensities, **settings)
        by_default = named is None and not patch and intensities is None
        self.grid = load_coder(DEFAULTS["grid"]) if by_default else self.picture
        self.quantizer = quantizer_for([] if by_default else [self.picture], size, intensities)
        if grids or named is None:
            self.quantizer = replace(self.quantizer, grids=grids or None)

    def of(self, x: Input) -> Coder[Any]:
        if isinstance(x, ImageRecord):
            return self.grid if _is_grid(x) else self.picture
        return load_coder(DEFAULTS["program"]) if x.unit == "tree" and not self.named else self.sequence


def coder_options(
    coder_name: CoderName = None, exact: Exact = False, size: Size = None, intensities: Intensities = None
) -> Coders:
    return Coders(coder_name, exact=exact, size=size, intensities=intensities)


def quantizer_for(
    coders: Sequence[Coder[Any]], size: int | None = None, intensities: int | None = None
) -> Quantizer:
    """Read images in a form that all these coders take. With no coders, each file's content decides.

    Shrinking and quantising destroy pixel art, so a coder of any colours gets them only if asked for.
    """
    whole = bool(coders) and all(capabilities(coder).any_colours for coder in coders)
    wanted = DEFAULT_INTENSITIES if intensities is None else intensities
    fewest = min((intensities_of(coder, wanted) for coder in coders), default=wanted)
    return Quantizer(
        size=DEFAULT_SIZE if size is None and not whole else size,
        intensities=256 if whole and intensities is None else fewest,
        grids=any(capabilities(coder).input_kind == IMAGE.name for coder in coders) if coders else None,
        pixel_art=not coders and size is None,
        as_grid=whole and size is None,
    )


def for_one_coder(inputs: list[Input | Failure], quantizer: Quantizer) -> list[Input | Failure]:
    """Beside any other picture, pixel art is shrunk and quantised too, since one coder must take both."""
    if all(_is_grid(x) for x in inputs if isinstance(x, ImageRecord)):
        return inputs

    def as_picture(x: ImageRecord) -> ImageRecord | Failure:
        try:
            pixels = quantizer.of_samples(x.image.original)
        except ValueError as error:
            return Failure(x.label, str(error))
        return ImageRecord(x.label, replace(x.image, pixels=pixels, is_pixel_art=False))

    return [as_picture(x) if isinstance(x, ImageRecord) and x.image.is_pixel_art else x for x in inputs]


def joinable(inputs: list[Input | Failure], quantizer: Quantizer) -> list[Input | Failure]:
    """The inputs for one coder. One that is empty, or of another kind than most, becomes a Failure."""
    found = [
        x if isinstance(x, Failure) or len(content(x)) else Failure(x.label, "it is empty; leave it out")
        for x in for_one_coder(inputs, quantizer)
    ]
    kinds = Counter(_kind(x) for x in found if not isinstance(x, Failure))
    usual = max(kinds, key=kinds.__getitem__, default=None)
    return [
        x
        if isinstance(x, Failure) or _kind(x) == usual
        else Failure(x.label, f"it was read as {_kind(x)}, and the others as {usual}; give one kind")
        for x in found
    ]


def items_of(inputs: list[Input], coder: Coder[Any]) -> list[Any]:
    """The contents of `joinable` inputs. If two images cannot be joined, the error names them."""
    images = [x for x in inputs if isinstance(x, ImageRecord)]
    by_width = {x.image.pixels.shape[1]: x.label for x in images}
    check_kind(coder, IMAGE.name if by_width else SEQUENCE.name)
    if len(by_width) > 1:
        (narrow, first), (wide, second), *_ = sorted(by_width.items())
        raise ValueError(
            f"images are put one above the other, but {first} is measured {narrow} pixels wide "
            f"and {second} {wide}; crop them to one shape"
        )
    return in_common_colours([x.image for x in images]) if images else list(map(content, inputs))


def content(x: Input) -> Any:
    """An image's pixels, or a sequence without its placeholders."""
    return x.image.pixels if isinstance(x, ImageRecord) else without_placeholders(x)


def _is_grid(x: ImageRecord) -> bool:
    """Grids and pixel art keep their own cells."""
    return x.image.format == GRID or x.image.is_pixel_art


def _kind(x: Input) -> str:
    if isinstance(x, ImageRecord):
        return "pixels"
    if x.unit in ("value", "bin", "byte"):
        return "values"
    return "characters" if isinstance(x.sequence, str) else "tokens"
