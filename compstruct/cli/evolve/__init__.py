"""``compstruct evolve``."""

import typer

from .images import images
from .strings import strings

__all__ = ["evolve", "images", "strings"]

evolve = typer.Typer(help="Search for objects with compositional structure.")
evolve.command()(strings)
evolve.command()(images)
