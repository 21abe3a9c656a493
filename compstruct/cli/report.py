"""``compstruct report``."""

from pathlib import Path
from typing import Annotated

import typer

from .._util.errors import MissingExtraError
from .._util.parallel import worker_count
from .._util.progress import showing
from ..io.records import Failure
from ..report.page import check_page, write_runs_page
from ..runs import Run
from ..runs.replicates import run_folders
from .options import Workers, value
from .output import BAD_INPUT, complain, say


def report(
    folders: Annotated[
        list[Path], typer.Argument(metavar="DIR...", help="Run folders, or folders that hold some.")
    ],
    out: Annotated[Path, value("PAGE.html", "The page to write.")] = Path("report.html"),
    workers: Workers = None,
) -> None:
    """Show runs side by side, on one page that works offline. They may still be running."""
    check_page(out)
    worker_count(workers)
    found = {path.resolve(): path for folder in folders for path in run_folders(folder)}
    runs, failures = {}, []
    for path in found.values():
        try:
            runs[Run.load(path)] = str(path)
        except (MissingExtraError, OSError, ValueError) as error:
            failures.append(Failure(str(path), str(error)))
            complain(str(failures[-1]))
    if runs:
        with showing("measuring the winners"):
            write_runs_page(out, runs, failures, workers=workers)
        say(str(out))
    if failures:
        raise typer.Exit(BAD_INPUT)
