"""Ask/tell searches. They propose candidates and know nothing of how those are scored."""

from .base import Search
from .cppn import CPPN, CPPNStatistics
from .grids import GridSearch
from .images import ImageSearch
from .strings import StringSearch

__all__ = ["CPPN", "CPPNStatistics", "GridSearch", "ImageSearch", "Search", "StringSearch"]
