"""neat-python's genomes from plain rows, and back. The order of the rows counts: mutation draws by it."""

from collections.abc import Iterable, Sequence
from random import Random
from typing import Any

from .isolation import drawing_from
from .rules import Genome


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
