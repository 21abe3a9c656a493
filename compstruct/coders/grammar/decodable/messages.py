"""The wire format of a grammar, and of a whole's rules given its parts' rules.

csrc/grammar/price/message_price.pxi counts the bits of these messages, and must follow any change here.
"""

import json
from collections.abc import Iterable, Sequence
from math import comb, log2
from typing import NamedTuple, TypeAlias

from ...common.sequence import MAX_LENGTH
from .entropy import MalformedError, Reader, Urn, Writer, number_bits

Body: TypeAlias = Sequence[int]

SHORTEST_BODY = 2


def alphabet_of(bodies: Iterable[Body]) -> int:
    """The least number above all their terminals."""
    return max([-1, *map(max, bodies)]) + 1


class SymbolModel:
    """One urn for the terminals and the rules defined so far, so that no table of frequencies is sent."""

    def __init__(self, alphabet: int) -> None:
        self._alphabet, self._urn = alphabet, Urn(alphabet)
        self._unread = 2 * MAX_LENGTH  # a rule may hold more symbols than it saves

    @property
    def choices(self) -> int:
        return self._urn.size

    def define_rule(self) -> None:
        self._urn.size += 1

    def write(self, writer: Writer, symbol: int) -> None:
        writer.draw(self._urn, symbol if symbol >= 0 else self._alphabet + ~symbol)

    def read(self, reader: Reader) -> int:
        index = reader.draw(self._urn)
        return index if index < self._alphabet else ~(index - self._alphabet)

    def write_all(self, writer: Writer, symbols: Body, shortest: int = SHORTEST_BODY) -> None:
        writer.number(len(symbols) - shortest)
        for symbol in symbols:
            self.write(writer, symbol)

    def read_all(self, reader: Reader, shortest: int = SHORTEST_BODY) -> list[int]:
        return [self.read(reader) for _ in range(self.expect(shortest + reader.number(MAX_LENGTH)))]

    def expect(self, length: int) -> int:
        """Refuse a message with more symbols than any grammar has, before they fill the memory."""
        self._unread -= length
        if self._unread < 0:
            raise MalformedError
        return length


def write_grammar(writer: Writer, bodies: Sequence[Body], residual: Body) -> None:
    alphabet = alphabet_of([*bodies, residual])
    writer.number(alphabet - 1)
    writer.number(int(bool(bodies)))
    symbol_model = SymbolModel(alphabet)
    if bodies:
        writer.number(len(bodies) - 1)
    for body in bodies:
        symbol_model.write_all(writer, body)
        symbol_model.define_rule()
    symbol_model.write_all(writer, residual, 1)


def read_grammar(reader: Reader) -> tuple[list[list[int]], list[int]]:
    symbol_model = SymbolModel(1 + reader.number(MAX_LENGTH - 1))
    bodies = []
    for _ in range(reader.number(1) and 1 + reader.number(MAX_LENGTH)):
        bodies.append(symbol_model.read_all(reader))
        symbol_model.define_rule()
    return bodies, symbol_model.read_all(reader, 1)


class Library:
    """The parts' rules in one list, equal ones once; and which rule of the whole each has become."""

    def __init__(self, parts: Iterable[Sequence[Body]]) -> None:
        self._entries: dict[tuple[int, ...], int] = {}
        self.entry_of: list[list[int]] = []
        """Per part and rule."""
        for bodies in parts:
            own: list[int] = []
            for body in bodies:
                shared = tuple(s if s >= 0 else ~own[~s] for s in body)
                own.append(self._entries.setdefault(shared, len(self._entries)))
            self.entry_of.append(own)
        self._bodies = list(self._entries)
        self.alphabet = alphabet_of(self._bodies)
        self._became: dict[int, int] = {}
        self._came_from: dict[int, int] = {}

    def __len__(self) -> int:
        return len(self._bodies)

    def to_bytes(self) -> bytes:
        return json.dumps(self._bodies).encode()

    def body(self, entry: int) -> list[int | None]:
        """In the whole's names; None for a rule that has none yet."""
        return [s if s >= 0 else self._became.get(s) for s in self._bodies[entry]]

    def find(self, body: Body) -> int | None:
        """The entry of which this body of the whole is a copy."""
        entry = self._entries.get(tuple(self._came_from.get(s, s) for s in body))
        return entry if entry is not None and self.body(entry) == list(body) else None

    def pair(self, entry: int, rule: int, *, copied: bool) -> None:
        """An entry is named after its latest copy, or else after the first rule edited from it."""
        self._came_from[~rule] = ~entry
        if copied or ~entry not in self._became:
            self._became[~entry] = ~rule


# The message for a whole's rules given its parts' rules.
#
# Each rule is written afresh, or names a rule of the parts and copies or edits it. Naming that source is
# all that the alignment costs: later rules inherit the pairing.

_AFRESH, _COPIED, _EDITED = range(3)
_SLIDE = 10

_Source = Sequence[int | None]


