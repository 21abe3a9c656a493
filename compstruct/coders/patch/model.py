"""What the patch coder finds."""

from dataclasses import dataclass

import numpy as np

from ...core.arrays import Floats
from .curve import LearningCurve
from .task import Reals


@dataclass(frozen=True, eq=False, repr=False)
class PatchModel:
    """One patch's model: a network, or each channel's frequencies where no network does better."""

    model_bits: float
    """The area under the learning curve; 0 for the constant model."""
    data_bits: float
    """The negative log-likelihood of all pixels."""
    curve: LearningCurve | None
    """None if the patch is so nearly constant that no training could pass the margin."""
    _digest: bytes  # of the pixels
    _log_probabilities: Reals  # (H, W, C, V), in nats
    _weights: Reals | None

    @property
    def is_constant(self) -> bool:
        """Whether the model is the same at every pixel."""
        return self._weights is None

    @property
    def probabilities(self) -> Floats:
        """(H, W, C, V): the model's distribution over the intensities of each pixel and channel."""
        return np.exp(self._log_probabilities, dtype=np.float64)

    def __repr__(self) -> str:
        height, width = self._log_probabilities.shape[:2]
        return (
            f"<PatchModel of {height}×{width} pixels: {'constant' if self.is_constant else 'a network'}, "
            f"model {self.model_bits:,.1f} bits, data {self.data_bits:,.1f} bits>"
        )


@dataclass(frozen=True)
class PatchJoin:
    """The price of one join, and how it came about."""

    adaptation_bits: float
    """The area under the curve on which the parts' networks learned the whole's; 0 if that was not kept."""
    remaining_bits: float
    """The divergence from the whole's model that is left, over all pixels and channels."""
    curve: LearningCurve | None
    """None if nothing was trained: all parts are constant, or they already agree with the whole."""

    @property
    def bits(self) -> float:
        return self.adaptation_bits + self.remaining_bits
