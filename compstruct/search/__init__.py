"""Ask/tell searches. They propose candidates and know nothing of how those are scored."""

from typing import TypeAlias

from .cppn import CPPN, CPPNStatistics
from .images import ImageSearch
from .strings import StringSearch

Search: TypeAlias = StringSearch | ImageSearch

__all__ = ["CPPN", "CPPNStatistics", "ImageSearch", "Search", "StringSearch"]
