"""The tile coder: its settings, its model, and the capabilities that it offers."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from ..._util.checks import Codes, Floats, Indices, frozen
from ..._util.parallel import allowed_workers, parallel_map, run_chunks
from ..._util.progress import task
from ..._util.units import plural
from ...core.coder import DataclassParams, Part
from ...core.objects import encode
from ...core.patterns import Patterns
from ...core.rules import PricedRule
from ...core.tree import Tree
from ...core.walk import Walk
from ._kernel import MAX_PIXELS, MAX_SIDE, Workspace
from .motifs import patterns_of

_CHUNK = 2**18  # the most pixels in one task, unless one image has more
_BRIEF = 2**13  # so few pixels take milliseconds at worst, and get no thread
_HELD = 2**25  # pixels in all threads' workspaces together, each of which takes about 70 bytes


@dataclass(frozen=True, eq=False, repr=False)
class TileModel:
    """The rectangles of an image that are worth a rule, because they occur twice or more."""

    model_bits: float
    """The bits of its rules when nothing is known beforehand. They do not depend on any parts."""
    data_bits: float
    """The rest of the bits of the image's parse."""
    _pixels: Codes
    _motifs: Indices
    """(top, bottom, left, right, weight) of each rule's source and then its copy. The parts' come first."""
    walk_needs: tuple[str, ...]
    """The capabilities without which a walk of such models would give other bits than their coder does."""

    def motifs(self, excerpt: Callable[[tuple[slice, ...]], Any]) -> Patterns:
        """`Profile.patterns`. `excerpt` gives a piece of the image in the user's own values."""
        return patterns_of(self._pixels, excerpt)

    def __repr__(self) -> str:
        return (
            f"<Tile grammar of {plural(len(self._motifs) // 2, 'rule')}: "
            f"model {self.model_bits:,.1f} bits, data {self.data_bits:,.1f} bits>"
        )


@dataclass(frozen=True, kw_only=True)
class TileCoder(DataclassParams):
    """Codes an image or a grid by the rectangles that recur in it, turned, mirrored or with a few wrong
    pixels, and a join by those that its parts did not have. It needs no training and no seed."""

    distinct: bool = True
    """Count a motif once in each level of a profile, however many of that level's joins discover it."""

    input_kind: ClassVar[str] = "image"
    any_colours: ClassVar[bool] = True
    model_type: ClassVar[type] = TileModel

    def __post_init__(self) -> None:
        if not isinstance(self.distinct, bool):
            raise TypeError(f"distinct must be True or False, not {self.distinct!r}")

    def fit(
        self, objects: Sequence[Codes], /, *, parts: Sequence[Sequence[Part[TileModel]]] | None = None
    ) -> list[TileModel]:
        """A model for each (H, W, C) image. It keeps the rules of the image's `parts`, and adds to them."""
        images = [self._checked(np.asarray(x)) for x in objects]
        return [
            model
            for model, _ in _grow_all(images, [()] * len(images) if parts is None else parts, self.distinct)
        ]

    def join(self, wholes: Sequence[TileModel], parts: Sequence[Sequence[Part[TileModel]]], /) -> Floats:
        """The bits of the rules that each whole adds to its parts' rules. Each join is priced on its own."""
        grown = _grow_all([_own(whole)._pixels for whole in wholes], parts, self.distinct)
        return np.array([bits for _, bits in grown], np.float64)

    def check_input_shape(self, shape: tuple[int, ...]) -> None:
        """Refuse all but images of a size that it can fit."""
        if len(shape) != 3 or 0 in shape:
            raise ValueError(
                f"TileCoder takes (H, W, C) images, not shape {shape}; "
                "give a grid its channel axis, x[:, :, None], and a sequence a coder of sequences"
            )
        if max(shape[:2]) > MAX_SIDE or shape[0] * shape[1] > MAX_PIXELS:
            raise ValueError(
                f"too large for the tile coder: got {shape[1]:,}×{shape[0]:,} pixels, and it takes up to "
                f"{MAX_PIXELS:,} in all and {MAX_SIDE:,} a side; crop the image, or measure it in pieces"
            )

    def check_input_values(self, stack: NDArray[Any]) -> None:
        """Refuse pixels that are not integers."""
        if stack.dtype.kind not in "iub":
            raise TypeError(f"pixels must be integers, not {stack.dtype}; call cs.quantize first")

    def estimate_seconds(self, sizes: Floats) -> tuple[Floats, Floats]:
        """The CPU seconds of a fit and of a join, as measured on sprites. Both parse the whole."""
        return 1e-7 * sizes, 1e-7 * sizes

    def profile_batch(self, objects: Codes, tree: Tree, *, boundaries: Indices | None, workers: int) -> Walk:
        """The bits of a whole tree, with no Python between its nodes. Only here can `distinct` count."""
        count, pixels = len(objects), math.prod(tree.shape)
        result, workers = Walk.empty(count, tree), _affordable(workers, pixels)
        with task(count) as advance:

            def work(rows: slice, cancelled: Codes) -> None:
                out = (array[rows] for array in result)
                Workspace(cancelled).walk(objects[rows], *tree.layout.arrays, self.distinct, *out)
                advance(rows.stop - rows.start)

            run_chunks(
                work, _shrinking_chunks(count, pixels, workers), workers, brief=count * pixels <= _BRIEF
            )
        return result

    def explain_joins(
        self, codes: Codes, tree: Tree, joins: Sequence[int], *, boundaries: Indices | None
    ) -> list[list[PricedRule]]:
        """The motifs that each join adds, largest first, each with its copies in the join's whole."""
        nodes = tree.layout.joins[list(joins)]
        wanted = np.zeros(len(tree.layout.spans), np.uint8)
        wanted[nodes] = 1

        def explain(image: Codes, cancelled: Codes) -> dict[int, list[tuple[float, Indices]]]:
            return Workspace(cancelled).explain(image, *tree.layout.arrays, self.distinct, wanted)

        [found] = parallel_map(explain, [codes], 1)
        return [[_priced_rule(bits, uses) for bits, uses in found[node]] for node in nodes.tolist()]

    def _checked(self, image: NDArray[Any]) -> Codes:
        self.check_input_shape(image.shape)
        self.check_input_values(image)
        return frozen(encode(image, self))


