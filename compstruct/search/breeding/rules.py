"""Where the search departs from neat-python's defaults: outputs keep tanh, and species always fit."""

# mypy: disable-error-code="misc, name-defined"
# (The base classes are untyped, and two of them come from modules that are made at run time.)

from itertools import cycle
from typing import Any

from neat.stagnation import DefaultStagnation

from ..cppn.graph import OUTPUT_ACTIVATION, OUTPUTS
from . import isolation

ROOM_PER_SPECIES = 3
"""Two elites and a child."""


class Genome(isolation.genome.DefaultGenome):
    def mutate(self, config: Any) -> None:
        super().mutate(config)
        for key in OUTPUTS:
            self.nodes[key].activation = OUTPUT_ACTIVATION


class Stagnation(DefaultStagnation):
    """Also ends the weakest species when there are too many.

    neat-python would fill the population with their elites and breed nothing, or raise.
    """

    def update(self, species_set: Any, generation: int) -> list[tuple[int, Any, bool]]:
        verdicts = super().update(species_set, generation)  # weakest first
        room = sum(len(species.members) for _, species, _ in verdicts) // ROOM_PER_SPECIES
        spared = [key for key, _, stagnant in verdicts if not stagnant][-room:]
        return [(key, species, key not in spared) for key, species, _ in verdicts]


class Reproduction(isolation.reproduction.DefaultReproduction):
    def compute_spawn(self, fitnesses: list[float], sizes: list[int], total: int, least: int) -> list[int]:
        """Trim a surplus from the largest species first, as neat-python does, but for more than one round."""
        spawn: list[int] = super().compute_spawn(fitnesses, sizes, total, least)
        largest_first = cycle(sorted(range(len(spawn)), key=lambda species: -spawn[species]))
        while sum(spawn) > total:
            species = next(largest_first)
            spawn[species] = max(least, spawn[species] - 1)
        return spawn
