"""``compstruct decompose``."""

from typing import Annotated, Any

import typer

from .._util.checks import positive, whole_number
from .._util.parallel import worker_count
from ..analysis.maximal_tree import Grain, plan_search
from ..core.budget import BUDGET_SECONDS
from ..core.coder import Coder
from ..io.options import ReadOptions
from ..io.records import Failure
from ..jobs.measure import decomposed
from ..report.decomposition import decomposition_fields, decomposition_lines
from .inputs import Files, Literals, read_options, read_sequences
from .options import AsJson, Budget, Workers, grouping, sequence_coder, value
from .output import BAD_INPUT, announce, complain, say, say_json


@grouping(reading=read_options, coder=sequence_coder)
def decompose(
    files: Files = None,
    literals: Literals = None,
    *,
    grain: Annotated[
        str, value("N|auto", "Cut only at multiples of N; auto takes the finest that needs about 20 s.")
    ] = "auto",
    top: Annotated[int, value("N", "Joins to show.")] = 12,
    budget: Budget = BUDGET_SECONDS,
    reading: ReadOptions,
    coder: Coder[Any],
    as_json: AsJson = False,
    workers: Workers = None,
) -> None:
    """Find the binary tree whose joins have the most novel structure in all."""
    wanted, budget, workers = _grain(grain), positive("budget", budget), worker_count(workers)
    top, failed, gap = whole_number("top", top, least=0), False, list[str]()
    for record in read_sequences(files, literals, reading):
        try:
            if isinstance(record, Failure):
                raise ValueError(record.reason)
            chosen, seconds = plan_search(len(record.sequence), wanted, coder, budget)
            announce(f"Decomposing {record.label} at grain {chosen:,}", seconds, "a larger --grain")
            found = decomposed(record, grain=chosen, coder=coder, budget=budget, workers=workers)
        except ValueError as error:
            complain(f"{record.label}: {error}")
            failed = True
            continue
        if as_json:
            say_json(decomposition_fields(found))
        else:
            say(*gap, *decomposition_lines(found, top))
            gap = [""]
    if failed:
        raise typer.Exit(BAD_INPUT)


def _grain(text: str) -> Grain:
    if text == "auto":
        return "auto"
    if not text.isdecimal():
        raise ValueError(f"--grain takes a whole number or auto, not {text!r}")
    return whole_number("grain", int(text), least=1)
