"""Take a batch of inputs from the readers to a printer, telling standard error what happens on the way."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import islice

from ...analysis.survey import ImageResult, Result, Survey
from ...analysis.sweep import sweep, sweep_on
from ...cluster import Pool
from ...core.extras import MissingExtraError
from ...io.records import Failure, ImageRecord, Input
from ..output import complain, muted_stderr, note
from .printers import Printer

_PATIENCE_SECONDS = 10

Inputs = Iterator[Input | Failure]


def run_batch(
    survey: Survey, inputs: Inputs, printer: Printer, save: Callable[[Result], None], pool: Pool | None
) -> set[str] | None:
    """The formats of the inputs; or None if any failed."""
    formats, failed = set(), False
    results = sweep(survey, _announced(inputs, survey)) if pool is None else sweep_on(pool, survey, inputs)
    try:
        for result in results:
            outcome = result if isinstance(result, Failure) else _delivered(result, printer, save)
            if isinstance(outcome, Failure):
                complain(str(outcome))
                failed = True
            else:
                formats.add("image" if isinstance(outcome, ImageResult) else outcome.record.format)
    finally:
        printer.finish()  # after Ctrl-C too
    return None if failed else formats


def quietly(inputs: Inputs) -> Inputs:
    """Libtiff prints its own remarks on a damaged file."""
    while True:
        with muted_stderr():
            found = next(inputs, None)
        if found is None:
            return
        yield found


def only_one(inputs: Inputs) -> Inputs:
    first = list(islice(inputs, 2))
    if len(first) > 1:
        raise ValueError("--grammar writes one sequence's grammar, but there are several inputs; give one")
    return iter(first)


def _delivered(result: Result, printer: Printer, save: Callable[[Result], None]) -> Result | Failure:
    try:
        save(result)
        printer.show(result)
    except ValueError as error:
        return Failure(result.record.label, str(error))
    return result


def _announced(inputs: Inputs, survey: Survey) -> Inputs:
    for found in inputs:
        if isinstance(found, ImageRecord) and survey.takes_images:
            with suppress(MissingExtraError):  # the survey reports that
                _announce(found.label, survey.images.cpu_seconds(found.image.pixels))
        yield found


def _announce(label: str, seconds: float) -> None:
    if seconds >= _PATIENCE_SECONDS:
        wait = f"{round(seconds, -1):.0f} s" if seconds < 100 else f"{seconds / 60:,.0f} min"
        note(f"Measuring {label}: roughly {wait} on one CPU core; a lower --size is quicker")
