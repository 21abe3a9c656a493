"""The growth coder: its one setting, and the capabilities that it offers."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise
from typing import ClassVar

import numpy as np
from numpy.typing import ArrayLike

from ..._util.checks import Codes, Floats, Indices
from ..._util.parallel import allowed_workers, chunks, parallel_map, run_chunks
from ..._util.progress import task
from ...core.coder import DataclassParams, HistoryModel, Part
from ...core.rules import PricedRule
from ...core.tree import BalancedTree, Tree
from ...core.walk import Walk
from ..common.grammar import Grammar, are_coded
from ..common.sequence import BRIEF, check_sequence_shape, checked_batch, cuts_at
from ._kernel import Workspace, read_entries
from .history import GrowthHistory
from .walk import SHORT, TreeGrowth, arrays_of, grown

_CHUNK = 2**18  # symbols in one call of the kernel; the more rows, the more equal pieces among them


@dataclass(frozen=True, kw_only=True)
class GrowthCoder(DataclassParams):
    """Builds each whole's grammar from its parts', and charges a join only for the rules that it reveals.

    So a loop is paid for once, and parts with nothing in common join at 0. It is not the paper's coder, but
    it estimates the same definition under the same code length. docs/method.md has the method.
    """

    distinct: bool = True
    """Count a discovery once in a level, however many of its joins make it. Otherwise each pays."""

    input_kind: ClassVar[str] = "sequence"
    model_type: ClassVar[type] = Grammar

    def __post_init__(self) -> None:
        if not isinstance(self.distinct, bool):
            raise TypeError(f"distinct must be True or False, not {self.distinct!r}")

    def fit(
        self,
        objects: Sequence[Codes],
        /,
        *,
        boundaries: Sequence[ArrayLike] | None = None,
        parts: Sequence[Sequence[Part[Grammar]]] | None = None,
    ) -> list[Grammar]:
        """A grammar for each array of codes, grown from its `parts` or else on the default tree."""
        sequences, cuts = checked_batch(self, objects, boundaries)
        parts = [()] * len(sequences) if parts is None else _checked_parts(parts, len(sequences))
        workers = allowed_workers()

        def fit_one(i: int, cancelled: Codes | None) -> Grammar:
            codes = sequences[i]
            if cancelled is None:
                tree = BalancedTree().tile(codes.shape)
                growth = TreeGrowth(codes, cuts[i], tree, workers, priced=False)
                growth.run()
                return growth.grammars[len(tree.layout.spans) - 1]
            workspace = Workspace(len(codes), int(codes.max()) + 1, cancelled)
            if not parts[i]:
                workspace.grow_leaf(codes, cuts[i])
                return grown(workspace)
            spans = [part.place[0].indices(len(codes))[:2] for part in parts[i]]
            if (spans[0][0], spans[-1][1]) != (0, len(codes)):
                raise ValueError("the parts' places must tile their whole, from left to right")
            given = [(*span, arrays_of(part.model)) for span, part in zip(spans, parts[i], strict=True)]
            workspace.grow_join(codes, cuts[i], given)
            return grown(workspace)

        if len(sequences) == 1 and len(sequences[0]) > SHORT and not parts[0]:
            return [fit_one(0, None)]  # one long sequence gets all the threads
        size = sum(map(len, sequences))
        return parallel_map(
            fit_one, range(len(sequences)), _threads(size, len(sequences)), brief=size <= BRIEF
        )

    def join(self, wholes: Sequence[Grammar], parts: Sequence[Sequence[Part[Grammar]]], /) -> Floats:
        """The bits of each whole's rules given its parts' rules, with no regard to other joins."""
        _checked_parts(parts, len(wholes), wholes)

        def price(i: int, cancelled: Codes) -> float:
            models = [part.model for part in parts[i]] or self.fit([np.zeros(1, np.int32)])  # or no rules
            texts = [model.expand() for model in models]
            spans = pairwise(accumulate(map(len, texts), initial=0))
            given = [(*span, arrays_of(model)) for span, model in zip(spans, models, strict=True)]
            codes = np.concatenate([*texts, wholes[i].expand()])
            workspace = Workspace(len(codes), int(codes.max()) + 1, cancelled)
            workspace.load_join(codes, given, arrays_of(wholes[i]))
            return workspace.price(0, False)

        size = sum(len(whole._residual) + len(whole._symbols) for whole in wholes)
        return np.array(parallel_map(price, range(len(wholes)), _threads(size, len(wholes))), np.float64)

    def check_input_shape(self, shape: tuple[int, ...]) -> None:
        """Refuse all but sequences that it can fit."""
        check_sequence_shape(shape, self)

    def estimate_seconds(self, sizes: Floats) -> tuple[Floats, Floats]:
        """The CPU seconds to grow a whole from its parts and to price it, as measured on English text."""
        return 1.5e-7 * sizes, 5e-8 * sizes

    def profile_batch(self, objects: Codes, tree: Tree, *, boundaries: Indices | None, workers: int) -> Walk:
        """The bits of every join. Only here can `distinct` apply, since it needs a whole level."""
        count, length = objects.shape
        result, cuts = Walk.empty(count, tree), cuts_at(boundaries, length)
        if length > SHORT and count < 2 * workers:
            for row, codes in enumerate(objects):
                growth = TreeGrowth(codes, cuts, tree, workers, priced=True)
                growth.run()
                growth.finish(distinct=self.distinct)
                root = growth.grammars[len(tree.layout.spans) - 1]
                result.bits[row] = growth.bits
                result.model_bits[row], result.data_bits[row] = root.model_bits, root.data_bits
            return result

        def work(rows: slice, cancelled: Codes) -> None:
            stack = objects[rows]
            workspace = Workspace(length, int(stack.max()) + 1, cancelled)
            workspace.walk(stack, cuts, tree.layout, self.distinct, *(a[rows] for a in result))
            advance(len(stack))

        with task(count) as advance:
            shares = chunks(count, min(_CHUNK // length, math.ceil(count / workers)))
            run_chunks(work, shares, workers, brief=count * tree.layout.work <= 16 * BRIEF)
        return result

    def start_history(self, state: Mapping[str, Codes] | None = None) -> HistoryModel:
        """The model behind `cs.History`: an empty one, or the one whose `state()` this was."""
        return GrowthHistory(state)

    def explain_joins(
        self, codes: Codes, tree: Tree, joins: Sequence[int], *, boundaries: Indices | None
    ) -> list[list[PricedRule]]:
        """The rules of each join's whole: those of its parts, and those that it revealed."""
        layout = tree.layout
        nodes = layout.joins[list(joins)].tolist()
        rules: dict[int, list[PricedRule]] = {node: [] for node in nodes}
        if not nodes:
            return []
        growth = TreeGrowth(codes, cuts_at(boundaries, len(codes)), tree, allowed_workers(), priced=True)
        growth.run(rules.keys())
        ledger = growth.finish(distinct=self.distinct, depths=set(layout.depths[nodes].tolist()))
        for node, rule, bits, pieces, is_new, source, length in read_entries(ledger, rules):
            grammar, (start, stop) = growth.grammars[node], layout.spans[node, 0].tolist()
            size, part = int(grammar.lengths[rule]), None
            if length and start <= source < stop:
                ends = layout.spans[layout.parts_of(node), 0, 1]
                part = int(np.searchsorted(ends, source, side="right"))
            position = int(grammar.positions(rule)[0]) + start
            is_equal = length == size and np.array_equal(codes[source:][:size], codes[position:][:size])
            rules[node].append(
                PricedRule(
                    bits,
                    grammar.positions(rule) + start,
                    size,
                    status="new" if not length else "reused" if not is_new or is_equal else "modified",
                    body=grammar.rules[rule],  # type: ignore[arg-type]
                    edits=pieces,
                    source_part=part,
                    source_span=(source, source + length) if length else None,
                )
            )
        return [rules[node] for node in nodes]


def _threads(symbols: int, jobs: int) -> int:
    """Short jobs spend their time in Python, where threads would only wait for each other."""
    return allowed_workers() if symbols > 256 * jobs else 1


def _checked_parts(
    parts: Sequence[Sequence[Part[Grammar]]], count: int, wholes: Sequence[Grammar] = ()
) -> Sequence[Sequence[Part[Grammar]]]:
    if len(parts) != count:
        raise ValueError(f"got parts for {len(parts)} of {count} wholes")
    if not (are_coded(wholes) and are_coded(part.model for own in parts for part in own)):
        raise TypeError(
            "GrowthCoder takes grammars from GrowthCoder.fit, since those of cs.fit each number their "
            "symbols differently; to join sequences, call cs.join_bits"
        )
    return parts
