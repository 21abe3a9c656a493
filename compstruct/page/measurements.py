"""The page of `measure --report`."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from ..core.objects import IMAGE, as_object
from ..core.profile import Profile
from ..io.records import Failure, Record
from ..jobs.measure import Measurement, Result, Track
from ..jobs.pages import MOST_SECTIONS, PageDetails
from ..report.figures.style import rounded
from ..report.json import robustness_fields
from ..report.names import coder_label, coder_name
from ..report.text import coverage, heading, heading_lines, unit_of
from . import drawings
from .data import Text
from .drawings import Drawn
from .files import write_page
from .sections import Heading, Section, image_section, sequence_section, track_section

_MOST_ROWS = 2000


class _Row(NamedTuple):
    """One input in the table at the top of the page."""

    label: str
    size: int
    unit: str
    coder: str
    score: float
    model_bits: float


class MeasurementPage:
    """Collects results as they come. All get a row, and the first few are kept whole to be drawn."""

    def __init__(self) -> None:
        self.drawn: list[Result] = []
        self._count = 0
        self._rows: list[_Row] = []
        self._failures: list[Failure] = []

    def add(self, result: Result | Failure) -> None:
        if isinstance(result, Failure):
            self._failures.append(result)
            return
        self._count += 1
        if len(self._rows) < _MOST_ROWS:
            self._rows.append(_row(result))
        if len(self.drawn) < MOST_SECTIONS:
            self.drawn.append(result)

    def write(self, path: Path, details: Sequence[PageDetails]) -> None:
        """`details` has one entry for each of `drawn`."""
        total = sum(row.size for row in self._rows[:MOST_SECTIONS])
        write_page(
            path,
            "measurements.html",
            title=self._rows[0].label if self._count == 1 else f"{self._count:,} inputs",
            count=self._count,
            rows=self._rows,
            summary=_ranking(self._rows),
            failures=self._failures,
            overlays=_overlays(self.drawn),
            sections=[
                _section(result, details[n], n, self._rows[n].size / total)
                for n, result in enumerate(self.drawn)
            ],
        )


def _row(result: Result) -> _Row:
    label, unit = (
        result.record.label,
        unit_of(result.record) if isinstance(result.record, Record) else IMAGE.unit,
    )
    if isinstance(result, Track):
        found = result.windows
        means = (float(column.mean()) for column in (found.score, found.model_bits))
        return _Row(label, len(result.record.sequence), unit, coder_name(result.coder), *means)
    profile = result.profile
    return _Row(label, profile.size, unit, coder_name(result.coder), profile.score, profile.model_bits)


def _ranking(rows: list[_Row]) -> str | None:
    """The highest and the lowest score, if the inputs have one unit and one coder, and so can be compared."""
    if len({(row.unit, row.coder) for row in rows}) > 1:
        return None
    scores = [(row.score, row.label) for row in rows]
    (low, lowest), (high, highest) = min(scores), max(scores)
    if low == high:
        return f"All score {high:.4f}."
    return f"The highest score is {high:.4f}, for {highest}. The lowest is {low:.4f}, for {lowest}."


def _overlays(results: list[Result]) -> list[Drawn]:
    """A figure for each kind of result that one coder gave several of."""
    tracks = [(own.record.label, own.windows) for own in results if isinstance(own, Track)]
    drawn = [drawings.track(tracks, pointable=False)] if len(tracks) > 1 else []
    groups: dict[tuple[str, str], list[tuple[str, Profile]]] = {}
    for own in results:
        if isinstance(own, Measurement):
            groups.setdefault((own.kind.name, coder_name(own.coder)), []).append(
                (own.record.label, own.profile)
            )
    drawn += [drawings.levels(alike) for alike in groups.values() if len(alike) > 1]
    return drawn


def _section(result: Result, details: PageDetails, number: int, share: float) -> Section:
    record = result.record
    if isinstance(result, Track):
        notes = [heading(result.record).removeprefix(f"{record.label}: "), coverage(result)]
    else:
        notes = [line.removeprefix(f"{record.label}:").strip() for line in heading_lines(result)]
        notes += _spreads(result)
    head = Heading(record.label, notes, coder_label(result.coder), result.settings)
    if not isinstance(record, Record):
        assert isinstance(result, Measurement), "an image has no windows"
        return image_section(head, result.x, result.profile, details, result.intensities)

    text = Text(as_object(record.sequence), unit_of(record), record)
    if isinstance(result, Track):
        return track_section(head, text, result.windows, share=share)
    return sequence_section(head, text, result.profile, details, share=share, number=number)


def _spreads(result: Measurement) -> list[str]:
    notes = [] if result.spread is None else [f"score {rounded(result.profile.score, result.spread.score)}"]
    if result.robustness is not None:
        for name, spread in robustness_fields(result.robustness).items():
            notes.append(f"score over {name}: {rounded(spread['mean'], spread['sd'])}")
    return notes
