"""A fitted grammar, and its expansion."""

from __future__ import annotations

import json
from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby, pairwise
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np

from ..._util.checks import Codes, Floats, Indices, frozen, whole_number
from ..._util.errors import Displayed
from ...core.objects import Alphabet
from ..sequence import MAX_LENGTH
from . import export


class Parser(NamedTuple):
    """Rules as `Grammar` holds them, and the length of each one's expansion."""

    starts: Codes
    symbols: Codes
    lengths: Indices

    def terminals(self, symbols: Codes) -> Codes:
        """The expansion of these symbols."""
        expansion = np.empty(int(self._sizes(symbols).sum()), np.int32)
        for layer, positions in self._layers(symbols):
            expansion[positions[layer >= 0]] = layer[layer >= 0]
        return expansion

    def uses(self, symbols: Codes) -> list[Indices]:
        """Per rule: where in that expansion each of its uses starts, ascending."""
        layers = [(~layer[layer < 0], positions[layer < 0]) for layer, positions in self._layers(symbols)]
        rules, positions = map(np.concatenate, zip(*layers, strict=True))
        ends = np.cumsum(np.bincount(rules, minlength=len(self.lengths)))
        return np.split(positions[np.lexsort([positions, rules])], ends[:-1])

    def _layers(self, symbols: Codes) -> Iterator[tuple[Codes, Indices]]:
        """The symbols with their positions, then those in the bodies of the rules among them, and so on."""
        positions = _offsets(self._sizes(symbols))
        while len(symbols):
            yield symbols, positions
            rules, positions = ~symbols[symbols < 0], positions[symbols < 0]
            counts = (self.starts[rules + 1] - self.starts[rules]).astype(np.int64)
            symbols = self.symbols[
                np.repeat(self.starts[rules] - _offsets(counts), counts) + np.arange(counts.sum())
            ]
            gaps = positions - _offsets(self.lengths[rules])
            positions = _offsets(self._sizes(symbols)) + np.repeat(gaps, counts)

    def _sizes(self, symbols: Codes) -> Indices:
        sizes = np.ones(len(symbols), np.int64)
        sizes[symbols < 0] = self.lengths[~symbols[symbols < 0]]
        return sizes


def _offsets(sizes: Indices) -> Indices:
    return np.cumsum(sizes) - sizes


Method: TypeAlias = Literal["exact", "fast"]

_SHOWN_RULES = 30
_SHOWN_SYMBOLS = 60


@dataclass(frozen=True)
class RuleName:
    """Stands for `rules[index]` in a body or the residual; it equals no token of the user's."""

    index: int

    def __repr__(self) -> str:
        return f"R{self.index}"


class GrammarStatistics(NamedTuple):
    """The figures of the paper's Figure 2; all 0 for a grammar without rules."""

    rules: int
    mean_depth: float
    max_depth: int
    mean_length: float


@dataclass(frozen=True, eq=False, repr=False)
class Grammar(Displayed):
    """Rules and a residual that expand to one sequence. `fit` makes them."""

    # Rule r owns _symbols[_starts[r]:_starts[r + 1]]. Terminals are codes from 0 up, and rule r is ~r.
    _starts: Codes
    _symbols: Codes
    _residual: Codes
    gains: Floats
    """The bits by which each rule shortened the code when it was made."""
    model_bits: float
    """The bits of the rules' bodies and names."""
    data_bits: float
    """The bits of the residual."""
    method: Method
    """How it was fitted: "exact", or "fast" for the near-linear method of long sequences."""
    _alphabet: Alphabet | None = None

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
            lengths.append(sum(lengths[~s] if s < 0 else 1 for s in body))
        return frozen(np.array(lengths, np.int64))

    @property
    def statistics(self) -> GrammarStatistics:
        if not self._bodies:
            return GrammarStatistics(0, 0.0, 0, 0.0)
        return GrammarStatistics(
            len(self._bodies), float(self.depths.mean()), int(self.depths.max()), float(self.lengths.mean())
        )

    def expand(self, rule: int | RuleName | None = None) -> Any:
        """The whole sequence or one rule's text: a str, bytes, list or array, as the input was."""
        symbols = self._residual if rule is None else np.array([~self._index(rule)], np.int32)
        codes = self._parser.terminals(symbols)
        return codes if self._alphabet is None else self._alphabet.spell(codes)

    def positions(self, rule: int | RuleName) -> Indices:
        """Where each use of a rule starts in the sequence, those within other rules included."""
        index = self._index(rule)
        return frozen(self._uses[index])

    def to_json(self) -> str:
        """Tokens other than str, int, None and tuples of those are written as their repr."""
        return json.dumps(export.to_dict(self))

    @classmethod
    def from_json(cls, text: str | bytes) -> Grammar:
        """Read what `to_json` wrote."""
        try:
            return cls(**export.fields_from_dict(json.loads(text), MAX_LENGTH))
        except KeyError as error:
            raise ValueError(f"cannot read this grammar: it lacks the field {error}") from None
        except (OverflowError, RecursionError, TypeError, ValueError) as error:
            raise ValueError(f"cannot read this grammar: {error}") from None

    def to_dot(self, *, top: int | None = None) -> str:
        """A Graphviz graph of which rules use which: all, or the `top` by gain and those that they use."""
        return export.to_dot(self, None if top is None else whole_number("top", top, least=0))

    def __repr__(self) -> str:
        count = len(self.rules)
        lines = [
            f"Grammar of {count:,} rule{'s' * (count != 1)}: "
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

    @property
    def _parser(self) -> Parser:
        return Parser(self._starts, self._symbols, self.lengths)

    @cached_property
    def _uses(self) -> list[Indices]:
        return self._parser.uses(self._residual)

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
