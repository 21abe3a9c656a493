"""Programs as libraries of rules with parameters."""

from .coder import LibraryCoder
from .model import Library

__all__ = ["Library", "LibraryCoder"]
