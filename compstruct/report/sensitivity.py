"""The spread of one score, as JSON fields and as a table."""

from collections.abc import Iterator, Mapping
from statistics import fmean, stdev
from textwrap import wrap
from typing import Any

from ..analysis.sensitivity import Robustness
from .table import column, table_rows

STATISTICS = ("mean", "sd", "min", "max")

_WIDTH = 100


def robustness_fields(found: Robustness) -> dict[str, dict[str, Any]]:
    """By what was varied; the seeds are left out where there are none."""
    varied: dict[str, Mapping[Any, float]] = {
        "coders": found.coders,
        "offsets": found.offsets,
        "seeds": found.seeds,
    }
    return {name: _spread(scores) for name, scores in varied.items() if scores}


def robustness_lines(found: Robustness) -> Iterator[str]:
    spreads = robustness_fields(found)
    columns = [column("score over", list(spreads))]
    for name in STATISTICS:
        values = [spread[name] for spread in spreads.values()]
        columns.append(column(name, ["-" if value is None else f"{value:.4f}" for value in values]))
    yield ""
    yield from table_rows(columns)
    for name, spread in spreads.items():
        # Joined by a NUL while wrapping, which keeps each label beside its score.
        cells = "; ".join(map("{}:\0{:.4f}".format, spread["values"], spread["scores"]))
        for line in wrap(cells, _WIDTH, initial_indent=f"  {name:<9}", subsequent_indent=" " * 11):
            yield line.replace("\0", " ")


def _spread(by_value: Mapping[Any, float]) -> dict[str, Any]:
    scores = list(by_value.values())
    return {
        "values": list(by_value),
        "scores": scores,
        "mean": fmean(scores),
        "sd": stdev(scores) if len(scores) > 1 else None,
        "min": min(scores),
        "max": max(scores),
    }
