"""Refusing work that grows faster than its input, before it starts.

Estimates come from the coder, in seconds of one core. They depend on sizes alone, so a call is refused on
every machine or on none.
"""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from .._util.checks import Floats
from .._util.units import format_duration

Estimate: TypeAlias = Callable[[Floats], tuple[ArrayLike, ArrayLike]]
"""A coder's `estimate_seconds`: for wholes of these sizes, the seconds of one fit and of one join."""

BUDGET_SECONDS = 600.0
CALL_SECONDS = 4e-5
"""What each fit or join costs on top, when it goes through a coder's Python methods."""


def step_seconds(estimate: Estimate, sizes: ArrayLike) -> Floats:
    """The seconds to fit a whole of each size, and to price one join of it."""
    fit, join = estimate(np.asarray(sizes, np.float64))  # either may be one number for all sizes
    seconds: Floats = np.add(fit, join) + np.full(np.shape(sizes), 2 * CALL_SECONDS)
    return seconds


def least_within(seconds: Callable[[int], float], budget: float, most: int) -> int | None:
    """The least leaf or grain, up to `most`, that fits the budget. Larger ones must cost no more."""
    if most < 1 or seconds(most) > budget:
        return None
    refused = 0
    while most - refused > 1:
        middle = (refused + most) // 2
        refused, most = (middle, most) if seconds(middle) > budget else (refused, middle)
    return most


def refusal(work: str, seconds: float, budget: float, remedy: str) -> ValueError:
    """The error for work that is estimated above its budget."""
    return ValueError(
        f"{work} would take roughly {format_duration(seconds)} of CPU time, "
        f"and the budget is {budget:,g} s; {remedy}, or raise the budget"
    )
