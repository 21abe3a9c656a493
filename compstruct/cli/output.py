"""Results go to standard output, notes and errors to standard error, and all as plain text."""

import json
import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import Any, TextIO

BAD_INPUT = 2

_STDERR = 2
_ASCII_SIGNS = {"×": "x", "±": "+/-"}


def say(*lines: str) -> None:
    _print(sys.stdout, (f"{_escaped(line, sys.stdout)}\n" for line in lines))


def say_json(*records: dict[str, Any]) -> None:
    _print(sys.stdout, (piece for record in records for piece in _json_pieces(record)))


def say_tabbed(rows: Iterable[Iterable[str]]) -> None:
    _print(sys.stdout, ("\t".join(_escaped(cell, sys.stdout) for cell in row) + "\n" for row in rows))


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
    if stream is not None:  # None: it was closed before the program started
        stream.writelines(pieces)
        stream.flush()


def _escaped(text: str, stream: TextIO | None) -> str:
    """The text as one line, with escapes for whatever a terminal would obey or the stream cannot encode."""
    if text.isascii() and text.isprintable():
        return text
    encoding = encoding_of(stream)
    signs = {sign: plain for sign, plain in _ASCII_SIGNS.items() if not sign.encode(encoding, "ignore")}
    escaped = "".join(signs.get(c, c) if c.isprintable() else ascii(c)[1:-1] for c in text)
    return escaped.encode(encoding, errors="backslashreplace").decode(encoding)


def encoding_of(stream: TextIO | None) -> str:
    return getattr(stream, "encoding", None) or "utf-8"
