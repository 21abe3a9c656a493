"""The page of `report`: groups of runs compared on the same quantities, and then each winner."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain, zip_longest
from pathlib import Path
from statistics import fmean, stdev
from typing import TYPE_CHECKING, Any, NamedTuple

from .._util.progress import showing
from ..api import profiles
from ..api.trees import build_tree
from ..core.objects import IMAGE, SEQUENCE, ObjectKind, as_object, kind_of, shape_of
from ..core.profile import DEFAULT_POWER, Profile, Profiles
from ..io.records import Failure
from ..report import figures
from ..report.figures.style import LITERAL, name_label, rounded
from ..report.names import coder_label
from ..runs import Run
from ..runs.plan import missing_resume_argument
from ..runs.replicates import measure_winners, replicates_of, shared_settings
from . import drawings
from .data import Text
from .details import MOST_SECTIONS, page_details
from .drawings import HALF, Drawn, draw
from .files import settings_line, write_page
from .sections import Heading, Section, image_section, sequence_section

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_TILES = 12  # in the gallery of a group of runs


@dataclass(eq=False)
class _Group:
    """Runs that differ only in their seed, and the profiles of their winners."""

    runs: list[Run]
    settings: dict[str, Any]
    profiles: Profiles | None = None
    failure: str | None = None
    """Why the winners have no profiles."""
    common: Profiles | None = None
    """The winners measured as those of all groups of this kind are: under the first group's coder."""

    @property
    def kind(self) -> ObjectKind:
        return kind_of(shape_of(as_object(self.runs[0].best)))


class _Panel(NamedTuple):
    """A group of runs at the top of the page."""

    group: _Group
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


def write_runs_page(path: Path, names: Mapping[Run, str], failures: Sequence[Failure], workers: int) -> None:
    with showing("measuring the winners"):
        groups = _groups(names, workers)
    winners = _winners(groups)
    titles = _titles(groups, names)
    kinds = [[_panel(own, titles[own]) for own in groups if own.kind is kind] for kind in (SEQUENCE, IMAGE)]
    write_page(
        path,
        "runs.html",
        title=next(iter(names.values())) if len(names) == 1 else f"{len(names):,} runs",
        comparisons=[_comparison(panels) for panels in kinds if panels],
        names=names,
        chosen=[run for run, _, _ in winners],
        failures=failures,
        sections=[
            _winner_section(run, profile, names[run], titles[group], n, len(winners), workers)
            for n, (run, group, profile) in enumerate(winners)
        ],
    )


def _groups(runs: Iterable[Run], workers: int) -> list[_Group]:
    groups = []
    for own in replicates_of(runs):
        settings = shared_settings(own[0])
        try:
            groups.append(_Group(own, settings, measure_winners(own, workers=workers)[0]))
        except ValueError as error:
            groups.append(_Group(own, settings, failure=str(error)))
    for group in groups:
        coder = next((own.profiles.coder for own in groups if own.profiles and own.kind is group.kind), None)
        with suppress(ValueError):  # such as a winner that is too short
            group.common = _measured_alike(group, coder, workers)
    return groups


def _measured_alike(group: _Group, coder: Any, workers: int) -> Profiles:
    """The winners' profiles under this coder, on the default tree and with the default power."""
    own, best = group.profiles, as_object(group.runs[0].best)
    if own and (own.coder, own.p, own.tree) == (
        coder,
        DEFAULT_POWER,
        build_tree(None, coder, shape_of(best)),
    ):
        return own
    return profiles([run.best for run in group.runs], coder=coder, workers=workers)


def _winners(groups: list[_Group]) -> list[tuple[Run, _Group, Profile]]:
    """The winners that get a section. Each group's best comes first, so that all groups are shown."""
    ranked = [
        sorted(((run, g, g.profiles[i]) for i, run in enumerate(g.runs)), key=lambda own: -own[0].best_score)
        for g in groups
        if g.profiles is not None
    ]
    return list(filter(None, chain(*zip_longest(*ranked))))[:MOST_SECTIONS]


def _objective(group: _Group) -> str:
    objective = group.settings["objective"]
    return str(objective.get("function") or objective["name"])


def _titles(groups: Sequence[_Group], names: Mapping[Run, str]) -> dict[_Group, str]:
    """A group is named by its objective, and also by a folder if another group has the same objective."""
    titles = {group: f"{group.runs[0].search.kind} for {_objective(group)}" for group in groups}
    counts = Counter(titles.values())
    for group in groups:
        if counts[titles[group]] > 1:
            titles[group] += f" ({names[group.runs[0]]}{', …' * (len(group.runs) > 1)})"
    return titles


def _panel(group: _Group, title: str) -> _Panel:
    runs, notes = group.runs, []
    if runs[0].winners:
        notes.append(
            "An image's score varies with the coder's seed. Progress shows single scores, a score with ± is "
            "a mean under fresh seeds, and the profile is under one more."
        )
    if group.profiles is None:
        notes.append(f"Its winners have no profile: {group.failure}")
    elif missing_resume_argument(group.settings["objective"]):
        coder = coder_label(group.profiles[0].coder)
        notes.append(f"A folder stores no code of yours, so the profiles are under the {coder}.")
    objective = name_label(_objective(group))
    if runs[0].outdated:
        objective += " (earlier release)"
        notes.append(
            "Progress shows the scores that an earlier release stored. The table and the profiles are "
            "measured by this release, and may differ. compstruct resume brings a run up to date."
        )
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
        score, best = max((own.score.mean(), title) for title, own in curves)
        bits, largest = max((own.model_bits.mean(), title) for title, own in curves)
        summary = (
            f"Under the {coder}, the {best} have the highest compositionality ({rounded(score)}), and "
            f"{'also' if best == largest else f'the {largest}'} the most structure ({bits:,.0f} bits)."
        )
    levels = drawings.levels(curves) if sum(len(own) for _, own in curves) > 1 else None
    return _Comparison(
        panels, coder, {name: list(map(_mean, own)) for name, own in values.items()}, summary, levels
    )


def _mean(values: list[float]) -> str:
    return rounded(fmean(values), stdev(values) if len(values) > 1 else None) if values else "–"


def _winner_section(
    run: Run, profile: Profile, name: str, group_title: str, number: int, sections: int, workers: int
) -> Section:
    x, notes = as_object(run.best), [f"the winner among {group_title}, after generation {run.generation:,}"]
    head = Heading(name, notes, coder_label(profile.coder))
    details = page_details(x, profile, workers=workers, sections=sections)
    if kind_of(profile.tree.shape) is SEQUENCE:
        text = Text(x, SEQUENCE.unit)
        return sequence_section(head, text, profile, details, share=1 / sections, number=number)
    if not run.winners:
        return image_section(head, x, profile, details, max(2, int(run.best.max()) + 1))
    genome, intensities = run.winners[0].genome, run.settings["search"]["intensities"]
    notes.append(f"its CPPN: {settings_line(genome.statistics._asdict()).replace('_', ' ')}")
    section = image_section(head, x, profile, details, intensities)
    section.figures["network"] = drawings.network(genome, intensities)
    return section
