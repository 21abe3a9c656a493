"""The command `curriculum`."""

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any

import typer

from .._util.checks import whole_number
from .._util.files import check_target
from ..analysis.curriculum import Order, curriculum, next_item
from ..core.budget import BUDGET_SECONDS
from ..io.options import ReadOptions
from ..io.records import Failure, Input
from ..jobs.curriculum import HistoryFile, joinable
from ..report.analysis_text import choice_lines, curriculum_lines
from ..report.json import choice_fields, curriculum_fields
from .analyses import ItemOptions
from .inputs import NO_INPUT, Files, Literals, listed_files, read_options
from .options import AsJson, Budget, Workers, grouping, value
from .output import BAD_INPUT, complain, note, say, say_json


@grouping(reading=read_options, options=ItemOptions)
def run_curriculum(
    files: Files = None,
    literals: Literals = None,
    *,
    order: Annotated[
        Order | None,
        value(
            "NAME", "given (the default), or search: exact, greedy, or best, which is exact for a few items."
        ),
    ] = None,
    count: Annotated[int | None, value("N", "Choose only N of the inputs; the order is then greedy.")] = None,
    candidates: Annotated[
        list[str] | None,
        value("FILE", "Rank this file or folder as the item after the inputs; may be repeated.", "--next"),
    ] = None,
    history: Annotated[
        Path | None,
        value("FILE", "Start from this history and add the inputs, or the chosen."),
    ] = None,
    max_copy: Annotated[
        float | None,
        value("SHARE", "Under the growth coder, pass over what copies a larger share.  [default: 0.33]"),
    ] = None,
    budget: Budget = BUDGET_SECONDS,
    reading: ReadOptions,
    options: ItemOptions,
    as_json: AsJson = False,
    workers: Workers = None,
) -> None:
    """Show the novel structure that each input adds to all before it, order them, or choose the next.

    The growth coder, which is the default for sequences, takes thousands of inputs and passes over copies.
    An input that cannot be read is reported and left out.
    """
    if candidates and (order is not None or count is not None):
        raise ValueError(f"--next and {'--order' if order else '--count'} do not go together; leave one out")
    if not (files or literals or (candidates and history)):
        raise ValueError(NO_INPUT)
    if count is not None:
        whole_number("--count", count, least=1)
    listed, offered = listed_files(files, reading), listed_files(candidates, reading)
    kept = None
    if history is not None:
        check_target(history, [file for file in listed + offered if isinstance(file, str)])
        kept = HistoryFile(history, options.named_coder)
        options.keep_to(kept.history.coder)
        if not (files or literals or len(kept.history)):
            raise ValueError(
                f"--next needs a history, and {history} holds none yet; name inputs to begin it with, "
                "or choose the first with --count 1"
            )

    read = options.read_each(listed, literals, reading), options.read_each(offered, None, reading)
    found = joinable(options.together(read[0] + read[1]))
    records, others = _usable(found[: len(read[0])]), _usable(found[len(read[0]) :])
    failed = len(records) + len(others) < len(found)
    least = 0 if candidates and kept and len(kept.history) else 1 if candidates or kept else 2
    if failed and (len(records) < least or (candidates and not others)):
        raise typer.Exit(BAD_INPUT)

    run = _Run(options, kept, {"max_copy": max_copy, "budget": budget, "workers": workers}, as_json=as_json)
    if candidates:
        run.choose(records, others)
    else:
        turns = min(count, len(records)) if count and failed else count
        run.order(records, order or ("given" if count is None else "greedy"), turns)
    if failed:
        raise typer.Exit(BAD_INPUT)


def _usable(inputs: Iterable[Input | Failure]) -> list[Input]:
    usable = []
    for found in inputs:
        if isinstance(found, Failure):
            complain(str(found))
        else:
            usable.append(found)
    return usable


class _Run:
    """A history is saved once the result is whole, and before it is printed to a pipe that may close."""

    def __init__(
        self, options: ItemOptions, kept: HistoryFile | None, settings: dict[str, Any], *, as_json: bool
    ) -> None:
        self._options, self._kept, self._settings, self._as_json = options, kept, settings, as_json

    def order(self, records: list[Input], order: Order, count: int | None) -> None:
        objects, coder = self._options.items(records)
        history = self._kept.history if self._kept else None
        found = curriculum(
            objects, order=order, count=count, coder=coder, history=history, progress=True, **self._settings
        )
        self._save()
        if self._as_json:
            say_json(*curriculum_fields(found, records, coder))
        else:
            say(*curriculum_lines(found, records, coder))

    def choose(self, records: list[Input], candidates: list[Input]) -> None:
        objects, coder = self._options.items(records + candidates)
        seen = len(records)
        before = self._kept.history if self._kept else objects[:seen]
        if self._kept and records:
            curriculum(objects[:seen], history=self._kept.history, progress=True, **self._settings)
        found = next_item(before, objects[seen:], coder=coder, progress=True, **self._settings)
        if records:
            self._save()
        if self._as_json:
            say_json(*choice_fields(found, candidates, coder))
        else:
            say(*choice_lines(found, candidates, coder))

    def _save(self) -> None:
        if self._kept:
            self._kept.save()
            note(f"{self._kept.path}: {self._kept.history!r}")
