"""Options that several commands share."""

from typing import Annotated

import typer

AsJson = Annotated[bool, typer.Option("--json", help="Print each result as one line of JSON.")]
Workers = Annotated[
    int | None, typer.Option(metavar="N", help="Threads to score with.  [default: all usable cores]")
]
