"""The one-fit estimator: fit the whole once, and place each rule at the shortest stretch that pays for it.

docs/method.md defines it. It serves any coder without a `join`, whose models list their rules and uses.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from .._util.checks import Codes, Floats, Indices
from . import _kernel
from .tree import Tree


class RuleUses(NamedTuple):
    """A model's rules, as its method `rule_uses()` gives them."""

    bits: Floats
    """Per rule: the bits of its body, or 0 if it is free."""
    needed: Codes
    """Per rule: the number of sites that pays for it."""
    first: Codes
    """Rule r's uses are `uses[first[r]:first[r + 1]]`."""
    uses: Codes
    """(use, 3): its start, its stop, and its site, counted from 0 within its rule. In reading order.

    Uses may overlap, if neither their starts nor their stops ever fall. In a program a use starts at its node
    and is as long as its rule has terminals, whatever its arguments are."""
    citations: Codes = np.zeros((0, 2), np.int32)
    """(citation, 2): a rule, and one that its body names. A join that alone shows this pays for that name."""
    name_bits: Floats = np.zeros(0)
    """Per rule, if there are citations: the bits of its name."""

    def places(self, rule: int) -> Indices:
        """(use, 2): where each use of the rule starts and stops."""
        return self.uses[self.first[rule] : self.first[rule + 1], :2].astype(np.int64)


class Discoveries(NamedTuple):
    """Each time that a join pays for a rule, or for a citation in its body."""

    rules: Indices
    joins: Indices
    bits: Floats

    def join_bits(self, tree: Tree) -> Floats:
        """`Profile.bits`."""
        return np.bincount(self.joins, self.bits, tree.join_count).astype(np.float64, copy=False)


def grammar_uses(starts: Codes, symbols: Codes, residual: Codes) -> RuleUses:
    """The rules of a grammar. Rule r is written ~r, and its body is `symbols[starts[r]:starts[r + 1]]`."""
    lines = np.concatenate([symbols, residual])
    return RuleUses(*_kernel.grammar_uses(lines, np.append(starts, np.int32(len(lines)))))


def lists_rules(model: object) -> bool:
    """Whether the estimator can read this model."""
    return hasattr(model, "rule_uses")


def rule_uses(model: object) -> RuleUses:
    """The rules of a model that a coder without a `join` has given."""
    if not lists_rules(model):
        raise TypeError(
            f"a coder needs the method join, unless its models list their rules as a cs.Grammar does; "
            f"this one gave a {type(model).__name__}"
        )
    rules = RuleUses(*map(np.asarray, model.rule_uses()))  # type: ignore[attr-defined]
    return rules._replace(bits=rules.bits.astype(np.float64), name_bits=rules.name_bits.astype(np.float64))


def witnesses(rules: RuleUses, length: int) -> _kernel.Witnesses:
    """The stretches that pay for each rule, in an object of this length."""
    return _kernel.Witnesses(*rules, length)


def discoveries(rules: RuleUses, tree: Tree, *, distinct: bool) -> Discoveries:
    """With `distinct`, a rule is paid for once. Otherwise each stretch that discovers it anew pays."""
    found = witnesses(rules, tree.shape[0]).discoveries(tree.join_count, tree.cut_index, distinct)
    return Discoveries(*found)


def price_join(whole: object, sizes: Sequence[int]) -> float:
    """The bits of the rules that a whole pays for and none of its parts, of these sizes, does."""
    if len(sizes) < 2:
        return 0.0
    return float(discoveries(rule_uses(whole), Tree.from_sizes(sizes), distinct=False).bits.sum())
