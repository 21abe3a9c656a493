"""A fitted grammar: its rules and their expansion, its JSON (see docs/formats.md) and its Graphviz graph."""

from __future__ import annotations

import json
import math
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby, pairwise
from typing import Any, Literal, NamedTuple, Self, TypeAlias, get_args

import numpy as np

from ..._util.checks import Codes, Floats, Indices, finite, frozen, load_versioned, typed, whole_number
from ..._util.display import Displayed
from ..._util.units import plural
from ...core.objects import Alphabet, Object
from ...core.rules import RuleName
from ...core.scales import RuleUses, grammar_uses
from .sequence import MAX_LENGTH
from .straight_line import Lines, expanded_length, ordered, pruned

Method: TypeAlias = Literal["exact", "fast", "growth", "given"]

FORMAT_VERSION = 1

_SHOWN_RULES = 30
_SHOWN_SYMBOLS = 60
_LABEL_SYMBOLS = 40
_KINDS: dict[type, str] = {str: "text", bytes: "bytes", list: "tokens"}


class _Figures(NamedTuple):
    rules: int
    mean_depth: float
    max_depth: int
    mean_length: float


class GrammarStatistics(_Figures):
    """The figures of the paper's Figure 2; all 0 for a grammar without rules.

    It unpacks into `rules`, `mean_depth`, `max_depth` and `mean_length`, the mean length of a rule's full
    expansion. `mean_body_length`, the length that the authors' code logs, is an attribute alone.
    """

    mean_body_length: float = math.nan

    def __new__(
        cls,
        rules: int,
        mean_depth: float,
        max_depth: int,
        mean_length: float,
        mean_body_length: float = math.nan,
    ) -> Self:
        statistics = super().__new__(cls, rules, mean_depth, max_depth, mean_length)
        statistics.mean_body_length = mean_body_length
        return statistics

    def __repr__(self) -> str:
        return f"{super().__repr__()[:-1]}, mean_body_length={self.mean_body_length!r})"


