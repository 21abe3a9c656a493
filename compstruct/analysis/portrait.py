"""All that a page shows of one sequence beside its profile, at a cost of a few seconds or a few profiles."""

from dataclasses import dataclass
from typing import Any

from ..api import fit
from ..api.explain import explains
from ..api.objects import Object
from ..coders.context import ContextCoder
from ..coders.grammar import Grammar, GrammarCoder
from ..core.coder import Coder
from ..core.profile import Profile
from ..core.threads import allowing_workers, worker_count
from ..core.tree import BalancedTree
from .highlights import JoinHighlight, highlights
from .nulls import Significance, significance
from .tracks import Windows, windows

JOINS = 10
_RULES = 4  # of each status
_PLACES = 2**16
_NULL_WORK = 2**22  # symbols to fit for shuffles that nobody asked for
_SURROGATES = range(19, 100)  # fewer cannot give p = 0.05
_WINDOW = range(128, 4097)


@dataclass(frozen=True, eq=False, kw_only=True)
class Portrait:
    significance: Significance | None
    windows: Windows | None
    grammar: Grammar | None
    joins: tuple[JoinHighlight, ...] | None
    """Those of `profile.joins.top(JOINS)`, if the coder has rules."""


def portrait(
    x: Object, profile: Profile, coder: Coder[Any], *, tested: Significance | None, workers: int | None
) -> Portrait:
    """Only the package's fast coders get shuffles and windows unasked; another's cost is unknown."""
    is_fast = explains(coder) or isinstance(coder, ContextCoder)
    surrogates = min(_NULL_WORK // profile.tree._work, _SURROGATES[-1])
    width = min(max(1 << (len(x) // 256).bit_length(), _WINDOW[0]), _WINDOW[-1])
    common: dict[str, Any] = {"coder": coder, "p": profile.p, "workers": workers, "progress": True}
    has_windows = is_fast and len(x) >= 8 * width and profile.tree == BalancedTree().tile((len(x),))
    if tested is None and is_fast and surrogates in _SURROGATES:
        tested = significance(x, surrogates=surrogates, tree=profile.tree, **common)
    with allowing_workers(worker_count(workers)):
        return Portrait(
            significance=tested,
            windows=windows(x, width, **common) if has_windows else None,
            grammar=fit(x, coder=coder, progress=True) if isinstance(coder, GrammarCoder) else None,
            joins=highlights(profile, joins=JOINS, rules=_RULES, places=_PLACES) if explains(coder) else None,
        )
