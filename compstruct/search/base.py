"""What all searches share."""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .._util.checks import Floats, whole_number


class State(NamedTuple):
    """All that a search's future depends on, besides its settings, as of its last `tell`.

    These names and layouts are part of the run folder's format: later releases must go on reading them.
    """

    values: dict[str, Any]
    """JSON values."""
    arrays: dict[str, NDArray[Any]]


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


def spread_out(ranked: Iterable[NDArray[Any]], k: int, min_distance: int) -> list[int]:
    """The ranks of up to `k` objects: the best, then each next that is far enough from all those taken.

    Args:
        ranked: Distinct objects, best first, each as (place, channel).
        min_distance: The least number of places at which two of the chosen differ.
    """
    k = whole_number("k", k, least=0)
    min_distance = whole_number("min_distance", min_distance, least=0)
    ranks: list[int] = []
    taken: NDArray[Any] | None = None  # (object, place, channel)
    for rank, x in enumerate(ranked):
        if len(ranks) == k:
            break
        if taken is None or (taken != x).any(axis=2).sum(axis=1).min() >= min_distance:
            ranks.append(rank)
            if min_distance > 1:  # distinct objects differ in one place at least
                taken = x[None] if taken is None else np.concatenate([taken, x[None]])
    return ranks
