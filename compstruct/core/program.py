"""Programs: sequences of symbols that have arities, and so are syntax trees in preorder."""

from collections.abc import Iterable
from typing import Any, Self

import numpy as np

from .._util.checks import Codes
from .._util.units import plural
from .syntax import sexprs
from .syntax.symbols import NIL, SEQ, Symbol, check_limit

__all__ = ["NIL", "SEQ", "Program", "Symbol", "codes_with_arities"]

_MOST_CHILDREN = 255


class Program(list[Symbol]):
    """Syntax trees, one after the other, as a list of `Symbol(label, arity)` in preorder."""

    def __init__(self, symbols: Iterable[Symbol] = (), spans: Codes | None = None) -> None:
        super().__init__(symbols)
        self._spans = spans

    @classmethod
    def from_sexprs(cls, trees: str | tuple[Any, ...] | list[Any]) -> Self:
        """From a text of s-expressions, from one as nested tuples, or from a list of either."""
        return cls(*sexprs.read(trees))

    def __repr__(self) -> str:
        return f"<Program of {plural(len(self), 'node')}>"


def codes_with_arities(program: Program) -> Codes:
    """What a coder with `takes_arities` gets. The list may have changed since it was read."""
    check_limit(len(program), "nodes")
    known = dict.fromkeys([SEQ, NIL, *program], 0)
    for number, symbol in enumerate(known):
        if not isinstance(symbol, Symbol) or symbol.arity not in range(_MOST_CHILDREN + 1):
            raise TypeError(f"a program holds Symbols of arity 0 to {_MOST_CHILDREN}, not {symbol!r}")
        known[symbol] = number << 8 | symbol.arity
    codes = np.fromiter(map(known.__getitem__, program), np.int32, len(program))
    missing = np.cumsum((codes & _MOST_CHILDREN) - 1)  # reaches a new low at the end of each tree
    if len(codes) and missing[-1] >= missing[:-1].min(initial=0):
        raise ValueError("the program stops within a tree; give each symbol as many subtrees as its arity")
    return codes
