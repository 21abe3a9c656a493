"""The page of `report`: groups of runs compared on the same quantities, and then each winner."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from statistics import fmean, stdev
from typing import TYPE_CHECKING, NamedTuple

from ..core.objects import IMAGE, SEQUENCE, as_object
from ..io.records import Failure
from ..jobs.pages import RunGroup, ShownWinner
from ..report import figures
from ..report.figures.style import LITERAL, name_label, rounded
from ..report.names import coder_label
from ..runs import Run
from . import drawings
from .data import Text
from .drawings import HALF, Drawn, draw
from .files import settings_line, write_page
from .sections import Heading, Section, image_section, sequence_section

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_TILES = 12  # in the gallery of a group of runs


class _Panel(NamedTuple):
    """A group of runs at the top of the page."""

    group: RunGroup
    title: str
    notes: list[str]
    gallery: Drawn
    progress: Drawn


class _Comparison(NamedTuple):
    """The groups of one kind of object."""

    panels: list[_Panel]
    coder: str
    quantities: dict[str, list[str]]
    """By its name, each quantity's value for each group."""
    summary: str
    levels: Drawn | None


def write_runs_page(
    path: Path,
    names: Mapping[Run, str],
    groups: Sequence[RunGroup],
    winners: Sequence[ShownWinner],
    failures: Sequence[Failure],
) -> None:
    titles = _titles(groups, names)
    kinds = [[_panel(own, titles[own]) for own in groups if own.kind is kind] for kind in (SEQUENCE, IMAGE)]
    write_page(
        path,
        "runs.html",
        title=next(iter(names.values())) if len(names) == 1 else f"{len(names):,} runs",
        comparisons=[_comparison(panels) for panels in kinds if panels],
        names=names,
        chosen=[winner.run for winner in winners],
        failures=failures,
        sections=[
            _winner_section(winner, names[winner.run], titles[winner.group], n, 1 / len(winners))
            for n, winner in enumerate(winners)
        ],
    )


def _objective(group: RunGroup) -> str:
    objective = group.settings["objective"]
    return str(objective.get("function") or objective["name"])


def _titles(groups: Sequence[RunGroup], names: Mapping[Run, str]) -> dict[RunGroup, str]:
    """A group is named by its objective, and also by a folder if another group has the same objective."""
    titles = {group: f"{group.runs[0].search.kind} for {_objective(group)}" for group in groups}
    counts = Counter(titles.values())
    for group in groups:
        if counts[titles[group]] > 1:
            titles[group] += f" ({names[group.runs[0]]}{', …' * (len(group.runs) > 1)})"
    return titles


def _panel(group: RunGroup, title: str) -> _Panel:
    runs, notes = group.runs, []
    if runs[0].winners:
        notes.append(
            "An image's score varies with the coder's seed. Progress shows single scores, a score with ± is "
            "a mean under fresh seeds, and the profile is under one more."
        )
    if group.failure is not None:
        notes.append(f"Its winners have no profile: {group.failure}")
    elif group.ran_own_code:
        notes.append(
            f"A folder stores no code of yours, so the profiles are under the {coder_label(group.coder)}."
        )
    objective = name_label(_objective(group))
    progress = draw(lambda ax: figures.plot_progress(runs, ax=ax).set_ylabel(objective, **LITERAL), HALF, 2.4)
    return _Panel(group, title, notes, _gallery(runs[:_MOST_TILES], objective), progress)


def _gallery(runs: list[Run], objective: str) -> Drawn:
    """Groups stand side by side and their objectives differ, so no bare score is put under a winner."""
    each = 4 if len(runs) == 1 else 1
    tiles = sum(max(len(run.winners[:each]), 1) for run in runs)
    columns = math.ceil(math.sqrt(tiles))

    def plot(ax: Axes) -> None:
        for n, caption in enumerate(figures.plot_gallery(runs, each=each, ax=ax).texts):
            if tiles > len(runs):
                caption.set_text(f"{objective} {caption.get_text()}")
            else:
                caption.set_text(f"seed {runs[n].settings['search'].get('seed', 'unknown')}")

    return draw(plot, HALF, math.ceil(tiles / columns) * (HALF / columns + 0.2))


def _comparison(panels: list[_Panel]) -> _Comparison:
    groups = [panel.group for panel in panels]
    curves = [(own.title, own.group.common) for own in panels if own.group.common is not None]
    coder = next((coder_label(own.coder) for _, own in curves if own.coder), "default coder")
    columns = {f"compositionality, {coder}": "score", f"structure in bits, {coder}": "model_bits"}
    values: dict[str, list[list[float]]] = {
        title: [[] if own.common is None else getattr(own.common, field).tolist() for own in groups]
        for title, field in columns.items()
    }
    summary = ""
    if len(curves) > 1:
        score, best = max((profiles.score.mean(), title) for title, profiles in curves)
        bits, largest = max((profiles.model_bits.mean(), title) for title, profiles in curves)
        summary = (
            f"Under the {coder}, the {best} have the highest compositionality ({rounded(score)}), and "
            f"{'also' if best == largest else f'the {largest}'} the most structure ({bits:,.0f} bits)."
        )
    levels = drawings.levels(curves) if sum(len(profiles) for _, profiles in curves) > 1 else None
    return _Comparison(
        panels, coder, {name: list(map(_mean, own)) for name, own in values.items()}, summary, levels
    )


def _mean(values: list[float]) -> str:
    return rounded(fmean(values), stdev(values) if len(values) > 1 else None) if values else "–"


def _winner_section(winner: ShownWinner, name: str, group_title: str, number: int, share: float) -> Section:
    run, profile, details, x = winner.run, winner.profile, winner.details, as_object(winner.run.best)
    notes = [f"the winner among {group_title}, after generation {run.generation:,}"]
    head = Heading(name, notes, coder_label(profile.coder))
    if winner.group.kind is SEQUENCE:
        return sequence_section(head, Text(x, SEQUENCE.unit), profile, details, share=share, number=number)
    if not run.winners:
        return image_section(head, x, profile, details, max(2, int(run.best.max()) + 1))
    genome, intensities = run.winners[0].genome, run.settings["search"]["intensities"]
    notes.append(f"its CPPN: {settings_line(genome.statistics._asdict()).replace('_', ' ')}")
    section = image_section(head, x, profile, details, intensities)
    section.figures["network"] = drawings.network(genome, intensities)
    return section
