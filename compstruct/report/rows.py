"""Results as the rows of the CSV table that docs/formats.md describes."""

from collections.abc import Iterator, Sequence

from ..analysis.survey import Result
from .fields import Fields, result_fields
from .sensitivity import STATISTICS
from .spreadsheet import Cell, csv_line

Row = dict[tuple[int, str], Cell]
"""By level and name; what concerns no one level has level 0."""

_READING = ("source", "name", "format", "unit", "encoding")
_NUMBERS = ("score", "model_bits", "data_bits")


def result_rows(result: Result) -> Iterator[Row]:
    """One row, or one for each window."""
    fields = result_fields(result)
    reading = {name: fields[name] for name in _READING} | {"notes": "; ".join(fields["notes"]) or None}
    for own in fields.get("windows", [fields]):
        place = {name: own[name] for name in ("start", "stop", "size") if name in own}
        general = reading | place | {"method": fields["method"]} | {name: own[name] for name in _NUMBERS}
        yield _row(general, own["levels"], fields)


def table_lines(rows: Sequence[Row], *, header: bool = True) -> Iterator[str]:
    """A shorter input has fewer levels, and leaves the last columns empty."""
    columns = sorted(dict.fromkeys(key for row in rows for key in row), key=lambda key: key[0])
    if header and rows:
        yield ",".join(f"{name}_{level}" if level else name for level, name in columns)
    for row in rows:
        yield csv_line(map(row.get, columns))


def _row(general: Fields, levels: list[float], fields: Fields) -> Row:
    per_level = {"width": fields["level_widths"], "level": levels}
    if null := fields.get("null"):
        general |= {name: null[name] for name in ("surrogates", "k", "seed", "score_excess", "score_p_value")}
        per_level |= {"excess": null["excess"], "p_value": null["p_values"]}
    if spread := fields.get("sd"):
        general["score_sd"] = spread["score"]
    for varied, own in fields.get("robustness", {}).items():
        general |= {f"{varied}_{name}": own[name] for name in STATISTICS}
    row: Row = {(0, name): value for name, value in general.items()}
    for name, values in per_level.items():
        row |= {(level, name): value for level, value in enumerate(values, start=1)}
    return row
