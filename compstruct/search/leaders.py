"""The best different images that a search has seen."""

from collections.abc import Iterable
from hashlib import sha256
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .cppn import CPPN


class Leader(NamedTuple):
    reward: float
    genome: CPPN
    digest: bytes
    """Of its pixels. The genome draws them again when they are wanted."""


def digest_of(image: NDArray[np.uint8]) -> bytes:
    return sha256(image.tobytes()).digest()


def best_distinct(entrants: Iterable[Leader], most: int) -> tuple[Leader, ...]:
    """Each image once, with its largest reward, best first; among equals, the earlier entrant first."""
    distinct: dict[bytes, Leader] = {}
    for entrant in sorted(entrants, key=lambda entrant: -entrant.reward):
        distinct.setdefault(entrant.digest, entrant)
    return tuple(distinct.values())[:most]
