"""The patch coder's models, and the bits of a fit and of a join."""

import hashlib
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from ..._util.checks import Codes, Floats, Indices, frozen
from ..._util.parallel import chunks
from .tasks import Box, Flags, Layout, LearningCurve, Outcome, Reals, Recipe, Task, Weights, is_hopeless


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
    _weights: Weights | None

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
            f"<PatchModel of {width}×{height} pixels: {'constant' if self.is_constant else 'a network'}, "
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
_CACHED_WEIGHTS = 2**16  # in a network, so that the cache holds 16 MiB at most


def digests_of(stack: Codes) -> list[bytes]:
    """A hash of each patch's shape and pixels."""
    shape = np.array(stack.shape[1:], "<i4").tobytes()
    return [
        hashlib.blake2b(shape + patch.tobytes(), digest_size=16).digest()
        for patch in stack.astype("<i4", copy=False)
    ]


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
            self._layouts[key] = Layout(
                shape, boxes, _generator(self._seed, purpose, *shape).permuted(half, axis=1)
            )
        return self._layouts[key]

    def weights(self, draw: int, outputs: int) -> Reals:
        """Flat weights and biases, uniform in ±1/√fan_in."""
        key = draw, outputs
        if key not in self._weights:
            make = _cached_weights if self._recipe.parameters(outputs) <= _CACHED_WEIGHTS else _weights
            self._weights[key] = make(self._seed, draw, outputs, self._recipe)
        return self._weights[key]


def _generator(seed: int, *key: int) -> np.random.Generator:
    return np.random.default_rng(np.random.SeedSequence(seed, spawn_key=key))


def _weights(seed: int, draw: int, outputs: int, recipe: Recipe) -> Reals:
    rng, shapes = _generator(seed, _WEIGHTS, draw), recipe.layer_shapes(outputs)
    layers = [rng.uniform(-1, 1, rows * columns) / np.sqrt(rows - 1) for rows, columns in shapes]
    return frozen(np.concatenate(layers).astype(recipe.dtype))


_cached_weights = lru_cache(DRAWS)(_weights)  # every level of a tree draws the same ones


_PSEUDOCOUNT = 1e-3
_LN2 = math.log(2)
_BLOCK = 2**15  # numbers that are worked on together: enough to hide NumPy's calls, and within the cache


@dataclass(eq=False, slots=True)
class Fit:
    """A patch's network against its constant model."""

    task: Task | None
    _digest: bytes
    _shape: tuple[int, ...]  # (H, W, C, V)
    _constant: Floats  # (C, V): log-probabilities
    _observed: Indices  # where each symbol lies in a flat array of `_shape`

    def result(self, outcome: Outcome | None) -> PatchModel:
        curve = None if outcome is None else outcome.curve
        if outcome is not None and outcome.curve.kept:
            area, weights = outcome.area, outcome.weights
            log_probabilities = outcome.log_probabilities.reshape(self._shape)
        else:
            area, weights, log_probabilities = 0.0, None, np.broadcast_to(self._constant, self._shape)
        data_bits = float(-log_probabilities.take(self._observed).sum(dtype=np.float64) / _LN2)
        return PatchModel(area, data_bits, curve, self._digest, log_probabilities, weights)


