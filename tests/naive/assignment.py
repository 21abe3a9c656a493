"""Every least-cost assignment, since the method leaves a tie between them open."""

import numpy as np
from scipy.optimize import linear_sum_assignment

# Well above the rounding of a total (about 1e-15), well below the method's own tie-breaker (1e-9).
EQUAL_COSTS = 1e-12
FORBIDDEN = 1e6


def best_assignments(cost, least=None):
    """Yield each as a list of (row, column), by Murty's partition of the assignments that remain."""
    cost = np.array(cost, dtype=float)
    rows, columns = linear_sum_assignment(cost)
    total = cost[rows, columns].sum()
    least = total if least is None else least
    if total > least + EQUAL_COSTS:
        return
    pairs = list(zip(rows.tolist(), columns.tolist(), strict=True))
    yield pairs
    for row, column in pairs:
        # First those without this pair; then, for the rest of the loop, only those with it.
        kept, cost[row, column] = cost[row, column], FORBIDDEN
        yield from best_assignments(cost, least)
        cost[row, :] = cost[:, column] = FORBIDDEN
        cost[row, column] = kept
