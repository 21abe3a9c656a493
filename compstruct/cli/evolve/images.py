"""``compstruct evolve images``."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated, Literal

import typer

from ...api import Objective
from ...runs import Run
from ...runs.folder import CONTACT_SHEET, winner_files
from ...runs.presets import IMAGE_PRESETS
from ...runs.rescoring import FRESH_SEEDS
from ...search import ImageSearch
from ..options import AsJson, Generations, Out, Power, SearchSeed, Workers
from ..output import say
from .running import run_search, say_result


def images(
    out: Out,
    objective: Annotated[
        Literal["compositionality", "structure"],
        typer.Option(help="New structure at every scale, or just the model bits of the whole image."),
    ] = "compositionality",
    preset: Annotated[
        Literal["quick", "paper"],
        typer.Option(
            help="Sets the size, coder, population and generations: for minutes, or a GPU and days."
        ),
    ] = "quick",
    generations: Generations = None,
    population: Annotated[int | None, typer.Option(metavar="N", help="Images in each generation.")] = None,
    size: Annotated[int | None, typer.Option(metavar="N", help="Pixels along each side, 16 or more.")] = None,
    intensities: Annotated[int, typer.Option(metavar="N", help="Values that each channel can take.")] = 4,
    device: Annotated[
        str, typer.Option(metavar="NAME", help="cpu, cuda or cuda:N; auto takes a GPU if there is one.")
    ] = "auto",
    p: Power = 0.75,
    seed: SearchSeed = 0,
    workers: Workers = None,
    as_json: AsJson = False,
) -> None:
    """Evolve images, and save the winners with their genomes."""
    sizes = IMAGE_PRESETS[preset]
    search = ImageSearch(
        size=sizes.size if size is None else size,
        intensities=intensities,
        population=sizes.population if population is None else population,
        seed=seed,
    )
    coder = replace(sizes.coder, intensities=intensities, device=device, seed=seed)
    run = run_search(
        search,
        Objective(objective, coder=coder, p=p, workers=workers),
        generations=sizes.generations if generations is None else generations,
        out=out,
    )
    if as_json:
        say_result(out)
    else:
        _say_winners(run, objective, out)


def _say_winners(run: Run, objective: str, out: Path) -> None:
    say(f"best {objective} after generation {run.generation}, mean and sd over {FRESH_SEEDS} fresh seeds:")
    for rank, winner in enumerate(run.winners, start=1):
        say(f"  {winner.score:<#7.4g} sd {winner.sd:<7.3g}  {out / winner_files(rank).large_image}")
    say(f"saved in {out}; {out / CONTACT_SHEET} shows the first generation beside the last")
