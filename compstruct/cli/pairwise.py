"""``compstruct pairwise``."""

from typing import Annotated

from ..analysis import pairwise as pairs
from ..core.budget import BUDGET_SECONDS
from ..core.coder import fit_takes
from ..io.options import ReadOptions
from ..report.collections import pairwise_fields, pairwise_lines
from .inputs import Files, ItemOptions, Literals, read_options
from .options import AsJson, Budget, Workers, grouping, switch
from .output import announce, say, say_json


@grouping(reading=read_options, options=ItemOptions)
def pairwise(
    files: Files = None,
    literals: Literals = None,
    *,
    separate: Annotated[bool, switch("--separate", "Let no rule span the two inputs of a pair.")] = False,
    budget: Budget = BUDGET_SECONDS,
    reading: ReadOptions,
    options: ItemOptions,
    as_json: AsJson = False,
    workers: Workers = None,
) -> None:
    """For every two inputs, show the structure that is new in their join, and the bits that they share."""
    records = options.read(files, literals, reading)
    items, sizes, coder, estimate = options.items(records)
    if separate and not fit_takes(coder, "boundaries"):
        raise ValueError(f"--separate needs boundaries, which {type(coder).__name__} lacks; leave it out")
    announce(
        f"Comparing {len(items):,} items",
        pairs.plan_pairs(sizes, budget, estimate),
        "a smaller collection",
    )
    found = pairs.pairwise(
        items, coder=coder, separate=separate, budget=budget, workers=workers, progress=True
    )
    if as_json:
        say_json(*pairwise_fields(found, records, coder, separate=separate))
    else:
        say(*pairwise_lines(found, records))
