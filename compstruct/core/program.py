"""Programs: sequences of symbols that have arities, and so are syntax trees in preorder."""

from __future__ import annotations

import ast
from functools import cached_property
from typing import Any, Self

import numpy as np

from .._util.checks import Codes
from .._util.units import plural
from .syntax import python, sexprs, treesitter
from .syntax.symbols import NIL, SEQ, Symbol, check_limit

__all__ = ["NIL", "SEQ", "Program", "Symbol", "codes_with_arities"]

_MOST_CHILDREN = 255


class Program(list[Symbol]):
    """Syntax trees, one after the other, as a list of `Symbol(label, arity)` in preorder.

    Source that does not parse raises a ValueError that gives the line. So does a program of more than
    10,000,000 characters, 4,000,000 nodes or 100,000 levels of nesting.
    """

    language: str | None = None
    """In which its rules are shown; None for s-expressions."""
    spans: Codes | None = None
    """(node, 4): each node's first and last line, and its start and stop in `source`; 0 where unknown."""
    source: bytes | None = None
    """Kept only for a language that tree-sitter reads."""

    @classmethod
    def from_sexprs(cls, trees: str | tuple[Any, ...] | list[Any]) -> Self:
        """From a text of s-expressions, from one as nested tuples, or from a list of either.

        In a list, each entry counts as one line.
        """
        return cls._of(*sexprs.read(trees))

    @classmethod
    def from_python(cls, source: str | bytes | ast.AST) -> Self:
        """From Python source or an `ast`, without docstrings, signatures' annotations and outer imports."""
        source = source.removeprefix("\ufeff") if isinstance(source, str) else source
        return cls._of(*python.read(source), "python")

    @classmethod
    def from_source(cls, source: str | bytes, language: str) -> Self:
        """From source in a language such as "c", given the extra [code] and the wheel tree-sitter-c."""
        if not isinstance(source, str | bytes) or not isinstance(language, str):
            raise TypeError("from_source takes source code, as a str or bytes, and the name of its language")
        if (language := language.lower()) == "python":
            return cls.from_python(source)
        source = source.encode(errors="replace") if isinstance(source, str) else source
        return cls._of(*treesitter.read(source, language), language, source)

    @classmethod
    def _of(
        cls,
        symbols: list[Symbol],
        spans: Codes | None,
        language: str | None = None,
        source: bytes | None = None,
    ) -> Self:
        program = cls(symbols)
        program.spans, program.language, program.source = spans, language, source
        return program

    @cached_property
    def subtree_ends(self) -> list[int]:
        """For each node, the position just past its subtree."""
        ends = list(range(1, len(self) + 1))
        for node in reversed(range(len(self))):
            for _ in range(self[node].arity):
                ends[node] = ends[ends[node]]
        return ends

    def __add__(self, other: Program) -> Program:  # type: ignore[override]
        """The trees of both, without their lines. A `Collection` keeps those."""
        both_python = self.language == getattr(other, "language", None) == "python"
        return self._of([*self, *other], None, "python" if both_python else None)

    def __copy__(self) -> Self:
        """A copy keeps its source only if no nodes were added or removed since it was read."""
        if self.spans is not None and len(self.spans) == len(self):
            return self._of(self, self.spans, self.language, self.source)
        return self._of(self, None, self.language)

    copy = __copy__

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
