"""S-expressions, as text or as nested tuples."""

import re
from collections.abc import Iterator, Sequence
from numbers import Number
from typing import Any

from ..._util.checks import Codes
from .symbols import LONGEST_FIXED, NIL, NOWHERE, SEQ, Branch, Symbol, chain, check_limit, preorder

_OPENING = r"(?:['`]|,@?)?[(\[]"  # a quote becomes the head of its list
_COMMENT = r";[^\n]*|#\|.*?(?:\|#|\Z)"
_ATOM = r'(?:[^\s()\[\]";\\]|\\.?|\[\w*\])++'  # x[0] is one
_TOKEN = re.compile(rf'({_OPENING})|[)\]\n]|({_COMMENT})|"(?:[^"\\]|\\.)*+"|{_ATOM}|"', re.DOTALL)
_BLOCKS = ("do", "begin", "progn")


class _List(list[Any]):
    """A list that was read from text."""

    __slots__ = ("first_line", "last_line")
    first_line: int
    last_line: int


def read(trees: object) -> tuple[list[Symbol], Codes]:
    """The symbols and spans of a text, of one tuple, or of a list of those, whose entries count as lines."""
    if isinstance(trees, str):
        return preorder(_parse(trees), _branch)
    if not isinstance(trees, tuple | list):
        raise TypeError(f"s-expressions are a str, a tuple or a list of those, not a {type(trees).__name__}")
    number = 0

    def entries() -> Iterator[Any]:
        nonlocal number
        for number, entry in enumerate([trees] if isinstance(trees, tuple) else trees, 1):
            try:
                yield from _parse(entry) if isinstance(entry, str) else [entry]
            except ValueError as error:
                raise ValueError(f"entry {number}, {error}") from None

    def branch(node: Any) -> Branch:
        symbol, _, children = _branch(node)
        return symbol, (number, number, 0, 0), children

    return preorder(entries(), branch)


def _parse(text: str) -> list[Any]:
    check_limit(len(text), "characters")
    stack, line = [_List()], 1
    for match in _TOKEN.finditer(text.removeprefix("\ufeff")):
        token = match[0]
        if match[1]:
            stack[-1].append(opened := _List([token[:-1]] if token[:-1] else []))
            opened.first_line = line
            stack.append(opened)
            check_limit(len(stack) - 1, "levels of nesting")
        elif token in (")", "]"):
            if len(stack) == 1:
                raise ValueError(f"line {line}: this {token} closes nothing; remove it")
            stack.pop().last_line = line
        elif token == '"':
            raise ValueError(f'line {line}: this string never ends; close it with "')
        else:
            if token.startswith("#|") and not token[2:].endswith("|#"):
                raise ValueError(f"line {line}: this comment never ends; close it with |#")
            line += token.count("\n")
            if token != "\n" and not match[2]:
                stack[-1].append(token)
    if len(stack) > 1:
        raise ValueError(f"line {stack[-1].first_line}: this ( is never closed; add a )")
    return stack[0]


def _branch(node: Any) -> Branch:
    if not isinstance(node, tuple | list):
        return Symbol(_atom(node), 0), NOWHERE, None
    span = (node.first_line, node.last_line, 0, 0) if isinstance(node, _List) else NOWHERE
    head = node[0] if node and isinstance(node[0], str) else None
    if head is None or head in _BLOCKS or len(node) > LONGEST_FIXED + 1:
        nodes = chain(node[1:] if head in _BLOCKS else node)
        return next(nodes), span, nodes
    return Symbol(head if len(node) > 1 else f"({head})", len(node) - 1), span, node[1:]


def _atom(node: object) -> str:
    if not isinstance(node, str | Number):
        raise TypeError(f"a {type(node).__name__} is no atom of an s-expression; give a str or a number")
    return str(node)


def function(name: str, parameters: Sequence[str], symbols: Sequence[Symbol]) -> str:
    """The definition of a function whose body is this tree. Its parameters are leaves there."""
    return f"(define ({' '.join([name, *parameters])})\n  {write(symbols)})"


def write(symbols: Sequence[Symbol]) -> str:
    """One tree as text. A sequence is `(do ...)`, and a parameter that is its rest follows a dot."""
    words, places = list[str](), ["item"]
    for symbol in symbols:
        is_rest = places.pop() == "rest"
        if symbol in (SEQ, NIL):
            words.append("" if is_rest else " (do")
            places += ([] if is_rest else [")"]) + (["rest", "item"] if symbol.arity else [])
        else:
            words.append(f" {'. ' * is_rest}{'(' * bool(symbol.arity)}{symbol.label}")
            places += [")"] * bool(symbol.arity) + ["item"] * symbol.arity
        while places and places[-1] == ")":
            words.append(places.pop())
    return "".join(words).lstrip()
