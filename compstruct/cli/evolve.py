"""``compstruct evolve``, of strings, images or grids, and ``compstruct resume``."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal, cast

import typer

from .. import runs
from .._util.units import Deadline
from ..api import Objective
from ..cluster import connected
from ..coders.registry import checked_choice, coder_from_json
from ..core.coder import Coder, check_kind
from ..core.objects import IMAGE
from ..io.npy import array_in, grid_of
from ..io.sources import read_bytes
from ..report.names import coder_label
from ..runs import Run
from ..runs.evolve import CHECKPOINT_EVERY, GRID_GENERATIONS, IMAGE_PRESETS, STRING_CODER, STRING_PRESETS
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
from ..runs.plan import Plan
from ..runs.replicates import Summary, resume_replicates, start_replicates
from ..runs.same_run import check_given_params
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

evolve = typer.Typer(help="Search for objects with compositional structure.")


@dataclass(frozen=True)
class Launcher:
    """The options that every search takes, and the start of its run."""

    seed: SearchSeed = None
    seeds: SearchSeeds = None
    time_limit: TimeLimit = None
    checkpoint_every: CheckpointEvery = CHECKPOINT_EVERY
    workers: Workers = None
    cluster: Cluster = None
    as_json: AsJson = False

    def run(self, for_seed: Callable[[int], tuple[Search, Objective]], generations: int, out: Path) -> None:
        """Make and print one run, or with `seeds` a replicate for each."""
        if self.seeds is None:
            run = runs.evolve(
                *for_seed(self.seed or 0),
                generations=generations,
                out=out,
                time_limit=self.time_limit,
                checkpoint_every=self.checkpoint_every,
                executor=self.cluster,
                progress=True,
            )
            say_run(run, out, as_json=self.as_json)
            return
        if self.seed is not None:
            raise ValueError("--seed and --seeds exclude each other; give one")
        deadline, plans, objectives = Deadline(self.time_limit), {}, {}
        for seed in numbers_in("--seeds", self.seeds, most=_MOST_SEEDS):
            search, objectives[seed] = for_seed(seed)
            plans[seed] = Plan.of(search, objectives[seed], generations, self.checkpoint_every)
        with connected(self.cluster) as pool:
            summary = start_replicates(out, plans, objectives, RunOptions(deadline, progress=True, pool=pool))
        say_replicates(summary, out, as_json=self.as_json)


@evolve.command()
@grouping(goal=ObjectiveOptions, trees=TreeOptions, launcher=Launcher)
def strings(
    out: Out,
    *,
    goal: ObjectiveOptions,
    trees: TreeOptions,
    coder_name: Annotated[
        str | None,
        value(
            "NAME",
            f"A coder of sequences, and its settings.  [default: {STRING_CODER}, or the preset's]",
            "--coder",
        ),
    ] = None,
    exact: Exact = False,
    preset: Annotated[
        Literal["quick", "paper"],
        typer.Option(
            help="quick copies blocks, for seconds. paper is the paper's search, with its population, "
            "generations and coder, for minutes."
        ),
    ] = "quick",
    generations: Generations = None,
    population: Annotated[int | None, value("N", "Strings that survive each generation.")] = None,
    offspring: Annotated[int | None, value("N", "New strings in each generation.")] = None,
    length: Annotated[
        int | None, value("N", "Symbols in a string.  [default: 128, or those of --start]")
    ] = None,
    symbols: Annotated[int | None, value("N", "Size of the alphabet.  [default: 8]")] = None,
    alphabet: Annotated[
        str | None, value("SYMBOLS", "Your own symbols: ACGT, or names such as C4,D4,E4.")
    ] = None,
    start: Annotated[list[str] | None, value("STRING", "A string to begin with. May be repeated.")] = None,
    fixed: Annotated[
        list[str] | None,
        value(
            "PLACES", "Symbols that never change: 0=ATG, or 0-2,9 to keep those of --start. May be repeated."
        ),
    ] = None,
    launcher: Launcher,
) -> None:
    """Evolve strings, and save the winner with its history and dot plot."""
    sizes, notation = STRING_PRESETS[preset], Notation(alphabet, symbols)
    coder = sequence_coder(sizes.coder_name if coder_name is None and not exact else coder_name, exact)
    given = [notation.string(text) for text in start or ()]
    held = notation.fixed(fixed or (), given)

    def for_seed(seed: int) -> tuple[StringSearch, Objective]:
        search = sizes.search(
            length=length,
            symbols=symbols,
            alphabet=notation.alphabet,
            start=given,
            fixed=held,
            population=sizes.population if population is None else population,
            offspring=sizes.offspring if offspring is None else offspring,
            seed=seed,
        )
        return search, goal.chosen(coder, trees, launcher.workers)

    launcher.run(for_seed, sizes.generations if generations is None else generations, out)


@evolve.command()
@grouping(goal=ObjectiveOptions, trees=TreeOptions, launcher=Launcher)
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
    population: Annotated[int | None, value("N", "Images in each generation.")] = None,
    size: Annotated[int | None, value("N", "Pixels along each side, 16 or more.")] = None,
    intensities: Annotated[int, value("N", "Values that each channel can take.")] = 4,
    start: Annotated[
        list[Path] | None, value("FILE", "A CPPN to begin with, such as a winner-1.json. May be repeated.")
    ] = None,
    device: Annotated[str, value("NAME", "cpu, cuda or cuda:N; auto takes a GPU if there is one.")] = "auto",
    launcher: Launcher,
) -> None:
    """Evolve images, and save the winners with their genomes."""
    sizes, given = IMAGE_PRESETS[preset], [CPPN.load(path) for path in start or ()]
    chosen = named_coder(coder_name, IMAGE) or sizes.coder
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
        return search, goal.chosen(coder, trees, launcher.workers)

    launcher.run(for_seed, sizes.generations if generations is None else generations, out)


@evolve.command()
@grouping(goal=GridObjectiveOptions, trees=TreeOptions, launcher=Launcher)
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
    launcher: Launcher,
) -> None:
    """Evolve grids of a few colours into motifs made of motifs. It needs no extra."""
    chosen, given = named_coder(coder_name, IMAGE), [_starting_grid(path) for path in start or ()]
    check_kind(chosen, "image")

    def for_seed(seed: int) -> tuple[GridSearch, Objective]:
        search = GridSearch(
            size=size, colours=colours, start=given, population=population, offspring=offspring, seed=seed
        )
        coder = for_images(chosen, intensities=colours, seed=seed)
        return search, goal.chosen(coder, trees, launcher.workers)

    launcher.run(for_seed, generations, out)


def _starting_grid(path: Path) -> Any:
    try:
        return grid_of(array_in(read_bytes(str(path)))).pixels
    except ValueError as error:
        raise ValueError(f"--start takes a .npy file of a grid; {path}: {error}") from None


def resume(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="The --out of an earlier evolve.")],
    generations: Annotated[
        int | None, value("N", "The total to reach, not extra.  [default: as before]")
    ] = None,
    time_limit: TimeLimit = None,
    checkpoint_every: Annotated[
        str | None, value("TIME", "The time between saves.  [default: as before]")
    ] = None,
    device: Annotated[
        str | None, value("NAME", "For images: auto, cpu, cuda or cuda:N.  [default: as before]")
    ] = None,
    coder_name: Annotated[
        str | None, value("NAME", "A coder of your own again. It gets its saved settings.", "--coder")
    ] = None,
    workers: Workers = None,
    cluster: Cluster = None,
    as_json: AsJson = False,
) -> None:
    """Continue a run or its replicates as if never stopped, or extend them."""
    coder = checked_choice(coder_name)
    if coder_name is not None and not isinstance(coder, str | None):
        typed = [setting.partition("=")[0].strip() for setting in coder_name.split(",")[1:]]
        check_given_params(saved_objective(folder), coder, typed)
    if holds_replicates(folder):
        deadline = Deadline(time_limit)
        with connected(cluster) as pool:
            options = RunOptions(
                deadline, progress=True, pool=pool, coder=coder, workers=workers, device=device
            )
            summary = resume_replicates(
                folder, options, generations=generations, checkpoint_every=checkpoint_every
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


def say_run(run: Run, folder: Path, *, as_json: bool) -> None:
    if as_json:
        _say_result(folder)
    elif run.winners:
        _say_images(run, folder)
    elif isinstance(run.search, GridSearch):
        picture = f"the picture is {folder / BEST_IMAGE}, and its pixels are in {BEST_ARRAY}"
        say(_best_line(run), f"saved in {folder}; {picture}")
    else:
        string = written(run.best, run.settings["search"])
        say(_best_line(run), string, f"saved in {folder}; the dot plot is {folder / DOTPLOT}")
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


def _under(saved: dict[str, Any]) -> str:
    """The end of a line that gives a score. A folder has only the name of a user's own coder."""
    if "class" in saved:
        return f", under the coder {saved['class']}"
    return f", under the {coder_label(cast(Coder[Any], coder_from_json(saved)))}"


def _best_line(run: Run) -> str:
    objective = run.settings["objective"]
    name = objective["name"] + " per bit" * ("per_bit" in objective)
    return f"best {name} {run.best_score:#.4g} after generation {run.generation}{_under(objective['coder'])}"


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
