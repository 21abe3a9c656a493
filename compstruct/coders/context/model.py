"""A fitted context tree."""

from dataclasses import dataclass

import numpy as np

# The structs of csrc/context/store.pxi.
_CONTEXT = np.dtype([("symbol", "i4"), ("size", "i4"), ("first", "i4"), ("kinds", "i4"), ("bits", "f8", 2)])
_SUCCESSOR = np.dtype([("symbol", "i4"), ("count", "i4")])


@dataclass(frozen=True, eq=False, repr=False)
class ContextTree:
    """The contexts that pay for themselves, each with the counts of the symbols that follow it."""

    _contexts: bytes
    _successors: bytes
    model_bits: float
    """The bits of the contexts and their probabilities."""
    data_bits: float
    """The bits of the sequence, each symbol under its longest context."""
    _alphabet: int
    """Above every code."""

    def _counts(self) -> dict[tuple[int, ...], dict[int, int]]:
        """By context, in reading order, and then by successor."""
        successors = np.frombuffer(self._successors, _SUCCESSOR).tolist()
        counts = {}
        above: list[tuple[int, tuple[int, ...]]] = []  # the ancestors, and where their subtrees end
        for i, (symbol, size, first, kinds, _) in enumerate(np.frombuffer(self._contexts, _CONTEXT).tolist()):
            while above and above[-1][0] == i:
                above.pop()
            context = (symbol, *above[-1][1]) if above else ()
            counts[context] = dict(successors[first : first + kinds])
            above.append((i + size, context))
        return counts

    def __repr__(self) -> str:
        lengths = [len(context) for context in self._counts() if context]
        longest = f", the longest of {max(lengths)}" if lengths else ""
        return (
            f"<Context tree of {len(lengths):,} context{'s' * (len(lengths) != 1)}{longest}: "
            f"model {self.model_bits:,.1f} bits, data {self.data_bits:,.1f} bits>"
        )
