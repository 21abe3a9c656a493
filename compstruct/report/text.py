"""Measurements as tables for a terminal."""

from collections.abc import Iterator, Mapping, Sequence
from statistics import fmean, stdev
from textwrap import wrap
from typing import Any

from ..analysis.robustness import Robustness, Spread
from ..analysis.significance import Significance
from ..analysis.windows import Windows
from ..core.profile import Profile
from ..io.records import Record
from ..jobs.details import SHOWN_SYMBOLS, Excerpt, JoinHighlight, RuleHighlight
from ..jobs.measure import ImageResult, Result, SequenceResult, TrackResult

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


_WIDTH = 72  # characters of a rule's text
_POSITIONS = 4


def explanation_lines(joins: Sequence[JoinHighlight]) -> Iterator[str]:
    if not joins:
        yield "  No join adds structure, so there is nothing to explain."
    for join in joins:
        parts = " + ".join(f"{start:,}:{stop:,}" for start, stop in join.parts)
        counts = ", ".join(f"{count:,} {status}" for status, count in join.counts.items())
        yield ""
        yield f"  join {parts}   {join.bits:,.1f} bits, {join.share:.1%} of the score   rules: {counts}"
        for rule in join.rules:
            yield from _rule_lines(rule)


def _rule_lines(rule: RuleHighlight) -> Iterator[str]:
    places = " ".join(f"{position:,}" for position in rule.positions[:_POSITIONS])
    more = " ..." * (rule.uses > _POSITIONS)
    yield f"    {rule.status:<8} {rule.bits:>7,.1f} bits  {_shown(rule.text)}"
    if rule.source_text is not None and rule.source_text != rule.text:
        yield f"{'from':>25}  {_shown(rule.source_text)}"
    yield f"{'':25}  {rule.length:,} symbols, {rule.uses:,} uses at {places}{more}"


def _shown(text: Excerpt) -> str:
    """A long text loses its middle, since rules that build on one another start alike."""
    shown = _tokens(text) if isinstance(text, list) else repr(text)
    if len(shown) <= _WIDTH:
        return shown
    if len(text) == SHOWN_SYMBOLS:  # its true end may be gone already
        return f"{shown[: _WIDTH - 4]} ..."
    half = (_WIDTH - 5) // 2
    return f"{shown[:half]} ... {shown[-half:]}"


def _tokens(tokens: list[object]) -> str:
    words = list(map(str, tokens))
    return (" " if all(word.split() == [word] for word in words) else " | ").join(words)


STATISTICS = ("mean", "sd", "min", "max")

_ROBUSTNESS_WIDTH = 100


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
        for line in wrap(cells, _ROBUSTNESS_WIDTH, initial_indent=f"  {name:<9}", subsequent_indent=" " * 11):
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


_UNITS = {"char": "character", "bin": "binned value"}
_FORMATS = {"fasta": "FASTA", "table": "table", "numbers": "numbers", "npy": "a NumPy array"}


def result_lines(result: Result, *, encoding: str) -> Iterator[str]:
    """A heading and tables, with bars in characters that `encoding` has."""
    if isinstance(result, ImageResult):
        yield from image_heading(result)
        yield from profile_table(result.profile, spread=result.spread, encoding=encoding).splitlines()
    elif isinstance(result, TrackResult):
        yield heading(result.record)
        yield f"  {coverage(result)}"
        yield from window_table(result.windows, encoding=encoding)
        return
    else:
        yield heading(result.record)
        yield from _sequence_lines(result, encoding)
    if result.robustness is not None:
        yield from robustness_lines(result.robustness)


def heading(record: Record) -> str:
    """What was measured, and how it was read."""
    how = " ".join(filter(None, [record.encoding, _FORMATS.get(record.format)]))
    size = _symbols(len(record.sequence), record)
    return ", ".join([f"{record.label}: {size}", *([f"read as {how}"] if how else []), *record.notes])


def coverage(track: TrackResult) -> str:
    """The windows, their method, and what they leave out."""
    found, width = track.windows, track.windows.tree.shape[0]
    between = (len(found) - 1) * max(0, track.step - width)
    return (
        f"{len(found):,} window{'s' * (len(found) != 1)} of {width:,} every {track.step:,}, "
        f"{found.methods[-1]} method; in no window: {_symbols(track.trailing, track.record)} at the end"
        + f" and {between:,} between windows"
        * (between > 0)
    )


def _sequence_lines(result: SequenceResult, encoding: str) -> Iterator[str]:
    yield from profile_table(result.profile, significance=result.significance, encoding=encoding).splitlines()
    if result.highlights is not None:
        yield from explanation_lines(result.highlights)


def image_heading(result: ImageResult) -> list[str]:
    source, image = result.record
    height, width, _ = image.pixels.shape
    resized = "not resized" if width == image.width else f"shrunk to {width}×{height}"
    seeds = f"mean ± sd of {len(result.seeds)} seeds" if result.spread else f"seed {result.seeds[0]}"
    coder = result.settings["coder"]
    if "class" in coder:
        how = f"RGB, under {coder['class']}" + f"; {seeds}" * bool(result.spread)
    else:
        how = f"RGB with {coder['intensities']} intensities a channel; {seeds}"
    return [
        ", ".join([f"{source}: {image.width}×{image.height} {image.format}", *image.notes]),
        f"  {resized}, {how}",
    ]


def _symbols(count: int, record: Record) -> str:
    return f"{count:,} {_UNITS.get(record.unit, record.unit)}{'s' * (count != 1)}"
