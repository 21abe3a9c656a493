"""Run several coders on the same inputs, beside zlib and lzma. comparison.py holds what that finds."""

import math
import time
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import takewhile
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from .._util.checks import Codes, whole_number
from .._util.parallel import worker_count
from .._util.progress import Advance, showing, task
from ..api import Objective, profiles
from ..api.trees import build_tree
from ..coders.registry import Coders, compared_names, named_coders
from ..core.budget import profile_seconds
from ..core.capabilities import capabilities
from ..core.coder import Coder, check_values
from ..core.objects import IMAGE, SEQUENCE, ObjectKind, as_batch, as_object, encode, kind_of
from ..core.profile import Profile
from . import predictions as claims
from .comparison import CoderTrial, Comparison
from .contract import check_coder, samples
from .picture_families import SIDE
from .predictions import Claim, Prediction
from .program_families import PROGRAMS_EACH, program_batches, tested_on_programs
from .suites import Case, image_suite, program_suite, sequence_suite

_Test: TypeAlias = tuple[Sequence[Claim], Mapping[str, Codes]]

_OF_PROGRAMS = ("library", "growth", "grammar")
_MOST_PREDICTION_SECONDS = 600
# A batch that takes less than a tenth of a second is timed again, and its best time counts.
_TIMINGS, _STEADY_SECONDS = 5, 0.1


def compare_coders(
    coders: Iterable[str] | Mapping[str, Coder[Any] | str] | None = None,
    objects: Iterable[object] | Mapping[str, object] | None = None,
    *,
    images: bool = False,
    programs: bool = False,
    seed: int = 0,
    seeds: int = 1,
    predictions: bool = True,
    workers: int | None = None,
    progress: bool = False,
) -> Comparison:
    """Check each coder, test the definition's predictions, and compare code lengths, speeds and rankings.

    `coders` are names for `load_coder`, or a dict of coders; by default, the built-in ones that suit the
    objects. `objects` are a batch or a dict of sequences, of programs or of images. Without them a suite with
    known answers is generated from `seed`: of sequences, or else of `images` or `programs`. The objects that
    test the predictions come from `seed` too, unless `predictions` is False. With several `seeds`, all is
    done again under the next ones, and the summaries have intervals.
    """
    if images + programs + (objects is not None) > 1:
        raise ValueError("images=True and programs=True each choose a built-in suite; give one, or objects")
    cases_for: Callable[[int], list[Case]] = (
        image_suite if images else program_suite if programs else sequence_suite
    )
    if objects is not None:
        named = objects.items() if isinstance(objects, Mapping) else enumerate(as_batch(objects))
        own = [case_of(str(name), x) for name, x in named]
        cases_for = lambda _: own  # noqa: E731
    first = whole_number("seed", seed, least=0)
    numbers = range(first, first + whole_number("seeds", seeds, least=1, most=1000))
    cases, workers = cases_for(first), worker_count(workers)
    kind_of_cases(cases)
    chosen = default_coders(cases) if coders is None else named_coders(coders, cases[0].codes.shape)
    runs = [_compare(chosen, cases_for(n), n, predictions, workers, progress) for n in numbers]
    errors = {name: error for run in runs for name, error in run.errors.items()}
    trials = {name: own for name, own in runs[0].trials.items() if name not in errors}
    if not trials:
        raise ValueError("; ".join(map("{}: {}".format, errors, errors.values())))
    return replace(runs[0], trials=trials, errors=errors, replicates=tuple(runs[1:]))


def case_of(source: str, x: object) -> Case:
    try:
        own = as_object(x)
        return Case(source, encode(own), original=own)
    except (TypeError, ValueError) as error:
        raise type(error)(f"{source}: {error}") from None


def default_coders(cases: Sequence[Case]) -> Coders:
    """The built-in coders that take these inputs. If none does, all of their kind, which will say why."""
    programs = all(case.is_program for case in cases)
    coders = named_coders(_OF_PROGRAMS if programs else compared_names(kind_of_cases(cases)))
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


