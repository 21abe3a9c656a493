"""What a page shows beyond a profile: shuffles, windows, a grammar, rules, and the winners of runs."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import chain, zip_longest
from typing import Any, NamedTuple

from .._util.parallel import allowing_workers, worker_count
from ..analysis.significance import Significance, significance
from ..analysis.windows import Windows, windows
from ..api import fit
from ..coders.common.grammar import Grammar
from ..core.budget import step_seconds
from ..core.coder import Coder, explains
from ..core.objects import SEQUENCE, Object, as_object, kind_of
from ..core.placeholders import Placeholders
from ..core.profile import Profile, Profiles
from ..core.tree import BalancedTree, Tree
from ..io.records import Record
from ..runs import Run
from ..runs.plan import missing_resume_argument
from ..runs.replicates import measure_winners, replicates_of, shared_settings
from .explain import JoinSummary, explain
from .measure import MeasureOptions, Result, Track, fits_grammars

MOST_SECTIONS = 10
"""The objects that a page draws. Any others get only a row in its table."""
LISTED_JOINS = 10

_RULES = 4  # of each status, in a listed join
_POSITIONS = 2**16  # of one rule
_SURROGATES = range(19, 100)  # fewer cannot give p = 0.05
_WINDOW = range(128, 4097)

# Nobody asked for a page's shuffles and windows, so they are left out where they would take long.
_SHUFFLED_SYMBOLS = 2**22
_EXTRA_SECONDS = 30.0  # of estimated CPU time, for each of the two
_WINDOW_SECONDS = 1e-4  # more for each symbol, so that a book gets windows too


@dataclass(frozen=True, eq=False, kw_only=True)
class PageDetails:
    """Each is None where the coder cannot give it, or not quickly."""

    significance: Significance | None = None
    windows: Windows | None = None
    grammar: Grammar | None = None
    joins: tuple[JoinSummary, ...] | None = None
    """Those of `profile.joins.top(LISTED_JOINS)`."""


def measurement_details(result: Result, options: MeasureOptions) -> PageDetails:
    """Windows get none, and neither does a mean over seeds."""
    if isinstance(result, Track) or result.spread is not None:
        return PageDetails()
    if result.growth is not None:
        return measurement_details(result.growth, options.for_growth)
    coder = options.coder if result.kind is SEQUENCE else options.image_coder
    placeholders = result.record.placeholders if isinstance(result.record, Record) else ""
    return page_details(
        result.x,
        result.profile,
        coder,
        tested=result.significance,
        workers=options.workers,
        placeholders=placeholders,
    )


def page_details(
    x: Object,
    profile: Profile,
    coder: Coder[Any],
    *,
    tested: Significance | None,
    workers: int | None,
    placeholders: Placeholders = (),
) -> PageDetails:
    """`tested` holds the shuffles that the user asked for, if any.

    A sequence with `placeholders` gets no whole grammar, since that would not have its positions.
    """
    joins = (
        explain(profile, joins=LISTED_JOINS, rules=_RULES, positions=_POSITIONS) if explains(coder) else None
    )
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
    count = min(_SHUFFLED_SYMBOLS // tree.layout.work, int(_EXTRA_SECONDS / _seconds(tree, coder)))
    return min(count, _SURROGATES[-1]) if count >= _SURROGATES[0] else None


def _affordable_window(tree: Tree, coder: Coder[Any]) -> int | None:
    """A width that gives about 200 windows. They are cut in the default way, so only that tree gets any."""
    (length,) = tree.shape
    width = min(max(1 << (length // 256).bit_length(), _WINDOW[0]), _WINDOW[-1])
    if length < 8 * width or tree != BalancedTree().tile(tree.shape):
        return None
    seconds = length // width * _seconds(BalancedTree().tile((width,)), coder)
    return width if seconds <= _EXTRA_SECONDS + _WINDOW_SECONDS * length else None


def _seconds(tree: Tree, coder: Any) -> float:
    """The coder's estimate for one profile. A coder that gives none may take any time."""
    if not hasattr(coder, "estimate_seconds"):
        return float("inf")
    return float(step_seconds(coder.estimate_seconds, tree.join_sizes).sum())


@dataclass(frozen=True, eq=False)
class RunGroup:
    """Runs that differ only in their seed, and the profiles of their winners."""

    runs: list[Run]
    settings: dict[str, Any]
    profiles: Profiles | None = None
    coder: Any = None
    failure: str | None = None
    """Why the winners have no profiles."""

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
    return groups


def shown_winners(groups: list[RunGroup], *, workers: int | None) -> list[ShownWinner]:
    """Each group's best run comes first, so that all groups are shown even if not all runs are."""
    ranked = [
        sorted(((run, g, g.profiles[i]) for i, run in enumerate(g.runs)), key=lambda own: -own[0].best_score)
        for g in groups
        if g.profiles is not None
    ]
    return [
        ShownWinner(
            run,
            group,
            profile,
            page_details(as_object(run.best), profile, group.coder, tested=None, workers=workers),
        )
        for run, group, profile in list(filter(None, chain(*zip_longest(*ranked))))[:MOST_SECTIONS]
    ]
