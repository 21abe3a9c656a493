"""What reading gives: a record for each sequence or image, or a failure in its place."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeAlias

from numpy.typing import NDArray

Symbols: TypeAlias = str | bytes | list[Any] | NDArray[Any]

GRID = "grid"
"""The format of an image that was stored as an array or a table."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Record:
    """One sequence or one collection, and how it was read."""

    sequence: Any = field(repr=False)
    """Ready for `profile`: a str, bytes, a list of tokens, an array, a `Program` or a `Collection`."""
    source: str
    """The path of its file."""
    name: str
    """Its id or line, in a file of records; otherwise the file's name, without its folder and `.gz`."""
    format: str
    """One of text, bytes, fasta, fastq, genbank, embl, table, numbers, json, jsonl and npy."""
    unit: str
    """What one symbol is: char, word, line, byte, token, tree (one of its nodes), residue, value or bin."""
    encoding: str | None
    """None if no bytes were decoded."""
    notes: tuple[str, ...]
    """Whatever else was done or inferred, in words."""
    placeholders: str = ""
    """Its unknown residues and gaps, such as "N-". Pass them on to `profile`."""
    text: str | None = field(default=None, repr=False)
    """The text that was cut into symbols or parsed, if any. Residues have it if gaps were dropped."""
    items: Mapping[str, "Record"] = field(default_factory=dict, repr=False)
    """In a collection, the record of each item, by the name that `Pattern.items` gives it."""

    @property
    def symbols(self) -> Symbols:
        """The sequence, or a collection's items end to end, as they are measured."""
        symbols: Symbols = self.sequence.symbols if self.items else self.sequence
        return symbols

    @property
    def label(self) -> str:
        """A name that tells this record from the others of a batch."""
        several = self.unit == "residue" or (
            self.format.startswith("json") and self.name.replace(".", "").isdecimal()
        )
        return f"{self.source}, record {self.name}" if several and not self.items else self.source


def without_placeholders(record: Record) -> Symbols:
    """The record's sequence, for a result that holds no positions."""
    if not (record.placeholders and isinstance(record.sequence, str)):
        return record.symbols
    return record.sequence.translate(dict.fromkeys(map(ord, record.placeholders)))


@dataclass(frozen=True, eq=False, kw_only=True)
class QuantizedFile:
    """An image file's quantised pixels, and how they came about."""

    pixels: NDArray[Any]
    """(H, W, 3) intensities, or a grid's own integers."""
    format: str
    width: int
    height: int
    """The width and height are those of the upright picture, before it shrank."""
    notes: tuple[str, ...]
    """What was done to show it as a viewer would, in words."""
    is_pixel_art: bool = False
    """Whether it is a picture that was read as a grid, with its own pixels and colours."""
    original: NDArray[Any] | None = field(default=None, repr=False)
    """The samples of pixel art as a viewer shows it, or the strings that a grid's integers stand for."""


class ImageRecord(NamedTuple):
    """One image, and where it came from."""

    label: str
    """The path of its file."""
    image: QuantizedFile


class Failure(NamedTuple):
    """Stands in for a file or record that could not be read or measured, so that a batch can go on."""

    label: str
    reason: str

    def __str__(self) -> str:
        return f"{self.label}: {self.reason}"


Input: TypeAlias = Record | ImageRecord


class Parsed(NamedTuple):
    """What one format's reader found. `read` adds the file's name and encoding, and makes a `Record`."""

    sequence: Symbols
    unit: str
    notes: tuple[str, ...] = ()
    placeholders: str = ""
    text: str | None = None
    cases: list[str] | None = None
    """In a log that is grouped, the case of each symbol."""

    def after(self, *notes: str) -> "Parsed":
        """A copy with the notes of an earlier step in front of its own."""
        return self._replace(notes=(*notes, *self.notes))


Named: TypeAlias = tuple[str | None, Parsed | QuantizedFile | ValueError]
"""One of a file's records, or what is wrong with it. The name is None if it stands for the whole file."""


def quoted(text: str) -> str:
    """A file's text in quotes, shortened to fit an error message."""
    return repr(text) if len(text) <= 40 else f"{text[:40]!r}..."
