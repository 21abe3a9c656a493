"""``compstruct curriculum``."""

from typing import Annotated, Any

from ..analysis import curriculum as curricula
from ..core.budget import BUDGET_SECONDS
from ..io.options import ReadOptions
from ..io.records import Input
from ..report import collections as report
from .inputs import Files, ItemOptions, Items, Literals, read_options
from .options import AsJson, Budget, Workers, grouping, value
from .output import announce, say, say_json


@grouping(reading=read_options, options=ItemOptions)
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
    options: ItemOptions,
    as_json: AsJson = False,
    workers: Workers = None,
) -> None:
    """Show the novel structure that each input adds to all before it, order them, or choose the next."""
    if candidates and order is not None:
        raise ValueError("--next and --order do not go together; leave one out")
    records, run = (
        options.read(files, literals, reading),
        {"budget": budget, "workers": workers, "progress": True},
    )
    if candidates:
        offered = options.read(candidates, None, reading)
        _choose(options.items(records + offered), offered, run, as_json=as_json)
    else:
        _order(options.items(records), records, order or "given", run, as_json=as_json)


def _order(
    items: Items, records: list[Input], order: curricula.Order, run: dict[str, Any], *, as_json: bool
) -> None:
    method, seconds = curricula.plan_ordering(items.sizes, order, run["budget"], items.estimate)
    announce(f"The {method} order of {len(records):,} items", seconds, "a smaller collection")
    found = curricula.curriculum(items.objects, order=method, coder=items.coder, **run)
    if as_json:
        say_json(*report.curriculum_fields(found, records, items.coder))
    else:
        say(*report.curriculum_lines(found, records))


def _choose(items: Items, candidates: list[Input], run: dict[str, Any], *, as_json: bool) -> None:
    """The items are the history, then the candidates."""
    seen = len(items.objects) - len(candidates)
    seconds = curricula.plan_choice(items.sizes, seen, run["budget"], items.estimate)
    announce(f"Trying {len(candidates):,} candidates", seconds, "a shorter history")
    found = curricula.next_item(items.objects[:seen], items.objects[seen:], coder=items.coder, **run)
    if as_json:
        say_json(*report.choice_fields(found, candidates, items.coder))
    else:
        say(*report.choice_lines(found, candidates))
