"""Run a survey over many inputs on this machine's cores."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from ..core.arrays import Codes
from ..core.threads import run_chunks, worker_count
from ..io.records import Failure, ImageRecord, Input
from .survey import Result, Survey

_SMALL = 2**14  # symbols to measure; more than that keep all threads busy on their own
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


def _work(survey: Survey, record: Input | Failure) -> int:
    if isinstance(record, Failure):
        return 0
    if isinstance(record, ImageRecord):
        return _GROUP
    overlap = survey.window // survey.step if survey.window and survey.step else 0
    return len(record.sequence) * (1 + overlap + (survey.null or 0))


def _side_by_side(survey: Survey, group: list[Input | Failure]) -> list[Result | Failure]:
    alone = replace(survey, workers=1, progress=False)
    results: dict[int, Result | Failure] = {}

    def work(i: int, cancelled: Codes) -> None:
        results[i] = alone(group[i])

    run_chunks(work, range(len(group)), worker_count(survey.workers))
    return [results[i] for i in range(len(group))]
