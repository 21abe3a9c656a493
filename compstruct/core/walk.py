"""The bits of every join, under any coder: by the paper's walk over a tree, or from one fit."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from .._util.checks import Codes, Floats, Indices
from .._util.parallel import allowing_workers, chunks, parallel_map
from .._util.progress import Advance, task
from .capabilities import capabilities
from .coder import Coder, M, Model, Part, check_takes_boundaries, fit_all, is_distinct, join_all
from .scales import discoveries, rule_uses
from .tree import Tree

BATCH_SIZE = 2**19
"""Symbols or pixels that are walked together, which bounds the models alive at once."""

_SHORT = 1_024  # the estimator spends so few symbols' time in Python, where threads would only wait

_REMEDIES = {
    "takes_parts": "its fit must name the keyword parts, and pass it on",
    "profile_batch": "it needs a profile_batch of its own to count a motif once; or else set distinct=False",
}


class Walk(NamedTuple):
    """What a walk finds for a stack of objects. A coder's `profile_batch` gives these three arrays."""

    bits: Floats  # (object, join)
    model_bits: Floats  # (object,), of the root
    data_bits: Floats

    @classmethod
    def empty(cls, objects: int, tree: Tree) -> "Walk":
        return cls(np.zeros((objects, tree.join_count)), np.zeros(objects), np.zeros(objects))

    def rows(self, rows: slice) -> "Walk":
        """Views, through which a part of the stack is filled in."""
        return Walk(self.bits[rows], self.model_bits[rows], self.data_bits[rows])


def walk(coder: Any, objects: Codes, tree: Tree, boundaries: Indices | None, workers: int) -> Walk:
    """Walk a stack of objects, by the coder's own `profile_batch` if it has one."""
    if not objects.size:
        return Walk.empty(len(objects), tree)
    if boundaries is not None:
        check_takes_boundaries(coder)
    if not capabilities(coder).profile_batch:
        return plain_walk(coder, objects, tree, boundaries, workers)
    result = coder.profile_batch(objects, tree, boundaries=boundaries, workers=workers)
    # A Walk comes from this package's kernels. Checking it would cost a tenth of one short string's time.
    return result if type(result) is Walk else _checked(result, coder, len(objects), tree)


def plain_walk(
    coder: Coder[Any], objects: Codes, tree: Tree, boundaries: Indices | None, workers: int
) -> Walk:
    """Walk a stack of objects through the coder's `fit`, and its `join` if it has one."""
    result, size = Walk.empty(len(objects), tree), math.prod(tree.shape)
    work = size if capabilities(coder).only_fits else tree.layout.work
    with allowing_workers(workers), task(len(objects) * work) as advance:
        for rows in chunks(len(objects), BATCH_SIZE // size):
            out, stack = result.rows(rows), objects[rows]
            if capabilities(coder).only_fits:
                models = fit_all(
                    coder, list(stack), None if boundaries is None else [boundaries] * len(stack)
                )
                found = walk_models(models, tree, is_distinct(coder, models[0]), workers)
                out.bits[:], out.model_bits[:], out.data_bits[:] = found
                advance(stack.size)
            else:
                _walk_levels(coder, stack, tree, boundaries, out, advance)
    return result


def walk_models(models: Sequence[Model], tree: Tree, distinct: bool, workers: int) -> Walk:
    """What the one-fit estimator finds in these models of whole objects."""

    def join_bits(model: Model, cancelled: Codes) -> Floats:
        return discoveries(rule_uses(model), tree, distinct=distinct).join_bits(tree)

    return Walk(
        np.array(parallel_map(join_bits, models, workers, brief=len(models) == 1 or tree.shape[0] <= _SHORT)),
        np.array([model.model_bits for model in models], np.float64),
        np.array([model.data_bits for model in models], np.float64),
    )


def boundaries_within(boundaries: Indices, start: int, stop: int) -> Indices:
    """The boundaries inside a piece of the root, counted from the piece's start."""
    first, last = np.searchsorted(boundaries, [start + 1, stop])
    return boundaries[first:last] - start


def _checked(result: Any, coder: object, objects: int, tree: Tree) -> Walk:
    arrays = [np.array(array, np.float64, order="C") for array in result]
    shapes = [(objects, tree.join_count), (objects,), (objects,)]
    name = f"{type(coder).__name__}.profile_batch"
    if [array.shape for array in arrays] != shapes:
        raise ValueError(f"{name} must give arrays of the shapes {shapes}, not {[a.shape for a in arrays]}")
    if not all((np.isfinite(array) & (array >= 0)).all() for array in arrays):
        raise ValueError(f"{name} must give bits that are finite and not negative")
    return Walk(*arrays)


def _walk_levels(
    coder: Coder[M], objects: Codes, tree: Tree, boundaries: Indices | None, out: Walk, advance: Advance
) -> None:
    """One call of `fit` and one of `join` per depth, from the leaves up, for all objects together."""
    layout, count = tree.layout, len(objects)
    spans = layout.spans
    below: dict[int, Sequence[M]] = {}  # per node of the depth below: each object's model
    priced = 0
    for nodes in np.split(np.arange(len(spans)), np.flatnonzero(np.diff(layout.depths)) + 1):
        pieces = [x[place] for place in map(_slices, spans[nodes]) for x in objects]
        inner = None
        if boundaries is not None:
            inner = [
                cuts for span in spans[nodes, 0] for cuts in [boundaries_within(boundaries, *span)] * count
            ]
        parts: list[list[Part[M]]] = []  # per piece; a leaf has none
        for node in nodes:
            places = {part: _slices(spans[part] - spans[node, :, :1]) for part in layout.parts_of(node)}
            parts += [[Part(below[part][i], at) for part, at in places.items()] for i in range(count)]
        models = fit_all(coder, pieces, inner, parts)
        if len(tree.level_joins):
            _check_needs(coder, models[0])

        if joined := [i for i, own in enumerate(parts) if own]:
            bits = join_all(coder, [models[i] for i in joined], [parts[i] for i in joined])
            out.bits[:, priced : priced + len(joined) // count] = bits.reshape(-1, count).T
            priced += len(joined) // count
        below = {node: models[i * count : (i + 1) * count] for i, node in enumerate(nodes)}
        advance(sum(math.prod(piece.shape[:2]) for piece in pieces))

    roots = below[len(spans) - 1]
    out.model_bits[:] = [root.model_bits for root in roots]
    out.data_bits[:] = [root.data_bits for root in roots]


def _check_needs(coder: Coder[M], model: M) -> None:
    """Refuse a subclass or wrapper that would get other bits than the coder whose models it gives."""
    for need in getattr(model, "walk_needs", ()):
        if not getattr(capabilities(coder), need):
            raise TypeError(f"{type(coder).__name__} gives a {type(model).__name__}, so {_REMEDIES[need]}")


def _slices(span: Indices) -> tuple[slice, ...]:
    return tuple(slice(start, stop) for start, stop in span.tolist())
