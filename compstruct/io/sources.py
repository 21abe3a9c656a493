"""Where bytes come from: paths, folders, standard input and gzip."""

import gzip
import io
import os
import sys
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path, PurePath
from typing import BinaryIO

from .records import Failure

STDIN = "-"

_MOST_BYTES = 512 * 2**20  # so that an endless stream is refused before it fills the memory
_MOST_UNPACKED_BYTES = 512 * 2**20  # a small file can unpack to a thousand times its size
_GZIP_SIGNATURE = b"\x1f\x8b\x08"
_GZIP_SUFFIXES = (".gz", ".bgz")


def list_files(sources: Iterable[str]) -> list[str | Failure]:
    """The sources in their order, with each folder replaced by the files in and below it, sorted by name."""
    files: list[str | Failure] = []
    for source in sources:
        if source == STDIN or not os.path.isdir(source):  # noqa: PTH112 (Path takes "" for ".")
            files.append(source)
        else:
            files += list(_walk(source)) or [Failure(source, "this folder holds no files; name another")]
    return files


def _walk(folder: str) -> Iterator[str | Failure]:
    """Hidden entries are skipped; so are links to folders, which may loop, and pipes, which may block."""
    try:
        with os.scandir(folder) as listing:
            entries = sorted(listing, key=lambda entry: entry.name)
    except OSError as error:
        yield Failure(folder, f"cannot list this folder ({error.strerror}); check its permissions")
        return
    for entry in entries:
        if entry.name.startswith("."):
            continue
        if entry.is_dir(follow_symlinks=False):
            yield from _walk(entry.path)
        elif os.path.isfile(entry) or not os.path.exists(entry):  # noqa: PTH110, PTH113
            yield entry.path  # reading a broken link reports it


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


def is_gzip(data: bytes) -> bool:
    return data.startswith(_GZIP_SIGNATURE)


def gunzip(data: bytes) -> bytes:
    """The content of all the members of a gzip file."""
    content = io.BytesIO()
    try:
        with gzip.GzipFile(fileobj=io.BytesIO(data)) as file:
            while piece := file.read(2**20):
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
    return PurePath(path.stem if path.suffix.lower() in _GZIP_SUFFIXES else path.name)
