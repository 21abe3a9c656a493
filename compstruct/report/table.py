"""Profiles and windows as small text tables, with a bar per row."""

from collections.abc import Iterator

from ..analysis.nulls import Significance
from ..analysis.tracks import Windows
from ..api.repeats import Spread
from ..core.profile import Profile

_BAR_CELLS = 40
_EIGHTHS = " ▏▎▍▌▋▊▉█"


def profile_table(
    profile: Profile, *, spread: Spread | None = None, significance: Significance | None = None, encoding: str
) -> str:
    """The score, the root's code length and the levels, with bars in characters that `encoding` has.

    A full bar is one bit per symbol or pixel, so that tables can be compared by eye, or the largest
    level where that is more.
    """
    tree, is_sequence = profile.tree, len(profile.tree.shape) == 1
    score = _number(profile.score, spread.score if spread else None, ".4f")
    model = _number(profile.model_bits, spread.model_bits if spread else None, ",.0f")
    data = _number(profile.data_bits, spread.data_bits if spread else None, ",.0f")
    method = f"   {profile.methods[-1]} method" if is_sequence else ""
    lines = [f"  score {score}   model {model} bits   data {data} bits{method}"]

    columns = [
        column("width", [f"{width:,.0f}" for width in tree.level_widths], 7),
        column("joins", [f"{joins:,}" for joins in tree.level_joins], 6),
    ]
    if set(profile.methods) != {"exact"}:
        columns.append(column("method", list(profile.methods)))
    if significance is not None:
        lines.append(_verdict(significance))
        columns.append(column("excess", [f"{excess:+.4f}" for excess in significance.excess]))
        columns.append(column("p", [f"{p:.3g}" for p in significance.p_values]))
    values = profile.levels.tolist()
    numbers = [_number(value, spread.levels[i] if spread else None, ".4f") for i, value in enumerate(values)]
    bars = map("{}  {}".format, numbers, _bars(values, encoding))
    columns.append([f"new bits per {'symbol' if is_sequence else 'pixel'}", *bars])
    return "\n".join([*lines, *table_rows(columns)])


def window_table(windows: Windows, *, encoding: str) -> Iterator[str]:
    """A row per window. A full bar is a score of one, or the largest where that is more."""
    scores = windows.score.tolist()
    return table_rows(
        [
            column("start", [f"{start:,}" for start in windows.starts.tolist()], 7),
            column("stop", [f"{stop:,}" for stop in windows.stops.tolist()], 7),
            ["score", *map("{:.4f}  {}".format, scores, _bars(scores, encoding))],
        ]
    )


def _verdict(tested: Significance) -> str:
    count = len(tested.null_scores)
    kept = f" with the same {tested.k}-mer counts" * (tested.k > 1)
    return (
        f"  against {count:,} shuffle{'s' * (count != 1)}{kept}, seed {tested.seed}: "
        f"excess {tested.score_excess:+.4f}, p = {tested.score_p_value:.3g}"
    )


def column(title: str, cells: list[str], least: int = 0) -> list[str]:
    width = max(least, len(title), *map(len, cells))
    return [cell.rjust(width) for cell in [title, *cells]]


def table_rows(columns: list[list[str]]) -> Iterator[str]:
    return ("  ".join(["", *row]).rstrip() for row in zip(*columns, strict=True))


def _number(mean: float, sd: float | None, spec: str) -> str:
    return f"{mean:{spec}}" if sd is None else f"{mean:{spec}} ± {sd:{spec}}"


def _bars(values: list[float], encoding: str) -> Iterator[str]:
    full = max(1.0, max(values))
    blocks = _EIGHTHS.encode(encoding, errors="replace").decode(encoding) == _EIGHTHS
    return (_bar(value / full, blocks=blocks) for value in values)


def _bar(share: float, *, blocks: bool) -> str:
    if not blocks:
        return "#" * round(share * _BAR_CELLS)
    whole, eighths = divmod(round(share * _BAR_CELLS * 8), 8)
    return _EIGHTHS[-1] * whole + _EIGHTHS[eighths]
