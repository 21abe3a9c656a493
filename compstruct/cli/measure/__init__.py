"""``compstruct measure``."""

from .command import measure

__all__ = ["measure"]
