"""Offsets of the cuts. The object is rotated under a tree that stays put, so every join keeps its size."""

import numpy as np

from ..core.arrays import Codes
from ..core.checks import is_listing, whole_number
from ..core.symbols import number_symbols


def checked_offsets(offsets: object) -> tuple[int, ...]:
    if not is_listing(offsets):
        raise TypeError(f"offsets must be a list of whole numbers, such as [0, 1, 2, 3], not {offsets!r}")
    numbers = tuple(whole_number("an offset", offset, least=0) for offset in offsets)
    if not numbers or len(set(numbers)) < len(numbers):
        raise ValueError("offsets must hold one number or more, and none twice")
    return numbers


def rotated(stack: Codes, offset: int) -> Codes:
    """Each object, starting at `offset` and wrapping around; an image on both axes."""
    if stack.ndim == 2:  # a coder sees symbols numbered by their first appearance
        return number_symbols(np.roll(stack, -(offset % stack.shape[1]), axis=1))
    return np.roll(stack, [-(offset % side) for side in stack.shape[1:3]], axis=(1, 2))
