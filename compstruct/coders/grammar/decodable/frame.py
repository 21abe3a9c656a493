"""What surrounds a message: a format version and a kind before it, and a checksum after."""

import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from enum import IntEnum

from .choices import MalformedError, Reader, Writer

FORMAT_VERSION = 1


class Kind(IntEnum):
    GRAMMAR = ord("G")
    JOIN = ord("J")


_READ_BY = {Kind.GRAMMAR: "decode", Kind.JOIN: "decode_join"}


def framed(writer: Writer, kind: Kind, given: bytes = b"") -> bytes:
    """The checksum also covers what the reader must be `given`."""
    content = bytes([FORMAT_VERSION, kind]) + writer.finish()
    return content + _checksum(content, given)


@contextmanager
def reading(data: bytes, kind: Kind, given: bytes = b"") -> Iterator[Reader]:
    """A reader that must be used up within the block."""
    if not isinstance(data, bytes | bytearray | memoryview):
        raise TypeError(f"{_READ_BY[kind]} takes bytes, not a {type(data).__name__}")
    data = bytes(data)
    if len(data) < 6 or data[1] not in _READ_BY:
        raise ValueError("cannot decode: the bytes are damaged, or DecodableCoder did not write them")
    if data[0] > FORMAT_VERSION:
        raise ValueError(f"cannot decode: the bytes are damaged, or of format {data[0]}; upgrade compstruct")
    if data[1] != kind:
        other = Kind(data[1])
        raise ValueError(f"cannot decode: the bytes hold a {other.name.lower()}; call {_READ_BY[other]}")
    try:
        if data[-4:] != _checksum(data[:-4], given):
            raise MalformedError
        reader = Reader(data[2:-4])
        yield reader
        reader.finish()
    except MalformedError:
        others = ", or were written given other parts" * (kind is Kind.JOIN)
        raise ValueError(f"cannot decode: the bytes are damaged or cut short{others}") from None


def _checksum(content: bytes, given: bytes) -> bytes:
    return zlib.crc32(content, zlib.crc32(given)).to_bytes(4, "little")
