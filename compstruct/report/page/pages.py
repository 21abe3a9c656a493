"""The page of measurements and the page of runs."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, zip_longest
from pathlib import Path
from statistics import fmean, stdev
from typing import TYPE_CHECKING, Any, NamedTuple

from ...core.coder import Coder
from ...core.objects import as_object
from ...core.profile import Profiles
from ...io.records import Failure
from ...jobs.details import portrait
from ...jobs.measure import ImageResult, MeasureOptions, Result, SequenceResult, TrackResult
from ...runs import Run
from ...runs.plan import missing_resume_argument
from ...runs.replicates import measure_winners, replicates_of, shared_settings
from .. import figures
from ..figures.style import rounded
from ..text import coverage, heading, image_heading, robustness_fields
from . import drawings
from .drawings import HALF, WIDE, Drawn, draw
from .rendering import check_page, settings_line, write_page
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

    def __init__(self, path: Path, sources: list[str], survey: MeasureOptions, intensities: int) -> None:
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


if TYPE_CHECKING:
    from matplotlib.axes import Axes

_GALLERY = 12  # tiles for a group


@dataclass
class Group:
    """Runs that differ in their seed alone."""

    runs: list[Run]
    settings: dict[str, Any]
    title: str = ""
    notes: list[str] = field(default_factory=list)
    measured: tuple[Profiles, Coder[Any]] | None = None

    @property
    def score(self) -> str:
        scores = [run.best_score for run in self.runs]
        return rounded(fmean(scores), stdev(scores) if len(scores) > 1 else None)

    @property
    def gallery(self) -> Drawn:
        runs, each = self.runs[:_GALLERY], 4 if len(self.runs) == 1 else 1
        count = sum(max(len(run.winners[:each]), 1) for run in runs)
        columns = math.ceil(math.sqrt(count))
        height = math.ceil(count / columns) * (HALF / columns + 0.2)
        return draw(lambda ax: figures.plot_gallery(runs, each=each, ax=ax), HALF, height)

    @property
    def progress(self) -> Drawn:
        return draw(lambda ax: figures.plot_progress(self.runs, ax=ax), HALF, 2.8)


def write_runs_page(
    path: Path, runs: Mapping[Run, str], failures: Sequence[Failure], *, workers: int | None
) -> None:
    """`runs` gives each one's name."""
    groups = [_group(own, workers) for own in replicates_of(runs)]
    _entitle(groups, runs)
    # Each group's best run comes first, so that all are represented where not every run gets a section.
    ranked = [sorted(group.runs, key=lambda run: -run.best_score) for group in groups if group.measured]
    chosen = [run for run in chain(*zip_longest(*ranked)) if run][:MOST_SECTIONS]
    group_of = {run: group for group in groups for run in group.runs}
    kinds = [[g for g in groups if g.runs[0].search.kind == kind] for kind in ("strings", "images")]
    write_page(
        path,
        "runs.html",
        title=next(iter(runs.values())) if len(runs) == 1 else f"{len(runs):,} runs",
        kinds=[(own, _runs_overlay(own)) for own in kinds if own],
        names=runs,
        chosen=chosen,
        failures=failures,
        sections=[
            _section(run, runs[run], group_of[run], n, 1 / len(chosen), workers)
            for n, run in enumerate(chosen)
        ],
    )


def _group(runs: list[Run], workers: int | None) -> Group:
    group = Group(runs, shared_settings(runs[0]))
    if runs[0].winners:
        group.notes.append(
            "An image's score varies with the coder's seed. Progress shows single scores, a score with ± is "
            "a mean under fresh seeds, and the profile is under one more."
        )
    try:
        group.measured = measure_winners(runs, workers=workers)
    except ValueError as error:
        group.notes.append(f"Its winners have no profile: {error}")
    else:
        if missing_resume_argument(group.settings["objective"]):
            group.notes.append("A folder stores no code of yours, so the profiles are the paper's coder's.")
    return group


def _entitle(groups: list[Group], names: Mapping[Run, str]) -> None:
    """By objective; where that is not enough, by folder too."""
    for group in groups:
        objective = group.settings["objective"]
        group.title = f"{group.runs[0].search.kind} for {objective.get('function') or objective['name']}"
    counts = Counter(group.title for group in groups)
    for group in groups:
        if counts[group.title] > 1:
            group.title += f" ({names[group.runs[0]]}{', …' * (len(group.runs) > 1)})"


def _runs_overlay(groups: list[Group]) -> Drawn | None:
    curves = [(g.title, g.measured[0]) for g in groups if g.measured]

    def plot(ax: Axes) -> None:
        for title, profiles in curves:
            figures.plot_levels(profiles, label=title, ax=ax)

    return draw(plot, WIDE, 3.4) if sum(len(profiles) for _, profiles in curves) > 1 else None


def _section(run: Run, name: str, group: Group, number: int, share: float, workers: int | None) -> Section:
    assert group.measured is not None
    profiles, coder = group.measured
    profile, x = profiles[group.runs.index(run)], as_object(run.best)
    notes = [f"the winner among {group.title}, after generation {run.generation:,}"]
    if not run.winners:
        seen = portrait(x, profile, coder, tested=None, workers=workers)
        return sequence_section(name, notes, x, profile, seen, unit="symbol", share=share, number=number)
    genome, intensities = run.winners[0].genome, run.settings["search"]["intensities"]
    notes.append(f"its CPPN: {settings_line(genome.statistics._asdict()).replace('_', ' ')}")
    section = image_section(name, notes, run.winners[0].image, profile, intensities)
    section.figures["network"] = drawings.network(genome, intensities)
    return section
