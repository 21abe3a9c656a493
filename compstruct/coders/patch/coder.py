"""The patch coder: settings, checks, and the work that equal patches share."""

import re
from collections import defaultdict
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any, ClassVar, TypeVar

import numpy as np

from ..._util.checks import Codes, Floats, positive, whole_number
from ...core.coder import DataclassParams, Part, other_seed
from .pricing import Draws, Fit, Join, PatchJoin, PatchModel, digests_of, prepare_fits, prepare_joins
from .schedule import device_name, train_all
from .tasks import RECORD_EVERY, Box, Outcome, Recipe

MIN_PIXELS = 32
"""Half of a patch is held out, and a loss over fewer than 16 pixels says too little."""
MAX_PIXELS = 1024 * 1024

_PIXEL_SECONDS = 5e-4  # to train on one pixel at the paper's settings
_PIXEL_OVERHEAD = 400  # a pixel's activations and softmax cost about as much as this many weights

_Key = TypeVar("_Key", bound=Hashable)


@dataclass(frozen=True, kw_only=True)
class PatchCoder(DataclassParams):
    """Codes an image by what a small network takes to learn it, and a join by what the parts' networks
    take to learn the whole's (§4.2, §D.2). The defaults are the paper's.

    It needs the extra `[image]` only for a GPU, or where the compiled trainer does not run.
    """

    intensities: int = 4
    """V: pixel values run from 0 to V − 1. `compstruct.quantize` makes such images."""
    seed: int = 0
    """Of the initial weights and the held-out pixels. Scores vary from seed to seed."""
    device: str = "auto"
    """'cpu', 'cuda' or 'cuda:N'; 'cuda' is the caller's current device. 'auto' takes that one if it
    works, and otherwise the CPU."""
    width: int = 128
    """Units in a hidden layer, shared equally among four activation functions."""
    layers: int = 3
    """Hidden layers."""
    steps: int = 250
    """The most steps of one training run; a multiple of 5, since losses are recorded at those."""
    patience: int = 8
    """A run stops after this many records in a row without a new checkpoint."""
    learning_rate: float = 4e-3
    """At the first step; it falls along a cosine toward a tenth of that."""
    precision: str = "float32"
    """'bf16' rounds the factors of all but the first layer's matrix products to bfloat16; sums and weights
    stay float32. It needs AVX-512 bf16. Elsewhere, and on a GPU, the coder warns and trains in float32."""

    input_kind: ClassVar[str] = "image"
    # Tests and benchmarks change these in subclasses; `Recipe` describes them.
    _dtype: ClassVar[str] = "float32"
    _trainer: ClassVar[str | None] = None

    def __post_init__(self) -> None:
        for name, least, most in [
            ("intensities", 2, 2**16),
            ("seed", 0, None),
            ("width", 4, 2**12),
            ("layers", 1, 64),
            ("steps", RECORD_EVERY, 10**6),
            ("patience", 1, None),
        ]:
            object.__setattr__(self, name, whole_number(name, getattr(self, name), least=least, most=most))
        object.__setattr__(self, "learning_rate", positive("learning_rate", self.learning_rate))
        if self.learning_rate > 1:
            raise ValueError(f"learning_rate must be at most 1, not {self.learning_rate:g}")
        for name, unit in [("width", 4), ("steps", RECORD_EVERY)]:
            if getattr(self, name) % unit:
                raise ValueError(f"{name} must be a multiple of {unit}, not {getattr(self, name)}")
        if not isinstance(self.device, str) or not re.fullmatch(
            r"auto|cpu|cuda(:(0|[1-9]\d?))?", self.device
        ):
            raise ValueError(f"device must be 'auto', 'cpu', 'cuda' or 'cuda:N', not {self.device!r}")
        if self.precision not in ("float32", "bf16"):
            raise ValueError(f"precision must be 'float32' or 'bf16', not {self.precision!r}")

    def reseeded(self, n: int) -> "PatchCoder":
        """This coder with its n-th other seed."""
        return replace(self, seed=other_seed(self.seed, n))

    def fit(self, objects: Sequence[Codes], /) -> list[PatchModel]:
        """A model for each (H, W, C) patch. Equal patches are fitted once."""
        patches = [np.asarray(patch) for patch in objects]
        alike = defaultdict(list)
        for i, patch in enumerate(patches):
            alike[patch.shape, patch.dtype].append(i)
        draws, digests, fits = Draws(self.seed, self._recipe), [b""] * len(patches), dict[bytes, Fit]()
        for (shape, _), members in alike.items():
            self.check_input_shape(shape)
            stack = np.array([patches[i] for i in members])
            self.check_input_values(stack)
            rows = {}  # of the patches not yet seen
            for row, (i, digest) in enumerate(zip(members, digests_of(stack), strict=True)):
                digests[i] = digest
                if digest not in fits:
                    rows[digest] = row
            if rows:
                new = prepare_fits(stack[list(rows.values())], list(rows), self.intensities, draws)
                fits.update(zip(rows, new, strict=True))
        outcomes = self._train(fits)
        models = {digest: fit.result(outcomes.get(digest)) for digest, fit in fits.items()}
        return [models[digest] for digest in digests]

    def join(self, wholes: Sequence[PatchModel], parts: Sequence[Sequence[Part[PatchModel]]], /) -> Floats:
        """The bits of each whole's model, given its parts' models."""
        return np.array([join.bits for join in self.adapt(wholes, parts)], np.float64)

    def adapt(
        self, wholes: Sequence[PatchModel], parts: Sequence[Sequence[Part[PatchModel]]], /
    ) -> list[PatchJoin]:
        """`join`, with each price's two terms and its learning curve."""
        if len(wholes) != len(parts):
            raise ValueError(f"got parts for {len(parts)} of {len(wholes)} wholes")
        recipe = self._recipe
        draws = Draws(self.seed, recipe)
        keys = []
        alike: dict[tuple[Any, ...], dict[Hashable, tuple[PatchModel, list[PatchModel]]]] = defaultdict(dict)
        for whole, own in zip(wholes, parts, strict=True):
            models, boxes = [part.model for part in own], self._boxes(whole, own, recipe)
            keys.append((whole, *models, boxes))  # equal patches of one `fit` are one model
            teacher = whole._log_probabilities
            alike[boxes, teacher.shape, teacher.dtype][keys[-1]] = whole, models
        joins = dict[Hashable, Join]()
        for (boxes, *_), members in alike.items():
            teachers, students = zip(*members.values(), strict=True)
            joins.update(zip(members, prepare_joins(teachers, students, boxes, draws), strict=True))
        outcomes = self._train(joins)
        results = {key: join.result(outcomes.get(key)) for key, join in joins.items()}
        return [results[key] for key in keys]

    @property
    def _recipe(self) -> Recipe:
        budget = self.steps, self.patience, self.learning_rate
        return Recipe(self.width, self.layers, *budget, self.precision, self._dtype, self._trainer)

    def _train(self, jobs: Mapping[_Key, Fit | Join]) -> dict[_Key, Outcome]:
        tasks = {key: job.task for key, job in jobs.items() if job.task is not None}
        return dict(zip(tasks, train_all(list(tasks.values()), self._recipe, self.device), strict=True))

    def estimate_seconds(self, sizes: Floats) -> tuple[Floats, Floats]:
        """The CPU seconds of a fit and of a join, as measured on photographs. Both train a network."""
        share = _training_work(self._recipe) / _training_work(PatchCoder()._recipe)
        pricing = 1e-3 + 1e-6 * sizes  # which counts only beside a tiny network
        return (_PIXEL_SECONDS * share * sizes + pricing,) * 2

    def hardware_name(self) -> str:
        """What it trains on: "cpu", or the model of the GPU."""
        return device_name(self.device)

    def check_input_shape(self, shape: tuple[int, ...]) -> None:
        """Refuse all but images of a size that it can fit."""
        if len(shape) != 3 or not shape[2]:
            raise ValueError(f"PatchCoder takes (H, W, C) images with a channel or more, not shape {shape}")
        if not MIN_PIXELS <= shape[0] * shape[1] <= MAX_PIXELS:
            raise ValueError(
                f"a patch needs {MIN_PIXELS} to {MAX_PIXELS:,} pixels, but one has {shape[1]}×{shape[0]}; "
                "resize the image, or change the tree's leaf"
            )

    def check_input_values(self, stack: Codes) -> None:
        """Refuse pixels outside its intensities."""
        if stack.dtype.kind not in "iub":
            raise TypeError(f"pixels must be integers, not {stack.dtype}; call cs.quantize first")
        least, most = int(stack.min()), int(stack.max())
        if least < 0 or most >= self.intensities:
            raise ValueError(
                f"pixel values span {least} to {most}, but the coder has {self.intensities} intensities, "
                f"0 to {self.intensities - 1}; call cs.quantize first, or raise the coder's intensities"
            )

    def _boxes(self, whole: PatchModel, parts: Sequence[Part[PatchModel]], recipe: Recipe) -> tuple[Box, ...]:
        """The parts' places, checked to tile the whole with models that this coder could have made."""
        if not all(isinstance(model, PatchModel) for model in (whole, *(part.model for part in parts))):
            raise TypeError("PatchCoder joins the models that PatchCoder.fit gives")
        height, width, channels, intensities = whole._log_probabilities.shape
        parameters, boxes, is_strided = recipe.parameters(channels * self.intensities), [], False
        for part in parts:
            model, place = part.model, part.place
            shape = model._log_probabilities.shape
            rows, columns = (
                (range(height)[place[0]], range(width)[place[1]]) if len(place) == 2 else (range(0),) * 2
            )
            if shape[:2] != (len(rows), len(columns)):
                raise ValueError(f"{place} does not hold {model!r}; give (rows, columns) slices")
            if shape[2:] != (channels, intensities) or (
                model._weights is not None and model._weights.size != parameters
            ):
                raise ValueError("a part has other channels or settings; fit and join with one coder")
            boxes.append((rows.start, rows.stop, columns.start, columns.stop))
            is_strided |= rows.step != 1 or columns.step != 1
        if is_strided or not _is_tiled(height, width, *boxes):
            raise ValueError("the parts overlap or leave a gap; their places must tile the whole")
        return tuple(boxes)


@lru_cache(64)  # all joins of a level ask the same
def _is_tiled(height: int, width: int, *boxes: Box) -> bool:
    covered = np.zeros((height, width), np.int64)
    for top, bottom, left, right in boxes:
        covered[top:bottom, left:right] += 1
    return bool((covered == 1).all())


def _training_work(recipe: Recipe) -> int:
    """What one pixel costs at most, in multiplications by a weight."""
    return recipe.steps * (_PIXEL_OVERHEAD + recipe.parameters(12))
