"""Ask/tell searches. They propose candidates and know nothing of how those are scored."""

from .strings import StringSearch

__all__ = ["StringSearch"]
