"""``compstruct pairwise``."""

from typing import Annotated, Any

from ..analysis import pairs
from ..core.coder import Coder
from ..core.cost import BUDGET_SECONDS
from ..core.walk import takes_boundaries
from ..io.sequences import ReadOptions
from ..report.collections import pairwise_fields, pairwise_lines
from .coder_option import sequence_coder
from .groups import grouping
from .options import AsJson, Budget, Workers, switch
from .output import announce, say, say_json
from .reading import Files, Literals, all_read, read_options, read_sequences, sequences_of


@grouping(reading=read_options, coder=sequence_coder)
def pairwise(
    files: Files = None,
    literals: Literals = None,
    *,
    separate: Annotated[bool, switch("--separate", "Let no rule span the two inputs of a pair.")] = False,
    budget: Budget = BUDGET_SECONDS,
    reading: ReadOptions,
    coder: Coder[Any],
    as_json: AsJson = False,
    workers: Workers = None,
) -> None:
    """For every two inputs, show the structure that is new in their join, and the bits that they share."""
    if separate and not takes_boundaries(coder):
        raise ValueError(f"--separate needs boundaries, which {type(coder).__name__} lacks; leave it out")
    records = all_read(read_sequences(files, literals, reading))
    items = sequences_of(records)
    seconds = pairs.plan_pairs(list(map(len, items)), budget)
    announce(f"Comparing {len(items):,} items", seconds, "a smaller collection")
    found = pairs.pairwise(
        items, coder=coder, separate=separate, budget=budget, workers=workers, progress=True
    )
    if as_json:
        say_json(*pairwise_fields(found, records, coder, separate=separate))
    else:
        say(*pairwise_lines(found, records))
