"""The command `curriculum`."""

from pathlib import Path
from typing import Annotated, Any

from .._util.checks import whole_number
from .._util.files import check_target
from ..analysis.curriculum import Order, curriculum, next_item
from ..analysis.history import History
from ..core.budget import BUDGET_SECONDS
from ..core.capabilities import capabilities
from ..core.coder import Coder
from ..io.options import ReadOptions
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
    file = None if history is None else _HistoryFile(history, coders.named, sources.paths + offered.paths)
    past = file.history if file else None
    if not (files or literals or past):
        raise ValueError(
            f"--next needs a history, and {history} holds none yet; name inputs to begin it with, "
            "or choose the first with --count 1"
        )

    own, failures = list(sources.read(coders.quantizer)), Failures()
    found = joinable([*own, *offered.read(coders.quantizer)], coders.quantizer)
    records, others = list(failures.left_out(found[: len(own)])), list(failures.left_out(found[len(own) :]))
    least = 0 if candidates and past else 1 if candidates or file else 2
    if len(records) < least or (candidates and not others):
        failures.exit_if_any()

    coder = coders.of((records + others)[0]) if past is None else past.coder
    items, seen = items_of(records + others, coder), len(records)
    call: dict[str, Any] = {
        "coder": coder, "max_copy": max_copy, "budget": budget, "workers": workers, "progress": True
    }  # fmt: skip
    if candidates:
        if file and records:
            curriculum(items[:seen], history=past, **call)
        choice = next_item(items[:seen] if past is None else past, items[seen:], **call)
        fields, lines = choice_fields(choice, others, coder), choice_lines(choice, others, coder)
    else:
        order = order or ("given" if count is None else "greedy")
        count = min(count, seen) if count and failures else count
        turns = curriculum(items, order=order, count=count, history=past, **call)
        fields, lines = curriculum_fields(turns, records, coder), curriculum_lines(turns, records, coder)
    if file and records:  # before the result is printed, since a pipe may close
        file.save()
    if as_json:
        say_json(*fields)
    else:
        say(*lines)
    failures.exit_if_any()


class _HistoryFile:
    """A history that is read from its file, or begun if there is none, and later written back."""

    def __init__(self, path: Path, coder: Coder[Any] | None, inputs: list[str]) -> None:
        check_target(path, inputs)
        if coder is not None and not capabilities(coder).start_history:
            raise ValueError(f"{type(coder).__name__} cannot keep a history; use --coder growth")
        self._path = path
        self._stamp = self._stamp_now()
        self.history = History.load(path, coder=coder) if self._stamp else History(coder=coder)

    def save(self) -> None:
        if self._stamp_now() != self._stamp:
            raise ValueError(
                f"{self._path} was changed meanwhile, so nothing was added to it; run this again"
            )
        self.history.save(self._path)
        note(f"{self._path}: {self.history!r}")

    def _stamp_now(self) -> tuple[int, int] | None:
        if not self._path.exists():
            return None
        status = self._path.stat()
        return status.st_mtime_ns, status.st_size