def _own(model: object) -> TileModel:
    if not isinstance(model, TileModel):
        raise TypeError("TileCoder joins the models that TileCoder.fit gives")
    return model


def _grow_all(
    images: Sequence[Codes], parts: Sequence[Sequence[Part[TileModel]]], distinct: bool
) -> list[tuple[TileModel, float]]:
    """Each image's model given its parts, and the bits of the rules that it adds to theirs."""
    if len(images) != len(parts):
        raise ValueError(f"got parts for {len(parts)} of {len(images)} wholes")
    inherited = [_inherited(image, own) for image, own in zip(images, parts, strict=True)]
    needs = ("takes_parts", "profile_batch") if distinct else ("takes_parts",)

    def grow(i: int, cancelled: Codes) -> tuple[TileModel, float]:
        boxes, known = inherited[i]
        added, bits, model_bits, data_bits = Workspace(cancelled).grow(images[i], boxes, known)
        return TileModel(
            model_bits, data_bits, images[i], frozen(np.concatenate([known, added])), needs
        ), bits

    pixels = [math.prod(image.shape[:2]) for image in images]
    workers = _affordable(allowed_workers(), max(pixels, default=1))
    return parallel_map(grow, range(len(images)), workers, brief=sum(pixels) <= _BRIEF)


def _inherited(image: Codes, parts: Sequence[Part[TileModel]]) -> tuple[Indices, Indices]:
    """The parts' rectangles, and their motifs moved to their places in the whole."""
    boxes, motifs = [], [np.empty((0, 5), np.int64)]
    for part in parts:
        model = _own(part.model)
        if len(part.place) != 2 or image[part.place].shape != model._pixels.shape:
            raise ValueError(f"{part.place} does not hold {model!r}; give (rows, columns) slices")
        (top, bottom, _), (left, right, _) = map(slice.indices, part.place, image.shape)
        boxes.append((top, bottom, left, right))
        motifs.append(model._motifs + np.array([top, top, left, left, 0]))
    return np.array(boxes, np.int64).reshape(-1, 4), np.concatenate(motifs)


def _priced_rule(bits: float, uses: Indices) -> PricedRule:
    top, bottom, left, right = uses[0, :4].tolist()
    return PricedRule(
        bits,
        uses[:, [0, 2]],
        (bottom - top, right - left),
        status="new" if bits else "reused",  # from an earlier join of its level
        orientations=uses[:, 4],
        mismatches=uses[:, 5],
    )


def _affordable(workers: int, pixels: int) -> int:
    """The threads whose workspaces fit in memory together."""
    return max(1, min(workers, _HELD // pixels))


def _shrinking_chunks(count: int, pixels: int, workers: int) -> Iterator[slice]:
    """Ever smaller shares of the batch, so that threads end together although images differ in cost."""
    start = 0
    while start < count:
        step = max(1, min(_CHUNK // pixels, (count - start) // (2 * workers - 1)))
        yield slice(start, start + step)
        start += step
