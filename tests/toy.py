"""A coder small enough to check by hand, for sequences and images alike."""

from dataclasses import dataclass, replace

import numpy as np

import compstruct as cs


@dataclass(frozen=True)
class Inventory:
    content: np.ndarray
    pairs: frozenset
    model_bits: float
    data_bits: float


@dataclass(frozen=True)
class PairCoder:
    """The model is the set of adjacent pairs; a join pays for those that no part has."""

    bits_per_pair: float = 1.0

    def fit(self, objects):
        pairs = [
            frozenset(zip(x[:-1].ravel().tolist(), x[1:].ravel().tolist(), strict=True)) for x in objects
        ]
        return [
            Inventory(x, p, self.bits_per_pair * len(p), x.size) for x, p in zip(objects, pairs, strict=True)
        ]

    def join(self, wholes, parts):
        prices = []
        for whole, own in zip(wholes, parts, strict=True):
            assert sum(part.model.content.size for part in own) == whole.content.size
            assert all(np.array_equal(whole.content[part.place], part.model.content) for part in own)
            prices.append(self.bits_per_pair * len(whole.pairs.difference(*(p.model.pairs for p in own))))
        return prices

    def reseeded(self, n):
        return replace(self, bits_per_pair=1.0 + n)


class SlowPairCoder(PairCoder):
    """Says that it takes a tenth of a second for each symbol."""

    def estimate_seconds(self, sizes):
        return 0.1 * sizes, 0 * sizes


class ExplainingPairCoder(PairCoder):
    """Has one rule in each join: the first two symbols of the whole, or its first 2×2 pixels."""

    def explain_joins(self, codes, tree, joins, *, boundaries):
        starts = tree.join_spans[joins, :, 0]
        if codes.ndim == 1:
            return [[cs.PricedRule(0.0, start, 2)] for start in starts]
        return [[cs.PricedRule(0.0, [start], (2, 2))] for start in starts]


@dataclass(frozen=True)
class OnlyFits:
    """Another coder's grammars and nothing else, so that the one-fit estimator measures them."""

    name: str = "grammar"
    distinct: bool = True

    def fit(self, objects, *, boundaries=None):
        return cs.load_coder(self.name).fit(objects, boundaries=boundaries)


class UnfusedGrammar(cs.GrammarCoder):
    """The paper's numbers, by the path of a foreign coder: one that replaces `fit` gets no shortcut."""

    def fit(self, objects, /, *, boundaries=None):
        return super().fit(objects, boundaries=boundaries)
