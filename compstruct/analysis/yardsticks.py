"""What coders are held against: general-purpose compressors, and each other's rankings."""

import zlib
from typing import NamedTuple

import numpy as np

from ..core.arrays import Codes, Floats, frozen


class Compressed(NamedTuple):
    zlib_bits: int
    lzma_bits: int


def compressed_bits(codes: Codes) -> Compressed:
    """Of the codes in the fewest whole bytes each, as raw streams, since headers would swamp short inputs."""
    import lzma  # some builds of Python lack it, and nothing else here needs it

    data = codes.astype(np.min_scalar_type(int(codes.max())).newbyteorder("<")).tobytes()
    options = {"id": lzma.FILTER_LZMA2, "preset": 9, "dict_size": max(4096, len(data))}
    return Compressed(
        8 * len(zlib.compress(data, 9, wbits=-15)),
        8 * len(lzma.compress(data, lzma.FORMAT_RAW, filters=[options])),
    )


def rank_agreement(scores: Floats) -> Floats:
    """Spearman's correlation between rows. NaN for a row of equal scores, or under three columns."""
    ranks = np.array([_ranks(row) for row in scores])
    ranks -= ranks.mean(axis=1, keepdims=True)
    products = ranks @ ranks.T
    scale = np.sqrt(np.outer(products.diagonal(), products.diagonal()))
    defined = (scale > 0) & (scores.shape[1] >= 3)
    agreement: Floats = np.divide(products, scale, out=np.full_like(products, np.nan), where=defined)
    return frozen(agreement)


def _ranks(values: Floats) -> Floats:
    """Equal values share the mean of their ranks."""
    _, group, counts = np.unique(values, return_inverse=True, return_counts=True)
    ranks: Floats = (np.cumsum(counts) - (counts - 1) / 2)[group]
    return ranks
