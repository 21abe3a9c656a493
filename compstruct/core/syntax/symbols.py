"""Trees as symbols in preorder. Both directions keep a stack of their own, so any depth is safe."""

from array import array
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple, TypeAlias, TypeVar

import numpy as np

from ..._util.checks import Codes

LIMITS = {"characters": 10_000_000, "nodes": 4_000_000, "levels of nesting": 100_000}

LONGEST_FIXED = 6
"""A list of more items is a sequence."""

T = TypeVar("T")


class Symbol(NamedTuple):
    """One node of a syntax tree."""

    label: str
    arity: int
    """The number of subtrees that follow it."""

    def __str__(self) -> str:
        return self.label


# A sequence is SEQ, its first item and the rest, and ends in NIL. No word of a source has these labels.
SEQ, NIL = Symbol("<seq first rest>", 2), Symbol("<seq end>", 0)

Span: TypeAlias = tuple[int, int, int, int]
"""A node's first and last line, and where known its start and stop in bytes."""

NOWHERE: Span = (0, 0, 0, 0)

Branch: TypeAlias = tuple[Symbol, Span, Iterable[Any] | None]
"""A node's symbol, its place, and its children."""


def check_limit(size: int, unit: str) -> None:
    if size > LIMITS[unit]:
        raise ValueError(f"the program has more than {LIMITS[unit]:,} {unit}; measure a part of it")


def chain(items: Iterable[Any], end: object = NIL) -> Iterator[Any]:
    """The nodes of a sequence, side by side, so that a long sequence is not a deep one."""
    for item in items:
        yield SEQ
        yield item
    yield end


def preorder(trees: Iterable[Any], branch: Callable[[Any], Branch]) -> tuple[list[Symbol], Codes]:
    """The symbols of these trees, and the `Span` of each. `branch` takes apart a node that is no `Symbol`."""
    symbols, spans, stack = list[Symbol](), array("i"), [iter(trees)]
    shared: dict[Symbol, Symbol] = {}  # equal symbols become one object, to save memory
    most, deepest = LIMITS["nodes"], LIMITS["levels of nesting"]
    while stack and len(symbols) <= most and len(stack) <= deepest + 1:
        for node in stack[-1]:
            symbol, span, children = (node, NOWHERE, None) if type(node) is Symbol else branch(node)
            symbols.append(shared.setdefault(symbol, symbol))
            spans.extend(span)
            if children:
                stack.append(iter(children))
                break
        else:
            stack.pop()
    check_limit(len(symbols), "nodes")
    check_limit(len(stack) - 1, "levels of nesting")
    return symbols, np.array(spans, np.int32).reshape(-1, 4)


def fold(symbols: Sequence[Symbol], build: Callable[[Symbol, list[T]], T]) -> T:
    """The value of one tree, built from the values of each node's children."""
    stack: list[T] = []
    for symbol in reversed(symbols):
        stack.append(build(symbol, [stack.pop() for _ in range(symbol.arity)]))
    return stack.pop()
