"""replicates.json: which seeds a folder of replicates has, and the plan of each."""

import json
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path

from .atomic import write_atomically
from .folder import REPLICATES, SUMMARY, holds_run
from .notices import warn
from .plan import Plan
from .sealed import DamagedError, read_sealed_json, reading, sealed_json
from .store import Store

_SUBFOLDER = re.compile(r"seed-(0|[1-9][0-9]*)")


def subfolder(folder: Path, seed: int) -> Path:
    return folder / f"seed-{seed}"


def write_plans(folder: Path, plans: Mapping[int, Plan]) -> None:
    runs = [{"seed": seed, "plan": asdict(plan)} for seed, plan in plans.items()]
    write_atomically(folder / REPLICATES, sealed_json({"kind": "replicates", "runs": runs}))


def read_plans(folder: Path) -> dict[int, Plan]:
    """If the file is damaged, those of the subfolders, with a warning."""
    try:
        with reading(folder / REPLICATES):
            saved = read_sealed_json(folder / REPLICATES)["runs"]
            return {int(run["seed"]): Plan.from_json(run["plan"]) for run in saved}
    except DamagedError as error:
        fault = str(error)

    listed = _summarised_seeds(folder)
    found = sorted(int(name[1]) for path in folder.iterdir() if (name := _SUBFOLDER.fullmatch(path.name)))
    plans = {
        seed: Store.open(own).record.plan
        for seed in dict.fromkeys(listed + found)
        if holds_run(own := subfolder(folder, seed))
    }
    if not plans:
        raise ValueError(f"{fault}, and no seed has started; restore a copy, or start again in a new folder")
    lost = ", ".join(str(seed) for seed in listed if seed not in plans)
    unstarted = f"; run those that never started ({lost or 'if any'}) in a new folder"
    warn(
        f"{fault}; falling back on the folders of seeds {', '.join(map(str, plans))}"
        + (unstarted if lost or not listed else "")
    )
    return plans


def _summarised_seeds(folder: Path) -> list[int]:
    with suppress(OSError, DamagedError), reading(folder / SUMMARY):
        return [int(row["seed"]) for row in json.loads((folder / SUMMARY).read_bytes())["runs"]]
    return []
