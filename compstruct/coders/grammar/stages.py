"""One fit or one join, by either method."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, NamedTuple, TypeVar

import numpy as np

from ...core.arrays import Codes, frozen
from ...core.progress import Advance, ignore
from ...core.threads import run_chunks
from . import _kernel
from .grammar import Cuts, Grammar, Method
from .suffixes import suffix_order

if TYPE_CHECKING:
    from .coder import GrammarCoder

BRIEF = 2_048
"""Symbols that take milliseconds at worst, and so need no thread to stay interruptible."""

_NEVER_CANCELLED = frozen(np.zeros(1, np.int32))
_SHARE = 0.7  # of its best gain, down to which a round makes rules; more is slower and hardly better
_MOST_ROUNDS = 256  # keeps the worst case near-linear; a book takes about 40
_SLACK = 1.0  # bits by which the ceiling falls besides, so that it reaches 0
_SYMBOLS_PER_REPEAT = 512  # very long sequences try more repeats a round, to need no more rounds

_Chunk = TypeVar("_Chunk")


class Edits(NamedTuple):
    """How a join makes each rule of its whole."""

    edit_bits: float
    edits: Codes  # per rule; its length if it is written afresh
    source_part: Codes  # per rule: the part and the rule there that it is edited from, or -1
    source_rule: Codes
    parts: Sequence[Grammar]  # as aligned: fitted by the whole's method

    @property
    def bits(self) -> float:
        return int(self.edits.sum()) * self.edit_bits


def run(
    work: Callable[[_Chunk, Codes], None], chunks: Iterable[_Chunk], *, symbols: int, workers: int
) -> None:
    if symbols > BRIEF:
        run_chunks(work, chunks, workers)
    else:
        for chunk in chunks:
            work(chunk, _NEVER_CANCELLED)


def workspace_for(
    coder: GrammarCoder, length: int, alphabet: int, cuts: Cuts, cancelled: Codes
) -> _kernel.Workspace:
    boundaries = 0 if cuts is None else min(length, int(np.count_nonzero(cuts)))
    return _kernel.Workspace(coder, length + boundaries, alphabet, cancelled)


def fit(
    coder: GrammarCoder, codes: Codes, cuts: Cuts, method: Method, cancelled: Codes, advance: Advance = ignore
) -> Grammar:
    """`advance` gets the sequence's length, in instalments."""
    workspace = workspace_for(coder, len(codes), int(codes.max()) + 1, cuts, cancelled)
    if method == "exact":
        workspace.fit(codes, cuts)
        advance(len(codes))
    else:
        workspace.load(codes, cuts)
        _run_rounds(coder, workspace, len(codes), advance)
    return fitted(workspace, method, cuts)


def fitted(workspace: _kernel.Workspace, method: Method, cuts: Cuts) -> Grammar:
    starts, symbols, residual, gains, model_bits, data_bits = workspace.grammar()
    return Grammar(starts, symbols, residual, frozen(gains), model_bits, data_bits, method, cuts)


def edit(coder: GrammarCoder, whole: Grammar, parts: Sequence[Grammar], cancelled: Codes) -> Edits:
    alphabet = max(int(grammar._symbols.max(initial=0)) for grammar in (whole, *parts)) + 1
    rules = [(grammar._starts, grammar._symbols) for grammar in (whole, *parts)]
    workspace = _kernel.Workspace(coder, 0, alphabet, cancelled)
    return Edits(*workspace.join(rules[0], rules[1:], whole.method == "fast"), parts)


def _run_rounds(coder: GrammarCoder, workspace: _kernel.Workspace, length: int, advance: Advance) -> None:
    """Make rules until a round that tries pairs and repeats finds none, as the exact method ends too."""
    repeats = max(coder.repeat_candidates, length // _SYMBOLS_PER_REPEAT)
    ceiling, first, done = math.inf, 0.0, 0.0
    for _ in range(_MOST_ROUNDS):
        order = None if coder.plain else suffix_order(*workspace.spelled())
        merit = workspace.round(order, repeats, ceiling, _SHARE)
        if not merit:
            break
        # The ceiling never rises, or each good rule that a round opens up would take a round of its own.
        ceiling, first = max(0.0, _SHARE * min(merit, ceiling) - _SLACK), first or merit
        share = 1 - math.log1p(ceiling) / math.log1p(first)
        advance((share - done) * length)
        done = share
    advance((1 - done) * length)
