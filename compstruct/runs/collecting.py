"""Many saved runs at once: finding them, telling replicates apart, and measuring their winners."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..api import Objective, profiles
from ..api.measure import choose_coder
from ..api.objects import as_object, shape_of
from ..coders.patch import PatchCoder
from ..core.coder import Coder
from ..core.profile import DEFAULT_POWER, Profiles
from .folder import holds_run
from .objectives import own_part
from .run import Run

_DEEPEST = 3


def run_folders(folder: Path) -> list[Path]:
    """The folder itself, or else the run folders up to three levels below it, with seed-2 before seed-10."""
    if not folder.is_dir():
        raise ValueError(f"{folder} is not a folder; name the folder that evolve saved a run in")
    if not (found := list(_below(folder, _DEEPEST))):
        raise ValueError(f"{folder} holds no run; name the folder that evolve saved one in")
    return found


def _below(folder: Path, depth: int) -> Iterator[Path]:
    if holds_run(folder):
        yield folder
    elif depth:
        for path in sorted(filter(Path.is_dir, folder.iterdir()), key=_numerically):
            yield from _below(path, depth - 1)


def _numerically(path: Path) -> str:
    return re.sub("[0-9]+", lambda digits: digits[0].zfill(20), path.name)


def replicates_of(runs: Iterable[Run]) -> list[list[Run]]:
    """Grouped so that the settings of a group differ in the search's seed alone. A copy is no replicate."""
    groups: dict[tuple[str, int], list[Run]] = {}
    copies = Counter[tuple[str, int]]()
    for run in runs:
        shared = json.dumps(shared_settings(run), sort_keys=True)
        copies[own := (shared, run.settings["search"]["seed"])] += 1
        groups.setdefault((shared, copies[own]), []).append(run)
    return list(groups.values())


def shared_settings(run: Run) -> dict[str, Any]:
    return run.settings | {"search": run.settings["search"] | {"seed": None}}


def measure_winners(runs: Sequence[Run], *, workers: int | None) -> tuple[Profiles, Coder[Any]]:
    """The profiles of replicates' winners, and the coder: their own if a folder stores it, or the paper's."""
    saved, shape = runs[0].settings["objective"], shape_of(as_object(runs[0].best))
    objective = Objective() if own_part(saved) else Objective.from_json(json.dumps(saved))
    coder = choose_coder(objective.coder, shape)
    if isinstance(coder, PatchCoder):
        intensities = max(coder.intensities, runs[0].settings["search"]["intensities"])
        coder = replace(coder, device="auto", intensities=intensities)
    p = saved["p"] if saved.get("name") == "compositionality" else DEFAULT_POWER
    return profiles([run.best for run in runs], coder=coder, tree=objective.tree, p=p, workers=workers), coder
