"""Unpack gzipped inputs."""

import gzip
import io
import zlib
from pathlib import PurePath

_SIGNATURE = b"\x1f\x8b\x08"
_SUFFIXES = (".gz", ".bgz")
_MOST_BYTES = 512 * 2**20  # a small file can unpack to a thousand times its size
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
                if content.tell() > _MOST_BYTES:
                    raise ValueError(f"it unpacks to more than {_MOST_BYTES // 2**20} MiB; give an excerpt")
    except EOFError:
        raise ValueError("the gzip file is cut short; get it again") from None
    except (gzip.BadGzipFile, zlib.error):
        raise ValueError("the gzip file is damaged; get it again") from None
    return content.getvalue()


def inner_name(source: str) -> PurePath:
    """The name that a file has once it is unpacked, without its folder."""
    path = PurePath(source)
    return PurePath(path.stem if path.suffix.lower() in _SUFFIXES else path.name)
