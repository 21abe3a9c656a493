"""What `evolve` and `resume` print."""

from pathlib import Path

from ...runs import Run
from ...runs.folder import CONTACT_SHEET, DOTPLOT, SUMMARY, read_result, winner_files
from ...runs.notices import resume_command
from ...runs.replicates import Summary
from ..output import note, say, say_json
from .parsing import written


def say_run(run: Run, folder: Path, *, as_json: bool) -> None:
    if as_json:
        _say_result(folder)
    elif run.winners:
        _say_images(run, folder)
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
        say(f"{'seed':>6}  {'generation':>10}  best score")
        for row in rows:
            score = "not started" if row["generation"] is None else f"{row['best_score']:#.4g}"
            say(f"{row['seed']:>6}  {'-' if row['generation'] is None else row['generation']:>10}  {score}")
        figures = [(name, summary[key]) for name, key in [("mean", "mean_score"), ("sd", "sd")]]
        spread = "".join(f", {name} {value:#.4g}" for name, value in figures if value is not None)
        say(f"{summary['finished']} of {len(rows)} finished{spread}; the summary is {folder / SUMMARY}")
    if summary["finished"] < len(rows):
        _note_time_limit(folder)


def _say_result(folder: Path) -> None:
    say_json(read_result(folder) | {"folder": str(folder)})


def _say_string(run: Run, folder: Path) -> None:
    say(f"best {run.settings['objective']['name']} {run.best_score:#.4g} after generation {run.generation}")
    say(written(run.best, run.settings["search"]), f"saved in {folder}; the dot plot is {folder / DOTPLOT}")


def _say_images(run: Run, folder: Path) -> None:
    seeds = len(run.winners[0].fresh_scores)
    basis = f"mean and sd over {seeds} fresh seeds" if seeds > 1 else "by single scores, which luck inflates"
    say(f"best {run.settings['objective']['name']} after generation {run.generation}, {basis}:")
    for rank, winner in enumerate(run.winners, start=1):
        spread = "" if winner.sd is None else f" sd {winner.sd:<7.3g}"
        say(f"  {winner.score:<#7.4g}{spread}  {folder / winner_files(rank).large_image}")
    say(f"saved in {folder}; {folder / CONTACT_SHEET} shows the first generation beside the last")


def _note_time_limit(folder: Path) -> None:
    note(f"Stopped for the time limit; to continue, run: {resume_command(folder)}")
