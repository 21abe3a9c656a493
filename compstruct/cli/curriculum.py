"""``compstruct curriculum``."""

from typing import Annotated, Any

from ..analysis import curricula
from ..core.coder import Coder
from ..core.cost import BUDGET_SECONDS
from ..io.records import Record
from ..io.sequences import ReadOptions
from ..report import collections as report
from .coder_option import sequence_coder
from .groups import grouping
from .options import AsJson, Budget, Workers, value
from .output import announce, say, say_json
from .reading import Files, Literals, all_read, read_options, read_sequences, sequences_of


@grouping(reading=read_options, coder=sequence_coder)
def curriculum(
    files: Files = None,
    literals: Literals = None,
    *,
    order: Annotated[
        curricula.Order | None,
        value(
            "NAME", "given (the default), or search: exact, greedy, or best, which is exact for a few items."
        ),
    ] = None,
    candidates: Annotated[
        list[str] | None,
        value("FILE", "Rank this file or folder as the item after the inputs; may be repeated.", "--next"),
    ] = None,
    budget: Budget = BUDGET_SECONDS,
    reading: ReadOptions,
    coder: Coder[Any],
    as_json: AsJson = False,
    workers: Workers = None,
) -> None:
    """Show the novel structure that each input adds to all before it, order them, or choose the next."""
    if candidates and order is not None:
        raise ValueError("--next and --order do not go together; leave one out")
    records = all_read(read_sequences(files, literals, reading))
    options = {"coder": coder, "budget": budget, "workers": workers, "progress": True}
    if candidates:
        _choose(records, all_read(read_sequences(candidates, None, reading)), options, as_json=as_json)
    else:
        _order(records, order or "given", options, as_json=as_json)


def _order(records: list[Record], order: curricula.Order, options: dict[str, Any], *, as_json: bool) -> None:
    items = sequences_of(records)
    method, seconds = curricula.plan_ordering(list(map(len, items)), order, options["budget"])
    announce(f"The {method} order of {len(items):,} items", seconds, "a smaller collection")
    found = curricula.curriculum(items, order=method, **options)
    if as_json:
        say_json(*report.curriculum_fields(found, records, options["coder"]))
    else:
        say(*report.curriculum_lines(found, records))


def _choose(
    history: list[Record], candidates: list[Record], options: dict[str, Any], *, as_json: bool
) -> None:
    items, seen = sequences_of(history + candidates), len(history)
    seconds = curricula.plan_choice(list(map(len, items)), seen, options["budget"])
    announce(f"Trying {len(candidates):,} candidates", seconds, "a shorter history")
    found = curricula.next_item(items[:seen], items[seen:], **options)
    if as_json:
        say_json(*report.choice_fields(found, candidates, options["coder"]))
    else:
        say(*report.choice_lines(found, candidates))
