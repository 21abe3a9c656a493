"""A grammar as JSON, which docs/formats.md describes, and as a Graphviz graph."""

from __future__ import annotations

from collections import Counter
from typing import TYPE_CHECKING, Any

import numpy as np

from ..._util.checks import check_version, finite, frozen, typed, whole_number
from ...core.objects import Alphabet

if TYPE_CHECKING:
    from .model import Grammar

FORMAT_VERSION = 1
_LABEL_SYMBOLS = 40
_KINDS: dict[type, str] = {str: "text", bytes: "bytes", list: "tokens"}


def to_dict(grammar: Grammar) -> dict[str, Any]:
    tokens = grammar._tokens
    if tokens is None:  # a coder's own grammar, whose tokens are its codes
        tokens = list(range(max(grammar._symbols.max(initial=0), grammar._residual.max()) + 1))
    return {
        "format_version": FORMAT_VERSION,
        "kind": "grammar",
        "sequence": _KINDS.get(type(grammar._alphabet and grammar._alphabet.symbols), "integers"),
        "method": grammar.method,
        "model_bits": grammar.model_bits,
        "data_bits": grammar.data_bits,
        "alphabet": list(map(_json_token, tokens)),
        "rules": [
            {"body": _json_symbols(body), "gain": gain, "length": length}
            for body, gain, length in zip(
                grammar._bodies, grammar.gains.tolist(), grammar.lengths.tolist(), strict=True
            )
        ],
        "residual": _json_symbols(grammar._residual.tolist()),
    }


def fields_from_dict(saved: dict[str, Any], longest: int) -> dict[str, Any]:
    """The fields of the Grammar that `to_dict` was given. It may expand to `longest` symbols."""
    if typed("it", saved, dict)["kind"] != "grammar":
        raise ValueError(f"it is of kind {saved['kind']!r}")
    check_version(saved["format_version"], FORMAT_VERSION)
    if saved["method"] not in ("exact", "fast"):
        raise ValueError(f"its method, {saved['method']!r}, is unknown")
    alphabet = _alphabet(saved["sequence"], typed("its alphabet", saved["alphabet"], list))
    rules = [typed("a rule", rule, dict) for rule in typed("its rules", saved["rules"], list)]

    known: dict[int | str, int] = {code: code for code in range(len(alphabet.symbols))}
    lengths: list[int] = []
    bodies = []
    for index, body in enumerate([*(rule["body"] for rule in rules), saved["residual"]]):
        name = f"R{index}" if index < len(rules) else "the residual"
        for symbol in typed(name, body, list):
            if isinstance(symbol, bool | list | dict) or symbol not in known:
                raise ValueError(f"{name} holds {symbol!r}, which is no terminal and no earlier rule")
        bodies.append([known[symbol] for symbol in body])
        length = sum(lengths[~symbol] if symbol < 0 else 1 for symbol in bodies[-1])
        lengths.append(whole_number(f"the length of {name}", length, least=1, most=longest))
        known[name] = ~index
    residual = bodies.pop()
    return {
        "_starts": np.cumsum([0, *map(len, bodies)], dtype=np.int32),
        "_symbols": np.array([symbol for body in bodies for symbol in body], np.int32),
        "_residual": np.array(residual, np.int32),
        "gains": frozen(np.array([finite("a gain", rule["gain"]) for rule in rules])),
        "model_bits": finite("model_bits", saved["model_bits"]),
        "data_bits": finite("data_bits", saved["data_bits"]),
        "method": saved["method"],
        "_alphabet": alphabet,
    }


def to_dot(grammar: Grammar, most: int | None) -> str:
    shown = set(np.argsort(-grammar.gains, kind="stable")[:most].tolist())
    for rule in reversed(range(len(grammar._bodies))):  # a body names only earlier rules
        if rule in shown:
            shown.update(~symbol for symbol in grammar._bodies[rule] if symbol < 0)
    lines = ["digraph grammar {", '  node [shape=box, fontname="monospace"];']
    for rule in sorted(shown):
        text = grammar.expand(rule)
        start = text[:_LABEL_SYMBOLS]
        label = repr(start.tolist() if isinstance(start, np.ndarray) else start) + " ..." * (
            len(text) > len(start)
        )
        lines.append(
            f'  R{rule} [label="R{rule}: {len(grammar.positions(rule)):,} uses\\n{_escaped(label)}"];'
        )
        for used, count in Counter(~symbol for symbol in grammar._bodies[rule] if symbol < 0).items():
            lines.append(f"  R{rule} -> R{used}" + (f' [label="{count}"];' if count > 1 else ";"))
    return "\n".join([*lines, "}", ""])


def _escaped(text: str) -> str:
    """In a label, Graphviz obeys backslashes and HTML entities."""
    return text.replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;")


def _json_symbols(symbols: list[int]) -> list[int | str]:
    return [f"R{~symbol}" if symbol < 0 else symbol for symbol in symbols]


def _json_token(token: object) -> Any:
    if isinstance(token, np.generic):
        token = token.item()
    if isinstance(token, tuple):
        return list(map(_json_token, token))
    return token if isinstance(token, str | int | None) else repr(token)


def _token(saved: object) -> Any:
    if isinstance(saved, float | dict):
        raise ValueError(f"its alphabet holds {saved!r}, which is no token")
    return tuple(map(_token, saved)) if isinstance(saved, list) else saved


def _alphabet(kind: str, tokens: list[Any]) -> Alphabet:
    if kind == "tokens":
        return Alphabet(list(map(_token, tokens)))
    types = set(map(type, tokens))
    if kind == "text" and types == {str} and all(len(token) == 1 for token in tokens):
        return Alphabet("".join(tokens))
    if kind == "integers" and types == {bool}:
        return Alphabet(np.array(tokens))
    if types == {int}:
        least, most = min(tokens), max(tokens)
        if kind == "bytes" and least >= 0 and most < 256:
            return Alphabet(bytes(tokens))
        limits = np.iinfo(np.uint64 if most >= 2**63 else np.int64)
        if kind == "integers" and limits.min <= least and most <= limits.max:
            return Alphabet(np.array(tokens, limits.dtype))
    raise ValueError(f"its alphabet does not suit a sequence of kind {kind!r}")
