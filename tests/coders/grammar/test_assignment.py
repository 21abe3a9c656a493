"""The kernel's Hungarian step, and the twin's list of tied answers that the other tests rely on."""

from itertools import permutations

import numpy as np
import pytest
from scipy.optimize import linear_sum_assignment

from compstruct.coders.grammar import _kernel
from tests.naive.assignment import best_assignments

SHAPES = [(1, 1), (1, 9), (2, 2), (3, 7), (7, 7), (7, 8), (12, 40), (65, 65), (150, 170)]
COSTS = {
    "uniform": lambda rng, shape: rng.random(shape),
    "many ties": lambda rng, shape: rng.integers(3, size=shape).astype(float),
    "all equal": lambda rng, shape: np.ones(shape),
    "ties broken by 1e-9": lambda rng, shape: (
        rng.integers(2, size=shape) + 1e-9 * rng.integers(9, size=shape)
    ),
    "rows want one column": lambda rng, shape: np.outer(rng.random(shape[0]), rng.random(shape[1])),
}


@pytest.mark.parametrize("kind", COSTS)
def test_assignment_costs_what_scipys_does(kind):
    rng = np.random.default_rng(0)
    for shape in SHAPES * 5:
        cost = COSTS[kind](rng, shape)
        columns = np.asarray(_kernel.assign(cost.copy()))
        assert len(set(columns) & set(range(shape[1]))) == len(columns) == shape[0]
        least = cost[linear_sum_assignment(cost)].sum()
        assert cost[np.arange(shape[0]), columns].sum() == pytest.approx(least, rel=0, abs=1e-12)


@pytest.mark.parametrize("shape", [(1, 3), (4, 4), (3, 5)])
def test_twin_lists_each_best_assignment_once_and_no_other(shape):
    rng = np.random.default_rng(0)
    for _ in range(20):
        cost = COSTS["many ties"](rng, shape)
        everything = [list(enumerate(columns)) for columns in permutations(range(shape[1]), shape[0])]
        totals = [sum(cost[pair] for pair in pairs) for pairs in everything]
        best = [pairs for pairs, total in zip(everything, totals, strict=True) if total == min(totals)]
        assert sorted(best_assignments(cost)) == best
        assert sorted(sorted((r, c) for c, r in pairs) for pairs in best_assignments(cost.T)) == best
