"""A straight-line grammar as lists: checked, put in order, pruned and priced under the pooled code."""

from collections import Counter
from collections.abc import Hashable, Iterable, Mapping, Sequence
from itertools import chain
from math import log2
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from ..._util.checks import Codes, Floats, frozen
from .sequence import MAX_LENGTH

Line: TypeAlias = list[int]
"""A terminal is its number, and rule r is ~r."""

_LEAST_GAIN = 2**-10  # above any rounding error


class Lines(NamedTuple):
    """Each body cites only earlier rules."""

    bodies: list[Line]
    residual: Line

    def arrays(self) -> tuple[Codes, Codes, Codes]:
        """As a `Grammar` holds them: where each body starts, the bodies end to end, and the residual."""
        starts = np.cumsum([0, *map(len, self.bodies)], dtype=np.int32)
        symbols = np.fromiter(chain.from_iterable(self.bodies), np.int32)
        return starts, symbols, np.array(self.residual, np.int32)

    def counts(self) -> Counter[int]:
        """The pool: every symbol of every line, and each rule's name."""
        return Counter(chain(self.residual, *self.bodies, range(-len(self.bodies), 0)))

    def bits(self) -> tuple[float, float]:
        """Those of the model and of the data."""
        counts, data = self.counts(), Counter(self.residual)
        total = counts.total()
        costs = {symbol: log2(total / count) for symbol, count in counts.items()}
        model_bits, data_bits = (sum(n * costs[s] for s, n in own.items()) for own in (counts - data, data))
        return model_bits, data_bits

    def gains(self, *, when_made: bool = False) -> Floats:
        """The bits that each rule saves now, or that it saved before the later rules were made."""
        counts, gains = self.counts(), np.empty(len(self.bodies))
        total = counts.total()
        for rule, body in reversed(list(enumerate(self.bodies))):
            gains[rule] = _gain(counts, total, ~rule, body)
            if when_made:
                total += _undo(counts, ~rule, body)
        return frozen(gains)


def expanded_length(line: Line, lengths: Sequence[int]) -> int:
    """The length of a line's expansion, given that of each rule."""
    return sum(lengths[~symbol] if symbol < 0 else 1 for symbol in line)


def ordered(rules: Mapping[Any, Iterable[Any]], residual: Iterable[Any]) -> tuple[Lines, list[Hashable]]:
    """The rules that the residual reaches, and the terminals in order of their first place in the text."""
    bodies = {_key(name): body for name, body in rules.items()}
    numbers, terminals, lines, lengths = dict[Hashable, int](), list[Hashable](), list[Line](), list[int]()
    path, opened = [(_key(None), iter(residual), Line())], set[Hashable]()
    while True:
        name, symbols, line = path[-1]
        for key in map(_key, symbols):
            if key in opened:
                raise ValueError(f"the rule {key[1]!r} contains itself, so it expands to no sequence")
            if key not in numbers and key in bodies:
                path.append((key, iter(bodies[key]), []))
                opened.add(key)
                break
            if key not in numbers:
                numbers[key] = len(terminals)
                terminals.append(key[1])
            line.append(numbers[key])
        else:
            lengths.append(expanded_length(line, lengths))
            if not 0 < lengths[-1] <= MAX_LENGTH:
                what = f"the rule {name[1]!r}" if len(path) > 1 else "the residual"
                raise ValueError(f"{what} must expand to 1 to {MAX_LENGTH:,} symbols, not {lengths[-1]:,}")
            if len(path) == 1:
                return Lines(lines, line), terminals
            opened.remove(path.pop()[0])
            numbers[name] = line[0] if len(line) == 1 else ~len(lines)  # one symbol needs no name of its own
            path[-1][2].append(numbers[name])
            if len(line) == 1:
                lengths.pop()
            else:
                lines.append(line)


def pruned(lines: Lines) -> Lines:
    """Write out each rule that saves nothing, the outer ones first, until every rule that is left pays.

    Rules that are used once go before any is judged, or a long repeat built pair by pair would look short.
    """
    while True:
        counts = lines.counts()
        lines = _keeping(lines, [rule for rule in range(len(lines.bodies)) if counts[~rule] > 2])
        counts, kept = lines.counts(), list[int]()
        total = counts.total()
        for rule, body in reversed(list(enumerate(lines.bodies))):
            if _gain(counts, total, ~rule, body) > _LEAST_GAIN:
                kept.append(rule)
            else:
                total += _undo(counts, ~rule, body)
        if len(kept) == len(lines.bodies):
            return lines
        lines = _keeping(lines, kept[::-1])


def _keeping(lines: Lines, rules: list[int]) -> Lines:
    names = {~rule: ~index for index, rule in enumerate(rules)}
    bodies = [_written_out(lines.bodies[rule], lines, names) for rule in rules]
    return Lines(bodies, _written_out(lines.residual, lines, names))


def _key(symbol: Any) -> tuple[type, Hashable]:
    """The type counts, since some libraries name their rules by a subclass of int."""
    plain = symbol.item() if isinstance(symbol, np.generic) else symbol
    return type(plain), plain


def _gain(counts: Counter[int], total: int, name: int, body: Line) -> float:
    """How much longer the code would be with this rule written out."""
    uses = counts[name] - 1
    bits = _x_log_x(total + (uses - 1) * len(body) - uses - 1) - _x_log_x(total) + _x_log_x(uses + 1)
    for symbol, count in Counter(body).items():
        bits += _x_log_x(counts[symbol]) - _x_log_x(counts[symbol] + (uses - 1) * count)
    return bits


def _undo(counts: Counter[int], name: int, body: Line) -> int:
    """Count the rule's body at each of its uses. Returns the growth of the pool."""
    uses = counts[name] - 1
    for symbol in body:
        counts[symbol] += uses - 1
    return (uses - 1) * len(body) - uses - 1


def _written_out(line: Line, lines: Lines, names: dict[int, int]) -> Line:
    out, pending = [], line[::-1]
    while pending:
        if (symbol := pending.pop()) >= 0 or symbol in names:
            out.append(names.get(symbol, symbol))
        else:
            pending += lines.bodies[~symbol][::-1]
    return out


def _x_log_x(x: int) -> float:
    return x * log2(x) if x > 0 else 0.0
