"""Results go to standard output, notes and errors to standard error, and all as plain text."""

import json
import sys
from typing import Any, TextIO

from ..core.profile import Profile
from ..report.table import profile_table

BAD_INPUT = 2


def say(*lines: str) -> None:
    _write(sys.stdout, *lines)


def say_json(record: dict[str, Any]) -> None:
    say(json.dumps(record))


def say_profile(title: str, profile: Profile) -> None:
    say(title, *profile_table(profile, encoding=_encoding(sys.stdout)).splitlines())


def note(line: str) -> None:
    _write(sys.stderr, line)


def complain(message: str) -> None:
    note(f"compstruct: {message}")


def _write(stream: TextIO | None, *lines: str) -> None:
    """Write each as one line, escaping whatever a terminal would obey or the stream cannot encode."""
    if stream is None:  # closed before the program started
        return
    encoding = _encoding(stream)
    for line in lines:
        inert = "".join(c if c.isprintable() else ascii(c)[1:-1] for c in line)
        print(inert.encode(encoding, errors="backslashreplace").decode(encoding), file=stream)
    stream.flush()


def _encoding(stream: TextIO | None) -> str:
    return getattr(stream, "encoding", None) or "utf-8"
