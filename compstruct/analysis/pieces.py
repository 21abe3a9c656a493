"""A tree over a sequence's own pieces: lines, bars or functions."""

import re
from dataclasses import dataclass

import numpy as np

from ..core.chain import ChainTree
from ..core.tree import BalancedTree, Tree
from ..io.records import Symbols


@dataclass(frozen=True)
class Pieces:
    """A piece starts wherever `pattern` matches a text, or at each token that it matches in full."""

    pattern: str
    arrangement: BalancedTree | ChainTree

    def __post_init__(self) -> None:
        try:
            re.compile(self.pattern)
        except (re.error, OverflowError, RecursionError) as error:
            raise ValueError(f"{self.pattern!r} is no regular expression ({error}); correct it") from None

    def tree_over(self, x: Symbols) -> Tree:
        starts = {start for start in self._starts(x) if 0 < start < len(x)}
        if not starts:
            raise ValueError(f"{self.pattern!r} marks no cut inside it; give a pattern that does")
        return self.arrangement.over([0, *sorted(starts), len(x)])

    def _starts(self, x: Symbols) -> list[int]:
        pattern = re.compile(self.pattern, re.MULTILINE)
        if isinstance(x, str | bytes):
            return [
                match.start() for match in pattern.finditer(x if isinstance(x, str) else x.decode("latin-1"))
            ]
        tokens = x.tolist() if isinstance(x, np.ndarray) else x
        return [i for i, token in enumerate(tokens) if pattern.fullmatch(str(token))]
