"""Options that several commands share."""

from pathlib import Path
from typing import Annotated, Any

import typer


def value(metavar: str, help: str, *names: str) -> Any:
    return typer.Option(*names, metavar=metavar, help=help)


def switch(name: str, help: str) -> Any:
    return typer.Option(name, help=help, show_default=False)


AsJson = Annotated[bool, typer.Option("--json", help="Print each result as one line of JSON.")]
Workers = Annotated[
    int | None, typer.Option(metavar="N", help="Threads to score with.  [default: all usable cores]")
]
Cluster = Annotated[
    str | None,
    typer.Option(metavar="ADDRESS", help="Score on the workers of this Dask scheduler: tcp://HOST:PORT."),
]
Budget = Annotated[float, value("SECONDS", "Refuse work that is estimated at more CPU time.")]

Out = Annotated[Path, typer.Option(metavar="DIR", help="A new or empty folder for the run.")]
Generations = Annotated[
    int | None, typer.Option(metavar="N", help="Generations after the starting population.")
]
SearchSeed = Annotated[
    int | None, typer.Option(metavar="N", help="The same seed gives the same run.  [default: 0]")
]
SearchSeeds = Annotated[
    str | None,
    typer.Option(metavar="LIST", help="A replicate for each, such as 0-9 or 0,3,5-7, in subfolders."),
]
TimeLimit = Annotated[
    str | None,
    typer.Option(metavar="TIME", help="Save and exit within this time: 90s, 1h30m, 12:00:00 or 2-00:00:00."),
]
CheckpointEvery = Annotated[
    str, typer.Option(metavar="TIME", help="The time between saves: the most that a kill can cost.")
]
