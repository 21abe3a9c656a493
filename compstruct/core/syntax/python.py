"""Python, through the standard library's `ast`.

A name or constant is a leaf, labelled as it is written. Any other label gives a node's type and its fields:
`<BinOp left op=Add right>`, or `<Call func args*2 keywords*0>`. A field such as `body*` is a sequence.
"""

import ast
import warnings
from collections.abc import Iterator, Sequence
from contextlib import suppress
from copy import copy
from functools import cache, lru_cache
from itertools import groupby, islice
from textwrap import indent
from typing import Any

from ..._util.checks import Codes
from . import sexprs
from .symbols import LONGEST_FIXED, NIL, NOWHERE, SEQ, Branch, Symbol, chain, check_limit, fold, preorder

_DROPPED = {"ctx", "returns", "type_comment", "type_params"}
_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
_GAP = Symbol("<no item>", 0)  # a None in a list, such as the key of **rest in a dict

_WORDS = {"arg", "asname", "attr", "kwd_attrs", "module", "rest", "str"}
_STATEMENTS = {"body", "cases", "finalbody", "handlers", "orelse"}
_FRAMES = {  # code around each kind of node that cannot stand alone
    ast.Slice: "return ...[{}]",
    ast.FormattedValue: 'return f"{}"',
    ast.expr: "return {}",
    ast.keyword: "return dict({})",
    ast.arguments: "return lambda {}: ...",
    ast.comprehension: "return [...{}]",
    ast.withitem: "with {}: ...",
    ast.ExceptHandler: "try: ...\n{}",
}


def read(source: str | bytes | ast.AST) -> tuple[list[Symbol], Codes]:
    """Each function, method, class header and run of other statements is a tree."""
    if not isinstance(source, str | bytes | ast.AST):
        raise TypeError(f"Python source is a str, bytes or an ast, not a {type(source).__name__}")
    root = source if isinstance(source, ast.AST) else _parse(source)
    if isinstance(root, ast.Module | ast.Interactive | ast.stmt):
        return preorder(_trees([root] if isinstance(root, ast.stmt) else root.body), _branch)
    return preorder([root.body if isinstance(root, ast.Expression) else root], _branch)


def _parse(source: str | bytes) -> ast.Module:
    check_limit(len(source), "characters")
    try:
        with warnings.catch_warnings(action="ignore"):  # about the source's style, such as "\d"
            return ast.parse(source)
    except SyntaxError as error:
        raise ValueError(f"line {error.lineno or 1}: {error.msg}; correct it, or leave it out") from None
    except (MemoryError, RecursionError):
        raise ValueError("it is nested too deeply for Python's parser; leave it out") from None


def _trees(body: list[ast.stmt]) -> Iterator[Any]:
    kept = (
        node for node in body if not isinstance(node, ast.Import | ast.ImportFrom) and not _is_prose(node)
    )
    for is_definition, run in groupby(kept, lambda node: isinstance(node, _DEFINITIONS)):
        for node in run if is_definition else [list(run)]:
            if isinstance(node, ast.ClassDef):
                header = copy(node)
                header.body, header.end_lineno = [], getattr(node, "lineno", 0)
                yield header
                yield from _trees(node.body)
            else:
                yield node


def _is_prose(node: object) -> bool:
    return type(node) is ast.Expr and type(node.value) is ast.Constant and type(node.value.value) is str


def _branch(node: Any) -> Branch:
    kind: Any = type(node)
    if kind is str:
        return _leaf(node), NOWHERE, None
    if kind is list:
        nodes = chain(item for item in node if not _is_prose(item))
        return next(nodes), NOWHERE, nodes
    if kind is ast.Expr:
        return _branch(node.value)
    if node is None:
        return _GAP, NOWHERE, None
    first = getattr(node, "lineno", 0)
    span = first, getattr(node, "end_lineno", None) or first, 0, 0
    if kind is ast.Name or kind is ast.arg:
        return _leaf(node.id if kind is ast.Name else node.arg), span, None
    if kind is ast.Constant:
        return _leaf(_literal(node.value)), span, None
    forms, children = list[str](), list[Any]()
    for field in _fields(kind):
        value: Any = getattr(node, field, None)
        if field in ("op", "ops"):
            forms.append("=" + ",".join([type(op).__name__ for op in (value if field == "ops" else [value])]))
        elif value is None or isinstance(value, int):
            forms.append(f"={value}")
        elif type(value) is not list:
            forms.append("")
            children.append(value)
        elif len(value) > LONGEST_FIXED or (value and isinstance(value[0], ast.stmt)):
            forms.append("*")
            children.append(value)
        else:
            forms.append(f"*{len(value)}")
            children += value
    return _inner(kind, tuple(forms), len(children)), span, children


