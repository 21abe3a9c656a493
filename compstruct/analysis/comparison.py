"""Run several coders on the same inputs."""

import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np

from ..api import Objective, profiles
from ..api.measure import check_coder, choose_tree, tile
from ..api.objects import as_batch, as_object, encode
from ..api.registry import load_coder
from ..core.checks import whole_number
from ..core.coder import Coder
from ..core.profile import Profile
from ..core.progress import Advance, showing, task
from ..core.threads import worker_count
from ..core.walk import check_values
from .suites import Case, image_suite, sequence_suite
from .trials import CoderTrial, Comparison
from .yardsticks import compressed_bits

SEQUENCE_CODERS = ("grammar", "refined", "levenshtein", "decodable", "context")
IMAGE_CODERS = ("patch", "patch,seed=1", "patch,width=32", "patch,steps=50")

Coders: TypeAlias = dict[str, Coder[Any]]


def compare_coders(
    coders: Iterable[str] | Mapping[str, Coder[Any]] | None = None,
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
    answers is generated from `seed`: of sequences, or with `images` of images.
    """
    if objects is None:
        cases = suite(images=images, seed=seed)
    elif images:
        raise ValueError("images=True chooses the built-in suite; leave it out, or leave out the objects")
    else:
        named = objects.items() if isinstance(objects, Mapping) else enumerate(as_batch(objects))
        cases = [case_of(str(name), x) for name, x in named]
    chosen = named_coders(coders) if coders is not None else default_coders(cases)
    return compare(chosen, cases, workers=workers, progress=progress)


def suite(*, images: bool, seed: int) -> list[Case]:
    return (image_suite if images else sequence_suite)(whole_number("seed", seed, least=0))


def case_of(source: str, x: object) -> Case:
    try:
        return Case(source, encode(as_object(x)))
    except (TypeError, ValueError) as error:
        raise type(error)(f"{source}: {error}") from None


def named_coders(coders: Iterable[str] | Mapping[str, Coder[Any]]) -> Coders:
    if isinstance(coders, str) or not isinstance(coders, Iterable):
        raise TypeError(f"coders must be a list of names or a dict of coders, not {coders!r}")
    if not isinstance(coders, Mapping):
        coders = {name: load_coder(name) for name in coders}
    if not coders:
        raise ValueError("there are no coders to compare; name one or more")
    for name, coder in coders.items():
        check_coder(coder)
        if coder is None:
            raise TypeError(f"the coder {name!r} is None; give one such as cs.GrammarCoder()")
    return {str(name): coder for name, coder in coders.items()}


def default_coders(cases: Sequence[Case]) -> Coders:
    return named_coders(IMAGE_CODERS if are_images(cases) else SEQUENCE_CODERS)


def are_images(cases: Sequence[Case]) -> bool:
    kinds = {case.codes.ndim > 1: case.source for case in reversed(cases)}
    if not kinds:
        raise ValueError("there are no inputs to compare on; give one or more")
    if len(kinds) > 1:
        raise ValueError(f"{kinds[True]} is an image and {kinds[False]} is not; compare on each kind apart")
    return True in kinds


def check_case(case: Case, coders: Coders) -> None:
    """Raise as measuring it would."""
    try:
        for coder in coders.values():
            tile(choose_tree(None), coder, case.codes.shape)
            check_values(coder, case.codes[None])
    except ValueError as error:
        raise ValueError(f"{case.source}: {error}") from None


def compare(coders: Coders, cases: Sequence[Case], *, workers: int | None, progress: bool) -> Comparison:
    workers = worker_count(workers)
    are_images(cases)
    for case in cases:
        check_case(case, coders)
    compressed = [compressed_bits(case.codes) for case in cases]

    def trial(name: str, i: int, profile: Profile, seconds: float) -> CoderTrial:
        case = cases[i]
        return CoderTrial(
            coder=name, source=case.source, profile=profile, seconds=seconds, **compressed[i]._asdict(),
            family=case.family, noise=case.noise, planted_width=case.planted_width,
            _settings=Objective(coder=coders[name]).settings(case.codes),
        )  # fmt: skip

    trials = {}
    work = len(coders) * sum(case.codes.size for case in cases)
    with showing("comparing", visible=progress), task(work) as advance:
        for name, coder in coders.items():
            timed = sorted(_timed_profiles(coder, cases, workers, advance), key=lambda row: row[0])
            trials[name] = tuple(trial(name, *row) for row in timed)
    return Comparison(trials)


def _timed_profiles(
    coder: Coder[Any], cases: Sequence[Case], workers: int, advance: Advance
) -> Iterator[tuple[int, Profile, float]]:
    by_shape: dict[tuple[int, ...], list[int]] = {}
    for i, case in enumerate(cases):
        by_shape.setdefault(case.codes.shape, []).append(i)
    first = cases[0].codes
    # Untimed, so that no coder is charged for loading its libraries.
    profiles([first[:16] if first.ndim == 1 else first[:16, :16]], coder=coder, workers=workers)
    for members in by_shape.values():
        stack = np.array([cases[i].codes for i in members])
        started = time.perf_counter()
        measured = profiles(stack, coder=coder, workers=workers)
        seconds = (time.perf_counter() - started) / len(members)
        advance(stack.size)
        yield from ((i, profile, seconds) for i, profile in zip(members, measured, strict=True))
