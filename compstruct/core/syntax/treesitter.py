"""Any language whose tree-sitter wheel is installed. Keywords and signs are part of their parent's label."""

import re
from collections.abc import Sequence
from functools import cache
from importlib import import_module
from textwrap import dedent, indent
from typing import Any

from ..._util.checks import Codes
from ..._util.errors import is_installed, require_extra
from .symbols import LONGEST_FIXED, NIL, Branch, Span, Symbol, chain, check_limit, preorder

_BLOCK = re.compile(r"(block|body|compound_statement|declaration_list|statement_list|statements)$")


def read(source: bytes, language: str) -> tuple[list[Symbol], Codes]:
    """Each item at the top of the file is a tree."""
    check_limit(len(source), "characters")
    grammar = _grammar(language)
    node = import_module("tree_sitter").Parser(grammar).parse(source).root_node
    if not node.has_error:
        return preorder([child for child in node.named_children if not child.is_extra], _branch)
    while inner := next((child for child in node.children if child.has_error), None):
        node = inner
    raise ValueError(f"line {_span(node)[0]}: this does not parse as {language}; correct it, or leave it out")


def has_grammar(language: str) -> bool:
    name = language.replace("-", "_")
    return name.isidentifier() and is_installed(f"tree_sitter_{name}")


@cache
def _grammar(language: str) -> Any:
    require_extra("code", "tree_sitter")
    if not has_grammar(language):
        raise ValueError(
            f"no parser for {language!r} is installed; name another language, as with --language, or if it "
            f"is one, try: pip install tree-sitter-{language}"
        )
    name = language.replace("-", "_")
    module = import_module(f"tree_sitter_{name}")
    # A wheel with several dialects, such as TypeScript's, has a function for each.
    pointer = (getattr(module, f"language_{name}", None) or module.language)()
    return import_module("tree_sitter").Language(pointer)


def _span(node: Any) -> Span:
    last, column = node.end_point
    return node.start_point[0] + 1, last + (column > 0), node.start_byte, node.end_byte


def _branch(node: Any) -> Branch:
    if isinstance(node, int):  # the end of a sequence, whose place shows where further items would go
        return NIL, (0, 0, node, node), None
    parts = [child for child in node.children if not child.is_extra]  # which leaves out comments
    if not parts or "string" in node.type:
        return Symbol(node.text.decode(errors="backslashreplace"), 0), _span(node), None
    children = [part for part in parts if part.is_named]
    words, arity = ["_" if part.is_named else part.type for part in parts], len(children)
    if arity > LONGEST_FIXED or _BLOCK.search(node.type):
        children = list(chain(children, end=(children or parts[:1])[-1].end_byte))
        words, arity = [*dict.fromkeys(word for word in words if word != "_"), "..."], 1
    return Symbol(f"<{' '.join([node.type, *words])}>", arity), _span(node), children


def function(
    name: str,
    parameters: Sequence[str],
    source: bytes,
    use: tuple[int, int],
    cuts: list[tuple[int, int, str]],
) -> str:
    """A heading, and the source of one use. Each cut, (start, stop, parameter), is replaced by that name."""
    at, end = use
    line = source[source.rfind(b"\n", 0, at) + 1 : at]
    pieces = [line.removesuffix(line.lstrip())]  # so that the first line is indented like the others
    for start, stop, parameter in cuts:
        pieces += [source[at:start], b" " * (start == stop), parameter.encode()]
        at = stop
    body = dedent(b"".join([*pieces, source[at:end]]).decode(errors="replace"))
    return f"{name}({', '.join(parameters)}):\n{indent(body, '    ')}"
