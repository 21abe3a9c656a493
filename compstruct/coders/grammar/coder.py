"""The paper's grammar coder: its settings, and the capabilities that it offers."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import ClassVar

import numpy as np
from numpy.typing import ArrayLike

from ..._util.checks import Codes, Floats, Indices, true_or_false, whole_number
from ...core.coder import Part
from ...core.rules import PricedRule
from ...core.tree import Tree
from ...core.walk import Walk, boundaries_within
from ..common.grammar import Grammar
from ..common.sequence import SequenceCoder, checked_batch, cuts_at
from . import _kernel, fitting
from .fitting import EXACT_UP_TO, Edits
from .fused import SubstringJoins, walk

_MAX_EXACT = 2_000_000
_EXACT_SECONDS = 16 / 150_000**2  # × length², as measured on a profile of English


@dataclass(frozen=True, kw_only=True)
class GrammarCoder(SequenceCoder):
    """Codes a sequence as rules and a residual, and a join as edits to its parts' rules (§4.1, §D.1).

    The defaults are the paper's.
    """

    exact: bool = False
    """Use the paper's method at any length, in quadratic time or worse. Otherwise pieces of more than
    4,096 symbols get a near-linear one that follows it closely."""
    plain: bool = False
    """Take the most frequent pair until none repeats, whatever it gains: maximal-repeat Re-Pair.
    The paper uses this grammar for statistics, never for scores."""
    repeat_every: int = 4
    """Look beyond widened pairs, at all repeats, for each rule of this period and when no pair gains."""
    repeat_candidates: int = 192
    """How many of those repeats are tried."""
    repeat_length: int = 256
    """The length to which they are cut."""
    exhaustive: int = 6
    """Grammars of up to this many rules are aligned by trying every renaming; larger ones by descriptors."""
    slide: int = 10
    """How far one body may slide along another to match it."""
    levenshtein: bool = False
    """Compare bodies by full edit distance, with insertions and deletions anywhere, and not by sliding."""
    refine: bool = False
    """Improve the alignment by swapping partners, for as long as that lowers the join's price."""

    model_type: ClassVar[type] = Grammar

    def __post_init__(self) -> None:
        for name in ("exact", "plain", "levenshtein", "refine"):
            object.__setattr__(self, name, true_or_false(name, getattr(self, name)))
        for name, least, most in [
            ("repeat_every", 1, 2**30),
            ("repeat_candidates", 1, 2**30),
            ("repeat_length", 2, 2**30),
            ("exhaustive", 0, _kernel.MAX_EXHAUSTIVE),
            ("slide", 0, 1_000),
        ]:
            object.__setattr__(self, name, whole_number(name, getattr(self, name), least=least, most=most))

    def fit(
        self, objects: Sequence[Codes], /, *, boundaries: Sequence[ArrayLike] | None = None
    ) -> list[Grammar]:
        """A grammar for each array of codes. For text or tokens, call `compstruct.fit`."""
        return fitting.fit_all(self, *checked_batch(self, objects, boundaries))

    def join(self, wholes: Sequence[Grammar], parts: Sequence[Sequence[Part[Grammar]]], /) -> Floats:
        """The bits of each whole's rules given its parts' rules. All must share their codes."""
        found = fitting.edit_all(self, wholes, [[part.model for part in own] for own in parts])
        return np.array([edits.bits for edits in found], np.float64)

    def check_input_shape(self, shape: tuple[int, ...]) -> None:
        """Refuse all but sequences that it can fit."""
        super().check_input_shape(shape)
        if self.exact and shape[0] > _MAX_EXACT:
            raise ValueError(
                f"too long for the exact method: {shape[0]:,} symbols of text would take it "
                f"{_EXACT_SECONDS * shape[0] ** 2 / 3600:,.1f} hours or more, and it takes up to "
                f"{_MAX_EXACT:,}; leave out exact, or measure an excerpt"
            )

    def estimate_seconds(self, sizes: Floats) -> tuple[Floats, Floats]:
        """The CPU seconds of a fit and of a join, as measured on English text.

        A fit is quadratic while the exact method runs, and linear beyond.
        """
        per_symbol = 3e-7 + 5e-10 * sizes
        fit = sizes * (per_symbol if self.exact else np.minimum(per_symbol, 3e-6))
        return fit, np.minimum(sizes * (1e-8 + 1e-10 * sizes), 2e-3 + 4e-8 * sizes)

    def profile_batch(self, objects: Codes, tree: Tree, *, boundaries: Indices | None, workers: int) -> Walk:
        """The bits that `fit` and `join` give on a whole tree, with no Python between the small ones."""
        return walk(self, objects, tree, cuts_at(boundaries, objects.shape[1]), workers)

    def level_methods(self, tree: Tree) -> tuple[str, ...]:
        """Per level, whether its wholes get the "exact" method, the "fast" one, or are "mixed"."""
        method = partial(fitting.method_for, self)
        if method(tree.shape[0]) == "exact":
            return ("exact",) * len(tree.level_joins)
        levels = np.split(tree.join_sizes, np.cumsum(tree.level_joins)[:-1])
        ends = [(method(sizes.min()), method(sizes.max())) for sizes in levels]
        return tuple(shortest if shortest == longest else "mixed" for shortest, longest in ends)

    def substring_pricer(self, length: int) -> Callable[[Codes, Indices, int], SubstringJoins] | None:
        """What prices all the splits of a sequence's substrings, if the exact method takes that length."""
        return partial(SubstringJoins, self) if length <= EXACT_UP_TO else None

    def explain_joins(
        self, codes: Codes, tree: Tree, joins: Sequence[int], *, boundaries: Indices | None
    ) -> list[list[PricedRule]]:
        """The rules of each join's whole, with the edits that make them from its parts' rules."""
        layout = tree.layout
        families = [[node, *layout.parts_of(node)] for node in layout.joins[list(joins)]]
        spans = {node: layout.spans[node, 0].tolist() for family in families for node in family}
        inner = None if boundaries is None else [boundaries_within(boundaries, *s) for s in spans.values()]
        fitted = self.fit([codes[start:stop] for start, stop in spans.values()], boundaries=inner)
        grammars = dict(zip(spans, fitted, strict=True))
        found = fitting.edit_all(
            self,
            [grammars[whole] for whole, *_ in families],
            [[grammars[p] for p in f[1:]] for f in families],
        )
        return [
            _priced_rules([(grammars[node], spans[node][0]) for node in family], edits)
            for family, edits in zip(families, found, strict=True)
        ]


def _priced_rules(family: list[tuple[Grammar, int]], edits: Edits) -> list[PricedRule]:
    """`family` holds the whole's grammar and then its parts', each with its start in the root."""
    (whole, offset), *parts = family
    rules = []
    sources = zip(edits.edits.tolist(), edits.source_part.tolist(), edits.source_rule.tolist(), strict=True)
    for index, (count, part, source) in enumerate(sources):
        span = None
        if part >= 0:
            grammar, start = parts[part]
            start += int(grammar.positions(source)[0])
            span = (start, start + int(grammar.lengths[source]))
        rules.append(
            PricedRule(
                count * edits.edit_bits,
                whole.positions(index) + offset,
                int(whole.lengths[index]),
                status="new" if part < 0 else "modified" if count else "reused",
                body=whole.rules[index],  # type: ignore[arg-type]
                edits=count,
                source_part=None if part < 0 else part,
                source_span=span,
            )
        )
    return rules
