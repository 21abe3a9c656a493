"""What a profile keeps of its input, so that it can name its patterns and its joins' rules when asked."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from .._util.checks import Indices
from .._util.parallel import allowing_workers
from .capabilities import capabilities
from .coder import fit_all, is_distinct
from .functions import Use
from .patterns import Copies, Patterns
from .rules import JoinedRule, PricedRule, RuleName
from .scales import Discoveries, RuleUses, discoveries, lists_rules, rule_uses, witnesses
from .tree import Tree
from .view import View
from .walk import Walk, walk, walk_models


@dataclass(frozen=True, eq=False)
class Explainer:
    """`tree` is over the view's codes. All results are in the positions of the user's object."""

    view: View
    tree: Tree
    workers: int

    def walk(self) -> Walk:
        """The object's bits. A coder that only fits keeps its model, so the patterns need no second fit."""
        view = self.view
        if capabilities(view.coder).only_fits:
            return walk_models([self._model], self.tree, is_distinct(view.coder, self._model), 1)
        return walk(view.coder, view.codes[None], self.tree, view.boundaries, self.workers)

    def rules(self, joins: Sequence[int]) -> list[tuple[JoinedRule, ...]]:
        """The rules of each join, which is given by its place in `Profile.bits`."""
        only_fits = capabilities(self.view.coder).only_fits
        found = map(self._discovered, joins) if only_fits else self._explained(list(joins))
        code = self.text if self._has_parameters else None
        return [tuple(JoinedRule(i, self._moved(rule), self.view, code) for i, rule in own) for own in found]

    def patterns(self) -> Patterns:
        if capabilities(self.view.coder).lists_motifs:
            motifs: Patterns = self._model.motifs(self.view.excerpt)
            return motifs
        if not lists_rules(self._model):
            raise TypeError(f"the models of {type(self.view.coder).__name__} list no patterns")
        rules, found = self._rules, self._discoveries
        shortest, used = witnesses(rules, len(self.view.codes)).shortest(), np.diff(rules.first) > 0
        lengths = np.zeros(len(used), np.int64)
        lengths[used] = np.diff(rules.uses[rules.first[:-1][used], :2])[:, 0]
        gains = np.asarray(self._model.gains)
        return Patterns(
            self,
            lengths=lengths,
            scales=shortest[:, 1] - shortest[:, 0],
            bits=np.bincount(found.rules, found.bits, len(used)).astype(np.float64),
            saved_bits=gains,
            merits=gains / np.diff(rules.first).clip(1) if self._has_parameters else gains,
        )

    def text(self, rule: int) -> Any:
        if self._has_parameters:
            return next(self._uses(rule)).function(repr(RuleName(rule)))
        start, stop = self.view.true_spans(self._rules.places(rule)[0]).tolist()
        return self.view.excerpt((slice(start, stop),))

    def body(self, rule: int) -> tuple[Hashable, ...]:
        return self.view.decoded(self._model.rules[rule])

    def copies(self, rule: int) -> Copies:
        places, collection = self.view.true_spans(self._rules.places(rule)), self.view.collection
        if collection is None:
            return Copies(places)
        items, places = collection.locate(places)
        order = np.argsort(items, kind="stable")
        return Copies(places[order], [collection.names[item] for item in items[order].tolist()])

    def lines(self, rule: int) -> Indices | None:
        return np.array([use.lines() for use in self._uses(rule)]) if self._has_parameters else None

    @property
    def _has_parameters(self) -> bool:
        return capabilities(self.view.coder).takes_arities and hasattr(self._model, "expansions")

    def _uses(self, rule: int) -> Iterator[Use]:
        """The uses of a rule with parameters, in the order of its `copies`."""
        (places, names, *_), collection = self.copies(rule), self.view.collection
        expansion: Any = self.view.decoded(self._model.expansions[rule])
        for i, start in enumerate(places[:, 0].tolist()):
            program: Any = self.view.x if collection is None or names is None else collection.named[names[i]]
            yield Use(program, start, expansion)

    def _explained(self, joins: list[int]) -> list[list[tuple[int, PricedRule]]]:
        coder: Any = self.view.coder
        with allowing_workers(self.workers):
            priced = coder.explain_joins(self.view.codes, self.tree, joins, boundaries=self.view.boundaries)
        if len(priced) != len(joins):
            name = type(coder).__name__
            raise ValueError(f"{name}.explain_joins gave {len(priced)} lists of rules for {len(joins)} joins")
        return [list(enumerate(rules)) for rules in priced]

    def _discovered(self, join: int) -> list[tuple[int, PricedRule]]:
        """The rules that a join pays for. On a tree that cuts, each has only its uses within the join."""
        found, priced = self._discoveries, []
        own = found.joins == join
        rules, which = np.unique(found.rules[own], return_inverse=True)
        for rule, bits in zip(rules.tolist(), np.bincount(which, found.bits[own]), strict=True):
            places, body = self._rules.places(rule), self._model.rules[rule]
            if self.tree.is_cut:
                start, stop = self.tree.join_spans[join, 0]
                places = places[(places[:, 0] >= start) & (places[:, 1] <= stop)]
            size = int(places[0, 1] - places[0, 0])
            priced.append((rule, PricedRule(bits, places[:, 0], size, body=body, edits=len(body))))
        return priced

    def _moved(self, rule: PricedRule) -> PricedRule:
        if self.view.positions is None:
            return rule
        spans, source = self.view.true_spans(rule.spans[:, 0]), rule.source_span
        source = source and tuple(self.view.true_spans(np.array(source)).tolist())
        return replace(rule, positions=spans[:, 0], size=int(spans[0, 1] - spans[0, 0]), source_span=source)

    @cached_property
    def _model(self) -> Any:
        view = self.view
        with allowing_workers(self.workers):
            return fit_all(view.coder, [view.codes], None if view.boundaries is None else [view.boundaries])[
                0
            ]

    @cached_property
    def _rules(self) -> RuleUses:
        return rule_uses(self._model)

    @cached_property
    def _discoveries(self) -> Discoveries:
        return discoveries(self._rules, self.tree, distinct=is_distinct(self.view.coder, self._model))
