"""Sequences as straight-line grammars, chosen by minimum description length (§4.1)."""

from .coder import GrammarCoder
from .decodable import DecodableCoder
from .explain import JoinedRule
from .model import Grammar, GrammarStatistics, RuleName

__all__ = ["DecodableCoder", "Grammar", "GrammarCoder", "GrammarStatistics", "JoinedRule", "RuleName"]
