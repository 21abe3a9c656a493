"""How long work will take: the estimates, the refusal of too much, and the warning of a long wait.

Estimates are in seconds of one core. They depend on sizes alone, so a call is refused on every machine or
on none.
"""

import math
from bisect import bisect_left
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .._util.checks import Floats, positive
from .._util.progress import announce, is_showing
from .._util.units import format_duration
from .capabilities import capabilities
from .objects import SEQUENCE, ObjectKind, kind_of
from .tree import Tree

BUDGET_SECONDS = 600.0
"""The default budget of work that grows faster than its input."""

DAY_SECONDS = 86_400.0
"""That of windows and shuffles. Their cost is linear in their number, so hours may be meant."""

_CALL_SECONDS = 4e-5  # what each fit or join costs on top, when it goes through a coder's Python methods
_LONG_WAIT = 10.0


def check_budget(work: str, seconds: float, budget: float | None, remedy: str) -> None:
    """Refuse work above its budget, if it has one. Where progress is shown, announce a long wait."""
    if budget is not None and seconds > positive("budget", budget):
        raise ValueError(
            f"{work} would take roughly {format_duration(seconds)} of CPU time, "
            f"and the budget is {budget:,g} s; {remedy}, or raise the budget"
        )
    if seconds >= _LONG_WAIT and is_showing():
        announce(f"{work} will take roughly {format_duration(seconds)} of CPU time; for less, {remedy}")


def fit_and_join_seconds(
    coder: Any, kind: ObjectKind, sizes: ArrayLike, *, compiled: bool = False
) -> tuple[Floats, Floats]:
    """For a whole of each size, the seconds of its fit and of one join. `compiled` ones skip Python.

    A coder that gives no estimate, or None, is taken to be about as slow as the paper's.
    """
    sizes = np.asarray(sizes, np.float64)
    if coder is not None and capabilities(coder).estimate_seconds:
        fit, join = coder.estimate_seconds(sizes)  # either may be one number for all sizes
    else:
        fit, join = sizes * (np.minimum(6e-10 * sizes, 3e-6) if kind is SEQUENCE else 1e-3), 0.0
    call = np.full(sizes.shape, 0.0 if compiled else _CALL_SECONDS)
    return call + fit, call + join


def step_seconds(coder: Any, kind: ObjectKind, sizes: ArrayLike) -> Floats:
    """The seconds to fit a whole of each size, and to price one join of it."""
    fit, join = fit_and_join_seconds(coder, kind, sizes)
    return fit + join


def profile_seconds(coder: Any, tree: Tree) -> float:
    """The seconds of one object's profile."""
    can = capabilities(coder)
    sizes = [math.prod(tree.shape)] if can.only_fits else tree.join_sizes
    return float(np.sum(fit_and_join_seconds(coder, kind_of(tree.shape), sizes, compiled=can.profile_batch)))


def least_within(seconds: Callable[[int], float], budget: float, most: int) -> int | None:
    """The least leaf or grain, up to `most`, that fits the budget. Larger ones must cost no more."""
    enough = 1 + bisect_left(range(1, most + 1), True, key=lambda size: seconds(size) <= budget)
    return enough if enough <= most else None
