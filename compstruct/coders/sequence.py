"""What the coders of sequences check before their kernels, which trust their input."""

from collections.abc import Sequence
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .._util.checks import Codes, Indices, boundary_positions, packed

Cuts: TypeAlias = NDArray[np.uint8] | None
"""Per symbol: whether a boundary stands before it."""

MAX_LENGTH = 2**24


def checked_codes(x: Codes, coder: object) -> Codes:
    codes = np.asarray(x)
    if codes.size and (codes.dtype.kind not in "iu" or codes.min() < 0 or codes.max() >= MAX_LENGTH):
        raise ValueError(
            f"{type(coder).__name__}.fit takes arrays of integer codes from 0 to {MAX_LENGTH - 1:,}; "
            "for other sequences, call cs.fit"
        )
    return packed(codes, np.int32)


def check_sequence_shape(shape: tuple[int, ...], coder: object) -> None:
    name = type(coder).__name__
    if len(shape) != 1:
        raise ValueError(f"{name} takes sequences, not objects of shape {shape}")
    if shape[0] == 0:
        raise ValueError(f"{name} cannot fit an empty sequence")
    if shape[0] > MAX_LENGTH:
        raise ValueError(
            f"too long to measure: got {shape[0]:,} symbols, and {name} takes up to {MAX_LENGTH:,}; "
            "measure windows or an excerpt"
        )


def cuts_at(boundaries: Indices | None, length: int) -> Cuts:
    if boundaries is None:
        return None
    cuts = np.zeros(length, np.uint8)
    cuts[boundaries] = 1
    return cuts


def cuts_of_each(boundaries: Sequence[ArrayLike] | None, sequences: Sequence[Codes]) -> list[Cuts]:
    if boundaries is None:
        return [None] * len(sequences)
    if len(boundaries) != len(sequences):
        raise ValueError(f"got boundaries for {len(boundaries)} of {len(sequences)} sequences")
    return [
        cuts_at(boundary_positions(own, len(x)), len(x)) for own, x in zip(boundaries, sequences, strict=True)
    ]
