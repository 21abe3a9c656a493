"""One step of NEAT. neat-python's stateful objects last for that step alone.

All that carries over is in `Generation`, so nothing accumulates, and an interrupted step can be taken again.
"""

from collections.abc import Iterable, Sequence
from copy import copy
from dataclasses import dataclass, field
from itertools import count, cycle, islice
from random import Random
from types import SimpleNamespace
from typing import Any

from neat.reporting import ReporterSet
from neat.species import DefaultSpeciesSet

from ..cppn import CPPN
from ..cppn.graph import OUTPUTS
from . import settings
from .genes import genome_of
from .isolation import drawing_from
from .rules import Genome, Reproduction, Stagnation


@dataclass(frozen=True, eq=False, kw_only=True)
class Generation:
    """A population, with everything that its offspring depend on. The defaults come before the first."""

    random_state: tuple[Any, ...]
    number: int = -1
    genomes: dict[int, Any] = field(default_factory=dict)
    species: dict[int, Any] = field(default_factory=dict)
    next_genome: int = 1
    next_species: int = 1
    next_node: int = len(OUTPUTS)
    last_innovation: int = 0

    def cppns(self) -> tuple[CPPN, ...]:
        return tuple(
            CPPN(
                nodes=[
                    (key, node.activation, node.bias, node.response) for key, node in genome.nodes.items()
                ],
                connections=[(*key, gene.weight) for key, gene in genome.connections.items() if gene.enabled],
            )
            for genome in self.genomes.values()
        )


def first_generation(size: int, seed: int, start: Sequence[CPPN] = ()) -> Generation:
    """The given CPPNs and their mutants; without any, random networks with no hidden nodes."""
    last_node = max((cppn.nodes[-1].key for cppn in start), default=max(OUTPUTS))
    step = _Step(Generation(random_state=Random(seed).getstate(), next_node=last_node + 1))
    with drawing_from(step.generator):
        if start:
            return step.finish(step.adopt(start, size))
        return step.finish(step.reproduction.create_new(Genome, step.config.genome_config, size))


def next_generation(parents: Generation, fitnesses: Iterable[float]) -> Generation:
    """The elites and offspring of `parents`, given a fitness for each in order."""
    for genome, fitness in zip(parents.genomes.values(), fitnesses, strict=True):
        genome.fitness = fitness
    step, size = _Step(parents), len(parents.genomes)
    with drawing_from(step.generator):
        return step.finish(step.reproduction.reproduce(step.config, step.species, size, parents.number))


class _Step:
    """neat-python's objects, set to where `parents` left off."""

    def __init__(self, parents: Generation) -> None:
        self.parents = parents
        self.generator = Random(0)
        self.generator.setstate(parents.random_state)

        genome_config = Genome.parse_config(dict(settings.GENOME))
        genome_config.node_indexer = count(parents.next_node)
        self.config = SimpleNamespace(genome_type=Genome, genome_config=genome_config)

        silent = ReporterSet()
        stagnation = Stagnation(Stagnation.parse_config(settings.STAGNATION), silent)
        self.reproduction = Reproduction(Reproduction.parse_config(settings.REPRODUCTION), silent, stagnation)
        self.reproduction.genome_indexer = count(parents.next_genome)
        self.reproduction.innovation_tracker.global_counter = parents.last_innovation

        self.species = DefaultSpeciesSet(DefaultSpeciesSet.parse_config(settings.SPECIES), silent)
        self.species.indexer = count(parents.next_species)
        for key, original in parents.species.items():
            species = self.species.species[key] = copy(original)
            species.fitness_history = sorted(original.fitness_history)[-1:]  # only its maximum is ever read

    def adopt(self, start: Sequence[CPPN], size: int) -> dict[int, Any]:
        """`size` genomes: the CPPNs as they are, then a mutant of each in turn.

        Nodes keep their keys and each pair of keys gets one innovation number, so CPPNs with a common
        ancestor still line up in crossover.
        """
        config, genomes = self.config.genome_config, {}
        tracker = config.innovation_tracker = self.reproduction.innovation_tracker
        for n, cppn in enumerate(islice(cycle(start), size)):
            key = next(self.reproduction.genome_indexer)
            connections = [
                (source, target, weight, True, tracker.get_innovation_number(source, target))
                for source, target, weight in cppn.connections
            ]
            genomes[key] = genome_of(key, cppn.nodes, connections, config)
            if n >= len(start):
                genomes[key].mutate(config)
        return genomes

    def finish(self, genomes: dict[int, Any]) -> Generation:
        self.species.speciate(self.config, genomes, max(0, self.parents.number))  # numbered as neat does
        return Generation(
            random_state=self.generator.getstate(),
            number=self.parents.number + 1,
            genomes=genomes,
            species=self.species.species,
            next_genome=next(self.reproduction.genome_indexer),
            next_species=next(self.species.indexer),
            next_node=next(self.config.genome_config.node_indexer),
            last_innovation=self.reproduction.innovation_tracker.global_counter,
        )
