"""The tables that `decompose`, `pairwise`, `curriculum` and `coders` print."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from .._util.checks import Floats
from .._util.units import plural
from ..analysis.curriculum import Curriculum, NextItem
from ..analysis.pairwise import Pairwise
from ..bench.compare_coders import Comparison, inputs_of, score_rows
from ..bench.predictions import Prediction
from ..core.coder import Coder
from ..core.objects import kind_of
from ..io.read import LITERAL
from ..io.records import ImageRecord, Input, Record
from .json import reading_fields
from .names import coder_name
from .results import Decomposition
from .text import Column, heading, table

_LONGEST_TITLE = 16  # of a coder's column
_ORDERS = {"given": "the given order", "exact": "the best of all orders", "greedy": "a greedy search's order"}
_FEW_OBJECTS = 20  # of each family, for testing a prediction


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


def comparison_lines(comparison: Comparison) -> Iterator[str]:
    """Each coder's summary, the definition's predictions, the scores, and the agreement on the ranking."""
    rows, titles = coder_labels(comparison)
    summaries, baselines = comparison.summaries.values(), comparison.baselines
    unit, blank = kind_of(inputs_of(comparison)[0].profile.tree.shape).unit, [""] * len(baselines)
    tested = [comparison.predictions.get(coder) for coder in comparison.trials]
    held = [own and f"{sum(p.holds for p in own)} of {len(own)}" for own in tested]
    yield from table(
        Column("coder", [*rows, *baselines], left=True),
        *[Column("predictions", held + blank)] * any(held),
        Column(f"{unit}s/s", [f"{float(f'{s.speed:.2g}'):,.0f}" for s in summaries] + blank),
        Column(f"bits/{unit}", [*(s.code_length for s in summaries), *baselines.values()], ".3f"),
        *(Column(name, [f"{s:.1%}" for s in own] + blank) for name, own in known_answers(comparison).items()),
        indent="",
    )
    yield from _prediction_lines(tested, titles)
    yield from _coder_table("score", score_rows(comparison), titles, ".4f")
    if len(rows) > 1 and len(inputs_of(comparison)) > 2:
        agreement = [[None if math.isnan(rho) else rho for rho in row] for row in comparison.agreement]
        yield from _coder_table("rank agreement", list(zip(rows, agreement, strict=True)), titles, ".2f")


def _prediction_lines(tested: list[tuple[Prediction, ...] | None], coders: list[str]) -> Iterator[str]:
    claims = max((own or () for own in tested), key=len)  # a shorter list is the start of this one
    if not claims:
        return
    for tree in dict.fromkeys(claim.tree for claim in claims):
        rows = [i for i, claim in enumerate(claims) if claim.tree == tree]
        title = f"prediction, on the {tree} tree" if tree else "prediction, with no options"
        yield ""
        yield from table(
            Column(title, [*(claims[i].name for i in rows), "(inputs of each family)"], left=True),
            Column("needs", [*(_bounds(claims[i]) for i in rows), ""]),
            *(_prediction_column(coder, own or (), rows) for coder, own in zip(coders, tested, strict=True)),
            indent="",
        )
    yield "* This prediction fails. Where one family should be ahead, the value is the chance that it is."
    if any(len(own or ()) < len(claims) for own in tested):
        yield "A dash was not tested: the coder refuses the generated objects, or would take too long."
    for coder, own in zip(coders, tested, strict=True):
        if own and own[0].sample < _FEW_OBJECTS:
            yield f"{coder} is slow, so it got only {own[0].sample} of each family: its values are rough."


def _bounds(claim: Prediction) -> str:
    if claim.least and claim.most > 1:
        return f"{claim.least:g} to {claim.most:g}"
    return f">= {claim.least:g}" if claim.least else f"<= {claim.most:g}"


def _prediction_column(coder: str, own: Sequence[Prediction], rows: list[int]) -> Column:
    """The values in these rows, and below them the size of the first one's sample."""
    cells = {i: f"{p.value:.3f}{' ' if p.holds else '*'}" for i, p in enumerate(own)}
    return Column(coder, [*map(cells.get, rows), f"{own[rows[0]].sample} " if rows[0] in cells else None])


def coder_labels(comparison: Comparison) -> tuple[list[str], list[str]]:
    """The coders as rows and as columns. Long names get a number, which stands for them in columns."""
    names = list(comparison.trials)
    if max(map(len, names)) <= _LONGEST_TITLE:
        return names, names
    numbers = [f"({n})" for n in range(1, len(names) + 1)]
    return list(map("{} {}".format, numbers, names)), numbers


def known_answers(comparison: Comparison) -> dict[str, list[float]]:
    """Each coder's share of false alarms and of planted scales found, if the inputs have known answers."""
    summaries = comparison.summaries.values()
    shares = {
        "false alarms": [s.false_alarms for s in summaries if s.false_alarms is not None],
        "planted scale found": [s.found for s in summaries if s.found is not None],
    }
    return {title: values for title, values in shares.items() if values}


def _coder_table(title: str, rows: Sequence[tuple[str, Any]], coders: list[str], spec: str) -> Iterator[str]:
    columns = (Column(coder, [row[i] for _, row in rows], spec) for i, coder in enumerate(coders))
    yield ""
    yield from table(Column(title, [name for name, _ in rows], left=True), *columns, indent="")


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
