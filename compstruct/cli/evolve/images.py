"""``compstruct evolve images``."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from ...api import Objective
from ...api.registry import check_suits, load_coder
from ...runs.presets import IMAGE_PRESETS
from ...runs.starting import CHECKPOINT_EVERY
from ...search import CPPN, ImageSearch
from ..coder_option import CoderName, for_images, intensities_of
from ..groups import grouping
from ..options import (
    AsJson,
    CheckpointEvery,
    Cluster,
    Generations,
    Out,
    SearchSeed,
    SearchSeeds,
    TimeLimit,
    Workers,
)
from ..trees import TreeOptions
from .objective import ObjectiveOptions
from .running import run_searches


@grouping(goal=ObjectiveOptions, trees=TreeOptions)
def images(
    out: Out,
    *,
    goal: ObjectiveOptions,
    trees: TreeOptions,
    coder_name: CoderName = None,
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
    start: Annotated[
        list[Path] | None,
        typer.Option(metavar="FILE", help="A CPPN to begin with, such as a winner-1.json. May be repeated."),
    ] = None,
    device: Annotated[
        str, typer.Option(metavar="NAME", help="cpu, cuda or cuda:N; auto takes a GPU if there is one.")
    ] = "auto",
    seed: SearchSeed = None,
    seeds: SearchSeeds = None,
    time_limit: TimeLimit = None,
    checkpoint_every: CheckpointEvery = CHECKPOINT_EVERY,
    workers: Workers = None,
    cluster: Cluster = None,
    as_json: AsJson = False,
) -> None:
    """Evolve images, and save the winners with their genomes."""
    sizes, given = IMAGE_PRESETS[preset], [CPPN.load(path) for path in start or ()]
    chosen = sizes.coder if coder_name is None else load_coder(coder_name)
    check_suits(chosen, image=True)

    def for_seed(seed: int) -> tuple[ImageSearch, Objective]:
        coder = for_images(chosen, intensities=intensities, device=device, seed=seed)
        search = ImageSearch(
            size=sizes.size if size is None else size,
            intensities=intensities_of(coder, intensities),
            start=given,
            population=sizes.population if population is None else population,
            seed=seed,
        )
        return search, goal.chosen(coder, trees, workers)

    run_searches(
        for_seed,
        seed=seed,
        seeds=seeds,
        generations=sizes.generations if generations is None else generations,
        out=out,
        time_limit=time_limit,
        checkpoint_every=checkpoint_every,
        cluster=cluster,
        as_json=as_json,
    )
