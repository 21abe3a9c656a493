"""Generated objects whose structure is known, for comparing coders."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeAlias

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from .._util.checks import Codes, Floats
from ..core.objects import Object, encode
from ..core.program import Program
from ..core.tree import Tree
from .program_families import program_batches

RANDOM = "random"

_LENGTH, _SYMBOLS, _COPIES, _NOISE = 256, 8, 6, (0.0, 0.1, 0.3)
_PLANTED_WIDTHS = (32, 64, 128)
_SIDE, _INTENSITIES, _IMAGE_NOISE = 32, 4, (0.0, 0.2)

_Array: TypeAlias = NDArray[Any]


@dataclass(frozen=True, eq=False)
class Case:
    """An object to compare coders on; for one of the user's, nothing more is known."""

    source: str
    codes: Codes
    family: str | None = None
    noise: float | None = None
    """The chance with which each symbol or pixel was drawn again."""
    planted_width: int | None = None
    original: Object | None = None
    """A user's input in its own symbols."""

    def codes_for(self, coder: object) -> Codes:
        """The input as this coder takes it."""
        return encode(self.codes if self.original is None else self.original, coder)

    @property
    def is_program(self) -> bool:
        return isinstance(self.original, Program)


def sequence_suite(seed: int) -> list[Case]:
    """Random sequences, and six of each family with 0%, 10% and 30% of their symbols drawn again."""
    rng = np.random.default_rng(seed)
    families: list[tuple[str, Callable[[Generator], _Array], int | None]] = [
        ("periodic", _periodic, None),
        ("motifs", _motifs, None),
        *(("planted", partial(_planted, width=width), width) for width in _PLANTED_WIDTHS),
        ("nested", _nested, None),
    ]
    cases = [
        Case(f"{RANDOM} #{copy + 1}", _random(rng, _LENGTH), RANDOM) for copy in range(_COPIES * len(_NOISE))
    ]
    for family, make, width in families:
        clean = [make(rng) for _ in range(_COPIES)]
        name = family if width is None else f"{family} at {width}"
        cases += [
            Case(f"{name}, {noise:.0%} noise #{copy}", _noisy(rng, x, noise, _SYMBOLS), family, noise, width)
            for noise in _NOISE
            for copy, x in enumerate(clean, 1)
        ]
    return cases


def image_suite(seed: int) -> list[Case]:
    """No scale is planted here: a network has no sharp size from which it sees a pattern."""
    rng = np.random.default_rng(seed)
    rows, columns = np.indices((_SIDE, _SIDE))
    radii = np.hypot(rows - _SIDE / 2, columns - _SIDE / 2).astype(int)
    patterns = {
        "stripes": (rows + columns) // 5 % 3,
        "tiles": rows // 11 * 3 + columns // 11,
        "rings": radii // 4,
        "nested": sum((rows >> scale) & (columns >> scale) & 1 for scale in (2, 3, 4)),
    }
    cases = [
        Case(f"{RANDOM} #{copy}", rng.integers(_INTENSITIES, size=(_SIDE, _SIDE, 3), dtype=np.int32), RANDOM)
        for copy in range(1, _COPIES + 1)
    ]
    colours = np.indices((_INTENSITIES,) * 3).reshape(3, -1).T
    for family, pattern in patterns.items():
        image = rng.permutation(colours)[pattern]
        cases += [
            Case(f"{family}, {noise:.0%} noise", _noisy(rng, image, noise, _INTENSITIES), family, noise)
            for noise in _IMAGE_NOISE
        ]
    return cases


def program_suite(seed: int) -> list[Case]:
    """Two programs of each family that the predictions are tested on."""
    return [
        Case(f"{family} #{copy}", encode(sample.program), family, original=sample.program)
        for family, batch in program_batches(2, seed).items()
        for copy, sample in enumerate(batch, 1)
    ]


def chance_bits(tree: Tree) -> Floats:
    """Per join of a random input: the most that it may cost without being a false alarm.

    Quadrants of noise differ by chance in their frequencies, and a coder of images charges for that. So it
    is allowed the price of stating those outright: ½·log2(pixels) for each free frequency of each quadrant.
    """
    if len(tree.shape) == 1:
        return np.ones(len(tree.join_sizes))
    frequencies = 4 * 3 * (_INTENSITIES - 1)  # quadrants × channels × free intensities
    bits: Floats = frequencies / 2 * np.log2(tree.join_sizes / 4)
    return bits


def _random(rng: Generator, length: int) -> Codes:
    return rng.integers(_SYMBOLS, size=length, dtype=np.int32)


def _periodic(rng: Generator) -> _Array:
    return np.resize(rng.permutation(_SYMBOLS)[: rng.integers(3, 8)], _LENGTH)


def _motifs(rng: Generator) -> _Array:
    """Four words in random order."""
    words = [_random(rng, length) for length in (5, 6, 7, 8)]
    return np.concatenate([words[i] for i in rng.integers(len(words), size=_LENGTH)])[:_LENGTH]


def _planted(rng: Generator, width: int) -> _Array:
    """Each block of `width` is a random half said twice: no narrower piece has a repeat to find, and no
    wider one has another."""
    return np.tile(_random(rng, _LENGTH // 2).reshape(-1, width // 2), 2).ravel()


def _nested(rng: Generator, length: int = _LENGTH) -> _Array:
    """At every width from 16, the last quarter repeats the first, with the repeats that this holds."""
    if length < 16:
        return _random(rng, length)
    left, right = _nested(rng, length // 2), _nested(rng, length // 2)
    return np.concatenate([left, right[: length // 4], left[: length // 4]])


def _noisy(rng: Generator, x: _Array, noise: float, values: int) -> Codes:
    redrawn = rng.random(x.shape[:2] + (1,) * (x.ndim - 2)) < noise
    return np.where(redrawn, rng.integers(values, size=x.shape), x).astype(np.int32)
