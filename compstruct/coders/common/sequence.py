"""What the coders of sequences check before they call a kernel, and how they hand it boundaries."""

from collections.abc import Sequence
from typing import ClassVar, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..._util.checks import Codes, Indices, boundary_positions, packed
from ...core.coder import DataclassParams

Cuts: TypeAlias = NDArray[np.uint8] | None
"""Per symbol: whether a boundary stands before it."""

MAX_LENGTH = 2**24
BRIEF = 2_048
"""Up to this many symbols take milliseconds at worst, and so need no thread to stay interruptible."""


class SequenceCoder(DataclassParams):
    """What the built-in coders of sequences have in common."""

    input_kind: ClassVar[str] = "sequence"

    def check_input_shape(self, shape: tuple[int, ...]) -> None:
        """Refuse an image, an empty sequence, and one above `MAX_LENGTH`."""
        name = type(self).__name__
        if len(shape) != 1:
            raise ValueError(f"{name} takes sequences, not objects of shape {shape}")
        if shape[0] == 0:
            raise ValueError(f"{name} cannot fit an empty sequence")
        if shape[0] > MAX_LENGTH:
            raise ValueError(
                f"too long to measure: got {shape[0]:,} symbols, and {name} takes up to {MAX_LENGTH:,}; "
                "measure windows or an excerpt"
            )


def checked_batch(
    coder: SequenceCoder, objects: Sequence[Codes], boundaries: Sequence[ArrayLike] | None
) -> tuple[list[Codes], list[Cuts]]:
    """The arguments of a coder's `fit`, as kernels take them."""
    sequences = [_checked_codes(x, coder) for x in objects]
    for x in sequences:
        coder.check_input_shape(x.shape)
    if boundaries is None:
        return sequences, [None] * len(sequences)
    if len(boundaries) != len(sequences):
        raise ValueError(f"got boundaries for {len(boundaries)} of {len(sequences)} sequences")
    pairs = zip(boundaries, sequences, strict=True)
    return sequences, [cuts_at(boundary_positions(own, len(x)), len(x)) for own, x in pairs]


def cuts_at(boundaries: Indices | None, length: int) -> Cuts:
    """Boundary positions as the flags that kernels take."""
    if boundaries is None:
        return None
    cuts = np.zeros(length, np.uint8)
    cuts[boundaries] = 1
    return cuts


def _checked_codes(x: Codes, coder: object) -> Codes:
    codes = np.asarray(x)
    if codes.size and (codes.dtype.kind not in "iu" or codes.min() < 0 or codes.max() >= MAX_LENGTH):
        raise ValueError(
            f"{type(coder).__name__}.fit takes arrays of integer codes from 0 to {MAX_LENGTH - 1:,}; "
            "for other sequences, call cs.fit"
        )
    return packed(codes, np.int32)
