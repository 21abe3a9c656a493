"""The decodable coder: the paper's grammars, priced by the messages that carry them."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from itertools import chain
from math import log2
from typing import ClassVar

import numpy as np
from numpy.typing import ArrayLike

from ...._util.checks import Codes, Floats, Indices
from ...._util.parallel import NEVER_CANCELLED
from ....core.coder import Part
from ....core.rules import RuleName
from ....core.tree import Tree
from ....core.walk import Walk
from ...common.grammar import Grammar, are_coded
from ...common.sequence import MAX_LENGTH, SequenceCoder, checked_batch
from ...common.straight_line import Line, Lines, expanded_length
from ..coder import GrammarCoder
from ..fitting import edit_all, fit_all, method_for, workspace_for
from ..fused import SubstringJoins
from .entropy import Kind, MalformedError, Writer, framed, reading
from .messages import Library, alphabet_of, read_grammar, read_rules, write_grammar, write_rules


class _Settings(GrammarCoder):
    """The settings under which the kernel counts the bits of messages, and not the paper's."""

    decodable = True


_SETTINGS = _Settings(refine=True)


@dataclass(frozen=True, kw_only=True)
class DecodableCoder(SequenceCoder):
    """Finds the paper's grammars, and charges what it takes to write them so that they can be read back:
    where rules end, the symbols' frequencies and the alignment too.

    Its bytes exceed its bits ÷ 8 by a frame of at most 16.
    """

    model_type: ClassVar[type] = Grammar
    overhead: ClassVar[float] = 3.5 * log2(MAX_LENGTH) + 5
    """The most that a grammar costs given itself, as its message still has to name each rule."""

    def fit(
        self, objects: Sequence[Codes], /, *, boundaries: Sequence[ArrayLike] | None = None
    ) -> list[Grammar]:
        """A grammar for each array of codes, with the bits of `encode`."""
        return fit_all(_SETTINGS, *checked_batch(self, objects, boundaries))

    def join(self, wholes: Sequence[Grammar], parts: Sequence[Sequence[Part[Grammar]]], /) -> Floats:
        """The bits of `encode_join`. A whole without rules costs nothing: the frame says as much."""
        models = [[part.model for part in own] for own in parts]
        _check_grammars([*wholes, *chain.from_iterable(models)])
        return np.array([edits.bits for edits in edit_all(_SETTINGS, wholes, models)], np.float64)

    def encode(self, grammar: Grammar, /) -> bytes:
        """The rules and the residual of a grammar from this coder's `fit`."""
        _check_grammars([grammar])
        writer = Writer()
        write_grammar(writer, grammar._bodies, grammar._residual.tolist())
        return framed(writer, Kind.GRAMMAR)

    def decode(self, data: bytes, /) -> Grammar:
        """The grammar that `encode` wrote; its `expand()` is the array that was fitted."""
        with reading(data, Kind.GRAMMAR) as reader:
            bodies, residual = read_grammar(reader)
            method = method_for(_SETTINGS, _expanded_length(bodies, residual))
        lines = Lines(bodies, residual)
        workspace = workspace_for(_SETTINGS, 0, alphabet_of([*bodies, residual]), None, NEVER_CANCELLED)
        arrays = lines.arrays()
        return Grammar(*arrays, lines.gains(when_made=True), *workspace.message_bits(*arrays), method)

    def encode_join(self, whole: Grammar, parts: Sequence[Grammar], /) -> bytes:
        """The whole's rules, for a reader who has the parts' rules."""
        _check_grammars([whole, *parts])
        writer = Writer()
        writer.number(int(bool(whole._bodies)))
        _write_join(writer, whole, parts)
        return framed(writer, Kind.JOIN, _library(parts).to_bytes())

    def decode_join(self, data: bytes, parts: Sequence[Grammar], /) -> tuple[tuple[Hashable, ...], ...]:
        """The `rules` of the whole that `encode_join` wrote, given the same parts in the same order."""
        _check_grammars(parts)
        library = _library(parts)
        with reading(data, Kind.JOIN, library.to_bytes()) as reader:
            bodies = read_rules(reader, library) if reader.number(1) else []
        return tuple(tuple(s if s >= 0 else RuleName(~s) for s in body) for body in bodies)

    def estimate_seconds(self, sizes: Floats) -> tuple[Floats, Floats]:
        """The CPU seconds of a fit and of a join, as measured on English text.

        Counting a message's bits takes next to nothing. Refining a join's alignment is quadratic at first.
        """
        fit, join = _SETTINGS.estimate_seconds(sizes)
        return fit, join + sizes * np.minimum(1e-10 * sizes, 6e-7)

    def profile_batch(self, objects: Codes, tree: Tree, *, boundaries: Indices | None, workers: int) -> Walk:
        """The bits that `fit` and `join` give on a whole tree, with no Python between the small ones."""
        return _SETTINGS.profile_batch(objects, tree, boundaries=boundaries, workers=workers)

    def substring_pricer(self, length: int) -> Callable[[Codes, Indices, int], SubstringJoins] | None:
        """What prices all the splits of a sequence's substrings, if the exact method takes that length."""
        return _SETTINGS.substring_pricer(length)

    def level_methods(self, tree: Tree) -> tuple[str, ...]:
        """Those of the grammar coder, which finds its grammars."""
        return _SETTINGS.level_methods(tree)


def _library(parts: Sequence[Grammar]) -> Library:
    return Library(part._bodies for part in parts)


def _write_join(writer: Writer, whole: Grammar, parts: Sequence[Grammar]) -> None:
    if not whole._bodies:
        return
    library = _library(parts)
    hints: list[int | None] = [None] * len(whole._bodies)
    if len(library):
        [edits] = edit_all(_SETTINGS, [whole], [parts])
        sources = zip(edits.source_part.tolist(), edits.source_rule.tolist(), strict=True)
        hints = [None if part < 0 else library.entry_of[part][rule] for part, rule in sources]
    write_rules(writer, whole._bodies, library, hints)


def _check_grammars(grammars: Sequence[Grammar]) -> None:
    if not are_coded(grammars):
        raise TypeError(
            "DecodableCoder takes grammars from its own fit, since it writes codes and not the tokens that "
            "cs.fit keeps; for bytes, call coder.fit([np.frombuffer(data, np.uint8)])"
        )


def _expanded_length(bodies: list[Line], residual: Line) -> int:
    lengths: list[int] = []
    for body in [*bodies, residual]:
        lengths.append(expanded_length(body, lengths))
        if lengths[-1] > MAX_LENGTH:
            raise MalformedError
    return lengths[-1]
