"""The tables that `decompose`, `pairwise` and `curriculum` print."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from .._util.checks import Floats
from .._util.units import plural
from ..analysis.curriculum import Curriculum, NextItem
from ..analysis.pairwise import Pairwise
from ..core.coder import Coder
from ..io.read import LITERAL
from ..io.records import ImageRecord, Input, Record
from .json import reading_fields
from .names import coder_name
from .results import Decomposition
from .text import Column, heading, table

_ORDERS = {"given": "the given order", "exact": "the best of all orders", "greedy": "a greedy search's order"}


def decomposition_lines(found: Decomposition, top: int) -> Iterator[str]:
    """The totals, and the `top` joins by their bits."""
    profile, total = found.profile, found.profile.bits.sum()
    yield heading(found.record)
    yield (
        f"  maximal tree at grain {found.grain:,}: {total:,.1f} bits in {np.count_nonzero(profile.bits):,} "
        f"of {len(profile.bits):,} joins"
    )
    yield (
        f"  balanced tree {found.balanced.bits.sum():,.1f} bits   model {profile.model_bits:,.1f} bits   "
        f"coder {coder_name(profile.coder)}"
    )
    joins = [profile.joins[i] for i in np.argsort(-profile.bits, kind="stable")[:top] if profile.bits[i]]
    if joins:
        yield from table(
            Column("start", [join.span[0] for join in joins], ",", 7),
            Column("cut", [join.parts[1][0] for join in joins], ",", 7),
            Column("stop", [join.span[1] for join in joins], ",", 7),
            Column("new bits", [join.bits for join in joins], ",.1f"),
            Column("share", [join.bits / total for join in joins], ".1%"),
        )


def pairwise_lines(found: Pairwise, records: list[Input], coder: Coder[Any]) -> Iterator[str]:
    yield f"{plural(len(records), 'item')}   coder {coder_name(coder)}"
    items = Column("item", range(1, len(records) + 1))
    yield from table(items, *_input_columns(records))
    for title, matrix in ("new bits", found.join_bits), ("shared bits", found.shared_bits):
        yield from ("", f"{title}, of the row's item followed by the column's")
        yield from table(
            items, *(Column(str(j), bits, ",.0f", 6) for j, bits in enumerate(matrix.T, start=1))
        )


def curriculum_lines(found: Curriculum, records: list[Input], coder: Coder[Any]) -> Iterator[str]:
    items = f"{len(found.order):,} of " * (len(found.order) < len(records)) + plural(len(records), "item")
    total = f"{found.total:,.1f} new bits in all"
    yield f"{items} in {_ORDERS[found.method]}: {total}   coder {coder_name(coder)}"
    yield from _ranked_table("turn", [records[item] for item in found.order], found.bits, found.copy_shares)


def choice_lines(found: NextItem, candidates: list[Input], coder: Coder[Any]) -> Iterator[str]:
    order = found.ranking
    shares = None if found.copy_shares is None else found.copy_shares[order]
    copies = 0 if shares is None else int(np.count_nonzero(shares > found.max_copy))
    if copies == len(order):
        verdict = "every candidate is a copy; --max-copy 1 ranks them by their bits"
    elif found.bits[found.index]:
        passed = f" ({copies:,} passed over as copied)" if copies else ""
        verdict = f"next: {candidates[found.index].label}{passed}"
    else:
        verdict = "no candidate adds any structure" + ", but for copies" * bool(found.bits.any())
    yield verdict
    yield f"  coder {coder_name(coder)}"
    yield from _ranked_table("rank", [candidates[item] for item in order], found.bits[order], shares)


def _ranked_table(
    title: str, records: list[Input], bits: Floats, copy_shares: Floats | None
) -> Iterator[str]:
    places = Column(title, range(1, len(records) + 1))
    copied = [] if copy_shares is None else [Column("copied", copy_shares, ".0%")]
    return table(places, Column("new bits", bits, ",.1f"), *copied, *_input_columns(records))


def _input_columns(records: list[Input]) -> list[Column]:
    """Texts from the command line all have one label, so they also show their start."""
    unit = "pixels" if isinstance(records[0], ImageRecord) else "symbols"
    names = [
        f"{x.label} {x.sequence[:24]!r}" if isinstance(x, Record) and x.source == LITERAL else x.label
        for x in records
    ]
    return [
        Column(unit, [reading_fields(x)["size"] for x in records], ","),
        Column("input", names, left=True),
    ]
