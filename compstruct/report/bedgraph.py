"""Windows as a bedGraph track: intervals that are 0-based and half-open, and never overlap."""

import re
from collections.abc import Iterator

from ..analysis.survey import TrackResult

Interval = tuple[str, str, str, str]


def chromosome(track: TrackResult) -> str:
    """The record's name, as one word that no reader takes for a comment or a header line."""
    return re.sub(r"\s|^(?=#|track|browser)", "_", track.record.name)


def intervals(track: TrackResult) -> Iterator[Interval]:
    """Where windows overlap, each position takes the score of the one whose middle is nearest."""
    found, name = track.windows, chromosome(track)
    starts, stops = found.starts.copy(), found.stops.copy()
    if track.step < found.tree.shape[0]:
        starts[1:] = stops[:-1] = (starts[1:] + stops[:-1]) // 2
    for start, stop, score in zip(starts.tolist(), stops.tolist(), found.score.tolist(), strict=True):
        yield name, str(start), str(stop), f"{score:.6g}"
