"""What a search accepts as rewards."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from ..core.arrays import Floats


def checked_rewards(
    rewards: ArrayLike, asked: int, name: Callable[[int], str] = "candidate {}".format
) -> Floats:
    """`rewards` as a new float64 array, provided they are `asked` finite numbers."""
    values = real_rewards(rewards, asked)
    if not (finite := np.isfinite(values)).all():
        culprit = int(finite.argmin())
        raise ValueError(
            f"the reward of {name(culprit)} is {values[culprit]}; "
            "give it a finite one, low if the candidate is unusable"
        )
    return values


def real_rewards(rewards: ArrayLike, asked: int) -> Floats:
    """The same, but they need not be finite."""
    remedy = "pass one number for each, in ask() order"
    if isinstance(rewards, np.ma.MaskedArray) and np.ma.getmaskarray(rewards).any():
        raise ValueError(f"some rewards for the {asked} candidates are masked; {remedy}")
    try:
        values = np.asarray(rewards)
    except ValueError:
        raise ValueError(f"got ragged rewards for {asked} candidates; {remedy}") from None
    if values.dtype.kind not in "biuf":
        raise TypeError(f"the rewards for {asked} candidates are not all real numbers; {remedy}")
    if values.shape != (asked,):
        got = f"{len(values)} rewards" if values.ndim == 1 else f"rewards of shape {values.shape}"
        raise ValueError(f"got {got} for {asked} candidates; {remedy}")
    return values.astype(np.float64)
