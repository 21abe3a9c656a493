"""The rules of a program's library as code, and the lines of their uses."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from .program import SEQ, Program, Symbol
from .syntax import python, sexprs, treesitter


class Hole(NamedTuple):
    """A parameter, counted from 0, and the node that stands in its place."""

    parameter: int
    start: int


@dataclass(frozen=True, eq=False)
class Use:
    """One use of a rule, whose `expansion` has symbols, and ~k for parameter k."""

    program: Program
    start: int
    expansion: Sequence[Symbol | int]

    def function(self, name: str) -> str:
        """The rule as a function in the program's language."""
        program, names = self.program, self._parameter_names()
        if program.source is not None:
            cuts = [(*self._bytes(hole.start), names[hole.parameter]) for hole in self._holes]
            return treesitter.function(name, names, program.source, self._bytes(self.start), cuts)
        symbols = [Symbol(names[~s], 0) if isinstance(s, int) else s for s in self.expansion]
        write = python.function if program.language == "python" else sexprs.function
        return write(name, names, symbols)

    def lines(self) -> tuple[int, int]:
        """Its first and last line, or zeros if the program has no source."""
        if (spans := self.program.spans) is None:
            return 0, 0
        start = self.start + (self.program[self.start] == SEQ)  # which may stand for the whole sequence
        while start and not spans[start : self._stop, 0].any():  # bare words have no lines of their own
            start -= 1
        first, last = spans[start : self._stop, :2].T
        return int(first[first > 0].min(initial=last.max())), int(last.max())

    @cached_property
    def _holes(self) -> list[Hole]:
        holes, at, ends = [], self.start, self.program.subtree_ends
        for symbol in self.expansion:
            if isinstance(symbol, int):
                holes.append(Hole(~symbol, at))
            at = ends[at] if isinstance(symbol, int) else at + 1
        return holes

    @cached_property
    def _stop(self) -> int:
        """Where the use ends, not counting a last parameter that takes the rest of a sequence."""
        at, ends = self.start, self.program.subtree_ends
        last_hole = self._holes[-1].start if self._holes else None
        while self.program[at] == SEQ and at != last_hole:
            at = ends[at + 1]
        return at if at == last_hole else ends[at]

    def _parameter_names(self) -> list[str]:
        names = [f"p{k + 1}" for k in range(len({hole.parameter for hole in self._holes}))]
        if self._stop < self.program.subtree_ends[self.start]:
            names[self._holes[-1].parameter] = "rest"
        taken = {symbol.label for symbol in self.expansion if isinstance(symbol, Symbol)}
        while taken.intersection(names):
            names = [f"{name}_" for name in names]
        return names

    def _bytes(self, node: int) -> tuple[int, int]:
        """Where a subtree starts and stops in the source."""
        assert self.program.spans is not None
        starts, stops = self.program.spans[node : self.program.subtree_ends[node], 2:].T
        return int(starts[stops > 0].min()), int(stops.max())