@cache
def _fields(kind: Any) -> tuple[str, ...]:
    return tuple(field for field in kind._fields if field not in _DROPPED)


@lru_cache(2**12)
def _leaf(word: str) -> Symbol:
    return Symbol(word, 0)


@lru_cache(2**12)
def _inner(kind: Any, forms: tuple[str, ...], arity: int) -> Symbol:
    return Symbol(f"<{' '.join([kind.__name__, *map(str.__add__, _fields(kind), forms)])}>", arity)


def _literal(value: object) -> str:
    if isinstance(value, int) and value.bit_length() > 1_000:  # Python refuses to write very long decimals
        return hex(value)
    return "..." if value is ... else repr(value)


def function(name: str, parameters: Sequence[str], symbols: Sequence[Symbol]) -> str:
    """The definition of a function whose body is this tree. Its parameters are leaves there."""
    with suppress(RecursionError, ValueError):  # unparse recurses, and cannot write every f-string
        tree = fold(symbols, _node)
        if isinstance(tree, list):
            items = [ast.Name("...") if item is None else item for item in tree]
            body = "\n".join(map(ast.unparse, _statements(items))) or "pass"
        else:
            frame = next((frame for kind, frame in _FRAMES.items() if isinstance(tree, kind)), "{}")
            body = frame.format(ast.unparse(tree))
        if all(parameter in body for parameter in parameters):  # unparse drops a default that has no argument
            return f"def {name}({', '.join(parameters)}):\n{indent(body, '    ')}"
    return sexprs.function(name, parameters, symbols)


def _node(symbol: Symbol, children: list[Any]) -> Any:
    """An ast node, or for a sequence a list. A parameter is a Name, whatever it stands for."""
    if symbol in (SEQ, NIL):
        items = _listed(children.pop()) if children else []
        items[:0] = children
        return items
    if symbol == _GAP or not symbol.label.startswith("<"):
        return None if symbol == _GAP else ast.Name(symbol.label)
    kind, *fields = symbol.label[1:-1].split()
    node, waiting = ast.AST.__new__(getattr(ast, kind)), iter(children)
    vars(node).update(lineno=0, type_params=[], returns=None, type_comment=None)
    for form in fields:
        field, sign, word = form.partition("=" if "=" in form else "*")
        if field in ("op", "ops"):
            values = [getattr(ast, operator)() for operator in word.split(",")]
        elif sign == "=":
            values = [ast.literal_eval(word)]
        else:
            values = list(islice(waiting, int(word))) if word else _listed(next(waiting))
            values = [_in_place(v.id, kind, field) if isinstance(v, ast.Name) else v for v in values]
        if sign == "*" and field in _STATEMENTS:
            values = _statements(values) or [ast.Pass()] * (field == "body")
        setattr(node, field, values if sign == "*" or field == "ops" else values[0])
    if isinstance(node, ast.Dict):  # a parameter may be the rest of its keys, or of its values
        size = max(len(node.keys), len(node.values))
        for side in (node.keys, node.values):
            side += [ast.Name("...")] * (size - len(side))
    return node


def _in_place(word: str, kind: str, field: str) -> Any:
    """A leaf as what `ast.unparse` expects in this field of this kind of node."""
    if (
        field in _WORDS
        or (field == "names" and "Import" not in kind)
        or (field == "name" and kind != "TypeAlias")
    ):
        return word
    if field in ("vararg", "kwarg"):
        return ast.arg(word)
    if field == "format_spec" or kind in ("JoinedStr", "TemplateStr"):
        if word.isidentifier():
            return ast.FormattedValue(ast.Name(word), -1, None)
        return ast.Constant(ast.literal_eval(word))
    return ast.Name(f" {word}" if field == "generators" else word)


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _statements(items: list[Any]) -> list[Any]:
    stand_alone = ast.stmt | ast.ExceptHandler | ast.match_case
    return [item if isinstance(item, stand_alone) else ast.Expr(item) for item in items]
