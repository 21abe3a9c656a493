"""The ``compstruct`` command: arguments in, calls out."""

from .app import main

__all__ = ["main"]
