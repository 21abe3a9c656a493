"""How far one object's score depends on the coder, on where the cuts fall, and on the seed (§5)."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from .._util.checks import Codes, Floats, whole_number
from .._util.progress import showing, task
from ..api.measure import announce_wait, prepare, profile
from ..api.trees import AnyTree
from ..coders.registry import (
    CoderChoice,
    Coders,
    choose_coder,
    compared_names,
    load_coder,
    named_coders,
    paper_coder,
)
from ..core.capabilities import capabilities
from ..core.coder import Coder, params_of, with_params
from ..core.objects import (
    SEQUENCE,
    as_object,
    checked_offsets,
    encode,
    kind_of,
    rotated,
    shape_of,
    tree_shape,
)
from ..core.placeholders import Placeholders, known_symbols
from ..core.profile import DEFAULT_POWER, Profile

DEFAULT_SEEDS = 4

# What the other coders of an image take over from the caller's.
_SHARED = ("intensities", "seed", "device", "precision")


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
    coder: CoderChoice = None,
    coders: Iterable[str] | Mapping[str, Coder[Any] | str] | None = None,
    offsets: Sequence[int] | None = None,
    seeds: int = DEFAULT_SEEDS,
    tree: AnyTree | None = None,
    p: float = DEFAULT_POWER,
    placeholders: Placeholders = (),
    workers: int | None = None,
    progress: bool = False,
) -> Robustness:
    """The score of one object under other coders, offsets of the cuts, and seeds.

    Args:
        coder: The one under which offsets and seeds vary; by default that of `profile`.
        coders: Names for `load_coder`, or a dict of coders; by default built-in ones that suit `x`.
        offsets: Rotations of `x`; by default a few small ones, and a few across its length.
        seeds: How many, the coder's own included.
    """
    x = as_object(x)
    own = choose_coder(coder, shape_of(x))
    codes, known = encode(x, own), known_symbols(x, placeholders)
    others = _default_coders(own, codes) if coders is None else named_coders(coders, codes.shape)
    shifts = default_offsets(codes.shape) if offsets is None else checked_offsets(offsets)
    reseeded = seeded(own, whole_number("seeds", seeds, least=1, most=1000))
    for each in *others.values(), own:  # refuse before any work
        _, cuts = prepare(x, each, tree, placeholders)

    options: dict[str, Any] = {"tree": tree, "p": p, "workers": workers}
    count = 1 + len(others) + len(shifts) + len(reseeded)
    with showing("measuring", visible=progress):
        announce_wait(own, cuts, count)
    with showing("measuring", visible=progress), task(count) as advance:
        unchanged = profile(x, coder=own, placeholders=placeholders, **options)
        advance(1)

        def score(coder: Coder[Any], offset: int = 0) -> float:
            found = unchanged
            if offset or coder != own:
                turned = rotated(encode(x, coder)[None], offset, coder)[0]
                unknown = () if known is None else np.unique(turned[~np.roll(known, -offset)])
                found = profile(turned, coder=coder, placeholders=unknown, **options)
            advance(1)
            return found.score

        return Robustness(
            profile=unchanged,
            coders={name: score(other) for name, other in others.items()},
            offsets={offset: score(own, offset) for offset in shifts},
            seeds=dict(enumerate(map(score, reseeded))),
        )


def default_offsets(shape: tuple[int, ...]) -> tuple[int, ...]:
    """A few small offsets, which move the fine cuts, and odd fractions of the size, which move all cuts."""
    size = min(tree_shape(shape))
    small, fractions = (4, (11, 7, 5, 3)) if len(shape) == 1 else (2, (5, 3))
    return tuple(sorted({*range(small), *(size // fraction for fraction in fractions)}))


def _default_coders(own: Coder[Any], codes: Codes) -> Coders:
    """Variants that differ only by their seed are left out, since seeds are varied anyway.

    Coders of images that read intensities see other things than those that do not, so the two do not mix.
    """
    kind, any_colours = kind_of(codes.shape), capabilities(own).any_colours
    coders = {name: load_coder(name) for name in compared_names(kind) if ",seed=" not in name}
    coders = {name: coder for name, coder in coders.items() if capabilities(coder).any_colours == any_colours}
    if kind is SEQUENCE:
        return coders
    settings = params_of(own)
    if not settings.keys() >= set(_SHARED):
        usual = params_of(paper_coder(kind))["intensities"]
        settings = {"intensities": max(usual, int(codes.max(initial=0)) + 1)}
    shared = settings.keys() & _SHARED
    return {
        name: with_params(coder, **{s: settings[s] for s in shared & params_of(coder).keys()})
        for name, coder in coders.items()
    }


def seeded(coder: Any, count: int) -> list[Coder[Any]]:
    """The coder under its own seed, then under its other seeds 1, 2, …; none if it has no randomness."""
    return [coder, *map(coder.reseeded, range(1, count))] if capabilities(coder).reseeded else []


@dataclass(frozen=True, eq=False, kw_only=True)
class Spread:
    """The sample standard deviations of a profile's numbers."""

    score: float
    levels: list[float]
    model_bits: float
    data_bits: float
    bits_by_seed: Floats = field(repr=False)
    """(seed, join): the bits themselves."""


@dataclass(frozen=True)
class Repeats:
    """`count` measurements: under the coder's own seed, then under its other seeds 1, 2, …"""

    coder: Coder[Any]
    count: int

    def __post_init__(self) -> None:
        whole_number("repeats", self.count, least=1, most=1000)
        if self.count > 1 and not capabilities(self.coder).reseeded:
            raise ValueError(f"{type(self.coder).__name__} has no seeds to repeat under; leave out repeats")

    @property
    def coders(self) -> list[Coder[Any]]:
        return seeded(self.coder, self.count) or [self.coder]

    def measure(
        self, image: Codes, *, tree: AnyTree | None = None, workers: int | None
    ) -> tuple[Profile, Spread | None]:
        """The mean of each number over the seeds, and its spread if there are several."""
        _, cuts = prepare(image, self.coder, tree)
        with showing("measuring"):
            announce_wait(self.coder, cuts, self.count)
            runs = [profile(image, coder=coder, tree=tree, workers=workers) for coder in self.coders]
        if len(runs) == 1:
            return runs[0], None
        numbers: dict[str, Any] = {
            name: np.array([getattr(run, name) for run in runs])
            for name in ("bits", "levels", "score", "model_bits", "data_bits")
        }
        mean = replace(runs[0], **{name: values.mean(axis=0) for name, values in numbers.items()})
        bits = numbers.pop("bits")
        deviations = {name: values.std(axis=0, ddof=1).tolist() for name, values in numbers.items()}
        return mean, Spread(**deviations, bits_by_seed=bits)
