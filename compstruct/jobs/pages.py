"""What a page shows beyond a profile: shuffles, windows, a grammar, rules, and the winners of runs."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain, zip_longest
from typing import Any, NamedTuple

from .._util.parallel import allowing_workers, worker_count
from .._util.progress import showing
from ..analysis.significance import Significance, significance
from ..analysis.windows import Windows, windows
from ..api import fit, profiles
from ..api.trees import build_tree
from ..coders.common.grammar import Grammar
from ..core.budget import profile_seconds
from ..core.capabilities import capabilities
from ..core.coder import Coder
from ..core.objects import SEQUENCE, Object, ObjectKind, as_object, kind_of, shape_of
from ..core.placeholders import Placeholders
from ..core.profile import DEFAULT_POWER, Profile, Profiles
from ..core.tree import Tree
from ..io.records import Record
from ..runs import Run
from ..runs.plan import missing_resume_argument
from ..runs.replicates import measure_winners, replicates_of, shared_settings
from .explain import JoinSummary, explain_price
from .highlights import named_joins
from .measure import Result, Track, fits_grammars

MOST_SECTIONS = 10
"""The objects that a page draws. Any others get only a row in its table."""

_NAMED_JOINS = 4000  # of all the objects of a page
_RULES = 8  # of one join
_POSITIONS = 2**12  # of one rule
_SURROGATES = range(3, 100)  # only a long input gets few, and its shuffles differ little
_WINDOW = range(128, 4097)

# Nobody asked for a page's shuffles and windows, so they are left out where they would take long.
_SHUFFLE_SECONDS = 10.0  # of estimated CPU time, for more than the fewest shuffles
_EXTRA_SECONDS = 30.0  # for the fewest shuffles, and as much for the windows
_SYMBOL_SECONDS = 1e-4  # more for each symbol, so that a book gets both too


@dataclass(frozen=True, eq=False, kw_only=True)
class PageDetails:
    """Each is None where the coder cannot give it, or not quickly."""

    significance: Significance | None = None
    windows: Windows | None = None
    grammar: Grammar | None = None
    joins: dict[int, JoinSummary] | None = None
    """By their index, the joins that stand out, each with the rules that it pays for."""


def measurement_details(result: Result, workers: int | None, sections: int) -> PageDetails:
    """Windows get none, and neither does a mean over seeds."""
    if isinstance(result, Track) or result.spread is not None:
        return PageDetails()
    placeholders = result.record.placeholders if isinstance(result.record, Record) else ""
    return page_details(
        result.x,
        result.profile,
        result.coder,
        tested=result.significance,
        workers=workers,
        placeholders=placeholders,
        sections=sections,
    )


def page_details(
    x: Object,
    profile: Profile,
    coder: Coder[Any],
    *,
    tested: Significance | None,
    workers: int | None,
    placeholders: Placeholders = (),
    sections: int = 1,
) -> PageDetails:
    """`tested` holds the shuffles that the user asked for, if any. `sections` counts the page's objects.

    A sequence with `placeholders` gets no whole grammar, since that would not have its positions.
    """
    joins = None
    if capabilities(coder).explains:
        named = named_joins(profile, _NAMED_JOINS // sections)
        with showing("finding the rules for the page"):
            summaries = explain_price(named, rules=_RULES, positions=_POSITIONS)
        joins = {join.index: summary for join, summary in zip(named, summaries, strict=True)}
    if kind_of(profile.tree.shape) is not SEQUENCE:
        return PageDetails(joins=joins)
    options: dict[str, Any] = {"coder": coder, "p": profile.p, "workers": workers, "progress": True}
    options["placeholders"] = placeholders
    if tested is None and (surrogates := _affordable_surrogates(profile.tree, coder)):
        tested = significance(x, surrogates=surrogates, tree=profile.tree, **options)
    width = _affordable_window(profile.tree, coder)
    with allowing_workers(worker_count(workers)):
        return PageDetails(
            significance=tested,
            windows=windows(x, width, **options) if width else None,
            grammar=fit(x, coder=coder, progress=True) if fits_grammars(coder) and not placeholders else None,
            joins=joins,
        )


def _affordable_surrogates(tree: Tree, coder: Coder[Any]) -> int | None:
    seconds = _seconds(tree, coder)
    if _SURROGATES[0] * seconds > _EXTRA_SECONDS + _SYMBOL_SECONDS * tree.shape[0]:
        return None
    return min(max(int(_SHUFFLE_SECONDS / max(seconds, 1e-9)), _SURROGATES[0]), _SURROGATES[-1])


def _affordable_window(tree: Tree, coder: Coder[Any]) -> int | None:
    """A width that gives about 200 windows. They have the coder's default tree, so no other gets any."""
    (length,) = tree.shape
    width = min(max(1 << (length // 256).bit_length(), _WINDOW[0]), _WINDOW[-1])
    if length < 8 * width or tree != build_tree(None, coder, tree.shape):
        return None
    seconds = length // width * _seconds(build_tree(None, coder, (width,)), coder)
    return width if seconds <= _EXTRA_SECONDS + _SYMBOL_SECONDS * length else None


def _seconds(tree: Tree, coder: Any) -> float:
    """The coder's estimate for one profile. A coder that gives none may take any time."""
    return profile_seconds(coder, tree) if capabilities(coder).estimate_seconds else float("inf")


@dataclass(eq=False)
class RunGroup:
    """Runs that differ only in their seed, and the profiles of their winners."""

    runs: list[Run]
    settings: dict[str, Any]
    profiles: Profiles | None = None
    coder: Any = None
    failure: str | None = None
    """Why the winners have no profiles."""
    common: Profiles | None = None
    """The winners measured as those of all groups of this kind are: under the first group's coder."""

    @property
    def kind(self) -> ObjectKind:
        return kind_of(shape_of(as_object(self.runs[0].best)))

    @property
    def ran_own_code(self) -> bool:
        """Whether they ran under the user's coder or function, which a folder does not store."""
        return bool(missing_resume_argument(self.settings["objective"]))


class ShownWinner(NamedTuple):
    """The winner of a run that gets a section of the page."""

    run: Run
    group: RunGroup
    profile: Profile
    details: PageDetails


def group_runs(runs: Iterable[Run], *, workers: int | None) -> list[RunGroup]:
    groups = []
    for own in replicates_of(runs):
        settings = shared_settings(own[0])
        try:
            groups.append(RunGroup(own, settings, *measure_winners(own, workers=workers)))
        except ValueError as error:
            groups.append(RunGroup(own, settings, failure=str(error)))
    for group in groups:
        coder = next((other.coder for other in groups if other.coder and other.kind is group.kind), None)
        with suppress(ValueError):  # such as a winner that is too short
            group.common = _measured_alike(group, coder, workers)
    return groups


def _measured_alike(group: RunGroup, coder: Any, workers: int | None) -> Profiles:
    """The winners' profiles under this coder, on the default tree and with the default power."""
    own, best = group.profiles, as_object(group.runs[0].best)
    is_alike = own is not None and (group.coder, own.p) == (coder, DEFAULT_POWER)
    if own is not None and is_alike and own.tree == build_tree(None, coder, shape_of(best)):
        return own
    return profiles([run.best for run in group.runs], coder=coder, workers=workers)


def shown_winners(groups: list[RunGroup], *, workers: int | None) -> list[ShownWinner]:
    """Each group's best run comes first, so that all groups are shown even if not all runs are."""
    ranked = [
        sorted(((run, g, g.profiles[i]) for i, run in enumerate(g.runs)), key=lambda own: -own[0].best_score)
        for g in groups
        if g.profiles is not None
    ]
    shown = list(filter(None, chain(*zip_longest(*ranked))))[:MOST_SECTIONS]
    return [
        ShownWinner(
            run,
            group,
            profile,
            page_details(
                as_object(run.best), profile, group.coder, tested=None, workers=workers, sections=len(shown)
            ),
        )
        for run, group, profile in shown
    ]
