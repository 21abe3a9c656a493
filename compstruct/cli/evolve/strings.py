"""``compstruct evolve strings``."""

from string import ascii_letters, digits
from typing import Annotated, Literal

import typer

from ...api import Objective
from ...runs import Run
from ...runs.folder import DOTPLOT
from ...runs.presets import STRING_PRESETS
from ...search import StringSearch
from ..options import AsJson, Generations, Out, Power, SearchSeed, Workers
from ..output import say
from .running import run_search, say_result

_GLYPHS = digits + ascii_letters


def strings(
    out: Out,
    objective: Annotated[
        Literal["compositionality", "structure"],
        typer.Option(help="New structure at every scale, or just the size of the whole string's grammar."),
    ] = "compositionality",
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
    length: Annotated[int, typer.Option(metavar="N", help="Symbols in a string.")] = 128,
    symbols: Annotated[int, typer.Option(metavar="N", help="Size of the alphabet.")] = 8,
    p: Power = 0.75,
    seed: SearchSeed = 0,
    workers: Workers = None,
    as_json: AsJson = False,
) -> None:
    """Evolve strings, and save the winner with its history and dot plot."""
    sizes = STRING_PRESETS[preset]
    search = StringSearch(
        length=length,
        symbols=symbols,
        population=sizes.population if population is None else population,
        offspring=sizes.offspring if offspring is None else offspring,
        seed=seed,
    )
    run = run_search(
        search,
        Objective(objective, p=p, workers=workers),
        generations=sizes.generations if generations is None else generations,
        out=out,
    )
    if as_json:
        say_result(out)
    else:
        say(f"best {objective} {run.best_score:#.4g} after generation {run.generation}", _spelled(run))
        say(f"saved in {out}; the dot plot is {out / DOTPLOT}")


def _spelled(run: Run) -> str:
    """The winner with a character per symbol, or as numbers where the characters run out."""
    if run.best.max() < len(_GLYPHS):
        return "".join(_GLYPHS[symbol] for symbol in run.best)
    return " ".join(map(str, run.best))
