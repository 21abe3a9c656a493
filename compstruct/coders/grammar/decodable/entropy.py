"""Entropy coding: an adaptive model, an ANS writer and reader, and the frame of a message."""

import zlib
from array import array
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from enum import IntEnum
from typing import Any

import numpy as np

# The choices that messages are made of: numbers, and draws from an urn.
#
# Both are written as binary decisions with whole-number odds, so the bytes depend on no rounding of
# floats, and an alphabet of millions needs no table.

_PRECISION = 2**24  # of constriction's probabilities
_START = (0, 1)  # the ANS state 2³², from which every decision costs its information and no less
_MOST_DIGITS = 26


class MalformedError(Exception):
    """A Reader's words are no message."""


class Urn:
    """Symbols below `size`, which may grow, weighted 1 + 2 × their draws (Krichevsky and Trofimov)."""

    def __init__(self, size: int) -> None:
        self.size = size
        self.counts: Counter[tuple[int, int]] = Counter()  # by (level, symbol >> level)

    def odds(self, level: int, prefix: int) -> tuple[int, int]:
        """The weights of a 0 and a 1 as binary digit `level`, after the higher digits `prefix`."""
        zero, one = (
            max(0, min(1 << level, self.size - (node << level))) + 2 * self.counts[level, node]
            for node in (2 * prefix, 2 * prefix + 1)
        )
        return zero, one

    def record(self, symbol: int) -> None:
        self.counts.update((level, symbol >> level) for level in range(_MOST_DIGITS))

    def levels(self) -> range:
        return range((self.size - 1).bit_length())[::-1]


def number_bits(value: int) -> int:
    """Elias's gamma code, from 0."""
    return 2 * (value + 1).bit_length() - 1


class Writer:
    def __init__(self) -> None:
        self._decisions, self._chances = array("b"), array("d")

    def number(self, value: int) -> None:
        digits = f"{value + 1:b}"
        for digit in "0" * (len(digits) - 1) + digits:
            self._decide(int(digit), 1, 1)

    def draw(self, urn: Urn, symbol: int) -> None:
        for level in urn.levels():
            self._decide(symbol >> level & 1, *urn.odds(level, symbol >> level + 1))
        urn.record(symbol)

    def finish(self) -> bytes:
        coder, model = _ans(np.array(_START, np.uint32))
        coder.encode_reverse(np.array(self._decisions, np.int32), model, np.array(self._chances))
        return bytes(coder.get_compressed().astype("<u4"))

    def _decide(self, decision: int, zero: int, one: int) -> None:
        if one:
            self._decisions.append(decision)
            self._chances.append(_chance(zero, one))


class Reader:
    def __init__(self, words: bytes) -> None:
        if len(words) < 8 or len(words) % 4 or not any(words[-4:]):
            raise MalformedError
        self._coder, self._model = _ans(np.frombuffer(words, "<u4").astype(np.uint32))
        self._chance = np.empty(1)

    def number(self, most: int) -> int:
        digits, value = 0, 1
        while not self._decide(1, 1):
            digits += 1
        for _ in range(min(digits, _MOST_DIGITS)):
            value = 2 * value + self._decide(1, 1)
        if value - 1 > most:
            raise MalformedError
        return value - 1

    def draw(self, urn: Urn) -> int:
        if not urn.size:
            raise MalformedError
        symbol = 0
        for level in urn.levels():
            symbol = 2 * symbol + self._decide(*urn.odds(level, symbol))
        urn.record(symbol)
        return symbol

    def finish(self) -> None:
        if tuple(self._coder.get_compressed()) != _START:
            raise MalformedError

    def _decide(self, zero: int, one: int) -> int:
        if not one:
            return 0
        self._chance[0] = _chance(zero, one)
        decision = int(self._coder.decode(self._model, self._chance)[0])
        if self._coder.num_words() < len(_START):  # ANS would go on for ever
            raise MalformedError
        return decision


def _chance(zero: int, one: int) -> float:
    """Of a 1, as a fraction that constriction represents exactly."""
    nearest = (2 * one * _PRECISION + zero + one) // (2 * (zero + one))
    return min(max(nearest, 1), _PRECISION - 1) / _PRECISION


def _ans(words: Any) -> tuple[Any, Any]:
    try:
        from constriction import stream
    except ModuleNotFoundError as error:
        raise ModuleNotFoundError(
            "DecodableCoder needs constriction to write or read bytes, and that is published only for x86-64 "
            "and macOS, up to Python 3.14; its fit and join work without",
            name=error.name,
        ) from error

    return stream.stack.AnsCoder(words), stream.model.Bernoulli(perfect=True)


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