@dataclass(frozen=True, eq=False, repr=False)
class Grammar(Displayed):
    """Rules and a residual that expand to one sequence. `fit` and `from_rules` make them."""

    # Rule r owns _symbols[_starts[r]:_starts[r + 1]]. Terminals are codes from 0 up, and rule r is ~r.
    _starts: Codes
    _symbols: Codes
    _residual: Codes
    gains: Floats
    """The bits that each rule saved when it was made. In a grown grammar, those that it saves now."""
    model_bits: float
    """The bits of the rules' bodies and names."""
    data_bits: float
    """The bits of the residual."""
    method: Method
    """How it was made: "exact", "fast" for the paper's coder on long sequences, "growth" or "given"."""
    _alphabet: Alphabet | None = None
    _distinct: bool = True  # its coder's setting

    @classmethod
    def from_rules(
        cls,
        rules: Mapping[Any, Iterable[Any]] | Iterable[Iterable[Any]],
        residual: Iterable[Any],
        *,
        prune: bool = True,
    ) -> Grammar:
        """Check any straight-line grammar, and price it under the paper's code.

        `rules` has each body by its name, in any order. In a list, the names are `RuleName(0)` and so on.
        Any other symbol is a terminal; a coder's are the integers that it was given. Unused rules are
        dropped, and with `prune` those that do not pay for themselves are written out.
        """
        named = rules if isinstance(rules, Mapping) else {RuleName(i): body for i, body in enumerate(rules)}
        lines, tokens = ordered(named, residual)
        if missing := [token for token in tokens if isinstance(token, RuleName)]:
            raise ValueError(f"the grammar cites {missing[0]}, but has no such rule")
        lines = pruned(lines) if prune else lines
        are_codes = all(type(token) is int and 0 <= token < 2**31 for token in tokens)
        alphabet = Alphabet(np.array(tokens, np.int32) if are_codes else tokens)
        return cls(*lines.arrays(), lines.gains(), *lines.bits(), "given", alphabet)

    def _respelled(self, terminals: Mapping[Any, Any]) -> Grammar:
        """The grammar with its terminals renamed. One with no new name goes, with any rule that holds it."""

        def spelled(line: Iterable[Hashable]) -> Iterator[Hashable]:
            for symbol in line:
                if symbol in dropped:
                    yield from bodies[symbol]
                elif isinstance(symbol, RuleName) or symbol in terminals:
                    yield terminals.get(symbol, symbol)

        bodies, dropped = dict[Hashable, list[Hashable]](), set[Hashable]()
        for rule, body in enumerate(self.rules):
            bodies[RuleName(rule)] = list(spelled(body))
            if any(s in dropped or not (isinstance(s, RuleName) or s in terminals) for s in body):
                dropped.add(RuleName(rule))
        return self.from_rules(bodies, spelled(self.residual), prune=False)

    @cached_property
    def rules(self) -> tuple[tuple[Hashable, ...], ...]:
        """The bodies, in order of creation. Each holds tokens, and RuleNames of earlier rules."""
        return tuple(self._named(body) for body in self._bodies)

    @cached_property
    def residual(self) -> tuple[Hashable, ...]:
        """The sequence, with RuleNames in place of the repeats."""
        return self._named(self._residual.tolist())

    @cached_property
    def depths(self) -> Indices:
        """Per rule: 0 if its body is all tokens, else 1 more than the deepest rule in it."""
        depths: list[int] = []
        for body in self._bodies:
            depths.append(max((depths[~s] + 1 for s in body if s < 0), default=0))
        return frozen(np.array(depths, np.int64))

    @cached_property
    def lengths(self) -> Indices:
        """Per rule: the length of its expansion."""
        lengths: list[int] = []
        for body in self._bodies:
            lengths.append(expanded_length(body, lengths))
        return frozen(np.array(lengths, np.int64))

    @property
    def statistics(self) -> GrammarStatistics:
        if not self._bodies:
            return GrammarStatistics(0, 0.0, 0, 0.0, 0.0)
        count, depths = len(self._bodies), self.depths
        lengths = float(self.lengths.mean()), sum(map(len, self._bodies)) / count
        return GrammarStatistics(count, float(depths.mean()), int(depths.max()), *lengths)

    def expand(self, rule: int | RuleName | None = None) -> Any:
        """The whole sequence or one rule's text: a str, bytes, list or array, as the input was."""
        symbols = self._residual if rule is None else np.array([~self._index(rule)], np.int32)
        codes = self._terminals(symbols)
        return codes if self._alphabet is None else self._alphabet.decode(codes)

    def positions(self, rule: int | RuleName) -> Indices:
        """Where each use of a rule starts in the sequence, those within other rules included."""
        return frozen(self._rule_uses.places(self._index(rule))[:, 0].copy())

    def rule_uses(self) -> RuleUses:
        """The rules as the one-fit estimator reads them."""
        return grammar_uses(self._starts, self._symbols, self._residual)

    def to_json(self) -> str:
        """Tokens other than str, int, None and tuples of those are written as their repr."""
        tokens = self._tokens
        if tokens is None:  # a coder's own grammar, whose tokens are its codes
            tokens = list(range(max(self._symbols.max(initial=0), self._residual.max()) + 1))
        saved = {
            "format_version": FORMAT_VERSION,
            "kind": "grammar",
            "sequence": _KINDS.get(type(self._alphabet and self._alphabet.symbols), "integers"),
            "method": self.method,
            "model_bits": self.model_bits,
            "data_bits": self.data_bits,
            "alphabet": list(map(_json_token, tokens)),
            "rules": [
                {"body": _json_symbols(body), "gain": gain, "length": length}
                for body, gain, length in zip(
                    self._bodies, self.gains.tolist(), self.lengths.tolist(), strict=True
                )
            ],
            "residual": _json_symbols(self._residual.tolist()),
        }
        return json.dumps(saved)

    @classmethod
    def from_json(cls, text: str | bytes) -> Grammar:
        """Read what `to_json` wrote."""
        with load_versioned(text, "this grammar", FORMAT_VERSION) as saved:
            return _from_dict(saved)

    def to_dot(self, *, top: int | None = None) -> str:
        """A Graphviz graph of which rules use which: all, or the `top` by gain and those that they use."""
        most = None if top is None else whole_number("top", top, least=0)
        shown = set(np.argsort(-self.gains, kind="stable")[:most].tolist())
        for rule in reversed(range(len(self._bodies))):  # a body names only earlier rules
            if rule in shown:
                shown.update(~symbol for symbol in self._bodies[rule] if symbol < 0)
        lines = ["digraph grammar {", '  node [shape=box, fontname="monospace"];']
        for rule in sorted(shown):
            text = self.expand(rule)
            start = text[:_LABEL_SYMBOLS]
            label = repr(start.tolist() if isinstance(start, np.ndarray) else start)
            label = _escaped(label) + " ..." * (len(text) > len(start))
            lines.append(f'  R{rule} [label="R{rule}: {len(self.positions(rule)):,} uses\\n{label}"];')
            for used, count in Counter(~symbol for symbol in self._bodies[rule] if symbol < 0).items():
                lines.append(f"  R{rule} -> R{used}" + (f' [label="{count}"];' if count > 1 else ";"))
        return "\n".join([*lines, "}", ""])

    def __repr__(self) -> str:
        count = len(self.rules)
        lines = [
            f"Grammar of {plural(count, 'rule')}: "
            f"model {self.model_bits:,.1f} bits, data {self.data_bits:,.1f} bits ({self.method} method)",
            *(f"  R{r} = {self._show(body)}" for r, body in enumerate(self.rules[:_SHOWN_RULES])),
        ]
        if count > _SHOWN_RULES:
            lines.append(f"  ... and {count - _SHOWN_RULES:,} more")
        return "\n".join([*lines, f"  residual = {self._show(self.residual)}"])

    def _index(self, rule: int | RuleName) -> int:
        index = rule.index if isinstance(rule, RuleName) else whole_number("rule", rule, least=0)
        if not 0 <= index < len(self.gains):
            raise ValueError(f"there is no rule {index} among this grammar's {len(self.gains)}")
        return index

    def _terminals(self, symbols: Codes) -> Codes:
        """The expansion of these symbols, without recursion: one layer of the parse tree at a time."""
        sizes = self._sizes(symbols)
        expansion, positions = np.empty(sizes.sum(), np.int32), _offsets(sizes)
        while len(symbols):
            expansion[positions[symbols >= 0]] = symbols[symbols >= 0]
            rules, positions = ~symbols[symbols < 0], positions[symbols < 0]
            starts = self._starts[rules].astype(np.int64)
            counts = self._starts[rules + 1] - starts
            symbols = self._symbols[np.repeat(starts - _offsets(counts), counts) + np.arange(counts.sum())]
            gaps = positions - _offsets(self.lengths[rules])
            positions = _offsets(self._sizes(symbols)) + np.repeat(gaps, counts)
        return expansion

    def _sizes(self, symbols: Codes) -> Indices:
        sizes = np.ones(len(symbols), np.int64)
        sizes[symbols < 0] = self.lengths[~symbols[symbols < 0]]
        return sizes

    @cached_property
    def _rule_uses(self) -> RuleUses:
        return self.rule_uses()

    @cached_property
    def _bodies(self) -> list[list[int]]:
        symbols = self._symbols.tolist()
        return [symbols[start:stop] for start, stop in pairwise(self._starts.tolist())]

    @cached_property
    def _tokens(self) -> list[Hashable] | None:
        return None if self._alphabet is None else self._alphabet.tokens()

    def _named(self, symbols: list[int]) -> tuple[Hashable, ...]:
        tokens = self._tokens
        return tuple(RuleName(~s) if s < 0 else s if tokens is None else tokens[s] for s in symbols)

    def _show(self, symbols: tuple[Any, ...]) -> str:
        kind = type(None if self._alphabet is None else self._alphabet.symbols)
        words = []
        for are_rules, group in groupby(symbols[:_SHOWN_SYMBOLS], lambda s: isinstance(s, RuleName)):
            run = list(group)
            if are_rules or kind not in (str, bytes):
                words += [repr(symbol) for symbol in run]
            else:
                words.append(repr("".join(run) if kind is str else bytes(run)))
        return " ".join(words) + " ..." * (len(symbols) > _SHOWN_SYMBOLS)


