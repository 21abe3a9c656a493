"""A comparison of coders as text tables, and as the JSON objects that docs/formats.md describes."""

import math
from collections.abc import Iterator, Sequence

from ..analysis.compare_coders import CoderTrial, Comparison, inputs_of, score_rows
from ..core.objects import kind_of
from .json import FORMAT_VERSION, Fields, profile_fields

_LONGEST_COLUMN = 16


def trial_fields(trial: CoderTrial) -> Fields:
    own = ("seconds", "zlib_bits", "lzma_bits", "family", "noise", "planted_width", "found", "false_alarms")
    return {
        "format_version": FORMAT_VERSION,
        "coder": trial.coder,
        "source": trial.source,
        "size": trial.profile.size,
        **profile_fields(trial.profile),
        **{name: getattr(trial, name) for name in own},
        "settings": trial.settings,
    }


def comparison_lines(comparison: Comparison) -> Iterator[str]:
    coders, columns = headings(comparison)
    yield from _table(_summary_rows(comparison))
    yield ""
    scores = ([name, *(f"{score:.4f}" for score in row)] for name, row in score_rows(comparison))
    yield from _table([["score", *columns], *scores])
    if len(coders) > 1 and len(inputs_of(comparison)) > 2:
        yield ""
        pairs = zip(coders, comparison.agreement.tolist(), strict=True)
        rows = ([coder, *("-" if math.isnan(rho) else f"{rho:.2f}" for rho in row)] for coder, row in pairs)
        yield from _table([["rank agreement", *columns], *rows])


def headings(comparison: Comparison) -> tuple[list[str], list[str]]:
    """The coders as rows and as columns. Long names get a number, which stands for them in columns."""
    names = list(comparison.trials)
    if max(map(len, names)) <= _LONGEST_COLUMN:
        return names, names
    numbers = [f"({n})" for n in range(1, len(names) + 1)]
    return list(map("{} {}".format, numbers, names)), numbers


def _summary_rows(comparison: Comparison) -> list[list[str]]:
    unit = kind_of(inputs_of(comparison)[0].profile.tree.shape).unit
    summaries = dict(zip(headings(comparison)[0], comparison.summaries.values(), strict=True))
    rows = [["coder", f"{unit}s/s", f"bits/{unit}"]]
    rows += [
        [name, f"{float(f'{s.speed:.2g}'):,.0f}", f"{s.code_length:.3f}"] for name, s in summaries.items()
    ]
    for title, shares in known_answers(comparison).items():
        for row, cell in zip(rows, [title, *(f"{share:.1%}" for share in shares)], strict=True):
            row.append(cell)
    blank = [""] * (len(rows[0]) - 3)
    return rows + [[name, "", f"{bits:.3f}", *blank] for name, bits in comparison.baselines.items()]


def known_answers(comparison: Comparison) -> dict[str, list[float]]:
    """By title, the shares that these inputs can tell, with one for each coder."""
    summaries = comparison.summaries.values()
    shares = {
        "false alarms": [s.false_alarms for s in summaries if s.false_alarms is not None],
        "planted scale found": [s.found for s in summaries if s.found is not None],
    }
    return {title: values for title, values in shares.items() if values}


def _table(rows: Sequence[Sequence[str]]) -> Iterator[str]:
    first, *widths = (max(map(len, column)) for column in zip(*rows, strict=True))
    for name, *cells in rows:
        yield "  ".join([name.ljust(first), *map(str.rjust, cells, widths)]).rstrip()
