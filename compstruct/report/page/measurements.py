"""The page of ``measure --report``."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from ...analysis.portrait import portrait
from ...analysis.survey import ImageResult, Result, SequenceResult, Survey, TrackResult
from ...api.objects import as_object
from ...io.records import Failure
from .. import figures
from ..labels import rounded
from ..measurement import coverage, heading, image_heading
from ..sensitivity import robustness_fields
from .drawings import WIDE, Drawn, draw
from .rendering import check_page, write_page
from .sections import MOST_SECTIONS, Section, image_section, sequence_section, track_section

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_ROWS = 2000


class Row(NamedTuple):
    label: str
    size: int
    unit: str
    score: float
    model_bits: float
    data_bits: float


class MeasurementPage:
    """Collects results as they come. All get a row, and only the first few are kept whole."""

    def __init__(self, path: Path, sources: list[str], survey: Survey, intensities: int) -> None:
        check_page(path, sources)
        self._path, self._survey, self._intensities, self._count = path, survey, intensities, 0
        self._results: list[Result] = []
        self._rows: list[Row] = []
        self._failures: list[Failure] = []

    def add(self, result: Result | Failure) -> None:
        if isinstance(result, Failure):
            self._failures.append(result)
            return
        self._count += 1
        if len(self._rows) < _MOST_ROWS:
            self._rows.append(_row(result))
        if len(self._results) < MOST_SECTIONS:
            self._results.append(result)

    def write(self) -> bool:
        """Whether there was anything to show."""
        if not self._results:
            return False
        total = sum(row.size for row in self._rows[:MOST_SECTIONS])
        write_page(
            self._path,
            "measurements.html",
            title=self._rows[0].label if self._count == 1 else f"{self._count:,} inputs",
            count=self._count,
            rows=self._rows,
            failures=self._failures,
            overlays=self._overlays(),
            sections=[
                replace(self._section(result, n, self._rows[n].size / total), settings=result.settings)
                for n, result in enumerate(self._results)
            ],
        )
        return True

    def _section(self, result: Result, number: int, share: float) -> Section:
        title, notes = result.record.label, []
        if not isinstance(result, TrackResult) and result.robustness is not None:
            for name, spread in robustness_fields(result.robustness).items():
                notes.append(f"score over {name}: {rounded(spread['mean'], spread['sd'])}")
        if isinstance(result, ImageResult):
            if result.spread is not None:
                notes.insert(0, f"score {rounded(result.profile.score, result.spread.score)}")
            notes[:0] = [line.removeprefix(f"{title}:").strip() for line in image_heading(result)]
            return image_section(title, notes, result.record.image.pixels, result.profile, self._intensities)

        x, unit = as_object(result.record.sequence), result.record.unit
        notes.insert(0, heading(result.record).removeprefix(f"{title}: "))
        if isinstance(result, TrackResult):
            return track_section(title, [*notes, coverage(result)], x, result.windows, unit=unit, share=share)
        survey = self._survey
        seen = portrait(x, result.profile, survey.coder, tested=result.significance, workers=survey.workers)
        return sequence_section(title, notes, x, result.profile, seen, unit=unit, share=share, number=number)

    def _overlays(self) -> list[Drawn]:
        """One figure for each kind of result that there are several of."""
        kinds = SequenceResult, ImageResult, TrackResult
        groups = [[result for result in self._results if isinstance(result, kind)] for kind in kinds]
        return [_overlay(group) for group in groups if len(group) > 1]


def _overlay(results: list[Result]) -> Drawn:
    def plot(ax: Axes) -> None:
        for result in results:
            if isinstance(result, TrackResult):
                figures.plot_windows(result.windows, label=result.record.label, ax=ax)
            else:
                figures.plot_levels(result.profile, label=result.record.label, ax=ax)

    return draw(plot, WIDE, 3.4)


def _row(result: Result) -> Row:
    label = result.record.label
    if isinstance(result, TrackResult):
        found = result.windows
        means = (float(column.mean()) for column in (found.score, found.model_bits, found.data_bits))
        return Row(label, len(result.record.sequence), result.record.unit, *means)
    unit, profile = "pixel" if isinstance(result, ImageResult) else result.record.unit, result.profile
    return Row(label, profile.size, unit, profile.score, profile.model_bits, profile.data_bits)
