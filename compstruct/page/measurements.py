"""The page of `measure --report`."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from ..core.objects import IMAGE, as_object
from ..core.profile import Profile
from ..io.records import Failure, Record
from ..report.figures.style import rounded
from ..report.json import robustness_fields
from ..report.names import coder_label, coder_name
from ..report.results import Measurement, Result, Track
from ..report.text import coverage, heading, heading_lines, unit_of
from . import drawings
from .details import MOST_SECTIONS, PageDetails, bits_by_seed, page_details
from .drawings import Drawn
from .files import check_page, write_page
from .sections import Heading, Section, image_section, sequence_section, track_section
from .source import Source
from .summary import Verdict, apart, verdict

_MOST_ROWS = 2000


class _Row(NamedTuple):
    """One input in the table at the top of the page."""

    label: str
    size: int
    unit: str
    coder: str
    score: float
    model_bits: float
    verdict: Verdict | None = None
    """Against the shuffles that the user asked for."""


class MeasurementPage:
    """Collects results as they come. All get a row, and the first few are kept whole to be drawn."""

    def __init__(self, path: Path, sources: Iterable[str]) -> None:
        check_page(path, sources)
        self.drawn: list[Result] = []
        self._path, self._count, self._rows = path, 0, list[_Row]()

    def add(self, result: Result) -> None:
        self._count += 1
        if len(self._rows) < _MOST_ROWS:
            self._rows.append(_row(result))
        if len(self.drawn) < MOST_SECTIONS:
            self.drawn.append(result)

    def write(self, failures: Sequence[Failure], workers: int) -> None:
        total = sum(row.size for row in self._rows[:MOST_SECTIONS])
        write_page(
            self._path,
            "measurements.html",
            title=self._rows[0].label if self._count == 1 else f"{self._count:,} inputs",
            count=self._count,
            rows=self._rows,
            summary=_ranking(self._rows),
            failures=failures,
            overlays=_overlays(self.drawn),
            sections=[
                _section(result, n, self._rows[n].size / total, workers=workers, sections=len(self.drawn))
                for n, result in enumerate(self.drawn)
            ],
        )


def _row(result: Result) -> _Row:
    label = result.record.label
    unit = unit_of(result.record) if isinstance(result.record, Record) else IMAGE.unit
    if isinstance(result, Track):
        found = result.windows
        score, bits = float(found.score.mean()), float(found.model_bits.mean())
        return _Row(label, len(result.record.sequence), unit, coder_name(result.coder), score, bits)
    profile, tested = result.profile, verdict(result.significance) if result.significance else None
    return _Row(
        label, profile.size, unit, coder_name(result.coder), profile.score, profile.model_bits, tested
    )


def _ranking(rows: list[_Row]) -> str | None:
    """The highest and the lowest score, if the inputs have one unit and one coder, and so can be compared."""
    if len({(row.unit, row.coder) for row in rows}) > 1:
        return None
    scores = [(row.score, row.label) for row in rows]
    (low, lowest), (high, highest) = min(scores), max(scores)
    most, least = apart(high, low)
    if most == least:
        return f"All score {most}."
    return f"The highest score is {most}, for {highest}. The lowest is {least}, for {lowest}."


def _overlays(results: list[Result]) -> list[Drawn]:
    """A figure for each kind of result that one coder gave several of."""
    tracks = [(own.record.label, own.windows) for own in results if isinstance(own, Track)]
    drawn = [drawings.track(tracks)] if len(tracks) > 1 else []
    groups: dict[tuple[type, str], list[tuple[str, Profile]]] = {}
    for own in results:
        if isinstance(own, Measurement):
            kind = type(own.record), coder_name(own.coder)
            groups.setdefault(kind, []).append((own.record.label, own.profile))
    drawn += [drawings.levels(alike) for alike in groups.values() if len(alike) > 1]
    return drawn


def _section(result: Result, number: int, share: float, **options: Any) -> Section:
    """`options` are those of `page_details`. Windows get no details, and neither does a mean over seeds."""
    record, coder = result.record, coder_label(result.coder)
    if isinstance(result, Track):
        notes = [heading(result.record).removeprefix(f"{record.label}: "), coverage(result)]
        head = Heading(record.label, notes, coder, result.settings)
        return track_section(head, _source(result.record), result.windows, share=share)
    notes = [line.removeprefix(f"{record.label}:").strip() for line in heading_lines(result)]
    head, profile = Heading(record.label, notes + _spreads(result), coder, result.settings), result.profile
    if not isinstance(record, Record):
        x = as_object(record.image.pixels)
        details = PageDetails() if result.spread else page_details(x, profile, **options)
        by_seed = (
            result.spread.bits_by_seed if result.spread else bits_by_seed(x, profile, options["workers"])
        )
        return image_section(head, x, profile, details, result.intensities, by_seed)
    details = page_details(
        record.sequence, profile, tested=result.significance, placeholders=record.placeholders, **options
    )
    return sequence_section(head, _source(record), profile, details, share=share, number=number)


def _source(record: Record) -> Source:
    return Source(record.sequence if record.items else as_object(record.sequence), unit_of(record), record)


def _spreads(result: Measurement) -> list[str]:
    notes = [] if result.spread is None else [f"score {rounded(result.profile.score, result.spread.score)}"]
    if result.robustness is not None:
        for name, spread in robustness_fields(result.robustness).items():
            notes.append(f"score over {name}: {rounded(spread['mean'], spread['sd'])}")
    return notes
