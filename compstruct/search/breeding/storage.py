"""A generation as JSON values, from which the same offspring follow."""

from random import Random
from typing import Any

from neat.species import Species

from . import settings
from .generation import Generation
from .genes import genome_of, rows_of
from .rules import Genome

_COUNTERS = ("number", "next_genome", "next_species", "next_node", "last_innovation")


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
    config = Genome.parse_config(dict(settings.GENOME))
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
