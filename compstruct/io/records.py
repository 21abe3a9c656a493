"""What reading gives: sequences, images, and what went wrong."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeAlias

from numpy.typing import NDArray

from .quantize import QuantizedFile

Symbols: TypeAlias = str | bytes | list[Any] | NDArray[Any]


@dataclass(frozen=True, eq=False, kw_only=True)
class Record:
    """One sequence, and how it was read."""

    sequence: Symbols = field(repr=False)
    """Ready for `profile`: a str, bytes, a list of tokens or a 1-D integer array."""
    source: str
    """The path of its file."""
    name: str
    """A FASTA record's id; otherwise the file's name, without its folder and `.gz`."""
    format: str
    """One of text, bytes, fasta, table, numbers and npy."""
    unit: str
    """What one symbol is: char, word, line, byte, token, residue, value or bin."""
    encoding: str | None
    """None if no bytes were decoded."""
    notes: tuple[str, ...]
    """Whatever else was done or inferred, in words."""

    @property
    def label(self) -> str:
        """Tells it from the other records of a batch."""
        return f"{self.source}, record {self.name}" if self.format == "fasta" else self.source


class ImageRecord(NamedTuple):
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
