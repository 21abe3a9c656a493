"""Results go to standard output, notes and errors to standard error, and all as plain text."""

import json
import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any, TextIO

from .._util.units import format_duration

BAD_INPUT = 2

_LONG_WAIT = 10  # seconds
_STDERR = 2
_ASCII_SIGNS = {"×": "x", "±": "+/-"}


def say(*lines: str) -> None:
    _write(sys.stdout, *lines)


def say_json(*records: dict[str, Any]) -> None:
    say(*map(json.dumps, records))


def say_tabbed(rows: Iterable[Iterable[str]]) -> None:
    _print(sys.stdout, ("\t".join(_escaped(cell, sys.stdout) for cell in row) for row in rows))


def output_encoding() -> str:
    return _encoding(sys.stdout)


def note(line: str) -> None:
    _write(sys.stderr, line)


def announce(work: str, seconds: float, quicker: str) -> None:
    """Warn of a long wait, and say what would be `quicker`."""
    if seconds >= _LONG_WAIT:
        note(f"{work}: roughly {format_duration(seconds)} on one CPU core; {quicker} is quicker")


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


def _write(stream: TextIO | None, *lines: str) -> None:
    _print(stream, (_escaped(line, stream) for line in lines))


def _print(stream: TextIO | None, lines: Iterable[str]) -> None:
    if stream is not None:  # else it was closed before the program started
        stream.writelines(f"{line}\n" for line in lines)
        stream.flush()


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
