"""One step of NEAT through neat-python, its settings and its saved state. Importing this loads neat.

neat-python's stateful objects last for one step alone. All that carries over is in `Generation`, so nothing
accumulates, and an interrupted step can be repeated.
"""

from collections.abc import Iterable, Sequence
from copy import copy
from dataclasses import dataclass, field
from itertools import count, cycle, islice
from random import Random
from types import SimpleNamespace
from typing import Any

from neat.reporting import ReporterSet
from neat.species import DefaultSpeciesSet, Species
from neat.stagnation import DefaultStagnation

from . import neat_rng
from .cppn import CPPN
from .cppn_graph import ACTIVATIONS, INPUTS, OUTPUT_ACTIVATION, OUTPUTS
from .neat_rng import drawing_from


def _gene(name: str, *, mean: float, sd: float, rate: float, power: float) -> dict[str, object]:
    return {
        f"{name}_init_mean": mean,
        f"{name}_init_stdev": sd,
        f"{name}_mutate_rate": rate,
        f"{name}_mutate_power": power,
        f"{name}_replace_rate": 0.1,
        f"{name}_min_value": -30,
        f"{name}_max_value": 30,
    }


GENOME = {
    "num_inputs": len(INPUTS),
    "num_outputs": len(OUTPUTS),
    "num_hidden": 0,
    "feed_forward": "true",
    "initial_connection": "full_direct",
    "single_structural_mutation": "false",  # left out, it would be on
    "conn_add_prob": 0.35,
    "conn_delete_prob": 0.08,
    "node_add_prob": 0.25,
    "node_delete_prob": 0.05,
    "enabled_default": "true",
    "enabled_mutate_rate": 0.01,
    "activation_default": "tanh",
    "activation_options": " ".join(ACTIVATIONS),
    "activation_mutate_rate": 0.12,
    "aggregation_default": "sum",
    "aggregation_options": "sum",
    "aggregation_mutate_rate": 0,
    "compatibility_disjoint_coefficient": 1.0,
    "compatibility_weight_coefficient": 0.8,
    **_gene("weight", mean=0, sd=1, rate=0.8, power=0.75),
    **_gene("bias", mean=0, sd=1, rate=0.7, power=0.75),
    **_gene("response", mean=1, sd=0.1, rate=0.1, power=0.1),
}
SPECIES = {"compatibility_threshold": 2.8}
STAGNATION = {"species_fitness_func": "max", "max_stagnation": 30, "species_elitism": 3}
REPRODUCTION = {"elitism": 2, "survival_threshold": 0.25, "min_species_size": 2}
ROOM_PER_SPECIES = 3  # two elites and a child

_COUNTERS = ("number", "next_genome", "next_species", "next_node", "last_innovation")


class Genome(neat_rng.genome.DefaultGenome):  # type: ignore[misc]
    def mutate(self, config: Any) -> None:
        super().mutate(config)
        for key in OUTPUTS:
            self.nodes[key].activation = OUTPUT_ACTIVATION

    def cppn(self) -> CPPN:
        enabled = [(*key, gene.weight) for key, gene in self.connections.items() if gene.enabled]
        return CPPN(nodes=rows_of(self)["nodes"], connections=enabled)


class Stagnation(DefaultStagnation):  # type: ignore[misc]
    """Also ends the weakest species when there are too many.

    neat-python would fill the population with their elites and breed nothing, or raise.
    """

    def update(self, species_set: Any, generation: int) -> list[tuple[int, Any, bool]]:
        verdicts = super().update(species_set, generation)  # weakest first
        room = sum(len(species.members) for _, species, _ in verdicts) // ROOM_PER_SPECIES
        spared = [key for key, _, stagnant in verdicts if not stagnant][-room:]
        return [(key, species, key not in spared) for key, species, _ in verdicts]


class Reproduction(neat_rng.reproduction.DefaultReproduction):  # type: ignore[misc]
    def compute_spawn(self, fitnesses: list[float], sizes: list[int], total: int, least: int) -> list[int]:
        """Trim a surplus from the largest species first, as neat-python does, but for more than one round."""
        spawn: list[int] = super().compute_spawn(fitnesses, sizes, total, least)
        largest_first = cycle(sorted(range(len(spawn)), key=lambda species: -spawn[species]))
        while sum(spawn) > total:
            species = next(largest_first)
            spawn[species] = max(least, spawn[species] - 1)
        return spawn


def genome_of(
    key: int, nodes: Iterable[Sequence[Any]], connections: Iterable[Sequence[Any]], config: Any
) -> Genome:
    genome = Genome(key)
    with drawing_from(Random(0)):  # new genes draw values, and those that can vary are overwritten
        for node_key, activation, bias, response in nodes:
            node = genome.nodes[node_key] = Genome.create_node(config, node_key)
            node.activation, node.bias, node.response = activation, bias, response
        for source, target, weight, enabled, innovation in connections:
            genome.add_connection(config, source, target, weight, enabled, innovation)
    return genome


def rows_of(genome: Genome) -> dict[str, Any]:
    """The keywords of `genome_of`, besides `config`."""
    return {
        "key": genome.key,
        "nodes": [(key, node.activation, node.bias, node.response) for key, node in genome.nodes.items()],
        "connections": [
            (*key, gene.weight, gene.enabled, gene.innovation) for key, gene in genome.connections.items()
        ],
    }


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
        return tuple(genome.cppn() for genome in self.genomes.values())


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

        genome_config = Genome.parse_config(dict(GENOME))
        genome_config.node_indexer = count(parents.next_node)
        self.config = SimpleNamespace(genome_type=Genome, genome_config=genome_config)

        silent = ReporterSet()
        stagnation = Stagnation(Stagnation.parse_config(STAGNATION), silent)
        self.reproduction = Reproduction(Reproduction.parse_config(REPRODUCTION), silent, stagnation)
        self.reproduction.genome_indexer = count(parents.next_genome)
        self.reproduction.innovation_tracker.global_counter = parents.last_innovation

        self.species = DefaultSpeciesSet(DefaultSpeciesSet.parse_config(SPECIES), silent)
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


def generation_to_json(generation: Generation) -> dict[str, Any]:
    return {name: getattr(generation, name) for name in _COUNTERS} | {
        "random_state": generation.random_state,
        "genomes": list(map(rows_of, generation.genomes.values())),
        "species": [
            {
                "key": species.key,
                "created": species.created,
                "last_improved": species.last_improved,
                "record": max(species.fitness_history, default=None),
                "representative": species.representative.key,
                "members": list(species.members),
            }
            for species in generation.species.values()
        ],
    }


def generation_from_json(saved: dict[str, Any]) -> Generation:
    config = Genome.parse_config(dict(GENOME))
    genomes = {rows["key"]: genome_of(**rows, config=config) for rows in saved["genomes"]}
    version, words, spare_normal = saved["random_state"]
    generator = Random(0)
    generator.setstate((version, tuple(words), spare_normal))
    return Generation(
        random_state=generator.getstate(),
        genomes=genomes,
        species={own["key"]: _species(own, genomes) for own in saved["species"]},
        **{name: int(saved[name]) for name in _COUNTERS},
    )


def _species(saved: dict[str, Any], genomes: dict[int, Genome]) -> Any:
    species = Species(saved["key"], saved["created"])
    species.last_improved = saved["last_improved"]
    species.fitness_history = [] if saved["record"] is None else [saved["record"]]
    species.update(genomes[saved["representative"]], {key: genomes[key] for key in saved["members"]})
    return species
