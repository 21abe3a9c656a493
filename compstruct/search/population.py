"""An elitist population of distinct strings."""

from dataclasses import dataclass
from typing import Any, TypeAlias, cast

import numpy as np
from numpy.typing import NDArray

from ..core.arrays import Floats

Strings: TypeAlias = NDArray[np.unsignedinteger[Any]]
"""(string, position), C-contiguous, in the narrowest type that holds the alphabet."""


def keys_of(strings: Strings) -> list[bytes]:
    """Each string's own bytes, so that keys are equal exactly when strings are."""
    whole_row = np.dtype((np.void, strings.shape[1] * strings.itemsize))
    return cast(list[bytes], strings.view(whole_row).ravel().tolist())


@dataclass(frozen=True, eq=False)
class Population:
    """Members in order of reward, best first; among equals, the elder first.

    It is replaced rather than changed, so an interrupt never finds it half updated.
    """

    strings: Strings
    rewards: Floats
    keys: frozenset[bytes]

    def __len__(self) -> int:
        return len(self.strings)

    def survivors(self, newcomers: Strings, rewards: Floats, size: int) -> "Population":
        """The best `size` of the members and the newcomers, which differ from them and each other."""
        strings = np.concatenate([self.strings, newcomers])
        rewards = np.concatenate([self.rewards, rewards])
        kept, dropped = np.split(np.argsort(-rewards, kind="stable"), [size])
        entering, leaving = kept[kept >= len(self)], dropped[dropped < len(self)]
        keys = self.keys.symmetric_difference(keys_of(strings[np.concatenate([entering, leaving])]))
        return Population(strings[kept], rewards[kept], keys)
