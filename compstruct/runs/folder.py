"""The names in a run folder, and who may write there."""

import itertools
import json
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

from .._util.errors import TooLittleTimeError
from .._util.files import DRAFTS, LOCK, locked
from .checkpoint import DamagedError, read_sealed_json, reading
from .notices import resume_command

PLAN = "run.json"
CHECKPOINT = "checkpoint.npz"
PREVIOUS = "checkpoint-previous.npz"
REPLICATES = "replicates.json"

# These are for people and their programs, and can be written again from those above.
RESULT = "result.json"
DOTPLOT = "dotplot.png"
CONTACT_SHEET = "generations.png"
SUMMARY = "summary.json"


class WinnerFiles(NamedTuple):
    genome: str
    image: str
    large_image: str


def winner_files(rank: int) -> WinnerFiles:
    return WinnerFiles(f"winner-{rank}.json", f"winner-{rank}.png", f"winner-{rank}-large.png")


def holds_run(folder: Path) -> bool:
    return any((folder / name).exists() for name in (PLAN, CHECKPOINT, PREVIOUS))


def holds_replicates(folder: Path) -> bool:
    return (folder / REPLICATES).exists()


def check_holds_run(folder: Path) -> None:
    if holds_replicates(folder):
        raise ValueError(
            f"{folder} holds replicates; name one of its subfolders, or run: {resume_command(folder)}"
        )
    if not holds_run(folder):
        fault = f"holds no {PLAN}" if folder.is_dir() else "is not a folder"
        raise ValueError(f"{folder} {fault}; name the folder that evolve saved a run in")


def check_vacant(folder: Path) -> None:
    """Raise ValueError unless a run can be saved in `folder` without replacing anything of worth."""
    nearest = next(path for path in (folder, *folder.parents) if os.path.lexists(path))
    if not nearest.is_dir():
        raise ValueError(f"{nearest} is not a folder; save the run in a new or empty folder")
    if not os.access(nearest, os.W_OK | os.X_OK):
        raise ValueError(f"{nearest} is not writable; save the run somewhere else")
    if nearest == folder and not _is_unused(folder):
        resumable = holds_replicates(folder) or (folder / CHECKPOINT).exists() or (folder / PREVIOUS).exists()
        other = f", or continue the one there: {resume_command(folder)}" if resumable else ""
        raise ValueError(f"{folder} is not empty; save the run in a new or empty folder{other}")


@contextmanager
def claiming(folder: Path) -> Iterator[None]:
    """Hold a vacant folder. An error that comes before anything is scored leaves no trace of the run."""
    check_vacant(folder)
    created = [path for path in (folder, *folder.parents) if not path.exists()]
    folder.mkdir(parents=True, exist_ok=True)
    with locked(folder):
        check_vacant(folder)  # another run may have come and gone meanwhile
        try:
            yield
        except Exception as error:
            with suppress(OSError):
                if _is_unused(folder) and not isinstance(error, TooLittleTimeError):
                    for path in list(folder.iterdir()):
                        path.unlink()
                    for path in created:
                        path.rmdir()
            raise


def unused_subfolder(parent: Path) -> Path:
    """The first of ``parent/run-1``, ``parent/run-2``, … that does not exist."""
    candidates = (parent / f"run-{number}" for number in itertools.count(1))
    return next(path for path in candidates if not os.path.lexists(path))


def read_result(folder: Path) -> dict[str, Any]:
    """The contents of the folder's result.json."""
    result: dict[str, Any] = json.loads((folder / RESULT).read_bytes())
    return result


def own_coder_class(folder: Path) -> str | None:
    """The ``module:Class`` that scores the run or the replicates there, if it is not built in."""
    path = folder / (REPLICATES if holds_replicates(folder) else PLAN)
    with suppress(OSError, ValueError), reading(path):
        saved = read_sealed_json(path)
        plan = saved["runs"][0]["plan"] if "runs" in saved else saved
        return str(plan["objective"]["coder"]["class"])
    return None


def _is_unused(folder: Path) -> bool:
    """Whether it holds no more than a run leaves that ends before its first generation."""
    names = {path.name for path in folder.iterdir() if not path.match(DRAFTS)} - {LOCK}
    if names != {PLAN}:
        return not names
    try:
        read_sealed_json(folder / PLAN)
    except DamagedError:  # then it may be the user's own
        return False
    return True
