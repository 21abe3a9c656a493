"""Sequences as straight-line grammars, chosen by minimum description length (§4.1)."""

from .coder import GrammarCoder
from .decodable import DecodableCoder

__all__ = ["DecodableCoder", "GrammarCoder"]
