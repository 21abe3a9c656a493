"""The decodable coder: the paper's grammars, priced by the messages that carry them."""

from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from math import log2
from typing import ClassVar

import numpy as np
from numpy.typing import ArrayLike

from ...._util.checks import Codes, Floats, frozen
from ....core.coder import DataclassParams, Part
from ....core.rules import RuleName
from ....core.tree import Tree
from ...common.grammar import Grammar, are_coded
from ...common.sequence import MAX_LENGTH, check_sequence_shape
from ..coder import GrammarCoder
from ..fitting import edit_all, method_for
from .entropy import Kind, MalformedError, Meter, Writer, framed, reading
from .messages import (
    Body,
    Library,
    Sink,
    Sinks,
    grammar_bits,
    read_grammar,
    read_rules,
    write_grammar,
    write_rules,
)

_GRAMMARS = GrammarCoder(refine=True)


@dataclass(frozen=True, kw_only=True)
class DecodableCoder(DataclassParams):
    """Finds the paper's grammars, and charges what it takes to write them so that they can be read back:
    where rules end, the symbols' frequencies and the alignment too.

    Its bytes exceed its bits ÷ 8 by a frame of at most 16.
    """

    input_kind: ClassVar[str] = "sequence"
    model_type: ClassVar[type] = Grammar

    def fit(
        self, objects: Sequence[Codes], /, *, boundaries: Sequence[ArrayLike] | None = None
    ) -> list[Grammar]:
        """A grammar for each array of codes, with the bits of `encode`."""
        return [_priced(grammar) for grammar in _GRAMMARS.fit(objects, boundaries=boundaries)]

    def join(self, wholes: Sequence[Grammar], parts: Sequence[Sequence[Part[Grammar]]], /) -> Floats:
        """The bits of `encode_join`. A whole without rules costs nothing: the frame says as much."""
        if len(wholes) != len(parts):
            raise ValueError(f"got parts for {len(parts)} of {len(wholes)} wholes")
        bits = np.empty(len(wholes))
        for i, (whole, own) in enumerate(zip(wholes, parts, strict=True)):
            meter = Meter()
            _write_join(meter, whole, [part.model for part in own])
            bits[i] = meter.bits
        return bits

    def encode(self, grammar: Grammar, /) -> bytes:
        """The rules and the residual of a grammar from this coder's `fit`."""
        _check_grammars([grammar])
        writer = Writer()
        write_grammar(Sinks(writer, writer), grammar._bodies, grammar._residual.tolist())
        return framed(writer, Kind.GRAMMAR)

    def decode(self, data: bytes, /) -> Grammar:
        """The grammar that `encode` wrote; its `expand()` is the array that was fitted."""
        with reading(data, Kind.GRAMMAR) as reader:
            bodies, residual = read_grammar(reader)
            method = method_for(_GRAMMARS, _expanded_length(bodies, residual))
        return Grammar(
            np.cumsum([0, *map(len, bodies)], dtype=np.int32),
            np.fromiter(chain.from_iterable(bodies), np.int32),
            np.array(residual, np.int32),
            frozen(_gains(bodies, residual)),
            *grammar_bits(bodies, residual),
            method,
        )

    def encode_join(self, whole: Grammar, parts: Sequence[Grammar], /) -> bytes:
        """The whole's rules, for a reader who has the parts' rules."""
        _check_grammars([whole])
        writer = Writer()
        writer.number(int(bool(whole._bodies)))
        _write_join(writer, whole, parts)
        return framed(writer, Kind.JOIN, _library(parts).to_bytes())

    def decode_join(self, data: bytes, parts: Sequence[Grammar], /) -> tuple[tuple[Hashable, ...], ...]:
        """The `rules` of the whole that `encode_join` wrote, given the same parts in the same order."""
        _check_grammars(parts)
        library = _library(parts)
        with reading(data, Kind.JOIN, library.to_bytes()) as reader:
            bodies = read_rules(reader, library) if reader.number(1) else []
        return tuple(tuple(s if s >= 0 else RuleName(~s) for s in body) for body in bodies)

    def estimate_seconds(self, sizes: Floats) -> tuple[Floats, Floats]:
        """The CPU seconds of a fit and of a join, as measured on English text."""
        fit, join = _GRAMMARS.estimate_seconds(sizes)
        return fit + 6e-7 * sizes, join + sizes * np.minimum(3e-7 + 5e-10 * sizes, 2e-6)

    def check_input_shape(self, shape: tuple[int, ...]) -> None:
        """Refuse all but sequences that it can fit."""
        check_sequence_shape(shape, self)

    def level_methods(self, tree: Tree) -> tuple[str, ...]:
        """Those of the grammar coder, which finds its grammars."""
        return _GRAMMARS.level_methods(tree)


def _priced(grammar: Grammar) -> Grammar:
    model_bits, data_bits = grammar_bits(grammar._bodies, grammar._residual.tolist())
    return replace(grammar, model_bits=model_bits, data_bits=data_bits)


def _library(parts: Sequence[Grammar]) -> Library:
    return Library(part._bodies for part in parts)


def _write_join(sink: Sink, whole: Grammar, parts: Sequence[Grammar]) -> None:
    _check_grammars([whole, *parts])
    if not whole._bodies:
        return
    library = _library(parts)
    hints: list[int | None] = [None] * len(whole._bodies)
    if len(library):
        [edits] = edit_all(_GRAMMARS, [whole], [parts])
        sources = zip(edits.source_part.tolist(), edits.source_rule.tolist(), strict=True)
        hints = [None if part < 0 else library.entry_of[part][rule] for part, rule in sources]
    write_rules(sink, whole._bodies, library, hints)


def _check_grammars(grammars: Sequence[Grammar]) -> None:
    if not are_coded(grammars):
        raise TypeError(
            "DecodableCoder takes grammars from its own fit, since it writes codes and not the tokens that "
            "cs.fit keeps; for bytes, call coder.fit([np.frombuffer(data, np.uint8)])"
        )


def _expanded_length(bodies: Sequence[Body], residual: Body) -> int:
    lengths: list[int] = []
    for body in [*bodies, residual]:
        lengths.append(sum(1 if s >= 0 else lengths[~s] for s in body))
        if lengths[-1] > MAX_LENGTH:
            raise MalformedError
    return lengths[-1]


def _gains(bodies: Sequence[Body], residual: Body) -> Floats:
    """Each rule's gain under the paper's code length, found by undoing the rules from last to first."""
    uses = Counter(residual)
    pool = Counter(chain(residual, *bodies, range(-len(bodies), 0)))
    total, gains = pool.total(), np.empty(len(bodies))
    for rule in reversed(range(len(bodies))):
        copies, body = uses[~rule], bodies[rule]
        before = total + copies * (len(body) - 1) - len(body) - 1
        gain = _xlogx(before) - _xlogx(total) + _xlogx(copies + 1)
        for symbol, count in Counter(body).items():
            gain += _xlogx(pool[symbol]) - _xlogx(pool[symbol] + count * (copies - 1))
            pool[symbol] += count * (copies - 1)
            uses[symbol] += count * copies
        total, gains[rule] = before, gain
    return gains


def _xlogx(x: int) -> float:
    return x * log2(x) if x > 0 else 0.0
