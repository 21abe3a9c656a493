"""The run folder: result.json, history.csv, and the winners' files."""

import itertools
import json
import os
import platform
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from .._version import __version__
from .run import Run, Winner

FORMAT_VERSION = 1
RESULT = "result.json"
HISTORY = "history.csv"
DOTPLOT = "dotplot.png"
CONTACT_SHEET = "generations.png"


class WinnerFiles(NamedTuple):
    genome: str
    image: str
    large_image: str


def winner_files(rank: int) -> WinnerFiles:
    return WinnerFiles(f"winner-{rank}.json", f"winner-{rank}.png", f"winner-{rank}-large.png")


def check_vacant(folder: Path) -> None:
    """Raise ValueError unless a run can be saved in `folder` without replacing anything."""
    nearest = next(path for path in (folder, *folder.parents) if os.path.lexists(path))
    if not nearest.is_dir():
        raise ValueError(f"{nearest} is not a folder; save the run in a new or empty folder")
    if not os.access(nearest, os.W_OK | os.X_OK):
        raise ValueError(f"{nearest} is not writable; save the run somewhere else")
    if nearest == folder and any(folder.iterdir()):
        raise ValueError(f"{folder} is not empty; save the run in a new or empty folder")


def unused_subfolder(parent: Path) -> Path:
    """The first of ``parent/run-1``, ``parent/run-2``, … that does not exist."""
    candidates = (parent / f"run-{number}" for number in itertools.count(1))
    return next(path for path in candidates if not os.path.lexists(path))


def save(
    run: Run,
    folder: Path,
    *,
    kind: str,
    settings: dict[str, Any],
    libraries: Iterable[str],
    files: Mapping[str, bytes],
) -> None:
    """Write the result, the history and `files`, in that order: on a filling disk the first matter most."""
    winners = [_describe(winner, rank) for rank, winner in enumerate(run.winners, start=1)]
    result = {
        "format_version": FORMAT_VERSION,
        "kind": kind,
        "generation": run.generation,
        "best_score": run.best_score,
        "best": run.best.tolist(),
        **({"winners": winners} if winners else {}),
        "settings": settings,
        "versions": _versions(libraries),
    }
    # One field a line: json's own indentation would give each symbol of the winner a line.
    fields = ",\n".join(f"  {json.dumps(name)}: {json.dumps(value)}" for name, value in result.items())
    rows = [run.history.dtype.names or (), *run.history.tolist()]

    folder.mkdir(parents=True, exist_ok=True)
    _write_atomically(folder / RESULT, f"{{\n{fields}\n}}\n".encode())
    _write_atomically(folder / HISTORY, "".join(",".join(map(str, row)) + "\n" for row in rows).encode())
    for name, content in files.items():
        _write_atomically(folder / name, content)


def read_result(folder: Path) -> dict[str, Any]:
    """The contents of the folder's result.json."""
    result: dict[str, Any] = json.loads((folder / RESULT).read_bytes())
    return result


def _describe(winner: Winner, rank: int) -> dict[str, Any]:
    return {
        "score": winner.score,
        "sd": winner.sd,
        "fresh_scores": winner.fresh_scores,
        "search_score": winner.search_score,
        **winner_files(rank)._asdict(),
    }


def _versions(libraries: Iterable[str]) -> dict[str, str]:
    from importlib import metadata  # slow to import

    versions = {"compstruct": __version__, "numpy": np.__version__, "python": platform.python_version()}
    for name in libraries:
        with suppress(metadata.PackageNotFoundError):  # a reward of the user's own needs no torch
            versions[name] = metadata.version(name)
    return versions


def _write_atomically(path: Path, content: bytes) -> None:
    """Leave at `path` either what was there or all of `content`, however the process ends."""
    draft = path.with_name(f".{path.name}.{os.getpid()}.tmp")
    try:
        with draft.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
