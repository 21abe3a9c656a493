"""``compstruct evolve``."""

from .images import images
from .strings import strings

__all__ = ["images", "strings"]
