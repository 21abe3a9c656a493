"""What `compstruct measure` tells people about one input."""

from collections.abc import Iterator

from ..analysis.survey import ImageResult, Result, SequenceResult, TrackResult
from ..io.records import Record
from .explanation import explanation_lines
from .sensitivity import robustness_lines
from .table import profile_table, window_table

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
