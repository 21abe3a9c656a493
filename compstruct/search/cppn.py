"""Compositional pattern-producing networks: small graphs that give each point (x, y) a colour (§4.2)."""

from __future__ import annotations

import json
import math
import os
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from numpy.typing import NDArray

from .._util.checks import load_versioned, whole_number
from .._util.display import Displayed
from .._util.files import write_output
from .._util.units import plural
from .cppn_graph import INPUTS, OUTPUTS, Connection, Node, Wiring, checked_connections, checked_nodes, wire
from .cppn_render import LONGEST_SIDE, render

FORMAT_VERSION = 1
KIND = "cppn"
MOST_INTENSITIES = 256


class CPPNStatistics(NamedTuple):
    """All but the first two describe the active part: what lies on a path from an input to an output."""

    nodes: int
    """Hidden nodes and outputs."""
    connections: int
    active_hidden_nodes: int
    active_hidden_share: float
    """Of all hidden nodes."""
    active_connections: int
    depth: int
    """Connections on the longest path."""
    log_paths: float
    """log10(1 + the number of paths)."""
    reuse: float
    """The share of hidden nodes that feed more than one node."""
    combining: float
    """The share of hidden nodes that are fed by more than one."""
    fan_in: int
    """The most connections into one hidden node."""
    fan_out: int
    """The most connections out of one hidden node."""
    activations: int
    """Different activation functions among the hidden nodes."""


@dataclass(frozen=True, init=False, repr=False)
class CPPN(Displayed):
    """A feed-forward network from a point (x, y) to its colour: an image without a resolution (§4.2).

    Args:
        nodes: A ``(key, activation, bias, response)`` for each. Keys 0, 1 and 2 are the outputs, red,
            green and blue, which use tanh. Hidden nodes may also use identity, sigmoid or gauss.
        connections: A ``(source, target, weight)`` for each. The sources −1 and −2 are x and y.
    """

    nodes: tuple[Node, ...]
    connections: tuple[Connection, ...]
    _wiring: Wiring = field(compare=False)

    def __init__(self, *, nodes: Iterable[Iterable[Any]], connections: Iterable[Iterable[Any]]) -> None:
        object.__setattr__(self, "nodes", checked_nodes(nodes))
        object.__setattr__(self, "connections", checked_connections(connections, self.nodes))
        object.__setattr__(self, "_wiring", wire(self.nodes, self.connections))

    def render(self, size: int | tuple[int, int] = 64, *, intensities: int | None = 4) -> NDArray[Any]:
        """The (H, W, 3) image. x runs from −1 at the left to 1 at the right, and y from top to bottom.

        Args:
            size: The side of a square, or (height, width).
            intensities: Pixels are the integers below this. None gives smooth floats from 0 to 1.
        """
        sides = size if isinstance(size, tuple | list) else (size, size)
        if len(sides) != 2:
            raise ValueError(f"size must be a side or (height, width), not {size!r}")
        height, width = (whole_number("size", side, least=1, most=LONGEST_SIDE) for side in sides)
        if intensities is not None:
            intensities = whole_number("intensities", intensities, least=2, most=MOST_INTENSITIES)
        image: NDArray[Any] = render_all([self], height, width, intensities)[0]
        return image

    @property
    def statistics(self) -> CPPNStatistics:
        return _statistics(self._wiring, nodes=len(self.nodes), connections=len(self.connections))

    def to_json(self) -> str:
        """A line for each node and connection, so that people can read, edit and compare the files."""

        def table(rows: Sequence[Node] | Sequence[Connection]) -> str:
            return "[" + ",".join(f"\n    {json.dumps(row._asdict())}" for row in rows) + "\n  ]"

        return (
            f'{{\n  "format_version": {FORMAT_VERSION},\n  "kind": "{KIND}",\n'
            f'  "nodes": {table(self.nodes)},\n  "connections": {table(self.connections)}\n}}\n'
        )

    @classmethod
    def from_json(cls, text: str) -> CPPN:
        """Read what `to_json` wrote. Any damage is a ValueError that names it."""
        return cls._read(text, "this CPPN")

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write `to_json` to a file."""
        write_output(path, self.to_json().encode())

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> CPPN:
        """Read what `save` wrote, or a genome in a run folder."""
        return cls._read(Path(path).read_bytes(), f"{path} as a CPPN")

    @classmethod
    def _read(cls, text: str | bytes, what: str) -> CPPN:
        with load_versioned(text, what, FORMAT_VERSION, version_optional=True) as saved:
            if saved.get("kind") != KIND:
                raise ValueError(f'it is not an object with "kind": "{KIND}", as CPPN.save writes')
            whole_number("format_version", saved.get("format_version"), least=1)
            nodes = _rows(saved, "nodes", Node._fields)
            return cls(nodes=nodes, connections=_rows(saved, "connections", Connection._fields))

    def __repr__(self) -> str:
        shape = self.statistics
        return f"<CPPN: {shape.nodes} nodes, {plural(shape.connections, 'connection')}, depth {shape.depth}>"


def as_rows(genome: CPPN) -> dict[str, list[list[Any]]]:
    """The keywords that make `genome` again, as JSON values."""
    return {"nodes": list(map(list, genome.nodes)), "connections": list(map(list, genome.connections))}


def wiring_of(genome: CPPN) -> Wiring:
    return genome._wiring


def render_all(genomes: Iterable[CPPN], height: int, width: int, intensities: int | None) -> NDArray[Any]:
    """The images, with the axes (genome, row, column, RGB)."""
    return render([genome._wiring for genome in genomes], height, width, intensities)


def _statistics(wiring: Wiring, *, nodes: int, connections: int) -> CPPNStatistics:
    # The wiring holds only what reaches an output, so a node is active once an input reaches it.
    paths, depths = dict.fromkeys(INPUTS, 1), dict.fromkeys(INPUTS, 0)
    active: list[Connection] = []
    for node, incoming in wiring.items():
        if live := [connection for connection in incoming if connection.source in paths]:
            paths[node.key] = sum(paths[connection.source] for connection in live)
            depths[node.key] = 1 + max(depths[connection.source] for connection in live)
            active += live

    hidden = [node for node in wiring if node.key in paths and node.key not in OUTPUTS]
    into, out_of = Counter(c.target for c in active), Counter(c.source for c in active)
    fan_ins, fan_outs = [into[node.key] for node in hidden], [out_of[node.key] for node in hidden]
    return CPPNStatistics(
        nodes=nodes,
        connections=connections,
        active_hidden_nodes=len(hidden),
        active_hidden_share=len(hidden) / max(1, nodes - len(OUTPUTS)),
        active_connections=len(active),
        depth=max(depths.values()),
        log_paths=math.log10(1 + sum(paths.get(key, 0) for key in OUTPUTS)),
        reuse=sum(fan > 1 for fan in fan_outs) / max(1, len(hidden)),
        combining=sum(fan > 1 for fan in fan_ins) / max(1, len(hidden)),
        fan_in=max(fan_ins, default=0),
        fan_out=max(fan_outs, default=0),
        activations=len({node.activation for node in hidden}),
    )


def _rows(saved: dict[str, Any], name: str, columns: Sequence[str]) -> list[list[Any]]:
    rows = saved.get(name)
    if not isinstance(rows, list) or not all(isinstance(row, dict) for row in rows):
        raise ValueError(f"its {name} are not a list of objects")
    try:
        return [[row[column] for column in columns] for row in rows]
    except KeyError as error:
        raise ValueError(f"one of its {name} lacks the field {error}") from None
