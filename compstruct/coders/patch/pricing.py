"""The patch coder's models, and the bits of a fit and of a join."""

import hashlib
import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..._util.checks import Codes, Floats
from .tasks import Box, Flags, Layout, LearningCurve, Outcome, Reals, Recipe, Task, is_hopeless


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


# Each patch's random start, drawn from the coder's seed, the purpose and the patch's own pixels.
#
# A hash of the pixels picks one of 64 draws. Equal patches thus need one fit, while different ones err
# independently; a single draw for all patches of a size would skew the fine levels of repetitive images.

DRAWS = 64
FIT, JOIN, _WEIGHTS = range(3)


def digest_of(patch: Codes) -> bytes:
    content = np.array(patch.shape, "<i4").tobytes() + patch.astype("<i4").tobytes()
    return hashlib.blake2b(content, digest_size=16).digest()


def draw_of(digest: bytes) -> int:
    return digest[0] % DRAWS


class Draws:
    """The draws of one seed, each made when first needed."""

    def __init__(self, seed: int, recipe: Recipe) -> None:
        self._seed = seed
        self._recipe = recipe
        self._layouts: dict[object, Layout] = {}
        self._weights: dict[object, Reals] = {}

    def layout(self, purpose: int, shape: tuple[int, int], boxes: tuple[Box, ...]) -> Layout:
        key = purpose, shape, boxes
        if key not in self._layouts:
            pixels = shape[0] * shape[1]
            half = np.tile(np.arange(pixels) < pixels // 2, (DRAWS, 1))
            self._layouts[key] = Layout(shape, boxes, self._generator(purpose, *shape).permuted(half, axis=1))
        return self._layouts[key]

    def weights(self, draw: int, outputs: int) -> Reals:
        """Flat weights and biases, uniform in ±1/√fan_in."""
        key = draw, outputs
        if key not in self._weights:
            rng = self._generator(_WEIGHTS, draw)
            layers = [
                rng.uniform(-1, 1, rows * columns) / np.sqrt(rows - 1)
                for rows, columns in self._recipe.layer_shapes(outputs)
            ]
            self._weights[key] = np.concatenate(layers).astype(self._recipe.dtype)
        return self._weights[key]

    def _generator(self, *key: int) -> np.random.Generator:
        return np.random.default_rng(np.random.SeedSequence(self._seed, spawn_key=key))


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
