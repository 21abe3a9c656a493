"""What a profile keeps of its input, so that it can name its patterns and its joins' rules when asked."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from .._util.checks import Codes, Indices
from .._util.parallel import allowing_workers
from .capabilities import capabilities
from .coder import fit_all, is_distinct
from .patterns import Patterns
from .placeholders import KnownPart
from .rules import JoinedRule, PricedRule, RuleName, Source
from .scales import Discoveries, RuleUses, discoveries, lists_rules, rule_uses, witnesses
from .tree import Tree
from .walk import Walk, walk_models


@dataclass(frozen=True, eq=False)
class Explainer:
    """The coder sees only the symbols that are not placeholders. All results are in true positions."""

    coder: Any
    source: Source
    known: KnownPart
    workers: int

    def walk(self) -> Walk:
        """The bits under a coder that only fits. The model is kept, so the patterns need no second fit."""
        return walk_models(
            [self._model], self._tree, is_distinct(self.coder, self._model), self.known.positions, 1
        )

    def rules(self, joins: Sequence[int]) -> list[tuple[JoinedRule, ...]]:
        """The rules of each join, which is given by its place in `Profile.bits`."""
        groups = [self.known.joins_within(join) for join in joins]
        asked = [join for group in groups for join in group]
        found = iter(
            map(self._discovered, asked) if capabilities(self.coder).only_fits else self._explained(asked)
        )
        return [
            tuple(
                JoinedRule(index, self.known.moved(rule, self._true_codes), self.source)
                for _ in group
                for index, rule in next(found)
            )
            for group in groups
        ]

    def patterns(self) -> Patterns:
        if not lists_rules(self._model):
            raise TypeError(f"the models of {type(self.coder).__name__} list no patterns")
        rules, found = self._rules.moved(self.known.positions), self._discoveries
        shortest, used = witnesses(rules, len(self.source.codes)).shortest(), np.diff(rules.first) > 0
        lengths = np.zeros(len(used), np.int64)
        lengths[used] = np.diff(rules.uses[rules.first[:-1][used], :2])[:, 0]
        return Patterns(
            self,
            lengths=lengths,
            scales=shortest[:, 1] - shortest[:, 0],
            bits=np.bincount(found.rules, found.bits, len(used)).astype(np.float64),
            saved_bits=np.asarray(self._model.gains),
        )

    def text(self, rule: int) -> Any:
        return self.source.excerpt((slice(*self.places(rule)[0].tolist()),))

    def body(self, rule: int) -> tuple[Hashable, ...]:
        tokens, codes = self.source.tokens, self._true_codes
        return tuple(s if isinstance(s, RuleName) else tokens[codes[s]] for s in self._model.rules[rule])

    def places(self, rule: int) -> Indices:
        return self.known.true_spans(self._rules.places(rule))

    def _explained(self, joins: list[int]) -> list[list[tuple[int, PricedRule]]]:
        if not joins:
            return []
        with allowing_workers(self.workers):
            priced = self.coder.explain_joins(
                self._codes, self._tree, joins, boundaries=self.known.boundaries
            )
        if len(priced) != len(joins):
            name = type(self.coder).__name__
            raise ValueError(f"{name}.explain_joins gave {len(priced)} lists of rules for {len(joins)} joins")
        return [list(enumerate(rules)) for rules in priced]

    def _discovered(self, join: int) -> list[tuple[int, PricedRule]]:
        """The rules that a join pays for. On a tree that cuts, each has only its uses within the join."""
        found, priced = self._discoveries, []
        rules, which = np.unique(found.rules[found.joins == join], return_inverse=True)
        for rule, bits in zip(
            rules.tolist(), np.bincount(which, found.bits[found.joins == join]), strict=True
        ):
            places, body = self._rules.places(rule), self._model.rules[rule]
            if self._tree.is_cut:
                (start, stop), spans = self._tree.join_spans[join, 0], self.known.true_spans(places)
                places = places[(spans[:, 0] >= start) & (spans[:, 1] <= stop)]
            size = int(places[0, 1] - places[0, 0])
            priced.append((rule, PricedRule(bits, places[:, 0], size, body=body, edits=len(body))))
        return priced

    @property
    def _tree(self) -> Tree:
        return self.known.tree

    @cached_property
    def _codes(self) -> Codes:
        return self.known.codes(self.source.codes[None])[0]  # type: ignore[no-any-return]

    @cached_property
    def _true_codes(self) -> dict[int, int]:
        """For each code that the coder sees, that of the whole input."""
        codes, firsts = np.unique(self._codes, return_index=True)
        return dict(
            zip(codes.tolist(), self.known.select(self.source.codes).flat[firsts].tolist(), strict=True)
        )

    @cached_property
    def _model(self) -> Any:
        boundaries = self.known.boundaries
        with allowing_workers(self.workers):
            return fit_all(self.coder, [self._codes], None if boundaries is None else [boundaries])[0]

    @cached_property
    def _rules(self) -> RuleUses:
        return rule_uses(self._model)

    @cached_property
    def _discoveries(self) -> Discoveries:
        rules = self._rules.moved(self.known.positions)
        return discoveries(rules, self.known.true_tree, distinct=is_distinct(self.coder, self._model))
