"""The bytes of a file or of standard input."""

import sys
from pathlib import Path
from typing import BinaryIO

STDIN = "-"

_MOST_BYTES = 512 * 2**20  # so that an endless stream is refused before it fills the memory


def read_bytes(source: str | Path) -> bytes:
    """The content of the file `source`, or of standard input if that is the string ``-``."""
    try:
        if source == STDIN:
            return _read(sys.stdin.buffer) if sys.stdin else b""
        if Path(source).is_dir():
            raise ValueError("this is a folder; name the files in it")
        with Path(source).open("rb") as file:
            return _read(file)
    except FileNotFoundError:
        raise ValueError("no such file; check the path") from None
    except OSError as error:
        raise ValueError(f"cannot read it ({error.strerror}); check the path and its permissions") from None


def _read(stream: BinaryIO) -> bytes:
    data = stream.read(_MOST_BYTES + 1)
    if len(data) > _MOST_BYTES:
        raise ValueError(f"it is larger than {_MOST_BYTES // 2**20} MiB; give an excerpt or a smaller copy")
    return data
