"""The page of `report`: groups of runs, compared where their scores can be, and then each winner."""

from __future__ import annotations

import json
import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain, zip_longest
from pathlib import Path
from statistics import fmean, stdev
from textwrap import wrap
from typing import TYPE_CHECKING, Any, NamedTuple

from .._util.progress import showing
from ..api import profiles
from ..api.trees import build_tree
from ..coders.registry import coder_to_json
from ..core.coder import Coder
from ..core.objects import SEQUENCE, ObjectKind, as_object, describe_shape, kind_of, shape_of
from ..core.profile import DEFAULT_POWER, Profile, Profiles
from ..io.records import Failure
from ..report import figures
from ..report.figures.style import LITERAL, name_label, rounded
from ..report.names import coder_label
from ..runs import Run
from ..runs.plan import missing_resume_argument
from ..runs.replicates import measure_winners, replicates_of, shared_settings
from . import drawings
from .details import MOST_SECTIONS, page_details
from .drawings import HALF, MIDDLING, Drawn, draw
from .files import settings_line, write_page
from .sections import Heading, Section, image_section, sequence_section
from .source import Source

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_TILES = 12  # in the gallery of a group of runs
_LABEL = 26  # characters in a line of an axis label
_LEGEND_LINE = 0.2  # inches
_COMPARED = ("score", "model_bits")
_QUANTITIES = {
    "structure": "structure, in bits",
    "scale": "lead of one level",
    "target": "−distance from target",
}
_OPTIONS = {
    "per_bit": "per_bit = {:g}",
    "width": "width {:,}",
    "weights": "weighted levels",
    "offsets": "mean over rotations",
}


@dataclass(eq=False)
class _Group:
    """Runs that differ only in their seed, and the profiles of their winners."""

    runs: list[Run]
    settings: dict[str, Any]
    coder: Coder[Any] | None = None
    profiles: Profiles | None = None
    failure: str | None = None
    """Why the winners have no profiles."""
    common: Profiles | None = None
    """The winners under their own coder, but on its default tree and with the default power."""

    @property
    def shape(self) -> tuple[int, ...]:
        return shape_of(as_object(self.runs[0].best))

    @property
    def kind(self) -> ObjectKind:
        return kind_of(self.shape)


class _Panel(NamedTuple):
    """A group of runs at the top of the page."""

    group: _Group
    title: str
    notes: list[str]
    gallery: Drawn
    progress: Drawn


class _Comparison(NamedTuple):
    """The groups that share a coder and a size."""

    panels: list[_Panel]
    size: str
    coder: str | None
    """None if the winners have no profiles."""
    quantities: dict[str, list[str]]
    """By its name, each quantity's value for each group."""
    summary: str
    levels: Drawn | None


def write_runs_page(path: Path, names: Mapping[Run, str], failures: Sequence[Failure], workers: int) -> None:
    with showing("measuring the winners"):
        groups = [_group(runs, workers) for runs in replicates_of(names)]
    winners = _winners(groups)
    sets = _comparable(groups)
    titles = {group: title for alike in sets for group, title in _titles(alike, names).items()}
    write_page(
        path,
        "runs.html",
        title=next(iter(names.values())) if len(names) == 1 else f"{len(names):,} runs",
        comparisons=[_comparison([_panel(own, titles[own]) for own in alike]) for alike in sets],
        names=names,
        chosen=[run for run, _, _ in winners],
        failures=failures,
        sections=[
            _winner_section(run, profile, names[run], titles[group], n, len(winners), workers)
            for n, (run, group, profile) in enumerate(winners)
        ],
    )


def _group(runs: list[Run], workers: int) -> _Group:
    group = _Group(runs, shared_settings(runs[0]))
    try:
        own, coder = measure_winners(runs, workers=workers)
        usual = build_tree(None, coder, group.shape)  # unlike `profiles`, it refuses a very short string
    except ValueError as error:
        return replace(group, failure=str(error))
    is_usual = (own.p, own.tree) == (DEFAULT_POWER, usual)
    common = own if is_usual else profiles([run.best for run in runs], coder=coder, workers=workers)
    return replace(group, coder=coder, profiles=own, common=common)


def _comparable(groups: list[_Group]) -> list[list[_Group]]:
    """The groups that share a coder and a size, whatever its seed and device. Sequences come first."""
    alike: dict[tuple[object, ...], list[_Group]] = {}
    for group in sorted(groups, key=lambda group: group.kind is not SEQUENCE):
        saved = {} if group.coder is None else coder_to_json(group.coder)
        coder = json.dumps(saved | {"seed": None, "device": None}, sort_keys=True)
        alike.setdefault((group.shape, coder), []).append(group)
    return list(alike.values())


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


