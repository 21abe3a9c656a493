"""Named sizes of search."""

from typing import NamedTuple


class Preset(NamedTuple):
    population: int
    offspring: int
    generations: int


STRING_PRESETS = {
    "quick": Preset(population=500, offspring=250, generations=600),
    "paper": Preset(population=10_000, offspring=5_000, generations=2_000),
}
