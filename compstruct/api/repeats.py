"""One image measured under several seeds, since its score varies with the seed."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..coders.patch import PatchCoder
from ..core.arrays import Codes
from ..core.checks import whole_number
from ..core.coder import Coder
from ..core.cost import step_seconds
from ..core.extras import require_image_extra
from ..core.profile import Profile
from .measure import AnyTree, profile


def seeded(coder: Coder[Any], count: int) -> list[Coder[Any]]:
    """The coder under its own seed, then under its other seeds 1, 2, …; none if it has no randomness."""
    reseed = getattr(coder, "reseeded", None)
    return [] if reseed is None else [coder, *map(reseed, range(1, count))]


@dataclass(frozen=True, eq=False, kw_only=True)
class Spread:
    """The sample standard deviations of a profile's numbers."""

    score: float
    levels: list[float]
    model_bits: float
    data_bits: float


@dataclass(frozen=True)
class Repeats:
    """`count` measurements: under the coder's own seed, then under its other seeds 1, 2, …"""

    coder: Coder[Any]
    count: int

    def __post_init__(self) -> None:
        whole_number("repeats", self.count, least=1, most=1000)
        if self.count > 1 and not hasattr(self.coder, "reseeded"):
            raise ValueError(f"{type(self.coder).__name__} has no seeds to repeat under; leave out repeats")

    @property
    def coders(self) -> list[Coder[Any]]:
        return seeded(self.coder, self.count) or [self.coder]

    def cpu_seconds(self, image: Codes, tree: AnyTree) -> float:
        """Roughly what `measure` will take; or the error that it would raise."""
        if not isinstance(self.coder, PatchCoder):
            return 0.0  # unknown
        require_image_extra("torch")
        return self.count * float(step_seconds(tree.tile(image.shape[:2]).join_sizes, image=True).sum())

    def measure(
        self, image: Codes, *, tree: AnyTree | None = None, workers: int | None
    ) -> tuple[Profile, Spread | None]:
        """The mean of each number over the seeds, and its spread if there are several."""
        runs = [profile(image, coder=coder, tree=tree, workers=workers) for coder in self.coders]
        if len(runs) == 1:
            return runs[0], None
        numbers: dict[str, Any] = {
            name: np.array([getattr(run, name) for run in runs])
            for name in ("bits", "levels", "score", "model_bits", "data_bits")
        }
        mean = replace(runs[0], **{name: values.mean(axis=0) for name, values in numbers.items()})
        del numbers["bits"]
        return mean, Spread(**{name: values.std(axis=0, ddof=1).tolist() for name, values in numbers.items()})
