"""The command `curriculum`."""

from collections.abc import Hashable, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

import numpy as np

from .._util.checks import whole_number
from .._util.files import check_target, locked
from ..analysis.curriculum import Order, curriculum, next_item
from ..analysis.history import History
from ..core.budget import BUDGET_SECONDS
from ..core.capabilities import capabilities
from ..core.coder import Coder
from ..io.options import ReadOptions
from ..io.records import Input, Record
from ..report.analysis_text import choice_lines, curriculum_lines
from ..report.json import choice_fields, curriculum_fields
from .inputs import (
    Coders,
    Failures,
    Files,
    Literals,
    Sources,
    coder_options,
    items_of,
    joinable,
    read_options,
)
from .options import AsJson, Budget, Workers, grouping, value
from .output import note, say, say_json


@grouping(reading=read_options, coders=coder_options)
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
        Path | None, value("FILE", "Start from this history and add the inputs, or the chosen.")
    ] = None,
    max_copy: Annotated[
        float | None,
        value("SHARE", "Under the growth coder, pass over what copies a larger share.  [default: 0.33]"),
    ] = None,
    budget: Budget = BUDGET_SECONDS,
    reading: ReadOptions,
    coders: Coders,
    as_json: AsJson = False,
    workers: Workers = None,
) -> None:
    """Show the novel structure that each input adds to all before it, order them, or choose the next.

    The growth coder, which is the default for sequences, takes thousands of inputs and passes over copies.
    An input that cannot be read is reported and left out.
    """
    if candidates and (order is not None or count is not None):
        raise ValueError(f"--next and {'--order' if order else '--count'} do not go together; leave one out")
    if count is not None:
        whole_number("--count", count, least=1)
    sources = Sources(files, literals, reading, required=not (candidates and history))
    offered = Sources(candidates, None, reading, required=False)
    if history is not None:
        check_target(history, sources.paths + offered.paths)
    own, failures = list(sources.read(coders.quantizer)), Failures()
    found = joinable([*own, *offered.read(coders.quantizer)], coders.quantizer)
    records, others = list(failures.left_out(found[: len(own)])), list(failures.left_out(found[len(own) :]))
    least = 0 if candidates and history else 1 if candidates or history else 2
    if len(records) < least or (candidates and not others):
        failures.exit_if_any()

    # The history is saved before the result is printed, since a pipe may close.
    with nullcontext() if history is None else _kept(history, coders.named, records, others) as past:
        if not (records or past):
            raise ValueError(
                f"--next needs a history, and {history} holds none yet; name inputs to begin it with, "
                "or choose the first with --count 1"
            )
        coder = coders.of((records + others)[0]) if past is None else past.coder
        known = past.symbols if past else frozenset()
        items, seen = items_of([_as_stored(x, known) for x in records + others], coder), len(records)
        call: dict[str, Any] = {
            "coder": coder, "max_copy": max_copy, "budget": budget, "workers": workers, "progress": True
        }  # fmt: skip
        if candidates:
            if history and records:
                curriculum(items[:seen], history=past, **call)
            choice = next_item(items[:seen] if past is None else past, items[seen:], **call)
            fields, lines = choice_fields(choice, others, coder), choice_lines(choice, others, coder)
        else:
            order = order or ("given" if count is None else "greedy")
            count = min(count, seen) if count and failures else count
            turns = curriculum(items, order=order, count=count, history=past, **call)
            fields, lines = curriculum_fields(turns, records, coder), curriculum_lines(turns, records, coder)
    if as_json:
        say_json(*fields)
    else:
        say(*lines)
    failures.exit_if_any()


@contextmanager
def _kept(path: Path, coder: Coder[Any] | None, added: list[Input], ranked: list[Input]) -> Iterator[History]:
    """The file's history, or a new one. What the block adds to it is saved, also after Ctrl-C."""
    if coder is not None and not capabilities(coder).start_history:
        raise ValueError(f"{type(coder).__name__} cannot keep a history; use --coder growth")
    with locked(path) if added else nullcontext():
        stamp = _stamp(path)
        history = History.load(path, coder=coder) if stamp else History(coder=coder)
        before = len(history)
        for x in added + ranked:
            if isinstance(x, Record):
                unit = "char" if x.unit == "residue" else x.unit
                history.unit = history.unit or (None if before else unit)  # earlier items' unit is unknown
                if history.unit not in (None, unit):
                    raise ValueError(
                        f"{x.label} is read by {unit}, but the items of {path} by {history.unit}; "
                        "read it as they were, or start a new history"
                    )

        def save() -> None:
            if len(history) > before:
                if _stamp(path) != stamp:  # by a program, which takes no lock
                    raise ValueError(f"{path} was changed meanwhile, so nothing was added; run this again")
                history.save(path)
                note(f"{path}: {history!r}")

        try:
            yield history
            save()
        except KeyboardInterrupt:
            if _stamp(path) == stamp:
                save()
            raise


def _as_stored(x: Input, known: frozenset[Hashable]) -> Input:
    """An older history holds the cells of a mixed column as text, so a new 7 becomes its "7"."""
    if not (known and isinstance(x, Record) and x.unit == "value"):
        return x
    cells = x.sequence.tolist() if isinstance(x.sequence, np.ndarray) else x.sequence
    texts = {cell: "" if cell is None else str(cell) for cell in set(cells) - known}
    stored = {cell: text for cell, text in texts.items() if text in known}
    return replace(x, sequence=[stored.get(cell, cell) for cell in cells]) if stored else x


def _stamp(path: Path) -> tuple[int, int] | None:
    return (path.stat().st_mtime_ns, path.stat().st_size) if path.exists() else None
