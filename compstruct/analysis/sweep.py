"""Run a survey over many inputs on this machine's cores or on a cluster."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial

from ..cluster import Pool
from ..core.arrays import Codes
from ..core.threads import run_chunks, worker_count
from ..io.records import Failure, ImageRecord, Input
from .survey import Result, Survey

_SMALL = 2**14  # symbols to measure; more than that keep all threads busy on their own
_BRIEF_SECONDS = 0.5  # a chain over a small input may still need all threads, and a progress bar
_ROBUSTNESS = 128  # profiles of the paper's coder that its coders and offsets are worth
_GROUP = 2**17  # symbols between results, so that these keep coming


def sweep(survey: Survey, inputs: Iterable[Input | Failure]) -> Iterator[Result | Failure]:
    """`map(survey, inputs)`, where small inputs are measured side by side, a thread each."""
    group: list[Input | Failure] = []
    total = 0
    for record in inputs:
        work = _work(survey, record)
        if work <= _SMALL:
            group.append(record)
            total += work
        if work > _SMALL or total >= _GROUP:
            yield from _side_by_side(survey, group)
            group, total = [], 0
        if work > _SMALL:
            yield survey(record)
    yield from _side_by_side(survey, group)


def sweep_on(pool: Pool, survey: Survey, inputs: Iterable[Input | Failure]) -> Iterator[Result | Failure]:
    """The same results from a pool. Inputs are read here, so its workers need no files."""
    for results in pool.map(partial(_side_by_side, replace(survey, workers=1)), _tasks(survey, inputs)):
        yield from results


def _tasks(survey: Survey, inputs: Iterable[Input | Failure]) -> Iterator[list[Input | Failure]]:
    group: list[Input | Failure] = []
    total = 0
    for record in inputs:
        group.append(record)
        total += _work(survey, record)
        if total >= _SMALL:
            yield group
            group, total = [], 0
    if group:
        yield group


def _work(survey: Survey, record: Input | Failure) -> int:
    if isinstance(record, Failure):
        return 0
    if isinstance(record, ImageRecord) or survey.uneven_seconds(record) > _BRIEF_SECONDS:
        return _GROUP
    overlap = survey.window // survey.step if survey.window and survey.step else 0
    return len(record.sequence) * (1 + overlap + (survey.null or 0) + _ROBUSTNESS * survey.robustness)


def _side_by_side(survey: Survey, group: list[Input | Failure]) -> list[Result | Failure]:
    alone = replace(survey, workers=1, progress=False)
    results: dict[int, Result | Failure] = {}

    def work(i: int, cancelled: Codes) -> None:
        results[i] = alone(group[i])

    run_chunks(work, range(len(group)), worker_count(survey.workers))
    return [results[i] for i in range(len(group))]
