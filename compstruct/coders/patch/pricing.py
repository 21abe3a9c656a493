"""A fit or a join before and after training: its fallback, its task, and its bits (§4.2, §D.2)."""

import math
from collections.abc import Sequence

import numpy as np

from ...core.arrays import Codes, Floats
from .curve import is_hopeless
from .draws import FIT, JOIN, Draws, draw_of
from .model import PatchJoin, PatchModel
from .task import Box, Flags, Outcome, Reals, Task

_PSEUDOCOUNT = 1e-3
_LN2 = math.log(2)


class Fit:
    """A patch's network against its constant model."""

    def __init__(self, patch: Codes, digest: bytes, intensities: int, draws: Draws) -> None:
        height, width, channels = patch.shape
        layout, draw = draws.layout(FIT, (height, width), ((0, height, 0, width),)), draw_of(digest)
        held_out = layout.splits[draw]
        self._digest, self._shape = digest, (*patch.shape, intensities)
        self._target = patch.reshape(-1, channels, 1) == np.arange(intensities)

        counts = self._target[~held_out].sum(axis=0) + _PSEUDOCOUNT
        self._constant = np.log(counts / counts.sum(axis=1, keepdims=True))
        unseen = self._target[held_out].sum(axis=0)
        fallback = float(-(unseen * self._constant).sum() / unseen.sum() / _LN2)

        self.task = None
        if not is_hopeless(fallback):
            start = draws.weights(draw, channels * intensities)
            self.task = Task(layout, draw, (0,), (start,), self._target, np.zeros(2), fallback)

    def result(self, outcome: Outcome | None) -> PatchModel:
        log_probabilities: Reals = np.broadcast_to(self._constant, self._target.shape)
        area, weights = 0.0, None
        if outcome is not None and outcome.curve.kept:
            area, weights, log_probabilities = (
                outcome.curve.area,
                outcome.weights[0],
                outcome.log_probabilities[0],
            )
        data_bits = float(-log_probabilities[self._target].sum(dtype=np.float64) / _LN2)
        curve = None if outcome is None else outcome.curve
        return PatchModel(
            area, data_bits, curve, self._digest, log_probabilities.reshape(self._shape), weights
        )


class Join:
    """The parts' networks, adapting to the whole's model, against the same networks as they are."""

    def __init__(
        self, whole: PatchModel, parts: Sequence[PatchModel], boxes: tuple[Box, ...], draws: Draws
    ) -> None:
        height, width, channels, intensities = whole._log_probabilities.shape
        self._layout, draw = draws.layout(JOIN, (height, width), boxes), draw_of(whole._digest)
        self._teacher = whole._log_probabilities.reshape(-1, channels, intensities)
        held_out = self._layout.splits[draw]

        self._divergence = np.empty(height * width)  # per pixel, in bits
        for part, model in enumerate(parts):
            self._compare(part, model._log_probabilities.reshape(-1, channels, intensities))
        fallback = _per_symbol(self._divergence, held_out, channels)

        self.task = None
        networks = {part: model._weights for part, model in enumerate(parts) if model._weights is not None}
        if networks and not is_hopeless(fallback):
            # Divergence is cross-entropy less the teacher's entropy. Constant parts keep what they have.
            target, fixed = np.exp(self._teacher), self._divergence.copy()
            moving = self._layout.pixels[list(networks)]
            moving = moving[moving >= 0]
            fixed[moving] = (target[moving] * self._teacher[moving]).sum(axis=(1, 2), dtype=np.float64) / _LN2
            offsets = np.array([_per_symbol(fixed, role, channels) for role in (~held_out, held_out)])
            self.task = Task(
                self._layout, draw, (*networks,), (*networks.values(),), target, offsets, fallback
            )

    def result(self, outcome: Outcome | None) -> PatchJoin:
        area = 0.0
        if self.task is not None and outcome is not None and outcome.curve.kept:
            area = outcome.curve.area
            for part, student in zip(self.task.parts, outcome.log_probabilities, strict=True):
                self._compare(part, student)
        remaining = max(0.0, float(self._divergence.sum()))  # equal models can round to just below 0
        return PatchJoin(area, remaining, None if outcome is None else outcome.curve)

    def _compare(self, part: int, student: Reals) -> None:
        """Set KL(teacher ‖ student) over one part's pixels."""
        pixels = self._layout.pixels[part]
        pixels = pixels[pixels >= 0]
        teacher = self._teacher[pixels].astype(np.float64)
        self._divergence[pixels] = (np.exp(teacher) * (teacher - student[: len(pixels)])).sum(
            axis=(1, 2)
        ) / _LN2


def _per_symbol(bits: Floats, pixels: Flags, channels: int) -> float:
    return float(bits[pixels].mean() / channels)
