"""Results go to standard output, notes and errors to standard error, and all as plain text."""

import json
import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from typing import Any, TextIO

BAD_INPUT = 2

_STDERR = 2
_ASCII_SIGNS = {"×": "x", "±": "+/-"}

_closed_pipes: ContextVar[list[BrokenPipeError] | None] = ContextVar("closed_pipes", default=None)


def say(*lines: str) -> None:
    say_each(lines)


def say_json(*records: dict[str, Any]) -> None:
    _print(sys.stdout, (piece for record in records for piece in _json_pieces(record)))


def say_each(lines: Iterable[str]) -> None:
    """`say`, for more lines than should be held at once."""
    _print(sys.stdout, (f"{_escaped(line, sys.stdout)}\n" for line in lines))


def say_tabbed(rows: Iterable[Iterable[str]]) -> None:
    _print(sys.stdout, ("\t".join(_escaped(cell, sys.stdout) for cell in row) + "\n" for row in rows))


def output_encoding() -> str:
    return _encoding(sys.stdout)


def note(line: str) -> None:
    with suppress(OSError):  # a closed terminal must not end the work
        _print(sys.stderr, [f"{_escaped(line, sys.stderr)}\n"])


def complain(message: str) -> None:
    note(f"compstruct: {message}")


@contextmanager
def muted_stderr() -> Iterator[None]:
    """Discard what is written to standard error meanwhile, even by C libraries."""
    if sys.stderr is None:
        yield
        return
    kept, null = os.dup(_STDERR), os.open(os.devnull, os.O_WRONLY)
    try:
        os.dup2(null, _STDERR)
        yield
    finally:
        os.dup2(kept, _STDERR)
        os.close(kept)
        os.close(null)


@contextmanager
def outlasting_the_reader(*, files_to_write: bool) -> Iterator[None]:
    """If files are still to be written, a pipe that closes early ends the command only after this block."""
    errors: list[BrokenPipeError] = []
    token = _closed_pipes.set(errors if files_to_write else None)
    try:
        yield
    finally:
        _closed_pipes.reset(token)
    if errors:
        raise errors[0]


def _json_pieces(record: dict[str, Any]) -> Iterator[str]:
    """The record as one line. A field that is an iterator is written as a list, an item at a time."""
    yield "{"
    for n, (name, value) in enumerate(record.items()):
        yield f"{', ' * bool(n)}{json.dumps(name)}: "
        if isinstance(value, Iterator):
            yield "["
            yield from (", " * bool(i) + json.dumps(item) for i, item in enumerate(value))
            yield "]"
        else:
            yield json.dumps(value)
    yield "}\n"


def _print(stream: TextIO | None, pieces: Iterable[str]) -> None:
    errors = _closed_pipes.get() if stream is sys.stdout else None
    if stream is None or errors:  # None: it was closed before the program started
        return
    try:
        stream.writelines(pieces)
        stream.flush()
    except BrokenPipeError as error:
        if errors is None:
            raise
        errors.append(error)


def _escaped(text: str, stream: TextIO | None) -> str:
    """The text as one line, with escapes for whatever a terminal would obey or the stream cannot encode."""
    if text.isascii() and text.isprintable():
        return text
    encoding = _encoding(stream)
    signs = {sign: plain for sign, plain in _ASCII_SIGNS.items() if not sign.encode(encoding, "ignore")}
    escaped = "".join(signs.get(c, c) if c.isprintable() else ascii(c)[1:-1] for c in text)
    return escaped.encode(encoding, errors="backslashreplace").decode(encoding)


def _encoding(stream: TextIO | None) -> str:
    return getattr(stream, "encoding", None) or "utf-8"