class _Urns(NamedTuple):
    mode: Urn
    follows: Urn  # whether a source comes right after the last one, as it does in a grammar given itself
    source: Urn
    differs: Urn

    @classmethod
    def of(cls, library: Library) -> "_Urns":
        return cls(Urn(3 if len(library) else 1), Urn(2), Urn(len(library)), Urn(2))


def write_rules(
    writer: Writer, bodies: Sequence[Body], library: Library, hints: Sequence[int | None]
) -> None:
    """One rule or more. `hints` has, for each, the entry of the library that it may be edited from."""
    alphabet = max(library.alphabet, alphabet_of(bodies))
    writer.number(len(bodies) - 1)
    writer.number(alphabet - library.alphabet)
    symbol_model, urns, expected = SymbolModel(alphabet), _Urns.of(library), 0
    for rule, (body, hint) in enumerate(zip(bodies, hints, strict=True)):
        entry, shift = library.find(body), None
        if entry is None and hint is not None:
            shift = _paying_shift(body, library.body(hint), log2(symbol_model.choices), log2(len(library)))
            entry = None if shift is None else hint
        writer.draw(urns.mode, _AFRESH if entry is None else _COPIED if shift is None else _EDITED)
        if entry is None:
            symbol_model.write_all(writer, body)
        else:
            writer.draw(urns.follows, int(entry == expected))
            if entry != expected:
                writer.draw(urns.source, entry)
            if shift is not None:
                _write_edits(writer, body, library.body(entry), shift, symbol_model, urns.differs)
            library.pair(entry, rule, copied=shift is None)
            expected = entry + 1
        symbol_model.define_rule()


def read_rules(reader: Reader, library: Library) -> list[list[int]]:
    count = 1 + reader.number(MAX_LENGTH)
    symbol_model = SymbolModel(library.alphabet + reader.number(MAX_LENGTH - library.alphabet))
    bodies, urns, expected = [], _Urns.of(library), 0
    for rule in range(count):
        mode = reader.draw(urns.mode)
        if mode == _AFRESH:
            bodies.append(symbol_model.read_all(reader))
        else:
            entry = expected if reader.draw(urns.follows) else reader.draw(urns.source)
            if entry == len(library):
                raise MalformedError
            source = library.body(entry)
            if mode == _EDITED:
                bodies.append(_read_edits(reader, source, symbol_model, urns.differs))
            else:
                bodies.append([symbol for symbol in source if symbol is not None])
                if symbol_model.expect(len(source)) != len(bodies[-1]):
                    raise MalformedError
            library.pair(entry, rule, copied=mode == _COPIED)
            expected = entry + 1
        symbol_model.define_rule()
    return bodies


def _write_edits(
    writer: Writer, body: Body, source: _Source, shift: int, symbol_model: SymbolModel, differs: Urn
) -> None:
    writer.number(_folded(shift))
    writer.number(_folded(len(body) - len(source)))
    for symbol, facing in zip(body, _slid(source, shift, len(body)), strict=True):
        if facing is not None:
            writer.draw(differs, int(symbol != facing))
        if symbol != facing:
            symbol_model.write(writer, symbol)


def _read_edits(reader: Reader, source: _Source, symbol_model: SymbolModel, differs: Urn) -> list[int]:
    shift = _unfolded(reader.number(2 * _SLIDE))
    length = len(source) + _unfolded(reader.number(2 * MAX_LENGTH))
    if length < SHORTEST_BODY:
        raise MalformedError
    return [
        symbol_model.read(reader) if facing is None or reader.draw(differs) else facing
        for facing in _slid(source, shift, symbol_model.expect(length))
    ]


def _paying_shift(body: Body, source: _Source, symbol_bits: float, source_bits: float) -> int | None:
    """The best place for the source, if editing it there looks cheaper than writing the body afresh."""

    def matches(shift: int) -> int:
        return sum(a == b for a, b in zip(body, _slid(source, shift, len(body)), strict=True))

    shifts = range(-min(_SLIDE, len(source) - 1), min(_SLIDE, len(body) - 1) + 1)
    shift = max(sorted(shifts, key=abs), key=matches)
    same = matches(shift)
    places = sum(facing is not None for facing in _slid(source, shift, len(body)))
    flags = log2((places + 1) * comb(places, same)) if places < 1024 else places
    cost = source_bits + number_bits(_folded(shift)) + number_bits(_folded(len(body) - len(source))) + flags
    return shift if cost < same * symbol_bits + number_bits(len(body) - SHORTEST_BODY) else None


def _slid(source: _Source, shift: int, length: int) -> list[int | None]:
    """What faces each place of a body of this length."""
    return [*[None] * shift, *source[max(0, -shift) :], *[None] * length][:length]


def _folded(n: int) -> int:
    return 2 * n if n >= 0 else -2 * n - 1


def _unfolded(n: int) -> int:
    return n // 2 if n % 2 == 0 else -(n + 1) // 2
