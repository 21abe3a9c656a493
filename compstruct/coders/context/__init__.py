"""Sequences as variable-order Markov sources: context trees, pruned by minimum description length."""

from .coder import ContextCoder

__all__ = ["ContextCoder"]
