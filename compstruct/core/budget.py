"""What work that grows faster than its input will cost, before it starts.

Estimates are seconds of one core for the paper's coders, fitted to English text and photographs. They
depend on sizes alone, so a call is refused on every machine or on none.
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from .._util.checks import Floats

BUDGET_SECONDS = 600.0
CALL_SECONDS = 4e-5
"""For each fit or join that goes through a coder's Python methods."""

_PIXEL_SECONDS = 5e-4  # to fit a pixel, and as much again to join it


def fit_seconds(sizes: ArrayLike) -> Floats:
    """Quadratic while the exact method runs, and linear beyond."""
    n = np.asarray(sizes, np.float64)
    return n * np.minimum(3e-7 + 5e-10 * n, 3e-6)


def join_seconds(sizes: ArrayLike) -> Floats:
    n = np.asarray(sizes, np.float64)
    return np.minimum(n * (1e-8 + 1e-10 * n), 2e-3 + 4e-8 * n)


def step_seconds(sizes: ArrayLike, *, image: bool = False) -> Floats:
    """To fit wholes of these sizes, and to price one join of each."""
    if image:
        return 2 * _PIXEL_SECONDS * np.asarray(sizes, np.float64)
    return fit_seconds(sizes) + join_seconds(sizes) + 2 * CALL_SECONDS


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
    return ValueError(
        f"{work} would take roughly {duration(seconds)} of CPU time under the default coder, "
        f"and the budget is {budget:,g} s; {remedy}, or raise the budget"
    )


def duration(seconds: float) -> str:
    """To two figures, which is more than an estimate knows."""
    units = [("years", 365 * 86_400), ("days", 86_400), ("hours", 3_600), ("min", 60)]
    name, size = next((unit for unit in units if seconds >= 2 * unit[1]), ("s", 1))
    rounded = float(f"{seconds / size:.2g}")
    return f"{rounded:,.0f} {name}" if rounded >= 10 else f"{rounded:g} {name}"
