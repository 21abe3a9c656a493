"""The tables of a comparison of coders: the summary as text, CSV or Markdown, and the details below it."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from typing import Any, Literal

from ..bench.comparison import CoderSummary, Comparison, inputs_of, score_rows
from ..bench.predictions import Prediction
from ..core.objects import kind_of
from .csv import csv_line
from .text import Column, table

_LONGEST_TITLE = 16  # of a coder's column
_FEW_OBJECTS = 20  # of each family, for testing a prediction


def summary_table(comparison: Comparison, format: Literal["text", "csv", "markdown"] = "text") -> str:
    """A row for each coder: `check_coder`'s verdict, the predictions met, its code length and its speed.

    With several seeds, each mean is followed by its 95% interval, if that is more than one value.
    """
    if format == "csv":
        rows = [_csv_row(coder, summary) for coder, summary in comparison.summaries.items()]
        rows += [
            {"coder": name, "passes_check": 0, "failure": why} for name, why in comparison.errors.items()
        ]
        titles = list(dict.fromkeys(title for row in rows for title in row))
        return "\n".join([",".join(titles), *(csv_line(map(row.get, titles)) for row in rows)])
    if format not in ("text", "markdown"):
        raise ValueError(f"unknown format {format!r}; choose among text, csv, markdown")
    columns = _summary_columns(comparison)
    if format == "text":
        names = Column("coder", coder_labels(comparison)[0], left=True)
        return "\n".join(
            [*table(names, *map(Column, columns, columns.values()), indent=""), *_remarks(comparison)]
        )
    cells = zip(map(_literal, comparison.trials), *columns.values(), strict=True)
    lines = [
        f"| {' | '.join(row)} |" for row in (["coder", *columns], ["---", *["--:"] * len(columns)], *cells)
    ]
    return "\n\n".join(["\n".join(lines), *map(_literal, _remarks(comparison))])


def comparison_lines(comparison: Comparison) -> Iterator[str]:
    """The summary, and for the first seed the predictions, the scores, and the agreement on the ranking."""
    rows, titles = coder_labels(comparison)
    yield from summary_table(comparison).split("\n")
    yield from _prediction_lines([comparison.predictions.get(coder) for coder in comparison.trials], titles)
    yield from _coder_table("score", score_rows(comparison), titles, ".4f")
    if len(rows) > 1 and len(inputs_of(comparison)) > 2:
        agreement = [[None if math.isnan(rho) else rho for rho in row] for row in comparison.agreement]
        yield from _coder_table("rank agreement", list(zip(rows, agreement, strict=True)), titles, ".2f")


def _summary_columns(comparison: Comparison) -> dict[str, list[str]]:
    """Those that hold anything."""
    summaries, unit = comparison.summaries.values(), kind_of(inputs_of(comparison)[0].profile.tree.shape).unit
    shown = {
        "predictions": ("predictions_met", ".3g"),
        f"bits/{unit}": ("code_length", ".3f"),
        "zlib": ("zlib", ".3f"),
        "lzma": ("lzma", ".3f"),
        f"{unit}s/s": ("speed", ",.0f"),
        "false alarms": ("false_alarms", ".1%"),
        "planted scale found": ("found", ".1%"),
    }
    columns = {"check_coder": ["FAILS" if summary.failure else "passes" for summary in summaries]}
    columns |= {title: [_cell(summary, *how) for summary in summaries] for title, how in shown.items()}
    return {title: cells for title, cells in columns.items() if set(cells) != {"-"}}


def _cell(summary: CoderSummary, name: str, spec: str) -> str:
    if (mean := getattr(summary, name)) is None:
        return "-"
    values = [mean, *summary.intervals.get(name, (mean, mean))]
    shown, low, high = (format(float(f"{v:.2g}") if name == "speed" else v, spec) for v in values)
    out_of = f" of {summary.predictions_tested}" * (name == "predictions_met")
    return shown + out_of + f" ({low} to {high})" * (low != high and name not in ("zlib", "lzma"))


def _remarks(comparison: Comparison) -> Iterator[str]:
    """What makes a coder's other figures untrustworthy."""
    for coder, error in comparison.errors.items():
        yield f"{coder} has no row, since it raised {error}"
    for coder, summary in comparison.summaries.items():
        if summary.failure:
            yield f"{coder} fails check_coder: {summary.failure}"
        noise = [p for p in comparison.predictions.get(coder, ()) if p.name.startswith("score of noise")]
        if noise and noise[0].value > noise[0].most:
            yield f"{coder} gives noise {noise[0].value:.0%} of the score that it gives real structure."


def _csv_row(coder: str, summary: CoderSummary) -> dict[str, Any]:
    row = {"coder": coder, "passes_check": int(summary.failure is None), **asdict(summary)}
    for name, (low, high) in row.pop("intervals").items():
        row |= {f"{name}_low": low, f"{name}_high": high}
    return row


def _literal(text: str) -> str:
    """A user's text, so that Markdown shows it as it is."""
    return re.sub(r"[\\`*_|<>\[\]$&~#]", r"\\\g<0>", " ".join(text.split()))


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
