"""What both kinds of search do on the command line."""

from pathlib import Path

from ...api import Objective
from ...runs import Run, evolve
from ...runs.folder import RESULT, read_result
from ...search.protocol import Search
from ..output import note, say_json


def run_search(search: Search, objective: Objective, *, generations: int, out: Path) -> Run:
    """`evolve` with progress, and after Ctrl-C a note on what was saved."""
    try:
        return evolve(search, objective, generations=generations, out=out, progress=True)
    except KeyboardInterrupt:
        if (out / RESULT).exists():
            note(f"Interrupted; generation {read_result(out)['generation']} is saved in {out}")
        raise


def say_result(out: Path) -> None:
    say_json(read_result(out) | {"folder": str(out)})
