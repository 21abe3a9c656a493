"""Grammars and their two-part code length (§4.1)."""

from collections import Counter
from math import log2
from typing import NamedTuple


class Name(NamedTuple):
    """A rule's name. Any other symbol is a terminal."""

    rule: int


class Grammar(NamedTuple):
    rules: tuple
    residual: tuple

    def expand(self, symbols):
        """The terminals that `symbols` stand for."""
        terminals = []
        for symbol in symbols:
            terminals += self.expand(self.rules[symbol.rule]) if isinstance(symbol, Name) else [symbol]
        return terminals

    def depth(self, rule):
        return max((1 + self.depth(s.rule) for s in self.rules[rule] if isinstance(s, Name)), default=0)


def code_length(grammar):
    """(model bits, data bits): bodies, names and residual share one table of frequencies."""
    model = [symbol for body in grammar.rules for symbol in body]
    model += [Name(rule) for rule in range(len(grammar.rules))]
    pool = Counter(model + list(grammar.residual))
    total = pool.total()

    def bits(symbols):
        return sum(count * log2(total / pool[symbol]) for symbol, count in Counter(symbols).items())

    return bits(model), bits(grammar.residual)
