"""The run folder: result.json, history.csv and dotplot.png."""

import itertools
import json
import os
import platform
from pathlib import Path
from typing import Any

import numpy as np

from .._version import __version__
from .dotplot import dotplot_png
from .run import HISTORY_COLUMNS, Run

FORMAT_VERSION = 1
RESULT = "result.json"
HISTORY = "history.csv"
DOTPLOT = "dotplot.png"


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


def save(run: Run, folder: Path, *, kind: str, settings: dict[str, Any]) -> None:
    """Write the run's files. The result goes first: on a filling disk it matters most."""
    result = {
        "format_version": FORMAT_VERSION,
        "kind": kind,
        "generation": run.generation,
        "best_score": run.best_score,
        "best": run.best.tolist(),
        "settings": settings,
        "versions": {"compstruct": __version__, "numpy": np.__version__, "python": platform.python_version()},
    }
    # One field a line: json's own indentation would give each symbol of the winner a line.
    fields = ",\n".join(f"  {json.dumps(name)}: {json.dumps(value)}" for name, value in result.items())
    rows = [HISTORY_COLUMNS, *run.history.tolist()]

    folder.mkdir(parents=True, exist_ok=True)
    _write_atomically(folder / RESULT, f"{{\n{fields}\n}}\n".encode())
    _write_atomically(folder / HISTORY, "".join(",".join(map(str, row)) + "\n" for row in rows).encode())
    _write_atomically(folder / DOTPLOT, dotplot_png(run.best))


def read_result(folder: Path) -> dict[str, Any]:
    """The contents of the folder's result.json."""
    result: dict[str, Any] = json.loads((folder / RESULT).read_bytes())
    return result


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
