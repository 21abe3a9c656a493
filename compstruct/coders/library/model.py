"""A fitted library: rules with parameters, and the program written with them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from ..._util.checks import Codes, Floats
from ..._util.units import plural
from ...core.rules import RuleName
from ...core.scales import RuleUses

_ARITIES = 256  # a code's arity is its remainder by this, and a rule has fewer parameters


@dataclass(frozen=True, eq=False, repr=False)
class Library:
    """Rules and a residual that expand to one program.

    All its trees are in preorder. A terminal is its code, and parameter k is ~k, counted by first appearance.
    A rule's name is followed by one argument for each of its parameters.
    """

    _lines: Sequence[Codes]  # the bodies, and last the residual. Rule r is ~(r + _ARITIES).
    expansions: Sequence[Codes]
    """Each rule written out in full, as terminals and parameters."""
    _uses: RuleUses
    gains: Floats
    """How many bits longer the code would be if each rule were written out at all its calls."""
    model_bits: float
    """The bits of the rules' bodies and names."""
    data_bits: float
    """The bits of the residual."""
    _distinct: bool = True  # its coder's setting

    @cached_property
    def rules(self) -> tuple[tuple[int | RuleName, ...], ...]:
        """The bodies, the smallest expansion first. Each may hold the `RuleName`s of earlier rules."""
        return tuple(map(_named, self._lines[:-1]))

    @cached_property
    def residual(self) -> tuple[int | RuleName, ...]:
        """The program, with calls in place of what the rules cover."""
        return _named(self._lines[-1])

    def rule_uses(self) -> RuleUses:
        """The rules as the one-fit estimator reads them. A use starts at the position of its node."""
        return self._uses

    def expand(self) -> Codes:
        """The program's codes, from the residual and the bodies."""
        arities = [max(0, -int(expansion.min())) for expansion in self.expansions]
        bodies = [_trees(body, arities)[0] for body in self.rules]
        codes, waiting = [], [(tree, list[Any]()) for tree in _trees(self.residual, arities)]
        while waiting:
            (symbol, children), arguments = waiting.pop()
            if isinstance(symbol, RuleName):
                waiting.append((bodies[symbol.index], [(child, arguments) for child in children]))
            elif symbol < 0:
                waiting.append(arguments[~symbol])
            else:
                codes.append(symbol)
                waiting += [(child, arguments) for child in reversed(children)]
        return np.array(codes, np.int32)

    def __repr__(self) -> str:
        rules = plural(len(self.expansions), "rule")
        return f"<Library of {rules}: {self.model_bits:,.1f} model bits, {self.data_bits:,.1f} data bits>"


def _named(line: Codes) -> tuple[int | RuleName, ...]:
    return tuple(RuleName(~symbol - _ARITIES) if symbol < -_ARITIES else symbol for symbol in line.tolist())


def _trees(line: Sequence[int | RuleName], arities: Sequence[int]) -> list[Any]:
    """Each tree as (symbol, children), the last tree first."""
    trees: list[Any] = []
    for symbol in reversed(line):
        arity = arities[symbol.index] if isinstance(symbol, RuleName) else max(symbol, 0) % _ARITIES
        trees.append((symbol, [trees.pop() for _ in range(arity)]))
    return trees
