"""The page of measurements and the page of runs.

Jinja2 escapes every value, and a page's security policy allows no script but its own.
"""

from __future__ import annotations

import math
from base64 import b64encode
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from hashlib import sha256
from importlib.resources import files
from pathlib import Path
from statistics import fmean, stdev
from typing import TYPE_CHECKING, Any, NamedTuple

from ..._util.files import check_target, write_output
from ..._version import __version__
from ...core.objects import IMAGE, SEQUENCE, ObjectKind, as_object, kind_of, shape_of
from ...io.records import Failure, Record
from ...jobs.measure import Measurement, Result, Track
from ...jobs.pages import MOST_SECTIONS, PageDetails, RunGroup, ShownWinner
from ...runs import Run
from .. import figures
from ..figures.style import name_label, printable, rounded
from ..json import robustness_fields
from ..text import coverage, heading, heading_lines
from . import drawings
from .drawings import HALF, WIDE, Drawn, draw
from .sections import Section, image_section, sequence_section, track_section

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MARK = b'<meta name="generator" content="compstruct'
_MOST_ROWS = 2000
_MOST_TILES = 12  # in the gallery of a group of runs


def check_page(path: Path, sources: Iterable[str] = ()) -> None:
    """Refuse, before any work, a path that cannot be written or that holds anything but such a page."""
    if path.suffix.lower() not in (".html", ".htm"):
        raise ValueError(f"cannot write a page to {path}; end its name in .html")
    check_target(path, sources)
    if path.exists():
        with path.open("rb") as file:
            start = file.read(512)
        if start and _MARK not in start:
            raise ValueError(f"{path} is not a compstruct page, and would be overwritten; name another file")


class _Row(NamedTuple):
    """One input in the table at the top of the page."""

    label: str
    size: int
    unit: str
    score: float
    model_bits: float
    data_bits: float
    growth_score: float | None = None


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
            growth_score = None if result.growth is None else _row(result.growth).score
            self._rows.append(_row(result)._replace(growth_score=growth_score))
        if len(self.drawn) < MOST_SECTIONS:
            self.drawn.append(result)

    def write(self, path: Path, details: Sequence[PageDetails]) -> None:
        """`details` has one entry for each of `drawn`."""
        total = sum(row.size for row in self._rows[:MOST_SECTIONS])
        groups = [
            [result for result in self.drawn if _kind(result) is kind] for kind in (SEQUENCE, IMAGE, None)
        ]
        _write_page(
            path,
            "measurements.html",
            title=self._rows[0].label if self._count == 1 else f"{self._count:,} inputs",
            count=self._count,
            rows=self._rows,
            failures=self._failures,
            overlays=[_overlay(group) for group in groups if len(group) > 1],
            sections=[
                _both(result, details[n], n, self._rows[n].size / total)
                for n, result in enumerate(self.drawn)
            ],
        )


def _kind(result: Result) -> ObjectKind | None:
    return result.kind if isinstance(result, Measurement) else None


def _row(result: Result) -> _Row:
    label, unit = result.record.label, result.record.unit if isinstance(result.record, Record) else IMAGE.unit
    if isinstance(result, Track):
        found = result.windows
        means = (float(column.mean()) for column in (found.score, found.model_bits, found.data_bits))
        return _Row(label, len(result.record.sequence), unit, *means)
    profile = result.profile
    return _Row(label, profile.size, unit, profile.score, profile.model_bits, profile.data_bits)


def _overlay(results: list[Result]) -> Drawn:
    """Results of one kind, in one figure."""

    def plot(ax: Axes) -> None:
        for result in (own.growth or own for own in results):
            if isinstance(result, Track):
                figures.plot_windows(result.windows, label=result.record.label, ax=ax)
            else:
                figures.plot_levels(result.profile, label=result.record.label, ax=ax)

    return draw(plot, WIDE, 3.4)


def _both(result: Result, details: PageDetails, number: int, share: float) -> Section:
    """The growth coder's section if it ran, with the paper's coder's results beside its own."""
    shown = result.growth or result
    if isinstance(shown, Measurement) and isinstance(result, Measurement):
        shown = replace(shown, robustness=result.robustness)
    section = replace(_section(shown, details, number, share), settings=shown.settings)
    if isinstance(result, Track) and result.growth is not None:
        section.notes.append("The figures are under the growth coder, unless they name the paper's.")
        section.figures["paper"] = draw(lambda ax: figures.plot_windows(result.windows, ax=ax), WIDE, 2.2)
    elif isinstance(result, Measurement) and result.growth is not None:
        section.notes.append("The figures are under the growth coder, unless they name the paper's.")
        section.paper, paper = result.profile, result.significance or result.profile
        section.figures["paper"] = draw(lambda ax: figures.plot_levels(paper, ax=ax), HALF, 3.4)
    return section


def _section(result: Result, details: PageDetails, number: int, share: float) -> Section:
    title = result.record.label
    if isinstance(result, Track):
        notes = [heading(result.record).removeprefix(f"{title}: "), coverage(result)]
        x, unit = as_object(result.record.sequence), result.record.unit
        return track_section(title, notes, x, result.windows, unit=unit, share=share)
    notes = [line.removeprefix(f"{title}:").strip() for line in heading_lines(result)]
    if result.spread is not None:
        notes.append(f"score {rounded(result.profile.score, result.spread.score)}")
    if result.robustness is not None:
        for name, spread in robustness_fields(result.robustness).items():
            notes.append(f"score over {name}: {rounded(spread['mean'], spread['sd'])}")
    shown = title, notes, result.x, result.profile, details
    if isinstance(result.record, Record):
        return sequence_section(*shown, unit=result.record.unit, share=share, number=number)
    return image_section(*shown, result.intensities)


