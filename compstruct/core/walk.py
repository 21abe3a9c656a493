"""Any tree, walked with any coder: fit every node, and price every join."""

import inspect
import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from .._util.checks import Codes, Floats, Indices
from .._util.parallel import allowing_workers
from .._util.progress import Advance, task
from .coder import Coder, M, Part
from .tree import Tree

BATCH_SIZE = 2**19
"""Symbols or pixels that are walked together, which bounds the models alive at once."""


class Walk(NamedTuple):
    bits: Floats  # (object, join)
    model_bits: Floats  # (object,), of the root
    data_bits: Floats

    @classmethod
    def empty(cls, objects: int, tree: Tree) -> "Walk":
        return cls(np.empty((objects, len(tree.join_sizes))), np.empty(objects), np.empty(objects))


def walk(coder: Coder[Any], objects: Codes, tree: Tree, boundaries: Indices | None, workers: int) -> Walk:
    """Walk a stack of objects, by the coder's own fused `_walk` if it has one."""
    fused = fused_walk(coder)
    if fused is not None:
        result: Walk = fused(objects, tree, boundaries, workers)
        return result
    return plain_walk(coder, objects, tree, boundaries, workers)


def plain_walk(
    coder: Coder[Any], objects: Codes, tree: Tree, boundaries: Indices | None, workers: int
) -> Walk:
    """By `fit` and `join`, with progress at every depth."""
    result = Walk.empty(len(objects), tree)
    step = max(1, BATCH_SIZE // int(np.prod(tree.shape)))
    with allowing_workers(workers), task(len(objects) * tree._work) as advance:
        for start in range(0, len(objects), step):
            rows = slice(start, start + step)
            out = Walk(*(field[rows] for field in result))
            _walk_levels(coder, objects[rows], tree, boundaries, out, advance)
    return result


def check_shape(coder: Coder[Any], shape: tuple[int, ...]) -> None:
    """Let a coder refuse a root now, and not after its tree is built and all its parts are fitted."""
    if hasattr(coder, "_check_shape"):
        coder._check_shape(shape)


def check_values(coder: Coder[Any], objects: Codes) -> None:
    if objects.size and hasattr(coder, "_check_values"):
        coder._check_values(objects)


def takes_boundaries(coder: Coder[Any]) -> bool:
    accepted = inspect.signature(coder.fit).parameters
    return "boundaries" in accepted or any(p.kind == p.VAR_KEYWORD for p in accepted.values())


def fit_all(coder: Coder[M], objects: Sequence[Codes], boundaries: Sequence[Indices] | None) -> Sequence[M]:
    """`coder.fit`, held to its contract."""
    if boundaries is None:
        models = coder.fit(objects)
    else:
        if not takes_boundaries(coder):
            raise TypeError(f"{type(coder).__name__}.fit takes no boundaries; leave them out")
        models = coder.fit(objects, boundaries=boundaries)  # type: ignore[call-arg]
    if len(models) != len(objects):
        raise ValueError(f"{type(coder).__name__}.fit gave {len(models)} models for {len(objects)} objects")
    for model in models:
        for name in ("model_bits", "data_bits"):
            try:
                valid = 0 <= (bits := getattr(model, name, None)) < math.inf  # type: ignore[operator]
            except (TypeError, ValueError):
                valid = False
            if not valid:
                raise ValueError(
                    f"{type(coder).__name__}.fit gave a model whose {name} is {bits}; "
                    "it must be a finite number and not negative"
                )
    return models


def join_all(coder: Coder[M], wholes: Sequence[M], parts: Sequence[Sequence[Part[M]]]) -> Floats:
    """`coder.join`, held to its contract."""
    bits = np.asarray(coder.join(wholes, parts), np.float64)
    name = type(coder).__name__
    if bits.shape != (len(wholes),):
        raise ValueError(f"{name}.join gave shape {bits.shape} for {len(wholes)} joins; give one price each")
    valid = np.isfinite(bits) & (bits >= 0)
    if not valid.all():
        raise ValueError(f"{name}.join gave {bits[~valid][0]} bits; a price must be finite and not negative")
    return bits


def fused_walk(coder: Coder[Any]) -> Any:
    """The fused walk, unless a subclass has replaced the `fit` or `join` that it stands for."""
    for cls in type(coder).__mro__:
        if "_walk" in vars(cls):
            return coder._walk  # type: ignore[attr-defined]
        if "fit" in vars(cls) or "join" in vars(cls):
            break
    return None


def _walk_levels(
    coder: Coder[M], objects: Codes, tree: Tree, boundaries: Indices | None, out: Walk, advance: Advance
) -> None:
    """One call of `fit` and one of `join` per depth, from the leaves up, for all objects together."""
    spans = tree._spans
    below: dict[int, Sequence[M]] = {}  # per node of the depth below: each object's model
    priced = 0
    for nodes in np.split(np.arange(len(spans)), np.flatnonzero(np.diff(tree._depths)) + 1):
        pieces = [x[place] for place in map(_slices, spans[nodes]) for x in objects]
        inner = None
        if boundaries is not None:
            inner = [
                cuts
                for start, stop in spans[nodes, 0]
                for cuts in [boundaries[(start < boundaries) & (boundaries < stop)] - start] * len(objects)
            ]
        fitted = fit_all(coder, pieces, inner)
        models = {node: fitted[i * len(objects) : (i + 1) * len(objects)] for i, node in enumerate(nodes)}

        wholes: list[M] = []
        parts: list[list[Part[M]]] = []
        for node in nodes:
            children = tree._parts[tree._first_part[node] : tree._first_part[node + 1]]
            if len(children):
                places = {child: _slices(spans[child] - spans[node, :, :1]) for child in children}
                wholes += models[node]
                parts += [[Part(below[c][i], at) for c, at in places.items()] for i in range(len(objects))]
        if wholes:
            bits = join_all(coder, wholes, parts).reshape(-1, len(objects)).T
            out.bits[:, priced : priced + bits.shape[1]] = bits
            priced += bits.shape[1]
        below = models
        advance(sum(math.prod(piece.shape[:2]) for piece in pieces))

    roots = below[len(spans) - 1]
    out.model_bits[:] = [root.model_bits for root in roots]
    out.data_bits[:] = [root.data_bits for root in roots]


def _slices(span: Indices) -> tuple[slice, ...]:
    return tuple(slice(start, stop) for start, stop in span.tolist())
