"""What `decompose` computes, and the collections that `pairwise` and `curriculum` take."""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from ..analysis.maximal_tree import Grain, maximal_tree
from ..api import profile
from ..core.capabilities import capabilities
from ..core.coder import Coder, check_kind, is_distinct, params_of, with_params
from ..core.objects import IMAGE, SEQUENCE
from ..core.placeholders import known_symbols
from ..core.profile import Profile
from ..core.tree import BalancedTree, Tree
from ..io.quantize import Quantizer
from ..io.records import GRID, Failure, ImageRecord, Input, Record, without_placeholders


@dataclass(frozen=True, eq=False, kw_only=True)
class Decomposition:
    record: Record
    grain: int
    profile: Profile
    """The profile on the maximal tree."""
    balanced: Profile
    """The profile on the balanced tree over the same leaves, for comparison."""
    coder: Coder[Any]


def counting_every_discovery(coder: Coder[Any]) -> Coder[Any]:
    """The coder whose total the maximal tree maximises. Counted once, a rule is paid for on any tree."""
    if not (capabilities(coder).only_fits and is_distinct(coder)):
        return coder
    if "distinct" not in params_of(coder):
        raise ValueError(
            f"the maximal tree counts every discovery; set distinct = False on {type(coder).__name__}"
        )
    return with_params(coder, distinct=False)


def decompose(
    record: Record, *, grain: Grain, coder: Coder[Any], budget: float, workers: int
) -> Decomposition:
    x, content = record.sequence, without_placeholders(record)
    known = known_symbols(x, record.placeholders)
    maximal = maximal_tree(content, grain=grain, coder=coder, budget=budget, workers=workers, progress=True)
    cuts = maximal.layout.cut_index.cuts
    trees, grain = [maximal, BalancedTree().over(cuts)], int(cuts[1])
    if known is not None:  # placeholders go to the leaf before them
        positions = np.concatenate([[0], np.flatnonzero(known)[1:], [len(x)]])
        trees = [Tree(positions[tree.layout.spans], *tree.layout.arrays[1:]) for tree in trees]
    found, balanced = (
        profile(x, coder=coder, tree=tree, placeholders=record.placeholders, workers=workers)
        for tree in trees
    )
    return Decomposition(record=record, grain=grain, profile=found, balanced=balanced, coder=coder)


class Items(NamedTuple):
    """Objects that can be joined to one another, and the coder of their kind."""

    objects: list[Any]
    coder: Coder[Any]


def is_grid(x: Input | Failure) -> bool:
    """Whether the input is a grid or pixel art, and so has kept its own cells."""
    return isinstance(x, ImageRecord) and (x.image.format == GRID or x.image.is_pixel_art)


def on_one_footing(inputs: list[Input | Failure], quantizer: Quantizer) -> list[Input | Failure]:
    """Beside any other picture, pixel art is shrunk and quantised too, since one coder must take both."""
    if all(is_grid(x) for x in inputs if isinstance(x, ImageRecord)):
        return inputs

    def as_picture(x: ImageRecord) -> ImageRecord:
        pixels = quantizer.of_samples(x.image.pixels.astype(np.uint8))
        return ImageRecord(x.label, replace(x.image, pixels=pixels, is_pixel_art=False))

    return [as_picture(x) if isinstance(x, ImageRecord) and x.image.is_pixel_art else x for x in inputs]


def items_of(inputs: list[Input], sequence_coder: Coder[Any], image_coder: Coder[Any]) -> Items:
    """The objects of these inputs. If two cannot be joined, the error names them."""
    images = [x for x in inputs if isinstance(x, ImageRecord)]
    records = [x for x in inputs if isinstance(x, Record)]
    if images and records:
        raise ValueError(f"{images[0].label} is an image and {records[0].label} is not; give one kind")
    coder, kind = (image_coder, IMAGE) if images else (sequence_coder, SEQUENCE)
    check_kind(coder, kind.name)
    _check_one_width(images)
    _check_shared_symbols(records)
    objects: list[Any] = [x.image.pixels for x in images] or list(map(without_placeholders, records))
    return Items(objects, coder)


def _check_one_width(images: list[ImageRecord]) -> None:
    by_width = {x.image.pixels.shape[1]: x.label for x in images}
    if len(by_width) > 1:
        (narrow, first), (wide, second), *_ = sorted(by_width.items())
        raise ValueError(
            f"images are put one above the other, but {first} is measured {narrow} pixels wide "
            f"and {second} {wide}; crop them to one shape"
        )


def _check_shared_symbols(records: list[Record]) -> None:
    is_text = {isinstance(x.sequence, str): x for x in records if not isinstance(x.sequence, list)}
    if len(is_text) > 1:
        raise ValueError(
            f"{is_text[True].label} was read as text and {is_text[False].label} as {is_text[False].format}, "
            "so they share no symbol; give one kind, or read all with --unit byte"
        )
