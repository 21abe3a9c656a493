"""Run several coders on the same inputs, and compare them with each other and with zlib and lzma."""

import math
import time
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property, partial
from itertools import takewhile
from statistics import fmean
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from .._util.checks import Codes, Floats, frozen, whole_number
from .._util.parallel import worker_count
from .._util.progress import Advance, showing, task
from .._util.units import plural
from ..api import Objective, profiles
from ..api.trees import build_tree
from ..coders.registry import Coders, compared_names, named_coders
from ..core.budget import profile_seconds
from ..core.capabilities import capabilities
from ..core.coder import Coder, check_values
from ..core.objects import IMAGE, SEQUENCE, ObjectKind, as_batch, as_object, encode, kind_of
from ..core.profile import Profile
from . import predictions
from .picture_families import SIDE
from .predictions import Claim, Prediction
from .suites import RANDOM, Case, chance_bits, image_suite, sequence_suite

_Test: TypeAlias = tuple[Sequence[Claim], Mapping[str, Codes]]

_MOST_PREDICTION_SECONDS = 600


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
    _predict: Callable[[], dict[str, tuple[Prediction, ...]]] = dict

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
        return {coder: CoderSummary._of(trials) for coder, trials in self.trials.items()}

    @cached_property
    def baselines(self) -> dict[str, float]:
        """The code lengths of "zlib" and "lzma", in the summaries' unit."""
        size = sum(trial.profile.size for trial in inputs_of(self))
        return {
            "zlib": sum(trial.zlib_bits for trial in inputs_of(self)) / size,
            "lzma": sum(trial.lzma_bits for trial in inputs_of(self)) / size,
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


def compare_coders(
    coders: Iterable[str] | Mapping[str, Coder[Any] | str] | None = None,
    objects: Iterable[object] | Mapping[str, object] | None = None,
    *,
    images: bool = False,
    seed: int = 0,
    workers: int | None = None,
    progress: bool = False,
) -> Comparison:
    """Profile each object under each coder, and compare their speed, code lengths and rankings.

    `coders` are names for `load_coder`, or a dict of coders; by default, the built-in ones that suit the
    objects. `objects` are a batch or a dict of sequences, or of images. Without them a suite with known
    answers is generated from `seed`: of sequences, or with `images` of images. The objects on which
    `Comparison.predictions` tests the definition come from `seed` too.
    """
    if objects is None:
        cases = suite(images=images, seed=seed)
    elif images:
        raise ValueError("images=True chooses the built-in suite; leave it out, or leave out the objects")
    else:
        named = objects.items() if isinstance(objects, Mapping) else enumerate(as_batch(objects))
        cases = [case_of(str(name), x) for name, x in named]
    chosen = named_coders(coders) if coders is not None else default_coders(cases)
    return compare(chosen, cases, seed=seed, workers=workers, progress=progress)


def suite(*, images: bool, seed: int) -> list[Case]:
    return (image_suite if images else sequence_suite)(whole_number("seed", seed, least=0))


def case_of(source: str, x: object) -> Case:
    try:
        own = as_object(x)
        return Case(source, encode(own), original=own)
    except (TypeError, ValueError) as error:
        raise type(error)(f"{source}: {error}") from None


def default_coders(cases: Sequence[Case]) -> Coders:
    """The built-in coders that take these inputs. If none does, all of their kind, which will say why."""
    coders = named_coders(compared_names(kind_of_cases(cases)))
    return {name: coder for name, coder in coders.items() if _takes(coder, cases)} or coders


def _takes(coder: Coder[Any], cases: Sequence[Case]) -> bool:
    try:
        for case in cases:
            check_case(case, {"": coder})
    except ValueError:
        return False
    return True


def kind_of_cases(cases: Sequence[Case]) -> ObjectKind:
    """The one kind of object that all the inputs are."""
    kinds = {kind_of(case.codes.shape): case.source for case in reversed(cases)}
    if not kinds:
        raise ValueError("there are no inputs to compare on; give one or more")
    if len(kinds) > 1:
        raise ValueError(
            f"{kinds[IMAGE]} is an image and {kinds[SEQUENCE]} is not; compare on each kind apart"
        )
    return next(iter(kinds))


def check_case(case: Case, coders: Coders) -> None:
    """Raise whatever measuring this input would."""
    try:
        for coder in coders.values():
            build_tree(None, coder, case.codes.shape)
            check_values(coder, case.codes_for(coder)[None])
    except ValueError as error:
        raise ValueError(f"{case.source}: {error}") from None


def compare(
    coders: Coders, cases: Sequence[Case], *, seed: int, workers: int | None, progress: bool
) -> Comparison:
    """`compare_coders`, on inputs that are cases already."""
    seed, workers = whole_number("seed", seed, least=0), worker_count(workers)
    kind_of_cases(cases)
    for case in cases:
        check_case(case, coders)
    compressed = [compressed_bits(case.codes) for case in cases]

    def trial(name: str, i: int, profile: Profile, seconds: float) -> CoderTrial:
        case = cases[i]
        return CoderTrial(
            coder=name, source=case.source, profile=profile, seconds=seconds, **compressed[i]._asdict(),
            family=case.family, noise=case.noise, planted_width=case.planted_width,
            settings=Objective(coder=coders[name]).settings(case.codes),
        )  # fmt: skip

    trials = {}
    work = len(coders) * sum(case.codes.size for case in cases)
    with showing("comparing", visible=progress), task(work) as advance:
        for name, coder in coders.items():
            timed = sorted(_timed_profiles(coder, cases, workers, advance), key=lambda row: row[0])
            trials[name] = tuple(trial(name, *row) for row in timed)
    speeds = {name: summary.speed for name, summary in Comparison(trials).summaries.items()}
    return Comparison(trials, partial(_predictions, coders, speeds, cases, seed, workers, progress))


def _predictions(
    coders: Coders, speeds: dict[str, float], cases: Sequence[Case], seed: int, workers: int, progress: bool
) -> dict[str, tuple[Prediction, ...]]:
    tests: Callable[[Coder[Any], float], Iterator[_Test]] = partial(_image_tests, seed=seed)
    if kind_of_cases(cases) is SEQUENCE:
        texts = predictions.prose_among([case.original for case in cases])
        makers = predictions.sequence_batches, predictions.uncut_batches
        batches = [make(texts, seed, predictions.MOST_EACH) for make in makers]
        tests = partial(_sequence_tests, batches)
    found: dict[str, tuple[Prediction, ...]] = {}
    with showing("testing predictions", visible=progress), task(len(coders)) as advance:
        for name, coder in coders.items():
            with suppress(ValueError, LookupError):  # it knows only the user's own symbols or shapes
                for test in takewhile(partial(_is_affordable, speeds[name]), tests(coder, speeds[name])):
                    found[name] = found.get(name, ()) + predictions.tested(*test, coder, workers)
            advance(1)
    return found


def _is_affordable(speed: float, test: _Test) -> bool:
    """A speed on a short input is mostly overhead, so it does not judge a quick coder's larger sample."""
    size = sum(min(len(x), predictions.SEQUENCES_EACH) * math.prod(x.shape[1:3]) for x in test[1].values())
    return size <= speed * _MOST_PREDICTION_SECONDS


def _sequence_tests(batches: Sequence[dict[str, Codes]], coder: Coder[Any], speed: float) -> Iterator[_Test]:
    groups = predictions.SEQUENCE_CLAIMS, predictions.UNCUT_CLAIMS
    for claims, own, count in zip(groups, batches, predictions.sequence_samples(coder), strict=True):
        yield claims, {family: batch[:count] for family, batch in own.items()}


def _image_tests(coder: Any, speed: float, seed: int) -> Iterator[_Test]:
    """The claims and their batches. By the coder's own estimate, the sample is the same on every machine."""
    tree = build_tree(None, coder, (SIDE, SIDE, 3))
    seconds = SIDE**2 / speed
    if capabilities(coder).estimate_seconds:
        seconds = profile_seconds(coder, tree)
    pictures, automata = predictions.picture_samples(seconds)
    yield predictions.PICTURE_CLAIMS, predictions.picture_batches(pictures, seed)
    if automata:
        yield predictions.AUTOMATON_CLAIMS, predictions.automaton_batches(automata, seed)


def _timed_profiles(
    coder: Coder[Any], cases: Sequence[Case], workers: int, advance: Advance
) -> Iterator[tuple[int, Profile, float]]:
    by_shape: dict[tuple[int, ...], list[int]] = {}
    for i, case in enumerate(cases):
        by_shape.setdefault(case.codes.shape, []).append(i)
    first = cases[0].codes_for(coder)
    # Untimed, so that no coder is charged for loading its libraries.
    with suppress(ValueError):  # a coder may refuse so small an object
        profiles([first[:16] if first.ndim == 1 else first[:16, :16]], coder=coder, workers=workers)
    for members in by_shape.values():
        stack = np.array([cases[i].codes_for(coder) for i in members])
        started = time.perf_counter()
        measured = profiles(stack, coder=coder, workers=workers)
        seconds = (time.perf_counter() - started) / len(members)
        advance(stack.size)
        yield from ((i, profile, seconds) for i, profile in zip(members, measured, strict=True))


class Compressed(NamedTuple):
    zlib_bits: int
    lzma_bits: int


def compressed_bits(codes: Codes) -> Compressed:
    """The bits of two standard compressors. The streams are raw, since headers would swamp a short input."""
    import lzma  # some builds of Python lack it, and nothing else here needs it

    data = codes.astype(np.min_scalar_type(int(codes.max())).newbyteorder("<")).tobytes()
    options = {"id": lzma.FILTER_LZMA2, "preset": 9, "dict_size": max(4096, len(data))}
    return Compressed(
        8 * len(zlib.compress(data, 9, wbits=-15)),
        8 * len(lzma.compress(data, lzma.FORMAT_RAW, filters=[options])),
    )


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
