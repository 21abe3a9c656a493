"""Compositional pattern-producing networks: small graphs that give each point (x, y) a colour (§4.2)."""

from .genome import CPPN
from .statistics import CPPNStatistics

__all__ = ["CPPN", "CPPNStatistics"]
