"""What a profile keeps of its input, so that it can explain a join when asked."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeGuard

import numpy as np
from numpy.typing import NDArray

from .._util.checks import Codes, Indices
from .._util.parallel import allowing_workers
from ..coders.grammar import GrammarCoder
from ..coders.grammar.explain import JoinedRule, explain_join
from ..core.coder import Coder
from ..core.objects import Alphabet, Object, as_object, encode
from ..core.profile import Span
from ..core.walk import fused_walk


def explains(coder: Coder[Any]) -> TypeGuard[GrammarCoder]:
    """Whether it prices joins as GrammarCoder does."""
    return isinstance(coder, GrammarCoder) and fused_walk(coder) is not None


@dataclass(frozen=True, eq=False)
class _Explainer:
    coder: GrammarCoder
    sequence: Object
    boundaries: Indices | None
    workers: int

    def __call__(self, span: Span, parts: Sequence[Span]) -> tuple[JoinedRule, ...]:
        with allowing_workers(self.workers):
            return explain_join(self.coder, *self._encoded, self.boundaries, span, parts)

    @cached_property
    def _encoded(self) -> tuple[Codes, Alphabet]:
        codes = encode(self.sequence)
        return codes, Alphabet.of(self.sequence, codes)


@dataclass(frozen=True, eq=False)
class Explainers:
    """One for each sequence of a batch, made on demand."""

    coder: GrammarCoder
    sequences: list[Object] | NDArray[Any]
    boundaries: Indices | None
    workers: int

    @classmethod
    def of(
        cls, coder: Coder[Any], batch: Any, boundaries: Indices | None, workers: int
    ) -> "Explainers | None":
        """None unless the coder `explains`. The caller may go on to change `batch`."""
        if not explains(coder):
            return None
        if isinstance(batch, np.ndarray) and batch.ndim == 2:
            return cls(coder, batch.copy(), boundaries, workers)
        sequences = [x.copy() if isinstance(x, np.ndarray) else x for x in map(as_object, batch)]
        return cls(coder, sequences, boundaries, workers)

    def __call__(self, row: int) -> _Explainer:
        return _Explainer(self.coder, self.sequences[row], self.boundaries, self.workers)