def with_symbols(grammar: Grammar, x: Object, codes: Codes) -> Grammar:
    """The grammar of `codes`, which encode `x`, showing the user's own symbols."""
    return replace(grammar, _alphabet=Alphabet.of(x, codes))


def are_coded(models: Iterable[object]) -> bool:
    """Whether all are grammars straight from a coder's `fit`. Only those share their codes."""
    return all(isinstance(model, Grammar) and model._alphabet is None for model in models)


def _offsets(sizes: Indices) -> Indices:
    return np.cumsum(sizes) - sizes


def _from_dict(saved: dict[str, Any]) -> Grammar:
    if saved["kind"] != "grammar":
        raise ValueError(f"it is of kind {saved['kind']!r}")
    if saved["method"] not in get_args(Method):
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
        length = expanded_length(bodies[-1], lengths)
        lengths.append(whole_number(f"the length of {name}", length, least=1, most=MAX_LENGTH))
        known[name] = ~index
    return Grammar(
        *Lines(bodies[:-1], bodies[-1]).arrays(),
        gains=frozen(np.array([finite("a gain", rule["gain"]) for rule in rules])),
        model_bits=finite("model_bits", saved["model_bits"]),
        data_bits=finite("data_bits", saved["data_bits"]),
        method=saved["method"],
        _alphabet=alphabet,
    )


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
