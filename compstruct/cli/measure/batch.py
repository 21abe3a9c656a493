"""Take a batch of inputs from the readers to a printer, telling standard error what happens on the way."""

from collections.abc import Callable
from contextlib import suppress
from itertools import islice

from ...analysis.survey import ImageResult, Result, Survey
from ...analysis.sweep import sweep, sweep_on
from ...cluster import Pool
from ...core.extras import MissingExtraError
from ...io.records import Failure, ImageRecord, Record
from ..output import announce, complain
from ..reading import Inputs
from .printers import Printer


def run_batch(
    survey: Survey,
    inputs: Inputs,
    printer: Printer,
    save: Callable[[Result], None],
    collect: Callable[[Result | Failure], None],
    pool: Pool | None,
) -> set[str] | None:
    """The formats of the inputs; or None if any failed."""
    formats, failed = set(), False
    results = sweep(survey, _announced(inputs, survey)) if pool is None else sweep_on(pool, survey, inputs)
    try:
        for result in results:
            outcome = result if isinstance(result, Failure) else _delivered(result, printer, save)
            collect(outcome)
            if isinstance(outcome, Failure):
                complain(str(outcome))
                failed = True
            else:
                formats.add("image" if isinstance(outcome, ImageResult) else outcome.record.format)
    finally:
        printer.finish()  # after Ctrl-C too
    return None if failed else formats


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
            with suppress(MissingExtraError, ValueError):  # the survey reports those
                seconds = survey.image_seconds(found)
                announce(f"Measuring {found.label}", seconds, "a lower --size")
        elif isinstance(found, Record) and (seconds := survey.uneven_seconds(found)) <= survey.budget:
            announce(f"Measuring {found.label}", seconds, "a larger --leaf")
        yield found