def _compare(
    coders: Coders, cases: Sequence[Case], seed: int, predictions: bool, workers: int, progress: bool
) -> Comparison:
    """The comparison under one seed."""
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

    trials, errors = {}, {}
    work = len(coders) * sum(case.codes.size for case in cases)
    with showing("comparing", visible=progress), task(work) as advance:
        for name, coder in coders.items():
            try:
                timed = sorted(_timed_profiles(coder, cases, workers, advance), key=lambda row: row[0])
                trials[name] = tuple(trial(name, *row) for row in timed)
            except Exception as error:  # a user's coder may raise anything, and the others' rows still count
                errors[name] = f"{type(error).__name__}: {error}"
                if len(errors) == len(coders):
                    raise
    coders = {name: coders[name] for name in trials}
    size = sum(trial.profile.size for trial in next(iter(trials.values())))
    speeds = {name: size / sum(trial.seconds for trial in own) for name, own in trials.items()}
    predict = partial(_predictions, coders, speeds, cases, seed, workers, progress) if predictions else dict
    return Comparison(trials, predict, partial(_failure, coders, cases), errors)


def _failure(coders: Coders, cases: Sequence[Case], name: str) -> str | None:
    """What `check_coder` says. Images are slow, so a coder of those gets only two small ones."""
    coder, first = coders[name], cases[0].codes_for(coders[name])
    objects = [first[:32, :32], first[::-1][:32, :32]] if first.ndim > 1 else None
    if objects is None:
        try:
            samples(coder)
        except ValueError:  # it knows only the user's own symbols
            objects = [first[:2_048], first[::-1][:2_048]]
    try:
        check_coder(coder, objects=objects)
    except Exception as error:  # a user's coder may raise anything
        return str(error) if isinstance(error, AssertionError) else f"{type(error).__name__}: {error}"
    return None


def _predictions(
    coders: Coders, speeds: dict[str, float], cases: Sequence[Case], seed: int, workers: int, progress: bool
) -> dict[str, tuple[Prediction, ...]]:
    tests: Callable[[Coder[Any], float], Iterator[_Test]] = partial(_image_tests, seed=seed)
    programs = program_batches(PROGRAMS_EACH, seed) if all(case.is_program for case in cases) else None
    if kind_of_cases(cases) is SEQUENCE and not programs:
        texts = claims.prose_among([case.original for case in cases])
        makers = claims.sequence_batches, claims.uncut_batches
        batches = [make(texts, seed, claims.MOST_EACH) for make in makers]
        tests = partial(_sequence_tests, batches)
    found: dict[str, tuple[Prediction, ...]] = {}
    with showing("testing predictions", visible=progress), task(len(coders)) as advance:
        for name, coder in coders.items():
            with suppress(ValueError, LookupError):  # it knows only the user's own symbols or shapes
                if programs:
                    found[name] = tested_on_programs(programs, coder)
                else:
                    for test in takewhile(partial(_is_affordable, speeds[name]), tests(coder, speeds[name])):
                        found[name] = found.get(name, ()) + claims.tested(*test, coder, workers)
            advance(1)
    return found


def _is_affordable(speed: float, test: _Test) -> bool:
    """A speed on a short input is mostly overhead, so it does not judge a quick coder's larger sample."""
    size = sum(min(len(x), claims.SEQUENCES_EACH) * math.prod(x.shape[1:3]) for x in test[1].values())
    return size <= speed * _MOST_PREDICTION_SECONDS


def _sequence_tests(batches: Sequence[dict[str, Codes]], coder: Coder[Any], speed: float) -> Iterator[_Test]:
    groups = claims.SEQUENCE_CLAIMS, claims.UNCUT_CLAIMS
    for group, own, count in zip(groups, batches, claims.sequence_samples(coder), strict=True):
        yield group, {family: batch[:count] for family, batch in own.items()}


def _image_tests(coder: Any, speed: float, seed: int) -> Iterator[_Test]:
    """The claims and their batches. By the coder's own estimate, the sample is the same on every machine."""
    tree = build_tree(None, coder, (SIDE, SIDE, 3))
    seconds = SIDE**2 / speed
    if capabilities(coder).estimate_seconds:
        seconds = profile_seconds(coder, tree)
    pictures, automata = claims.picture_samples(seconds)
    yield claims.PICTURE_CLAIMS, claims.picture_batches(pictures, seed)
    if automata:
        yield claims.AUTOMATON_CLAIMS, claims.automaton_batches(automata, seed)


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
        batch = [cases[i].original for i in members] if capabilities(coder).takes_arities else stack
        times = list[float]()
        while len(times) < _TIMINGS and sum(times) < _STEADY_SECONDS:
            started = time.perf_counter()
            measured = profiles(batch, coder=coder, workers=workers)
            times.append(time.perf_counter() - started)
        seconds = min(times) / len(members)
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
