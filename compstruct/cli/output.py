"""Results go to standard output, notes and errors to standard error, and all as plain text."""

import json
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, TextIO

from ..api.repeats import Spread
from ..core.profile import Profile
from ..report.table import profile_table

BAD_INPUT = 2

_STDERR = 2
_ASCII_SIGNS = {"×": "x", "±": "+/-"}


def say(*lines: str) -> None:
    _write(sys.stdout, *lines)


def say_json(record: dict[str, Any]) -> None:
    say(json.dumps(record))


def say_profile(title: str, profile: Profile) -> None:
    say(title)
    say_table(profile)


def say_table(profile: Profile, spread: Spread | None = None) -> None:
    say(*profile_table(profile, spread=spread, encoding=_encoding(sys.stdout)).splitlines())


def note(line: str) -> None:
    _write(sys.stderr, line)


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
    """Write each as one line, escaping whatever a terminal would obey or the stream cannot encode."""
    if stream is None:  # closed before the program started
        return
    encoding = _encoding(stream)
    signs = {sign: plain for sign, plain in _ASCII_SIGNS.items() if not sign.encode(encoding, "ignore")}
    for line in lines:
        inert = "".join(signs.get(c, c) if c.isprintable() else ascii(c)[1:-1] for c in line)
        print(inert.encode(encoding, errors="backslashreplace").decode(encoding), file=stream)
    stream.flush()


def _encoding(stream: TextIO | None) -> str:
    return getattr(stream, "encoding", None) or "utf-8"
