"""How `measure` prints its results as they come: as text, as CSV, or as a bedGraph."""

import sys
from collections.abc import Iterable, Iterator
from itertools import islice

from ..io.records import Failure
from ..report.csv import Row, csv_lines, intervals, region, result_rows, track_line
from ..report.results import Result, Track
from ..report.text import coverage, heading, result_lines
from .output import encoding_of, note, say, say_tabbed


def print_text(results: Iterable[Result]) -> None:
    for n, result in enumerate(results):
        say(*[""] * bool(n), *result_lines(result, encoding=encoding_of(sys.stdout)))


def print_csv(results: Iterable[Result]) -> None:
    """Rows wait for the last input, since the longest sets the columns."""
    rows: list[Row] = []
    try:
        for result in results:
            rows += result_rows(result)
    finally:  # after Ctrl-C too
        say(*csv_lines(rows))


def print_windows_csv(tracks: Iterable[Track]) -> None:
    """All windows have the same columns, so their rows need not wait."""
    header = True
    for track in tracks:
        note(f"{track.record.label}: {coverage(track)}")
        rows = result_rows(track)
        while block := list(islice(rows, 1024)):
            say(*csv_lines(block, header=header))
            header = False


def print_bedgraph(tracks: Iterable[Track], name: str | None) -> None:
    for n, track in enumerate(tracks):
        if name is not None and n == 0:
            say(track_line(name))
        note(f"{heading(track.record)}; {coverage(track)}")
        say_tabbed(intervals(track))


def without_overlaps(results: Iterable[Result | Failure]) -> Iterator[Result | Failure]:
    """A bedGraph gives a position one value, so a track that overlaps an earlier one becomes a Failure."""
    covered: dict[str, list[range]] = {}
    for result in results:
        if isinstance(result, Track):
            name, own = region(result.record)
            if any(own.start < other.stop and other.start < own.stop for other in covered.get(name, ())):
                reason = f"the track already has a chromosome {name}; rename one, or measure them apart"
                yield Failure(result.record.label, reason)
                continue
            covered.setdefault(name, []).append(own)
        yield result
