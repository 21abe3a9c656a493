"""A CPPN's nodes and connections, and the checks that make them a feed-forward graph."""

from collections.abc import Iterable
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise
from typing import Any, NamedTuple, TypeAlias

from .._util.checks import finite, whole_number

INPUTS = (-1, -2)
"""The keys of x and y."""
OUTPUTS = (0, 1, 2)
"""The keys of red, green and blue."""
ACTIVATIONS = ("identity", "sigmoid", "tanh", "gauss")
OUTPUT_ACTIVATION = "tanh"


class Node(NamedTuple):
    """Its value is ``activation(bias + response · Σ weight · source)``."""

    key: int
    activation: str
    bias: float
    response: float


class Connection(NamedTuple):
    source: int
    target: int
    weight: float


Wiring: TypeAlias = dict[Node, list[Connection]]
"""The nodes that feed an output, each with its incoming connections, and each after its sources."""


def checked_nodes(nodes: Iterable[Iterable[Any]]) -> tuple[Node, ...]:
    """The nodes in order of key."""
    checked = sorted(_checked_node(*node) for node in nodes)
    for first, second in pairwise(checked):
        if first.key == second.key:
            raise ValueError(f"node {first.key} is given twice")
    if tuple(node.key for node in checked[: len(OUTPUTS)]) != OUTPUTS:
        raise ValueError("an output is missing; nodes 0, 1 and 2 must be there, for red, green and blue")
    return tuple(checked)


def checked_connections(
    connections: Iterable[Iterable[Any]], nodes: Iterable[Node]
) -> tuple[Connection, ...]:
    """The connections in order of source, then of target."""
    checked = sorted(_checked_connection(*connection) for connection in connections)
    for first, second in pairwise(checked):
        if (first.source, first.target) == (second.source, second.target):
            raise ValueError(f"connection {first.source} -> {first.target} is given twice")
    keys = {*INPUTS, *(node.key for node in nodes)}
    for source, target, _ in checked:
        if missing := {source, target} - keys:
            raise ValueError(f"connection {source} -> {target} needs node {min(missing)}, which is missing")
    return tuple(checked)


def wire(nodes: Iterable[Node], connections: Iterable[Connection]) -> Wiring:
    """The wiring of checked nodes and connections, provided they have no cycle."""
    by_key = {node.key: node for node in nodes}
    incoming: dict[int, list[Connection]] = {key: [] for key in by_key}
    for connection in connections:
        incoming[connection.target].append(connection)
    sources = {key: [connection.source for connection in own] for key, own in incoming.items()}
    try:
        order = [key for key in TopologicalSorter(sources).static_order() if key not in INPUTS]
    except CycleError as error:
        cycle = " -> ".join(map(str, error.args[1]))
        raise ValueError(f"the connections form a cycle, {cycle}; a CPPN must be feed-forward") from None

    needed = set(OUTPUTS)
    for key in reversed(order):
        if key in needed:
            needed.update(sources[key])
    return {by_key[key]: incoming[key] for key in order if key in needed}


def _checked_node(*values: Any) -> Node:
    if len(values) != len(Node._fields):
        raise ValueError(f"a node is (key, activation, bias, response), not {values}")
    key, activation, bias, response = values
    key = whole_number("a node's key", key, least=0)
    allowed = (OUTPUT_ACTIVATION,) if key in OUTPUTS else ACTIVATIONS
    if activation not in allowed:
        raise ValueError(
            f"node {key} has the activation {activation!r}, but can have only {', '.join(allowed)}"
        )
    return Node(
        key,
        activation,
        finite(f"the bias of node {key}", bias),
        finite(f"the response of node {key}", response),
    )


def _checked_connection(*values: Any) -> Connection:
    if len(values) != len(Connection._fields):
        raise ValueError(f"a connection is (source, target, weight), not {values}")
    source = whole_number("a connection's source", values[0], least=min(INPUTS))
    target = whole_number("a connection's target", values[1], least=0)
    return Connection(source, target, finite(f"the weight of connection {source} -> {target}", values[2]))
