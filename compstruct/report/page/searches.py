"""The page of ``compstruct report``: runs side by side, with their replicates together."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain, zip_longest
from pathlib import Path
from statistics import fmean, stdev
from typing import TYPE_CHECKING, Any

from ...analysis.portrait import portrait
from ...api.objects import as_object
from ...core.coder import Coder
from ...core.profile import Profiles
from ...io.records import Failure
from ...runs import Run
from ...runs.collecting import measure_winners, replicates_of, shared_settings
from ...runs.objectives import own_part
from .. import figures
from ..labels import rounded
from . import drawings
from .drawings import HALF, WIDE, Drawn, draw
from .rendering import settings_line, write_page
from .sections import MOST_SECTIONS, Section, image_section, sequence_section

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
        kinds=[(own, _overlay(own)) for own in kinds if own],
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
        if own_part(group.settings["objective"]):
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


def _overlay(groups: list[Group]) -> Drawn | None:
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
