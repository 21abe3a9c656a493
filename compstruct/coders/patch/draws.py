"""Each patch's random start, drawn from the coder's seed, the purpose and the patch's own pixels.

A hash of the pixels picks one of 64 draws. Equal patches thus need one fit, while different ones err
independently; a single draw for all patches of a size would skew the fine levels of repetitive images.
"""

import hashlib

import numpy as np

from ...core.arrays import Codes
from .task import Box, Layout, Reals, Recipe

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
