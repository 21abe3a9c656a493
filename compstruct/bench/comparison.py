"""What a comparison of coders has found: each trial, and a summary of each coder."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from operator import attrgetter
from statistics import fmean, stdev
from typing import Any

import numpy as np

from .._util.checks import Floats, frozen
from .._util.units import plural
from ..core.profile import Profile
from .predictions import Prediction
from .suites import RANDOM, chance_bits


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
    settings: dict[str, Any] = field(default_factory=dict, repr=False)
    """Those of the measurement, as `Objective.settings` gives them."""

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
    """One coder on all inputs, as the mean over the seeds. A size is in symbols, or in pixels."""

    failure: str | None
    """What `check_coder` finds wrong with it, or None if it passes."""
    predictions_tested: int
    predictions_met: float | None
    """None if none was tested."""
    code_length: float
    """Model and data bits ÷ size."""
    zlib: float
    lzma: float
    """These two are the compressors' bits ÷ size."""
    speed: float
    """Size profiled per second."""
    false_alarms: float | None
    """The mean over the random inputs; None if there are none."""
    found: float | None
    """The share of planted inputs whose scale it finds; None if there are none."""
    intervals: dict[str, tuple[float, float]]
    """With several seeds, the 95% confidence interval of each of the means above, by its name."""


@dataclass(frozen=True, eq=False, repr=False)
class Comparison:
    """Several coders on the same inputs. `compare_coders` makes them."""

    trials: dict[str, tuple[CoderTrial, ...]]
    """By coder: a trial for each input, in the inputs' order."""
    _predict: Callable[[], dict[str, tuple[Prediction, ...]]]
    _check: Callable[[str], str | None]
    errors: dict[str, str]
    """What each coder that could not measure the inputs has raised. It has no trials and no summary."""
    replicates: tuple["Comparison", ...] = ()
    """The same under each further seed. Only `summaries` covers them."""

    @cached_property
    def predictions(self) -> dict[str, tuple[Prediction, ...]]:
        """By coder: which of the definition's predictions hold. The first use measures generated objects.

        Of sequences there are ten on the balanced tree, then eleven with no options. A coder's list stops
        at the first group whose objects it refuses, or would need over ten minutes for at its speed; with
        none it is left out. A slow coder gets a smaller sample, and of images no automata.
        """
        return self._predict()

    @cached_property
    def summaries(self) -> dict[str, CoderSummary]:
        """A row for each coder. The first use runs `check_coder` and the predictions."""
        return {coder: self._summary(coder) for coder in self.trials}

    @property
    def baselines(self) -> dict[str, float]:
        """The code lengths of "zlib" and "lzma", in the summaries' unit."""
        return {name: _per_symbol(inputs_of(self), f"{name}_bits") for name in ("zlib", "lzma")}

    def _summary(self, coder: str) -> CoderSummary:
        runs = [self, *self.replicates]
        tested = min(len(run.predictions.get(coder, ())) for run in runs)
        each = [run._figures(coder, tested) for run in runs]
        means: dict[str, Any] = {name: _mean([own[name] for own in each]) for name in each[0]}
        most = {"predictions_met": tested, "false_alarms": 1, "found": 1}
        intervals = {
            name: _interval([own[name] for own in each], most.get(name, math.inf))
            for name in means
            if self.replicates and means[name] is not None
        }
        return CoderSummary(
            failure=self._check(coder), predictions_tested=tested, intervals=intervals, **means
        )

    def _figures(self, coder: str, tested: int) -> dict[str, Any]:
        trials = self.trials[coder]
        return self.baselines | {
            "predictions_met": sum(p.holds for p in self.predictions[coder][:tested]) if tested else None,
            "code_length": _per_symbol(trials, "profile.model_bits")
            + _per_symbol(trials, "profile.data_bits"),
            "speed": 1 / _per_symbol(trials, "seconds"),
            "false_alarms": _mean([trial.false_alarms for trial in trials]),
            "found": _mean([trial.found for trial in trials]),
        }

    @cached_property
    def agreement(self) -> Floats:
        """(coder, coder): Spearman's correlation of their scores over the inputs; NaN if undefined."""
        return rank_agreement(_scores(self))

    def __repr__(self) -> str:
        return f"<Comparison of {', '.join(self.trials)} on {plural(len(inputs_of(self)), 'input')}>"


def inputs_of(comparison: Comparison) -> tuple[CoderTrial, ...]:
    """One trial for each input, for what is the same under every coder."""
    return next(iter(comparison.trials.values()))


def score_rows(comparison: Comparison) -> list[tuple[str, Floats]]:
    """Each coder's score: of each input of the user's, or its mean per family and noise."""
    inputs, scores = inputs_of(comparison), _scores(comparison)
    if inputs[0].family is None:
        return list(zip((trial.source for trial in inputs), scores.T, strict=True))
    groups: dict[str, list[int]] = {}
    for i, trial in enumerate(inputs):
        noise = "" if trial.noise is None else f", {trial.noise:.0%} noise"
        groups.setdefault(f"{trial.family}{noise}", []).append(i)
    return [(name, scores[:, members].mean(axis=1)) for name, members in groups.items()]


def _scores(comparison: Comparison) -> Floats:
    return np.array([[trial.profile.score for trial in trials] for trials in comparison.trials.values()])


def _mean(values: Sequence[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return fmean(known) if known else None


def _per_symbol(trials: Sequence[CoderTrial], attribute: str) -> float:
    return float(sum(map(attrgetter(attribute), trials)) / sum(trial.profile.size for trial in trials))


def _interval(values: Sequence[float], most: float) -> tuple[float, float]:
    """Student's 95% interval of the mean. With t = √df·tan θ, the density of θ is a power of its cosine."""
    freedom, angles = len(values) - 1, np.linspace(0, math.pi / 2, 100_001)
    mass = np.cumsum(np.cos(angles) ** (freedom - 1))
    t = math.sqrt(freedom) * math.tan(np.interp(0.95 * mass[-1], mass, angles))
    half = t * stdev(values) / math.sqrt(len(values))
    return max(fmean(values) - half, 0), min(fmean(values) + half, most)


def rank_agreement(scores: Floats) -> Floats:
    """Spearman's correlation between rows. NaN for a row of equal scores, or under three columns."""
    ranks = np.array([_ranks(row) for row in scores])
    ranks -= ranks.mean(axis=1, keepdims=True)
    products = ranks @ ranks.T
    scale = np.sqrt(np.outer(products.diagonal(), products.diagonal()))
    defined = (scale > 0) & (scores.shape[1] >= 3)
    agreement: Floats = np.divide(products, scale, out=np.full_like(products, np.nan), where=defined)
    return frozen(agreement)


def _ranks(values: Floats) -> Floats:
    """Equal values share the mean of their ranks."""
    _, group, counts = np.unique(values, return_inverse=True, return_counts=True)
    ranks: Floats = (np.cumsum(counts) - (counts - 1) / 2)[group]
    return ranks
