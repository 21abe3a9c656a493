"""Named sizes of search."""

from typing import NamedTuple

from ..coders.patch import PatchCoder


class StringPreset(NamedTuple):
    population: int
    offspring: int
    generations: int


class ImagePreset(NamedTuple):
    size: int
    population: int
    generations: int
    coder: PatchCoder


STRING_PRESETS = {
    "quick": StringPreset(population=500, offspring=250, generations=600),
    "paper": StringPreset(population=10_000, offspring=5_000, generations=2_000),
}

IMAGE_PRESETS = {
    "quick": ImagePreset(
        size=32,
        population=64,
        generations=80,
        coder=PatchCoder(width=16, learning_rate=0.01),
    ),
    "paper": ImagePreset(size=64, population=200, generations=10_000, coder=PatchCoder()),
}

DEMO_IMAGES = IMAGE_PRESETS["quick"]._replace(population=16, generations=8)
