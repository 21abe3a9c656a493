"""The public way to read sequences from files."""

import io
import os
import re
from collections.abc import Callable, Iterable
from dataclasses import fields
from typing import Any, TypeAlias

from .folders import list_files
from .formats import read_files
from .options import Decimal, Format, Missing, ReadOptions, Unit
from .records import Failure, Record

AnyPath: TypeAlias = str | os.PathLike[str]

_NAMES = "|".join(option.name for option in fields(ReadOptions))
_VALUES = "text|fasta|table|numbers|npy|char|word|line|byte|token|skip|keep|point|comma|cp1251"
_FLAG = re.compile(rf"(?<!\S)--({_NAMES})\b(?: ({_VALUES})\b)?")


def read(
    source: AnyPath | Iterable[AnyPath],
    *,
    unit: Unit | None = None,
    column: str | int | None = None,
    bins: int | None = None,
    format: Format | None = None,
    encoding: str | None = None,
    language: str | None = None,
    delimiter: str | None = None,
    header: bool | None = None,
    skip: int | None = None,
    missing: Missing | None = None,
    decimal: Decimal | None = None,
    on_error: Callable[[ValueError], object] | None = None,
) -> list[Record]:
    """The sequences in a file, a folder or a list of those: one for each file, or for each FASTA record.

    Text is cut by `unit`, into characters by default; for tokens, `language` names a Pygments lexer.
    A table gives its `column`, by name or by number from 1, and `bins` groups numbers into that many
    bins of equal count. Files may be gzipped. The other options settle what a file leaves open, and an
    error names the one that is needed; docs/inputs.md has them all.

    A file or record that cannot be read raises a ValueError; or that is passed to `on_error`, and the
    rest are still read.
    """
    try:
        options = ReadOptions(
            unit=unit, column=column, bins=bins, format=format, encoding=encoding, language=language,
            delimiter=delimiter, header=header, skip=skip, missing=missing, decimal=decimal,
        )  # fmt: skip
    except ValueError as error:
        raise ValueError(_respelled(str(error))) from None

    records = []
    for found in read_files(list_files(_paths(source)), options, quantizer=None):
        if isinstance(found, Record):
            records.append(found)
        elif isinstance(found, Failure):
            problem = ValueError(f"{found.label}: {_respelled(found.reason)}")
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


def _respelled(message: str) -> str:
    """With the command line's options written as keywords."""
    message = message.replace("--header or --no-header", "header=True or header=False")
    message = message.replace("--no-header", "header=False")
    return _FLAG.sub(lambda flag: f"{flag[1]}={flag[2]!r}" if flag[2] else f"{flag[1]}=", message)
