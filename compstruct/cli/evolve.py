"""``compstruct evolve``, of strings, images or grids, and ``compstruct resume``."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from .. import runs
from .._util.units import Deadline
from ..api import Objective
from ..cluster import connected
from ..coders.registry import load_coder
from ..core.coder import check_kind
from ..io.npy import read_grid
from ..io.options import ReadOptions
from ..io.sources import read_bytes
from ..runs import Run
from ..runs.evolve import CHECKPOINT_EVERY, GRID_GENERATIONS, IMAGE_PRESETS, STRING_PRESETS
from ..runs.folder import (
    BEST_ARRAY,
    BEST_IMAGE,
    CONTACT_SHEET,
    DOTPLOT,
    SUMMARY,
    RunFolder,
    holds_replicates,
    resume_command,
    saved_objective,
    winner_files,
)
from ..runs.loop import RunOptions
from ..runs.plan import Plan, check_given_params
from ..runs.replicates import Summary, resume_replicates, start_replicates
from ..search import CPPN, GridSearch, ImageSearch, Search, StringSearch
from .evolve_options import GridObjectiveOptions, Notation, ObjectiveOptions, written
from .options import (
    AsJson,
    CheckpointEvery,
    Cluster,
    Exact,
    Generations,
    Out,
    SearchSeed,
    SearchSeeds,
    TimeLimit,
    TreeOptions,
    Workers,
    for_images,
    grouping,
    intensities_of,
    named_coder,
    numbers_in,
    sequence_coder,
    value,
)
from .output import note, say, say_json

_MOST_SEEDS = 10_000


@grouping(goal=ObjectiveOptions, trees=TreeOptions)
def strings(
    out: Out,
    *,
    goal: ObjectiveOptions,
    trees: TreeOptions,
    coder_name: Annotated[
        str | None,
        value(
            "NAME", "A coder of sequences, and its settings.  [default: growth, or the preset's]", "--coder"
        ),
    ] = None,
    exact: Exact = False,
    preset: Annotated[
        Literal["quick", "paper"],
        typer.Option(
            help="Sets the population, offspring and generations: for seconds, or for minutes with the "
            "paper's coder."
        ),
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
    coder = sequence_coder(sizes.coder_name if coder_name is None else coder_name, exact)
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


@grouping(goal=ObjectiveOptions, trees=TreeOptions)
def images(
    out: Out,
    *,
    goal: ObjectiveOptions,
    trees: TreeOptions,
    coder_name: Annotated[
        str | None, value("NAME", "A coder of images, and its settings.  [default: the preset's]", "--coder")
    ] = None,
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
    check_kind(chosen, "image")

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


@grouping(goal=GridObjectiveOptions, trees=TreeOptions)
def grids(
    out: Out,
    *,
    goal: GridObjectiveOptions,
    trees: TreeOptions,
    coder_name: Annotated[str, value("NAME", "A coder of images, and its settings.", "--coder")] = "tiles",
    generations: Annotated[int, value("N", "Generations after the starting population.")] = GRID_GENERATIONS,
    population: Annotated[int, value("N", "Grids that survive each generation.")] = 4,
    offspring: Annotated[int, value("N", "New grids in each generation.")] = 8,
    size: Annotated[
        int | None, value("N", "Pixels along each side, 16 or more.  [default: 64, or those of --start]")
    ] = None,
    colours: Annotated[int, value("N", "Colours, the ground's included.")] = 4,
    start: Annotated[
        list[Path] | None, value("FILE", "A grid to begin with, such as a best.npy. May be repeated.")
    ] = None,
    seed: SearchSeed = None,
    seeds: SearchSeeds = None,
    time_limit: TimeLimit = None,
    checkpoint_every: CheckpointEvery = CHECKPOINT_EVERY,
    workers: Workers = None,
    cluster: Cluster = None,
    as_json: AsJson = False,
) -> None:
    """Evolve grids of a few colours into motifs made of motifs. It needs no extra."""
    chosen, given = load_coder(coder_name), [_starting_grid(path) for path in start or ()]
    check_kind(chosen, "image")

    def for_seed(seed: int) -> tuple[GridSearch, Objective]:
        search = GridSearch(
            size=size, colours=colours, start=given, population=population, offspring=offspring, seed=seed
        )
        return search, goal.chosen(for_images(chosen, intensities=colours, seed=seed), trees, workers)

    run_searches(
        for_seed,
        seed=seed,
        seeds=seeds,
        generations=generations,
        out=out,
        time_limit=time_limit,
        checkpoint_every=checkpoint_every,
        cluster=cluster,
        as_json=as_json,
    )


def _starting_grid(path: Path) -> Any:
    try:
        return read_grid(read_bytes(str(path)), ReadOptions()).pixels
    except ValueError as error:
        raise ValueError(f"--start takes a .npy file of a grid; {path}: {error}") from None


evolve = typer.Typer(help="Search for objects with compositional structure.")
evolve.command()(strings)
evolve.command()(images)
evolve.command()(grids)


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
        typer.Option(
            "--coder", metavar="NAME", help="A coder of your own again. It gets its saved settings."
        ),
    ] = None,
    workers: Workers = None,
    cluster: Cluster = None,
    as_json: AsJson = False,
) -> None:
    """Continue a run or its replicates as if never stopped, or extend them."""
    coder = named_coder(coder_name)
    if coder_name is not None and coder is not None:
        typed = [setting.partition("=")[0].strip() for setting in coder_name.split(",")[1:]]
        check_given_params(saved_objective(folder), coder, typed)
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


def run_searches(
    for_seed: Callable[[int], tuple[Search, Objective]],
    *,
    seed: int | None,
    seeds: str | None,
    generations: int,
    out: Path,
    time_limit: str | None,
    checkpoint_every: str,
    cluster: str | None,
    as_json: bool,
) -> None:
    """Make and print one run, or with `seeds` a replicate for each."""
    if seeds is None:
        run = runs.evolve(
            *for_seed(seed or 0),
            generations=generations,
            out=out,
            time_limit=time_limit,
            checkpoint_every=checkpoint_every,
            executor=cluster,
            progress=True,
        )
        say_run(run, out, as_json=as_json)
        return
    if seed is not None:
        raise ValueError("--seed and --seeds exclude each other; give one")
    deadline, plans, objectives = Deadline(time_limit), {}, {}
    for own in numbers_in("--seeds", seeds, most=_MOST_SEEDS):
        search, objectives[own] = for_seed(own)
        plans[own] = Plan.of(search, objectives[own], generations, checkpoint_every)
    with connected(cluster) as pool:
        options = RunOptions(deadline=deadline, progress=True, pool=pool)
        summary = start_replicates(out, plans, objectives, options)
    say_replicates(summary, out, as_json=as_json)


def say_run(run: Run, folder: Path, *, as_json: bool) -> None:
    if as_json:
        _say_result(folder)
    elif run.winners:
        _say_images(run, folder)
    elif isinstance(run.search, GridSearch):
        _say_grid(run, folder)
    else:
        _say_string(run, folder)
    if run.stop_reason == "time_limit":
        _note_time_limit(folder)


def say_replicates(summary: Summary, folder: Path, *, as_json: bool) -> None:
    rows = summary["runs"]
    if as_json:
        for row in rows:
            if row["generation"] is not None:
                _say_result(folder / row["folder"])
    else:
        say(f"{'seed':>6}  {'generation':>10}  best score{_under(summary['coder'])}")
        for row in rows:
            score = "not started" if row["generation"] is None else f"{row['best_score']:#.4g}"
            say(f"{row['seed']:>6}  {'-' if row['generation'] is None else row['generation']:>10}  {score}")
        figures = [(name, summary[key]) for name, key in [("mean", "mean_score"), ("sd", "sd")]]
        spread = "".join(f", {name} {value:#.4g}" for name, value in figures if value is not None)
        say(f"{summary['finished']} of {len(rows)} finished{spread}; the summary is {folder / SUMMARY}")
    if summary["finished"] < len(rows):
        _note_time_limit(folder)


def _say_result(folder: Path) -> None:
    say_json(RunFolder.open(folder).result() | {"folder": str(folder)})


def _under(coder: dict[str, Any]) -> str:
    """The end of a line that gives a score, from the saved settings of its coder."""
    return f", under the coder {coder['class']}" if "class" in coder else f", under the {coder['name']} coder"


def _say_best(run: Run) -> None:
    objective = run.settings["objective"]
    name = objective["name"] + " per bit" * ("per_bit" in objective)
    say(f"best {name} {run.best_score:#.4g} after generation {run.generation}{_under(objective['coder'])}")


def _say_string(run: Run, folder: Path) -> None:
    _say_best(run)
    say(written(run.best, run.settings["search"]), f"saved in {folder}; the dot plot is {folder / DOTPLOT}")


def _say_grid(run: Run, folder: Path) -> None:
    _say_best(run)
    say(f"saved in {folder}; the picture is {folder / BEST_IMAGE}, and its pixels are in {BEST_ARRAY}")


def _say_images(run: Run, folder: Path) -> None:
    seeds = len(run.winners[0].fresh_scores)
    objective, basis = run.settings["objective"], ""
    if seeds > 1:
        basis = f", mean and sd over {seeds} fresh seeds"
    elif "seed" in objective["coder"] | objective["coder"].get("params", {}):
        basis = ", by single scores, which luck inflates"
    say(f"best {objective['name']} after generation {run.generation}{_under(objective['coder'])}{basis}:")
    for rank, winner in enumerate(run.winners, start=1):
        spread = "" if winner.sd is None else f" sd {winner.sd:<7.3g}"
        say(f"  {winner.score:<#7.4g}{spread}  {folder / winner_files(rank).large_image}")
    say(f"saved in {folder}; {folder / CONTACT_SHEET} shows the first generation beside the last")


def _note_time_limit(folder: Path) -> None:
    note(f"Stopped for the time limit; to continue, run: {resume_command(folder)}")
