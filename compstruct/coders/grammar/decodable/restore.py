"""What a Grammar has beside its symbols, worked out again from those."""

from collections import Counter
from collections.abc import Sequence
from itertools import chain
from math import log2

import numpy as np

from ....core.arrays import Floats
from ....core.sequences import MAX_LENGTH
from .choices import MalformedError
from .spelling import Body


def expanded_length(bodies: Sequence[Body], residual: Body) -> int:
    lengths: list[int] = []
    for body in [*bodies, residual]:
        lengths.append(sum(1 if s >= 0 else lengths[~s] for s in body))
        if lengths[-1] > MAX_LENGTH:
            raise MalformedError
    return lengths[-1]


def gains_of(bodies: Sequence[Body], residual: Body) -> Floats:
    """Under the paper's code length, by undoing the rules from the last to the first."""
    uses = Counter(residual)
    pool = Counter(chain(residual, *bodies, range(-len(bodies), 0)))
    total, gains = pool.total(), np.empty(len(bodies))
    for rule in reversed(range(len(bodies))):
        copies, body = uses[~rule], bodies[rule]
        before = total + copies * (len(body) - 1) - len(body) - 1
        gain = _xlogx(before) - _xlogx(total) + _xlogx(copies + 1)
        for symbol, count in Counter(body).items():
            gain += _xlogx(pool[symbol]) - _xlogx(pool[symbol] + count * (copies - 1))
            pool[symbol] += count * (copies - 1)
            uses[symbol] += count * copies
        total, gains[rule] = before, gain
    return gains


def _xlogx(x: int) -> float:
    return x * log2(x) if x > 0 else 0.0