def prepare_fits(stack: Codes, digests: Sequence[bytes], intensities: int, draws: Draws) -> Iterator[Fit]:
    """The fit of each patch in a stack. Most are small, so they are counted many at a time."""
    _, height, width, channels = stack.shape
    layout, outputs = draws.layout(FIT, (height, width), ((0, height, 0, width),)), channels * intensities
    shape, no_offsets = (height, width, channels, intensities), np.zeros(2)
    symbol_starts = np.arange(stack[0].size) * intensities
    channel_starts = symbol_starts % outputs
    held_out = layout.splits.repeat(channels, axis=1)  # (draw, symbol)
    for block in chunks(len(stack), _BLOCK // stack[0].size):
        own = [draw_of(digest) for digest in digests[block]]
        codes, rows = stack[block].reshape(len(own), -1).astype(np.int64), np.arange(len(own))[:, None]
        observed = codes + symbol_starts
        targets = np.zeros((len(own), height * width, channels, intensities), bool)
        targets.reshape(-1)[observed + rows * targets[0].size] = True

        cells = (2 * rows + held_out[own]) * outputs + channel_starts + codes
        counts = np.bincount(cells.ravel(), minlength=len(own) * 2 * outputs).reshape(-1, 2, *shape[2:])
        seen, unseen = counts[:, 0] + _PSEUDOCOUNT, counts[:, 1]
        constants = np.log(seen / seen.sum(axis=2, keepdims=True))
        fallbacks = -(unseen * constants).sum(axis=(1, 2)) / unseen.sum(axis=(1, 2)) / _LN2

        for i, (digest, draw, fallback) in enumerate(
            zip(digests[block], own, fallbacks.tolist(), strict=True)
        ):
            task = None
            if not is_hopeless(fallback):
                task = Task(
                    layout, draw, (0,), (draws.weights(draw, outputs),), targets[i], no_offsets, fallback
                )
            yield Fit(task, digest, shape, constants[i], observed[i])


@dataclass(eq=False, slots=True)
class Join:
    """The parts' networks, adapting to the whole's model, against the same networks as they are."""

    task: Task | None
    _whole: PatchModel
    _parts: Sequence[PatchModel]
    _untrained_bits: float

    def result(self, outcome: Outcome | None) -> PatchJoin:
        area, remaining = 0.0, self._untrained_bits
        if self.task is not None and outcome is not None and outcome.curve.kept:
            students = [part._log_probabilities for part in self._parts]
            for part, by_slot in zip(self.task.parts, outcome.log_probabilities, strict=True):
                shape = students[part].shape
                students[part] = by_slot[: shape[0] * shape[1]].reshape(shape)
            divergence = _divergence(self._whole._log_probabilities[None], [students], self.task.layout.boxes)
            area, remaining = outcome.area, float(divergence.sum())
        # Equal models can round to just below 0.
        return PatchJoin(area, max(0.0, remaining), None if outcome is None else outcome.curve)


def prepare_joins(
    wholes: Sequence[PatchModel], parts: Sequence[Sequence[PatchModel]], boxes: tuple[Box, ...], draws: Draws
) -> Iterator[Join]:
    """The join of each whole. Their log-probabilities have one shape and type."""
    height, width, channels, intensities = wholes[0]._log_probabilities.shape
    layout = draws.layout(JOIN, (height, width), boxes)
    for block in chunks(len(wholes), _BLOCK // wholes[0]._log_probabilities.size):
        own = [draw_of(whole._digest) for whole in wholes[block]]
        held_out = layout.splits[own].reshape(-1, height, width)
        teachers = np.array([whole._log_probabilities for whole in wholes[block]])
        students = [[model._log_probabilities for model in models] for models in parts[block]]
        divergence = _divergence(teachers, students, boxes)
        untrained = divergence.sum(axis=(1, 2)).tolist()
        fallbacks = _per_symbol(divergence, held_out, channels).tolist()

        # Divergence is cross-entropy less the teacher's entropy. Constant parts keep what they have.
        targets = np.exp(teachers)
        fixed = (targets * teachers).sum(axis=(3, 4), dtype=np.float64) / _LN2
        for i, models in enumerate(parts[block]):
            for model, (top, bottom, left, right) in zip(models, boxes, strict=True):
                if model._weights is None:
                    fixed[i, top:bottom, left:right] = divergence[i, top:bottom, left:right]
        offsets = np.column_stack([_per_symbol(fixed, role, channels) for role in (~held_out, held_out)])

        targets = targets.reshape(len(own), -1, channels, intensities)
        for i, (whole, models) in enumerate(zip(wholes[block], parts[block], strict=True)):
            networks = {
                part: model._weights for part, model in enumerate(models) if model._weights is not None
            }
            task = None
            if networks and not is_hopeless(fallbacks[i]):
                task = Task(
                    layout, own[i], (*networks,), (*networks.values(),), targets[i], offsets[i], fallbacks[i]
                )
            yield Join(task, whole, models, untrained[i])


def _divergence(teachers: Reals, students: Sequence[Sequence[Reals]], boxes: tuple[Box, ...]) -> Floats:
    """(join, H, W): KL(teacher ‖ student) in bits. Each of a join's students predicts one box."""
    teachers = teachers.astype(np.float64, order="C")
    terms = np.empty_like(teachers)
    for mosaic, own in zip(terms, students, strict=True):
        for (top, bottom, left, right), student in zip(boxes, own, strict=True):
            mosaic[top:bottom, left:right] = student
    np.subtract(teachers, terms, out=terms)
    terms *= np.exp(teachers, out=teachers)
    bits: Floats = terms.sum(axis=(3, 4)) / _LN2
    return bits


def _per_symbol(bits: Floats, pixels: Flags, channels: int) -> Floats:
    """Each join's mean over its chosen pixels, of which all have equally many."""
    means: Floats = bits.compress(pixels.ravel()).reshape(len(bits), -1).mean(axis=1)
    return means / channels
