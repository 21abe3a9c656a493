"""Curricula, choices and pairwise matrices, for people and as JSON."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from ..analysis.curriculum import Curriculum, NextItem
from ..analysis.pairwise import Pairwise
from ..core.coder import Coder
from ..io.read import LITERAL
from ..io.records import ImageRecord, Input
from .json import Fields, input_fields, reading_fields
from .text import column, table_rows

_METHODS = {
    "given": "the given order",
    "exact": "the best of all orders",
    "greedy": "a greedy search's order",
}


def curriculum_fields(found: Curriculum, records: list[Input], coder: Coder[Any]) -> Iterator[Fields]:
    for turn, (item, bits) in enumerate(zip(found.order.tolist(), found.bits.tolist(), strict=True)):
        own = {"index": item, "turn": turn, "bits": bits, "total": found.total, "order": found.method}
        yield input_fields(records[item], own, coder)


def curriculum_lines(found: Curriculum, records: list[Input]) -> Iterator[str]:
    yield f"{len(records):,} items in {_METHODS[found.method]}: {found.total:,.1f} new bits in all"
    yield from _item_rows("turn", [records[item] for item in found.order], found.bits.tolist())


def choice_fields(found: NextItem, candidates: list[Input], coder: Coder[Any]) -> Iterator[Fields]:
    for rank, item in enumerate(_ranking(found)):
        yield input_fields(candidates[item], {"index": item, "rank": rank, "bits": found.bits[item]}, coder)


def choice_lines(found: NextItem, candidates: list[Input]) -> Iterator[str]:
    ranking = _ranking(found)
    yield f"next: {candidates[found.index].label}" if found.bits.any() else "no candidate adds any structure"
    yield from _item_rows("rank", [candidates[item] for item in ranking], found.bits[ranking].tolist())


def pairwise_fields(
    found: Pairwise, records: list[Input], coder: Coder[Any], *, separate: bool
) -> Iterator[Fields]:
    for i, record in enumerate(records):
        rows = {"join_bits": found.join_bits[i].tolist(), "shared_bits": found.shared_bits[i].tolist()}
        yield input_fields(record, {"index": i, "separate": separate, **rows}, coder)


def pairwise_lines(found: Pairwise, records: list[Input]) -> Iterator[str]:
    numbers = [str(i + 1) for i in range(len(records))]
    yield from table_rows([column("item", numbers), *_descriptions(records)])
    for title, matrix in ("new bits", found.join_bits), ("shared bits", found.shared_bits):
        yield ""
        yield f"{title}, of the row's item followed by the column's"
        cells = [
            column(j, [f"{bits:,.0f}" for bits in own], 6) for j, own in zip(numbers, matrix.T, strict=True)
        ]
        yield from table_rows([column("item", numbers), *cells])


def _ranking(found: NextItem) -> list[int]:
    ranking: list[int] = np.argsort(-found.bits, kind="stable").tolist()
    return ranking


def _item_rows(place: str, records: list[Input], bits: list[float]) -> Iterator[str]:
    places = column(place, [str(i + 1) for i in range(len(records))])
    return table_rows([places, column("new bits", [f"{own:,.1f}" for own in bits]), *_descriptions(records)])


def _descriptions(records: list[Input]) -> list[list[str]]:
    unit = "pixels" if isinstance(records[0], ImageRecord) else "symbols"
    return [
        column(unit, [f"{reading_fields(x)['size']:,}" for x in records]),
        ["input", *map(_name, records)],
    ]


def _name(record: Input) -> str:
    """Literals all have one label, so they show their start."""
    if isinstance(record, ImageRecord) or record.source != LITERAL:
        return record.label
    return f"{record.label} {record.sequence[:24]!r}"
