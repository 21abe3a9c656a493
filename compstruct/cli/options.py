"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

AsJson = Annotated[bool, typer.Option("--json", help="Print each result as one line of JSON.")]
Workers = Annotated[
    int | None, typer.Option(metavar="N", help="Threads to score with.  [default: all usable cores]")
]

Out = Annotated[Path, typer.Option(metavar="DIR", help="A new or empty folder for the run.")]
Generations = Annotated[
    int | None, typer.Option(metavar="N", help="Generations after the starting population.")
]
Power = Annotated[float, typer.Option("--p", metavar="P", help="Exponent of the power mean over the levels.")]
SearchSeed = Annotated[int, typer.Option(metavar="N", help="The same seed gives the same run.")]
