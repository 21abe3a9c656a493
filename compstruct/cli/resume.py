"""``compstruct resume``."""

from pathlib import Path
from typing import Annotated

import typer

from .. import runs
from .._util.units import Deadline
from ..cluster import connected
from ..runs.folder import holds_replicates
from ..runs.loop import RunOptions
from ..runs.replicates import resume_replicates
from .evolve import say_replicates, say_run
from .options import AsJson, Cluster, TimeLimit, Workers, named_coder


def resume(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="The --out of an earlier evolve.")],
    generations: Annotated[
        int | None, typer.Option(metavar="N", help="The total to reach, not extra.  [default: as before]")
    ] = None,
    time_limit: TimeLimit = None,
    checkpoint_every: Annotated[
        str | None, typer.Option(metavar="TIME", help="The time between saves.  [default: as before]")
    ] = None,
    device: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="For images: auto, cpu, cuda or cuda:N.  [default: as before]"),
    ] = None,
    coder_name: Annotated[
        str | None,
        typer.Option("--coder", metavar="NAME", help="A coder of your own again, as given to evolve."),
    ] = None,
    workers: Workers = None,
    cluster: Cluster = None,
    as_json: AsJson = False,
) -> None:
    """Continue a run or its replicates as if never stopped, or extend them."""
    coder = named_coder(coder_name)
    if holds_replicates(folder):
        deadline = Deadline(time_limit)
        with connected(cluster) as pool:
            summary = resume_replicates(
                folder,
                RunOptions(deadline=deadline, progress=True, pool=pool),
                generations=generations,
                checkpoint_every=checkpoint_every,
                coder=coder,
                workers=workers,
                device=device,
            )
        say_replicates(summary, folder, as_json=as_json)
        return
    run = runs.resume(
        folder,
        generations=generations,
        time_limit=time_limit,
        checkpoint_every=checkpoint_every,
        coder=coder,
        workers=workers,
        device=device,
        executor=cluster,
        progress=True,
    )
    say_run(run, folder, as_json=as_json)
