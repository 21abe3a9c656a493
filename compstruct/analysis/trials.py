"""What a comparison of coders finds."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from statistics import fmean
from typing import Any

import numpy as np

from ..core.arrays import Floats
from ..core.profile import Profile
from .suites import RANDOM, chance_bits
from .yardsticks import rank_agreement


@dataclass(frozen=True, eq=False, kw_only=True)
class CoderTrial:
    """One coder on one input."""

    coder: str
    source: str
    profile: Profile = field(repr=False)
    seconds: float
    """Of wall time. Inputs of one shape are measured together, and share their time equally."""
    zlib_bits: int
    lzma_bits: int
    family: str | None
    """This and the next two are None where they do not apply, as for an input of the user's."""
    noise: float | None
    planted_width: int | None
    _settings: dict[str, Any] = field(repr=False)

    @property
    def false_alarms(self) -> float | None:
        """For a random input: the share of its joins that cost more than chance explains."""
        if self.family != RANDOM:
            return None
        return float((self.profile.bits > chance_bits(self.profile.tree)).mean())

    @property
    def found(self) -> bool | None:
        """For a planted input: whether the level of that width is higher than every other."""
        if self.planted_width is None:
            return None
        levels, planted = self.profile.levels, self.profile.tree.level_widths == self.planted_width
        return bool(levels[planted].max() > levels[~planted].max())


@dataclass(frozen=True, kw_only=True)
class CoderSummary:
    """One coder on all inputs. A size is in symbols, or in pixels."""

    speed: float
    """Size profiled per second."""
    code_length: float
    """Model and data bits ÷ size."""
    false_alarms: float | None
    """The mean over the random inputs; None if there are none."""
    found: float | None
    """The share of planted inputs whose scale it finds; None if there are none."""

    @classmethod
    def _of(cls, trials: Sequence[CoderTrial]) -> "CoderSummary":
        size = sum(trial.profile.size for trial in trials)
        return cls(
            speed=size / sum(trial.seconds for trial in trials),
            code_length=sum(trial.profile.model_bits + trial.profile.data_bits for trial in trials) / size,
            false_alarms=_mean([trial.false_alarms for trial in trials]),
            found=_mean([trial.found for trial in trials]),
        )


@dataclass(frozen=True, eq=False, repr=False)
class Comparison:
    """Several coders on the same inputs. `compare_coders` makes them."""

    trials: dict[str, tuple[CoderTrial, ...]]
    """By coder: a trial for each input, in the inputs' order."""

    @cached_property
    def summaries(self) -> dict[str, CoderSummary]:
        return {coder: CoderSummary._of(trials) for coder, trials in self.trials.items()}

    @cached_property
    def baselines(self) -> dict[str, float]:
        """The code lengths of "zlib" and "lzma", in the summaries' unit."""
        size = sum(trial.profile.size for trial in self._inputs)
        return {
            "zlib": sum(trial.zlib_bits for trial in self._inputs) / size,
            "lzma": sum(trial.lzma_bits for trial in self._inputs) / size,
        }

    @cached_property
    def agreement(self) -> Floats:
        """(coder, coder): Spearman's correlation of their scores over the inputs; NaN if undefined."""
        return rank_agreement(self._scores)

    @cached_property
    def _scores(self) -> Floats:
        return np.array([[trial.profile.score for trial in trials] for trials in self.trials.values()])

    @property
    def _inputs(self) -> tuple[CoderTrial, ...]:
        return next(iter(self.trials.values()))

    @property
    def _unit(self) -> str:
        return "symbol" if len(self._inputs[0].profile.tree.shape) == 1 else "pixel"

    def _score_rows(self) -> list[tuple[str, Floats]]:
        """Each coder's score: of each input of the user's, or its mean per family and noise."""
        if self._inputs[0].family is None:
            return list(zip((trial.source for trial in self._inputs), self._scores.T, strict=True))
        groups: dict[str, list[int]] = {}
        for i, trial in enumerate(self._inputs):
            noise = "" if trial.noise is None else f", {trial.noise:.0%} noise"
            groups.setdefault(f"{trial.family}{noise}", []).append(i)
        return [(name, self._scores[:, members].mean(axis=1)) for name, members in groups.items()]

    def __repr__(self) -> str:
        count = len(self._inputs)
        return f"<Comparison of {', '.join(self.trials)} on {count:,} input{'s' * (count != 1)}>"


def _mean(values: Sequence[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return fmean(known) if known else None
