"""What the measure asks of a coder (§3)."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Generic, Protocol, TypeVar

from numpy.typing import ArrayLike

from .._util.checks import Codes, whole_number


class Model(Protocol):
    """One object under a two-part code."""

    @property
    def model_bits(self) -> float:
        """The structure."""

    @property
    def data_bits(self) -> float:
        """The rest."""


M = TypeVar("M", bound=Model)


@dataclass(frozen=True)
class Part(Generic[M]):
    """One part of a join: its model, and its place, such that `whole[place]` is the part."""

    model: M
    place: tuple[slice, ...]


class Coder(Protocol[M]):
    """Frozen settings and two batched methods. No result may depend on the rest of its batch.

    A coder may also offer:

    - a keyword `boundaries` on `fit`: for each sequence, the positions that no pattern may span;
    - `reseeded(n)`, if its results are random: the same coder with its n-th other seed.
    """

    def fit(self, objects: Sequence[Codes], /) -> Sequence[M]:
        """A model for each object. Parts keep the codes that their symbols have in the root."""

    def join(self, wholes: Sequence[M], parts: Sequence[Sequence[Part[M]]], /) -> ArrayLike:
        """The novel structure of each join: the bits of the whole's model, given its parts' models."""


def other_seed(seed: int, n: int) -> int:
    """The n-th seed derived from `seed`: unrelated to both, and exact in any JSON reader."""
    key = f"{seed} {whole_number('n', n, least=0)}".encode()
    return int.from_bytes(hashlib.blake2b(key, digest_size=6).digest())