class _GroupPanel(NamedTuple):
    """A group of runs at the top of the page."""

    group: RunGroup
    title: str
    notes: list[str]
    score: str
    gallery: Drawn
    progress: Drawn


def write_runs_page(
    path: Path,
    names: Mapping[Run, str],
    groups: Sequence[RunGroup],
    winners: Sequence[ShownWinner],
    failures: Sequence[Failure],
) -> None:
    titles = _titles(groups, names)
    panels = [_panel(group, titles[group]) for group in groups]
    kinds = [[own for own in panels if _winner_kind(own.group) is kind] for kind in (SEQUENCE, IMAGE)]
    _write_page(
        path,
        "runs.html",
        title=next(iter(names.values())) if len(names) == 1 else f"{len(names):,} runs",
        kinds=[(own, _runs_overlay(own)) for own in kinds if own],
        names=names,
        chosen=[winner.run for winner in winners],
        failures=failures,
        sections=[
            _winner_section(winner, names[winner.run], titles[winner.group], n, 1 / len(winners))
            for n, winner in enumerate(winners)
        ],
    )


def _winner_kind(group: RunGroup) -> ObjectKind:
    return kind_of(shape_of(as_object(group.runs[0].best)))


def _titles(groups: Sequence[RunGroup], names: Mapping[Run, str]) -> dict[RunGroup, str]:
    """A group is named by its objective, and also by a folder if another group has the same objective."""
    titles = {}
    for group in groups:
        objective = group.settings["objective"]
        titles[group] = f"{group.runs[0].search.kind} for {objective.get('function') or objective['name']}"
    counts = Counter(titles.values())
    for group in groups:
        if counts[titles[group]] > 1:
            titles[group] += f" ({names[group.runs[0]]}{', …' * (len(group.runs) > 1)})"
    return titles


def _panel(group: RunGroup, title: str) -> _GroupPanel:
    runs, notes = group.runs, []
    if runs[0].winners:
        notes.append(
            "An image's score varies with the coder's seed. Progress shows single scores, a score with ± is "
            "a mean under fresh seeds, and the profile is under one more."
        )
    if group.failure is not None:
        notes.append(f"Its winners have no profile: {group.failure}")
    elif group.ran_own_code:
        notes.append("A folder stores no code of yours, so the profiles are the paper's coder's.")
    scores, each = [run.best_score for run in runs], 4 if len(runs) == 1 else 1
    tiles = sum(max(len(run.winners[:each]), 1) for run in runs[:_MOST_TILES])
    columns = math.ceil(math.sqrt(tiles))
    height = math.ceil(tiles / columns) * (HALF / columns + 0.2)
    return _GroupPanel(
        group,
        title,
        notes,
        score=rounded(fmean(scores), stdev(scores) if len(scores) > 1 else None),
        gallery=draw(lambda ax: figures.plot_gallery(runs[:_MOST_TILES], each=each, ax=ax), HALF, height),
        progress=draw(lambda ax: figures.plot_progress(runs, ax=ax), HALF, 2.8),
    )


def _runs_overlay(panels: list[_GroupPanel]) -> Drawn | None:
    curves = [(own.title, own.group.profiles) for own in panels if own.group.profiles is not None]

    def plot(ax: Axes) -> None:
        for title, profiles in curves:
            figures.plot_levels(profiles, label=title, ax=ax)

    return draw(plot, WIDE, 3.4) if sum(len(profiles) for _, profiles in curves) > 1 else None


def _winner_section(winner: ShownWinner, name: str, group_title: str, number: int, share: float) -> Section:
    run = winner.run
    notes = [f"the winner among {group_title}, after generation {run.generation:,}"]
    shown = name, notes, as_object(run.best), winner.profile, winner.details
    if _winner_kind(winner.group) is SEQUENCE:
        return sequence_section(*shown, unit=SEQUENCE.unit, share=share, number=number)
    if not run.winners:
        return image_section(*shown, max(2, int(run.best.max()) + 1))
    genome, intensities = run.winners[0].genome, run.settings["search"]["intensities"]
    notes.append(f"its CPPN: {_settings_line(genome.statistics._asdict()).replace('_', ' ')}")
    section = image_section(*shown, intensities)
    section.figures["network"] = drawings.network(genome, intensities)
    return section


def _write_page(path: Path, template: str, **values: Any) -> None:
    from jinja2 import Environment, PackageLoader, StrictUndefined

    environment = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "printable": printable,
        "rounded": rounded,
        "settings_line": _settings_line,
        "whole": "{:,.0f}".format,
    }
    folder = files(__package__) / "templates"
    script, style = ((folder / name).read_text(encoding="utf-8") for name in ("page.js", "page.css"))
    page = environment.get_template(template).render(
        version=__version__,
        style=style,
        script=script,
        script_hash=b64encode(sha256(script.encode()).digest()).decode(),
        **values,
    )
    write_output(path, page.encode(errors="backslashreplace"))


def _settings_line(settings: Mapping[str, Any]) -> str:
    """Settings in one line, such as: compositionality, p 0.75, tree (balanced, leaf 4)."""
    return ", ".join(_setting(name, value) for name, value in settings.items() if value is not None)


def _setting(name: str, value: object) -> str:
    if isinstance(value, Mapping):
        text = f"({name_label(_settings_line(value), 400)})"
    else:
        text = f"{value:.3g}" if isinstance(value, float) else name_label(value, 60)
    return text if name == "name" else f"{name} {text}"
