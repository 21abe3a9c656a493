"""The decodable coder's bits, added up choice by choice."""

from collections import Counter
from math import log2


class Meter:
    """Stands in for a message's writer, and adds up what that would spend."""

    def __init__(self):
        self.bits, self._drawn = 0.0, {}

    def number(self, value):
        self.bits += 2 * len(f"{value + 1:b}") - 1

    def draw(self, urn, choice):
        drawn = self._drawn.setdefault(urn, Counter())
        self.bits += log2((urn.size + 2 * drawn.total()) / (1 + 2 * drawn[choice]))
        drawn[choice] += 1


def grammar_bits(bodies, residual):
    """Model bits and data bits. A terminal is its code, and rule r is ~r."""
    alphabet = 1 + max(symbol for body in [*bodies, residual] for symbol in body)
    model, data, drawn = Meter(), Meter(), Counter()
    data.number(alphabet - 1)
    data.number(1 if bodies else 0)
    if bodies:
        model.number(len(bodies) - 1)
    for defined, body in enumerate([*bodies, residual]):
        meter, shortest = (model, 2) if defined < len(bodies) else (data, 1)
        meter.number(len(body) - shortest)
        for symbol in body:
            meter.bits += log2((alphabet + defined + 2 * drawn.total()) / (1 + 2 * drawn[symbol]))
            drawn[symbol] += 1
    return model.bits, data.bits
