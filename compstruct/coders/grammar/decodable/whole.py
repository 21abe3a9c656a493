"""The message for a grammar on its own: its alphabet's size, its rules, and its residual."""

from collections.abc import Sequence
from typing import NamedTuple

from ....core.sequences import MAX_LENGTH
from .choices import Meter, Reader
from .spelling import Body, Sink, Speller, alphabet_of


class Sinks(NamedTuple):
    """Where the two parts of the code go."""

    model: Sink
    data: Sink


def write_grammar(sinks: Sinks, bodies: Sequence[Body], residual: Body) -> None:
    """What a sequence without rules needs too counts as data, so that it has no model bits."""
    alphabet = alphabet_of([*bodies, residual])
    sinks.data.number(alphabet - 1)
    sinks.data.number(int(bool(bodies)))
    speller = Speller(alphabet)
    if bodies:
        sinks.model.number(len(bodies) - 1)
    for body in bodies:
        speller.write_all(sinks.model, body)
        speller.define_rule()
    speller.write_all(sinks.data, residual, 1)


def read_grammar(reader: Reader) -> tuple[list[list[int]], list[int]]:
    speller = Speller(1 + reader.number(MAX_LENGTH - 1))
    bodies = []
    for _ in range(reader.number(1) and 1 + reader.number(MAX_LENGTH)):
        bodies.append(speller.read_all(reader))
        speller.define_rule()
    return bodies, speller.read_all(reader, 1)


def grammar_bits(bodies: Sequence[Body], residual: Body) -> tuple[float, float]:
    """Model bits and data bits."""
    model, data = Meter(), Meter()
    write_grammar(Sinks(model, data), bodies, residual)
    return model.bits, data.bits
