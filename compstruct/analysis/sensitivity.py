"""How far one object's score rests on the coder, on where the cuts fall, and on the seed (§5)."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from .. import api
from ..api.measure import AnyTree, choose_coder, choose_tree, tile
from ..api.objects import as_object, encode, tree_shape
from ..api.offsets import checked_offsets, rotated
from ..api.registry import load_coder
from ..api.repeats import seeded
from ..coders.patch import PatchCoder
from ..core.arrays import Codes
from ..core.checks import whole_number
from ..core.coder import Coder
from ..core.profile import DEFAULT_POWER, Profile
from ..core.progress import showing, task
from ..core.walk import check_values
from .comparison import SEQUENCE_CODERS, Coders, named_coders

DEFAULT_SEEDS = 4

_IMAGE_CODERS = ("patch", "patch,width=32", "patch,steps=50")


@dataclass(frozen=True, eq=False, kw_only=True)
class Robustness:
    """One object's score, with one thing changed at a time."""

    profile: Profile = field(repr=False)
    """With nothing changed."""
    coders: dict[str, float]
    """By the coder's name. Coders have different scales."""
    offsets: dict[int, float]
    """By the symbols or pixels that the object is rotated."""
    seeds: dict[int, float]
    """0 is the coder as given, and n is `coder.reseeded(n)`. Empty for a coder without randomness."""


def robustness(
    x: object,
    *,
    coder: Coder[Any] | None = None,
    coders: Iterable[str] | Mapping[str, Coder[Any]] | None = None,
    offsets: Sequence[int] | None = None,
    seeds: int = DEFAULT_SEEDS,
    tree: AnyTree | None = None,
    p: float = DEFAULT_POWER,
    workers: int | None = None,
    progress: bool = False,
) -> Robustness:
    """The score of one object under other coders, offsets of the cuts, and seeds.

    Args:
        coder: The one under which offsets and seeds vary; by default the paper's.
        coders: Names for `load_coder`, or a dict of coders; by default built-in ones that suit `x`.
        offsets: Rotations of `x`; by default a few small ones, and a few across its length.
        seeds: How many, the coder's own included.
    """
    x = as_object(x)
    codes = encode(x)
    own = choose_coder(coder, codes.shape)
    others = _default_coders(own, codes) if coders is None else named_coders(coders)
    shifts = default_offsets(codes.shape) if offsets is None else checked_offsets(offsets)
    reseeded = seeded(own, whole_number("seeds", seeds, least=1, most=1000))
    for each in own, *others.values():  # refuse before any work
        tile(choose_tree(tree), each, codes.shape)
        check_values(each, codes[None])

    options: dict[str, Any] = {"tree": tree, "p": p, "workers": workers}
    count = 1 + len(others) + len(shifts) + len(reseeded)
    with showing("measuring", visible=progress), task(count) as advance:
        profile = api.profile(x, coder=own, **options)
        advance(1)

        def score(coder: Coder[Any], offset: int = 0) -> float:
            found = profile
            if offset or coder != own:
                found = api.profile(rotated(codes[None], offset)[0], coder=coder, **options)
            advance(1)
            return found.score

        return Robustness(
            profile=profile,
            coders={name: score(other) for name, other in others.items()},
            offsets={offset: score(own, offset) for offset in shifts},
            seeds=dict(enumerate(map(score, reseeded))),
        )


def default_offsets(shape: tuple[int, ...]) -> tuple[int, ...]:
    """Small ones move only the fine cuts. Odd fractions of the size move the coarse ones too."""
    size = min(tree_shape(shape))
    small, fractions = (4, (11, 7, 5, 3)) if len(shape) == 1 else (2, (5, 3))
    return tuple(sorted({*range(small), *(size // fraction for fraction in fractions)}))


def image_profiles(shape: tuple[int, ...], offsets: Sequence[int] | None) -> int:
    """Roughly how many profiles `robustness` takes of an image."""
    return len(_IMAGE_CODERS) + len(offsets or default_offsets(shape)) + DEFAULT_SEEDS - 2


def _default_coders(own: Coder[Any], codes: Codes) -> Coders:
    if codes.ndim == 1:
        return named_coders(SEQUENCE_CODERS)
    like = own
    if not isinstance(like, PatchCoder):
        like = PatchCoder(intensities=max(PatchCoder.intensities, int(codes.max(initial=0)) + 1))
    shared = f"intensities={like.intensities},seed={like.seed},device={like.device}"
    return {name: load_coder(f"{name},{shared}") for name in _IMAGE_CODERS}
