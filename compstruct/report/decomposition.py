"""A maximal tree, for people and as JSON."""

from collections.abc import Iterator

import numpy as np

from ..jobs.measure import Decomposition
from .json import Fields, input_fields
from .text import column, heading, table_rows


def decomposition_fields(found: Decomposition) -> Fields:
    profile = found.profile
    own = {
        "grain": found.grain,
        "total": float(profile.bits.sum()),
        "balanced_total": float(found.balanced.bits.sum()),
        "model_bits": profile.model_bits,
        "data_bits": profile.data_bits,
        "cuts": profile.tree.to_cuts(),
        "joins": [{"span": join.span, "parts": join.parts, "bits": join.bits} for join in profile.joins],
    }
    return input_fields(found.record, own, found.coder)


def decomposition_lines(found: Decomposition, top: int) -> Iterator[str]:
    """The totals, and the `top` joins by their bits."""
    profile, total = found.profile, found.profile.bits.sum()
    yield heading(found.record)
    yield (
        f"  maximal tree at grain {found.grain:,}: {total:,.1f} bits in {np.count_nonzero(profile.bits):,} "
        f"of {len(profile.bits):,} joins"
    )
    yield f"  balanced tree {found.balanced.bits.sum():,.1f} bits   model {profile.model_bits:,.1f} bits"
    joins = [profile.joins[i] for i in np.argsort(-profile.bits, kind="stable")[:top] if profile.bits[i]]
    if joins:
        yield from table_rows(
            [
                column("start", [f"{join.span[0]:,}" for join in joins], 7),
                column("cut", [f"{join.parts[1][0]:,}" for join in joins], 7),
                column("stop", [f"{join.span[1]:,}" for join in joins], 7),
                column("new bits", [f"{join.bits:,.1f}" for join in joins]),
                column("share", [f"{join.bits / total:.1%}" for join in joins]),
            ]
        )
