"""``compstruct evolve strings``."""

from typing import Annotated, Any, Literal

import typer

from ...api import Objective
from ...core.coder import Coder
from ...runs.presets import STRING_PRESETS
from ...runs.starting import CHECKPOINT_EVERY
from ...search import StringSearch
from ..coder_option import sequence_coder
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
from .parsing import Notation
from .running import run_searches


@grouping(goal=ObjectiveOptions, trees=TreeOptions, coder=sequence_coder)
def strings(
    out: Out,
    *,
    goal: ObjectiveOptions,
    trees: TreeOptions,
    coder: Coder[Any],
    preset: Annotated[
        Literal["quick", "paper"],
        typer.Option(help="Sets the population, offspring and generations: for seconds, or for minutes."),
    ] = "quick",
    generations: Generations = None,
    population: Annotated[
        int | None, typer.Option(metavar="N", help="Strings that survive each generation.")
    ] = None,
    offspring: Annotated[
        int | None, typer.Option(metavar="N", help="New strings in each generation.")
    ] = None,
    length: Annotated[
        int | None,
        typer.Option(metavar="N", help="Symbols in a string.  [default: 128, or those of --start]"),
    ] = None,
    symbols: Annotated[
        int | None, typer.Option(metavar="N", help="Size of the alphabet.  [default: 8]")
    ] = None,
    alphabet: Annotated[
        str | None, typer.Option(metavar="SYMBOLS", help="Your own symbols: ACGT, or names such as C4,D4,E4.")
    ] = None,
    start: Annotated[
        list[str] | None, typer.Option(metavar="STRING", help="A string to begin with. May be repeated.")
    ] = None,
    fixed: Annotated[
        list[str] | None,
        typer.Option(
            metavar="PLACES",
            help="Symbols that never change: 0=ATG, or 0-2,9 to keep those of --start. May be repeated.",
        ),
    ] = None,
    seed: SearchSeed = None,
    seeds: SearchSeeds = None,
    time_limit: TimeLimit = None,
    checkpoint_every: CheckpointEvery = CHECKPOINT_EVERY,
    workers: Workers = None,
    cluster: Cluster = None,
    as_json: AsJson = False,
) -> None:
    """Evolve strings, and save the winner with its history and dot plot."""
    sizes, notation = STRING_PRESETS[preset], Notation(alphabet, symbols)
    given = [notation.string(text) for text in start or ()]
    held = notation.fixed(fixed or (), given)

    def for_seed(seed: int) -> tuple[StringSearch, Objective]:
        search = StringSearch(
            length=length,
            symbols=symbols,
            alphabet=notation.alphabet,
            start=given,
            fixed=held,
            population=sizes.population if population is None else population,
            offspring=sizes.offspring if offspring is None else offspring,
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
