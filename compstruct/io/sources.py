"""Where bytes come from: paths, folders, standard input and gzip."""

import gzip
import io
import sys
import zlib
from pathlib import Path, PurePath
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


_SIGNATURE = b"\x1f\x8b\x08"
_SUFFIXES = (".gz", ".bgz")
_MOST_UNPACKED_BYTES = 512 * 2**20  # a small file can unpack to a thousand times its size
_STEP = 2**20


def is_gzip(data: bytes) -> bool:
    return data.startswith(_SIGNATURE)


def gunzip(data: bytes) -> bytes:
    """The content of all the members of a gzip file."""
    content = io.BytesIO()
    try:
        with gzip.GzipFile(fileobj=io.BytesIO(data)) as file:
            while piece := file.read(_STEP):
                content.write(piece)
                if content.tell() > _MOST_UNPACKED_BYTES:
                    raise ValueError(
                        f"it unpacks to more than {_MOST_UNPACKED_BYTES // 2**20} MiB; give an excerpt"
                    )
    except EOFError:
        raise ValueError("the gzip file is cut short; get it again") from None
    except (gzip.BadGzipFile, zlib.error):
        raise ValueError("the gzip file is damaged; get it again") from None
    return content.getvalue()


def inner_name(source: str) -> PurePath:
    """The name that a file has once it is unpacked, without its folder."""
    path = PurePath(source)
    return PurePath(path.stem if path.suffix.lower() in _SUFFIXES else path.name)
