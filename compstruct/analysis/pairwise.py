"""Novelty and mutual information between all the members of a collection (§3.4)."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from .._util.checks import Floats, frozen
from .._util.parallel import allowing_workers, weighed_chunks, worker_count
from .._util.progress import showing, task
from ..api.joins import STEP_SYMBOLS, EncodedItems, code_length, listed
from ..coders.registry import CoderChoice
from ..core.budget import BUDGET_SECONDS, check_budget, step_seconds
from ..core.coder import join_all


@dataclass(frozen=True, eq=False, kw_only=True)
class Pairwise:
    """Entry [i, j] is of item i followed by item j, so the matrices are only roughly symmetric."""

    join_bits: Floats
    """Structure that neither item has alone. On the diagonal, an item meets a copy of itself."""
    shared_bits: Floats
    """The estimate of mutual information, which may be below 0."""

    def __repr__(self) -> str:
        return f"<Pairwise: {len(self.join_bits):,} items>"


def pairwise(
    items: Iterable[object],
    *,
    coder: CoderChoice = None,
    separate: bool = False,
    budget: float = BUDGET_SECONDS,
    workers: int | None = None,
    progress: bool = False,
) -> Pairwise:
    """`join_bits` and `shared_bits` of every ordered pair, from one fit of each pair and of each item.

    Work estimated at more than `budget` CPU seconds is refused.
    """
    objects, workers = listed(items, "pairwise takes a list of items, [a, b, c]"), worker_count(workers)
    if not objects:
        return Pairwise(join_bits=frozen(np.empty((0, 0))), shared_bits=frozen(np.empty((0, 0))))
    collection = EncodedItems(objects, coder, "item")
    count, sizes = len(collection), collection.sizes
    distinct, counts = np.unique(sizes, return_counts=True)
    seconds = counts @ [
        step_seconds(collection.coder, collection.kind, size + distinct) @ counts for size in distinct
    ]
    novel, shared = np.empty((count, count)), np.empty((count, count))
    with showing("comparing", visible=progress):
        check_budget(f"all pairs of {count:,} items", float(seconds), budget, "give fewer or shorter items")
    with (
        showing("comparing", visible=progress),
        allowing_workers(workers),
        task(2 * count * sum(sizes)) as advance,
    ):
        models = collection.fit_items()
        alone = np.array([code_length(model) for model in models])
        for batch, size in weighed_chunks(
            np.ndindex(count, count), lambda p: sizes[p[0]] + sizes[p[1]], STEP_SYMBOLS, least=workers
        ):
            parts = [collection.placed([models[i], models[j]], [[i], [j]]) for i, j in batch]
            wholes = collection.fit_wholes(batch, parts, separate=separate)
            rows, columns = np.transpose(batch)
            novel[rows, columns] = join_all(collection.coder, wholes, parts)
            shared[rows, columns] = alone[rows] + alone[columns] - [code_length(whole) for whole in wholes]
            advance(size)
    return Pairwise(join_bits=frozen(novel), shared_bits=frozen(shared))
