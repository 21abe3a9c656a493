"""Symbols and bodies, as both kinds of message write them. A terminal is its code, and rule r is ~r."""

from collections.abc import Iterable, Sequence
from typing import TypeAlias

from ....core.sequences import MAX_LENGTH
from .choices import MalformedError, Meter, Reader, Urn, Writer

Body: TypeAlias = Sequence[int]
Sink: TypeAlias = Meter | Writer

SHORTEST_BODY = 2


def alphabet_of(bodies: Iterable[Body]) -> int:
    """The least number above all their terminals."""
    return max([-1, *map(max, bodies)]) + 1


class Speller:
    """One urn for the terminals and the rules defined so far, so that no table of frequencies is sent."""

    def __init__(self, alphabet: int) -> None:
        self._alphabet, self._urn = alphabet, Urn(alphabet)
        self._unread = 2 * MAX_LENGTH  # a rule may hold more symbols than it saves

    @property
    def choices(self) -> int:
        return self._urn.size

    def define_rule(self) -> None:
        self._urn.size += 1

    def write(self, sink: Sink, symbol: int) -> None:
        sink.draw(self._urn, symbol if symbol >= 0 else self._alphabet + ~symbol)

    def read(self, reader: Reader) -> int:
        index = reader.draw(self._urn)
        return index if index < self._alphabet else ~(index - self._alphabet)

    def write_all(self, sink: Sink, symbols: Body, shortest: int = SHORTEST_BODY) -> None:
        sink.number(len(symbols) - shortest)
        for symbol in symbols:
            self.write(sink, symbol)

    def read_all(self, reader: Reader, shortest: int = SHORTEST_BODY) -> list[int]:
        return [self.read(reader) for _ in range(self.expect(shortest + reader.number(MAX_LENGTH)))]

    def expect(self, length: int) -> int:
        """Refuse a message with more symbols than any grammar has, before they fill the memory."""
        self._unread -= length
        if self._unread < 0:
            raise MalformedError
        return length
