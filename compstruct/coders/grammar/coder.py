"""The grammar coder: settings, checks, and threads around the kernels."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ...core.arrays import Codes, Floats, Indices, frozen
from ...core.checks import boundary_positions, whole_number
from ...core.coder import Part
from ...core.threads import run_chunks
from ...core.tree import Tree
from ...core.walk import Walk
from . import _kernel
from .grammar import Grammar

MAX_LENGTH = 200_000
"""Every rule rescans the sequence and alignment is cubic in the rules: this many symbols take minutes."""

_MAX_CODE = 2**24  # the kernels keep a table indexed by code
_BRIEF = 2_048  # symbols that take milliseconds at worst, and so need no thread to stay interruptible
_CHUNK = 32_768  # symbols per task: enough to hide its overhead, few enough to share the work evenly
_NEVER_CANCELLED = frozen(np.zeros(1, np.int32))


@dataclass(frozen=True, kw_only=True)
class GrammarCoder:
    """Codes a sequence as rules and a residual, and a join as edits to its parts' rules (§4.1, §D.1).

    The defaults are the paper's.
    """

    plain: bool = False
    """Take the most frequent pair until none repeats, whatever it gains: maximal-repeat Re-Pair.
    The paper uses this grammar for statistics, never for scores."""
    repeat_every: int = 4
    """Look beyond widened pairs, at all repeats, for each rule of this period and when no pair gains."""
    repeat_candidates: int = 192
    """How many of those repeats are tried."""
    repeat_length: int = 256
    """The length to which they are cut."""
    exhaustive: int = 6
    """Grammars of up to this many rules are aligned by trying every renaming; larger ones by descriptors."""
    slide: int = 10
    """How far one body may slide along another to match it."""

    def __post_init__(self) -> None:
        if not isinstance(self.plain, bool):
            raise TypeError(f"plain must be True or False, not {self.plain!r}")
        for name, least, most in [
            ("repeat_every", 1, 2**30),
            ("repeat_candidates", 1, 2**30),
            ("repeat_length", 2, 2**30),
            ("exhaustive", 0, _kernel.MAX_EXHAUSTIVE),
            ("slide", 0, 1_000),
        ]:
            object.__setattr__(self, name, whole_number(name, getattr(self, name), least=least, most=most))

    def fit(
        self, objects: Sequence[Codes], /, *, boundaries: Sequence[ArrayLike] | None = None
    ) -> list[Grammar]:
        """A grammar for each array of codes. For text or tokens, call `compstruct.fit`."""
        sequences = [_checked_codes(x) for x in objects]
        if boundaries is not None and len(boundaries) != len(sequences):
            raise ValueError(f"got boundaries for {len(boundaries)} of {len(sequences)} sequences")
        cuts = [
            None if boundaries is None else _cuts(boundary_positions(boundaries[i], len(x)), len(x))
            for i, x in enumerate(sequences)
        ]
        longest = max(map(len, sequences), default=0)
        alphabet = max((int(x.max()) + 1 for x in sequences), default=0)
        grammars: list[Grammar] = []

        def work(rows: slice, cancelled: Codes) -> None:
            workspace = _kernel.Workspace(self, longest, alphabet, cancelled)
            for codes, flags in zip(sequences[rows], cuts[rows], strict=True):
                starts, symbols, residual, gains, model_bits, data_bits = workspace.fit(codes, flags)
                grammars.append(Grammar(starts, symbols, residual, frozen(gains), model_bits, data_bits))

        _run(work, [slice(None)], symbols=sum(map(len, sequences)))
        return grammars

    def join(self, wholes: Sequence[Grammar], parts: Sequence[Sequence[Part[Grammar]]], /) -> Floats:
        """The bits of each whole's rules given its parts' rules. All must share their codes."""
        if len(wholes) != len(parts):
            raise ValueError(f"got parts for {len(parts)} of {len(wholes)} wholes")
        joins = [[whole, *(part.model for part in own)] for whole, own in zip(wholes, parts, strict=True)]
        grammars = [grammar for join in joins for grammar in join]
        if not all(isinstance(grammar, Grammar) and grammar._alphabet is None for grammar in grammars):
            raise TypeError(
                "GrammarCoder.join takes grammars from GrammarCoder.fit, since those of cs.fit each number "
                "their symbols differently; to join sequences, call cs.join_bits"
            )
        alphabet = max((int(grammar._symbols.max(initial=0)) + 1 for grammar in grammars), default=0)
        bits = np.empty(len(joins))

        def work(rows: slice, cancelled: Codes) -> None:
            workspace = _kernel.Workspace(self, 0, alphabet, cancelled)
            for i in range(len(joins))[rows]:
                whole, *own = [(grammar._starts, grammar._symbols) for grammar in joins[i]]
                bits[i] = workspace.join(whole, own)

        _run(work, [slice(None)], symbols=sum(len(grammar._symbols) for grammar in grammars))
        return bits

    def _check_shape(self, shape: tuple[int, ...]) -> None:
        _check_is_sequence(shape)

    def _walk(self, objects: Codes, tree: Tree, boundaries: Indices | None, workers: int) -> Walk:
        """The numbers of core's walk, with each sequence's whole tree done in one kernel call."""
        count, length = objects.shape
        cuts = None if boundaries is None else _cuts(boundaries, length)
        result = Walk.empty(count, tree)

        def work(rows: slice, cancelled: Codes) -> None:
            # Codes are numbered by first appearance, so they stay below the length.
            _kernel.Workspace(self, length, length, cancelled).walk(
                objects[rows], cuts, tree._spans, tree._first_part, tree._parts, *(a[rows] for a in result)
            )

        symbols = count * length
        step = max(1, count if symbols <= _BRIEF else min(_CHUNK // length, -(-count // workers)))
        _run(work, [slice(i, i + step) for i in range(0, count, step)], symbols=symbols, workers=workers)
        return result


def _run(
    work: Callable[[slice, Codes], None], chunks: list[slice], *, symbols: int, workers: int = 1
) -> None:
    if symbols > _BRIEF:
        run_chunks(work, chunks, workers)
    else:
        work(slice(None), _NEVER_CANCELLED)


def _check_is_sequence(shape: tuple[int, ...]) -> None:
    if len(shape) != 1:
        raise ValueError(f"GrammarCoder takes sequences, not objects of shape {shape}")
    if shape[0] == 0:
        raise ValueError("cannot fit a grammar to an empty sequence")
    if shape[0] > MAX_LENGTH:
        raise ValueError(
            f"too long to measure: got {shape[0]:,} symbols, and the grammar coder takes up to "
            f"{MAX_LENGTH:,}; measure an excerpt"
        )


def _checked_codes(x: Codes) -> Codes:
    codes = np.asarray(x)
    if codes.size and (codes.dtype.kind not in "iu" or codes.min() < 0 or codes.max() >= _MAX_CODE):
        raise ValueError(
            f"GrammarCoder.fit takes arrays of integer codes from 0 to {_MAX_CODE - 1:,}; "
            "for other sequences, call cs.fit"
        )
    _check_is_sequence(codes.shape)
    return np.ascontiguousarray(codes, np.int32)


def _cuts(boundaries: Indices, length: int) -> NDArray[np.uint8]:
    """Per symbol: whether a boundary stands before it."""
    cuts = np.zeros(length, np.uint8)
    cuts[boundaries] = 1
    return cuts
