"""What every search offers the loop that drives it, and what it accepts in return."""

from typing import Any, ClassVar, Protocol

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..core.arrays import Floats


class Search(Protocol):
    """An optimiser whose caller owns the loop: ``search.tell(objective(search.ask()))``."""

    kind: ClassVar[str]
    """What it evolves, as a run folder and the command line name it."""

    def ask(self) -> NDArray[np.int64]:
        """The candidates to score next, along the first axis; the same ones until `tell`."""

    def tell(self, rewards: ArrayLike) -> None:
        """Take one reward for each candidate asked; larger is better."""

    @property
    def generation(self) -> int:
        """The last generation told: 0 for the starting population, and -1 before it."""

    @property
    def best(self) -> NDArray[np.int64]:
        """The candidate with the largest reward so far."""

    @property
    def best_score(self) -> float:
        """The reward of `best`."""

    @property
    def settings(self) -> dict[str, Any]:
        """The keyword arguments that start this search again, as JSON values."""


def checked_rewards(rewards: ArrayLike, asked: int) -> Floats:
    """`rewards` as a new float64 array, provided they are `asked` finite numbers."""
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
    if not (finite := np.isfinite(values)).all():
        culprit = int(finite.argmin())
        raise ValueError(
            f"the reward of candidate {culprit} is {values[culprit]}; "
            "give it a finite one, low if the candidate is unusable"
        )
    return values.astype(np.float64)
