"""The CPPN as a value: checked once, then drawn, measured and saved."""

from __future__ import annotations

import os
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from numpy.typing import NDArray

from ...core.checks import whole_number
from ...core.display import Displayed
from . import storage
from .graph import Connection, Node, Wiring, checked_connections, checked_nodes, wire
from .render import LONGEST_SIDE, render
from .statistics import CPPNStatistics, statistics_of

MOST_INTENSITIES = 256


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
        return statistics_of(self._wiring, nodes=len(self.nodes), connections=len(self.connections))

    def to_json(self) -> str:
        return storage.dumps(self.nodes, self.connections)

    @classmethod
    def from_json(cls, text: str) -> CPPN:
        """Read what `to_json` wrote. Any damage is a ValueError that names it."""
        return cls._read(text, "this CPPN")

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write `to_json` to a file."""
        Path(path).write_bytes(self.to_json().encode())

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> CPPN:
        """Read what `save` wrote, or a genome in a run folder."""
        return cls._read(Path(path).read_bytes(), f"{path} as a CPPN")

    @classmethod
    def _read(cls, text: str | bytes, what: str) -> CPPN:
        try:
            nodes, connections = storage.loads(text)
            return cls(nodes=nodes, connections=connections)
        except (TypeError, ValueError) as error:
            raise ValueError(f"cannot read {what}: {error}") from None

    def __repr__(self) -> str:
        shape = self.statistics
        plural = "" if shape.connections == 1 else "s"
        return f"<CPPN: {shape.nodes} nodes, {shape.connections} connection{plural}, depth {shape.depth}>"


def as_rows(genome: CPPN) -> dict[str, list[list[Any]]]:
    """The keywords that make `genome` again, as JSON values."""
    return {"nodes": list(map(list, genome.nodes)), "connections": list(map(list, genome.connections))}


def render_all(genomes: Iterable[CPPN], height: int, width: int, intensities: int | None) -> NDArray[Any]:
    """(genome, row, column, RGB)."""
    return render([genome._wiring for genome in genomes], height, width, intensities)