def _plotted(group: _Group) -> str:
    """What the runs' histories hold: the objective, with the settings that make it differ from the table."""
    saved = group.settings["objective"]
    if "function" in saved:
        return name_label(saved["function"])
    name = _QUANTITIES.get(saved["name"], saved["name"]) + " per bit" * bool(saved.get("per_bit"))
    details = (
        [f"p = {saved['p']:g}"] if name != _QUANTITIES["structure"] and saved["p"] != DEFAULT_POWER else []
    )
    details += [words.format(saved[option]) for option, words in _OPTIONS.items() if saved.get(option)]
    if group.profiles and group.common and group.profiles.tree != group.common.tree:
        details.append("on its own tree")
    details += ["earlier release"] * group.runs[0].outdated
    return "\n".join([name, *wrap(", ".join(details), _LABEL)])


def _titles(groups: Sequence[_Group], names: Mapping[Run, str]) -> dict[_Group, str]:
    """A group is named by its objective, and also by a folder if another of these has the same objective."""
    titles = {group: f"{group.runs[0].search.kind} for {_objective(group)}" for group in groups}
    counts = Counter(titles.values())
    for group in groups:
        asides = ["the control"] * (group.settings["objective"].get("name") == "structure")
        asides += [names[group.runs[0]] + ", …" * (len(group.runs) > 1)] * (counts[titles[group]] > 1)
        titles[group] += f" ({'; '.join(asides)})" if asides else ""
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
    if group.profiles is not group.common:
        notes.append(
            "A winner's own section keeps the run's tree and p, so its score differs from the table's."
        )
    objective = name_label(_objective(group))
    if runs[0].outdated:
        objective += " (earlier release)"
        notes.append(
            "Progress shows the scores that an earlier release stored. The table and the profiles are "
            "measured by this release, and may differ. compstruct resume brings a run up to date."
        )
    plotted = _plotted(group)
    progress = draw(lambda ax: figures.plot_progress(runs, ax=ax).set_ylabel(plotted, **LITERAL), HALF, 2.4)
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
    group = panels[0].group
    size = describe_shape(group.shape[:2])
    if group.coder is None:
        return _Comparison(panels, size, None, {}, "", None)
    coder, curves = (
        coder_label(group.coder),
        [(own.title, own.group.common) for own in panels if own.group.common],
    )
    scores, bits = ({title: getattr(own, name).tolist() for title, own in curves} for name in _COMPARED)
    summary = ""
    if len(curves) > 1:
        highest, most = (
            _leaders(scores, "the highest compositionality"),
            _leaders(bits, "the most structure", " bits"),
        )
        summary = f"{highest} {most}"
    columns = {f"compositionality, {coder}": scores, f"structure in bits, {coder}": bits}
    quantities = {name: [_mean(values[own.title]) for own in panels] for name, values in columns.items()}

    def plot(ax: Axes) -> None:
        for title, own in curves:
            figures.plot_levels(own, label=title, ax=ax)

    has_curves = sum(len(own) for _, own in curves) > 1
    levels = draw(plot, MIDDLING, 2.4 + _LEGEND_LINE * len(curves)) if has_curves else None
    return _Comparison(panels, size, coder, quantities, summary, levels)


def _leaders(values: Mapping[str, list[float]], what: str, unit: str = "") -> str:
    """A sentence on the groups with the largest mean. Those that the table cannot tell apart are tied."""
    best = rounded(max(map(fmean, values.values())))
    titles = sorted(title for title, own in values.items() if rounded(fmean(own)) == best)
    return f"The {' and the '.join(titles)} {'tie for' if titles[1:] else 'have'} {what}, {best}{unit}."


def _mean(values: list[float]) -> str:
    return rounded(fmean(values), stdev(values) if len(values) > 1 else None)


def _winner_section(
    run: Run, profile: Profile, name: str, group_title: str, number: int, sections: int, workers: int
) -> Section:
    x, notes = as_object(run.best), [f"the winner among {group_title}, after generation {run.generation:,}"]
    head = Heading(name, notes, coder_label(profile.coder))
    details = page_details(x, profile, workers=workers, sections=sections)
    if kind_of(profile.tree.shape) is SEQUENCE:
        text = Source(x, SEQUENCE.unit)
        return sequence_section(head, text, profile, details, share=1 / sections, number=number)
    if not run.winners:
        return image_section(head, x, profile, details, max(2, int(run.best.max()) + 1))
    genome, intensities = run.winners[0].genome, run.settings["search"]["intensities"]
    notes.append(f"its CPPN: {settings_line(genome.statistics._asdict()).replace('_', ' ')}")
    section = image_section(head, x, profile, details, intensities)
    section.figures["network"] = drawings.network(genome, intensities)
    return section
