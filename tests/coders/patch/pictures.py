"""Small images, and a coder that measures them in moments."""

import numpy as np

import compstruct as cs

SMALL = cs.PatchCoder(width=16, layers=2, steps=60, patience=3, learning_rate=0.02, device="cpu")


class Torch(cs.PatchCoder):
    _trainer = "torch"


class Float64(Torch):
    _dtype = "float64"


def on(trainer, coder):
    """The coder with "torch", or with one path of the kernel."""
    return type("Chosen", (cs.PatchCoder,), {"_trainer": trainer})(**coder.get_params())


def waves(seed, height=32, width=32, channels=3, intensities=4):
    rng = np.random.default_rng(seed)
    row, column = np.indices((height, width, 1))[:2] / max(height, width)
    a, b, c = rng.normal(0, 4, (3, channels))
    return np.rint((np.sin(a * row + b * column + c * row * column) + 1) / 2 * (intensities - 1)).astype(int)


def quadrants(image):
    rows, columns = ([slice(0, side // 2), slice(side // 2, side)] for side in image.shape[:2])
    return [(r, c) for r in rows for c in columns]
