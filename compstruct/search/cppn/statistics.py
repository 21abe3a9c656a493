"""The shape of a CPPN's graph, in the terms by which the paper compares its objectives (§4.2)."""

import math
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from .graph import INPUTS, OUTPUTS, Connection, Wiring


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


def statistics_of(wiring: Wiring, *, nodes: int, connections: int) -> CPPNStatistics:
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
        active_hidden_share=_share(len(hidden), nodes - len(OUTPUTS)),
        active_connections=len(active),
        depth=max(depths.values()),
        log_paths=math.log10(1 + sum(paths.get(key, 0) for key in OUTPUTS)),
        reuse=_share(sum(fan > 1 for fan in fan_outs), len(hidden)),
        combining=_share(sum(fan > 1 for fan in fan_ins), len(hidden)),
        fan_in=max(fan_ins, default=0),
        fan_out=max(fan_outs, default=0),
        activations=len({node.activation for node in hidden}),
    )


def summarise(population: Sequence[CPPNStatistics]) -> dict[str, float]:
    """``mean_X`` and ``max_X`` for each statistic X."""
    summary = {}
    for name, values in zip(CPPNStatistics._fields, zip(*population, strict=True), strict=True):
        summary[f"mean_{name}"] = math.fsum(values) / len(values)
        summary[f"max_{name}"] = float(max(values))
    return summary


def _share(part: int, whole: int) -> float:
    return part / whole if whole else 0.0
