"""Sequences as grammars that grow up the tree: each whole's is built from its parts'."""

from .coder import GrowthCoder

__all__ = ["GrowthCoder"]
