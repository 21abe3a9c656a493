"""Runs under several seeds, and finding and grouping saved runs."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict
from functools import partial
from pathlib import Path
from statistics import fmean, stdev
from typing import Any, TypeAlias

from .._util.checks import finite, typed
from .._util.errors import TooLittleTimeError, warn
from .._util.files import locked, write_atomically
from .._util.progress import announce
from .._util.units import Duration
from ..api import Objective, profiles
from ..api.objective import tree_for
from ..coders.registry import choose_coder
from ..core.coder import Coder, params_of, with_params
from ..core.objects import as_object, shape_of
from ..core.profile import DEFAULT_POWER, Profiles
from .checkpoint import DamagedError, json_file, read_sealed_json, reading, sealed_json
from .evolve import check_reachable, resumed_loop
from .folder import (
    REPLICATES,
    RESULT,
    SUMMARY,
    RunFolder,
    check_vacant,
    claim_folder,
    holds_run,
    resume_command,
    warn_unwritten,
    with_resume_hint,
)
from .loop import RunOptions
from .outdated import SCORE_VERSION
from .plan import Plan, missing_resume_argument
from .run import Run
from .signals import Interruptions

Summary: TypeAlias = dict[str, Any]
"""The contents of summary.json."""

_SUBFOLDER = re.compile(r"seed-(0|[1-9][0-9]*)")
_SUMMARISED = ("generation", "stop_reason", "best_score", "score_version")
_DEEPEST = 3


def start_replicates(
    folder: Path, plans: Mapping[int, Plan], objectives: Mapping[int, Objective], options: RunOptions
) -> Summary:
    """Run the plan of each seed under that seed's objective."""
    folder, first = folder.absolute(), next(iter(plans))
    # This refuses bad options before anything is written.
    resumed_loop(RunFolder.unstarted(folder, plans[first]), options, objectives[first])
    with claim_folder(folder):
        return _run_all(folder, plans, objectives, options, exactly=True)


def resume_replicates(
    folder: Path, options: RunOptions, *, generations: int | None, checkpoint_every: Duration | None
) -> Summary:
    """Continue the unfinished replicates, and start those that never started."""
    folder = folder.absolute()
    with locked(folder):
        plans = {
            seed: plan.amended(generations, checkpoint_every) for seed, plan in read_plans(folder).items()
        }
        if generations is not None:
            for seed, plan in plans.items():
                reached = _summary_row(folder, seed, plan)["generation"] or 0
                check_reachable(generations, reached, subfolder(folder, seed))
        return _run_all(folder, plans, {}, options, exactly=generations is not None)


def _run_all(
    folder: Path,
    plans: Mapping[int, Plan],
    objectives: Mapping[int, Objective],
    options: RunOptions,
    *,
    exactly: bool,
) -> Summary:
    """Unless `exactly` is set, a replicate that was extended on its own keeps its later end."""

    def run_one(seed: int, plan: Plan) -> bool:
        """Whether the replicate finished."""
        own = subfolder(folder, seed)
        if not holds_run(own):
            check_vacant(own)
            own.mkdir(exist_ok=True)
        with locked(own):
            saved = RunFolder.open(own) if holds_run(own) else RunFolder.unstarted(own, plan)
            state = saved.state
            if not plan.is_same_run(state.plan):
                raise ValueError(f"{own} holds another run than {REPLICATES} lists; move it away")
            last = plan.generations if exactly else max(plan.generations, state.plan.generations)
            state.plan = state.plan.amended(last, plan.checkpoint_every)
            is_finished = state.stop_reason == "generations" and state.search.generation == last
            try:
                if is_finished and not state.plan.is_outdated:
                    saved.save()  # restores the files for people, and needs no objective or device
                    return True
                return resumed_loop(saved, options, objectives.get(seed)).run().stop_reason == "generations"
            except TooLittleTimeError:
                return False
            finally:
                if state.search.generation >= 0:
                    result = saved.result()
                    rows[seed] |= {name: result[name] for name in _SUMMARISED}

    rows = {seed: _summary_row(folder, seed, plan) for seed, plan in plans.items()}
    finished = {seed for seed, plan in plans.items() if _is_finished(rows[seed], plan)}
    # The finished ones come last, so that a time limit goes to those with work left.
    queue = sorted(enumerate(plans, start=1), key=lambda entry: entry[1] in finished)
    with with_resume_hint(partial(_resume_hint, folder)), Interruptions() as interruptions:
        runs = [{"seed": seed, "plan": asdict(plan)} for seed, plan in plans.items()]
        write_atomically(folder / REPLICATES, sealed_json({"kind": "replicates", "runs": runs}))
        try:
            for n, seed in queue:
                if options.deadline.left <= 0:
                    break
                if options.progress and seed not in finished:
                    announce(f"seed {seed} ({n} of {len(plans)})")
                if not interruptions.during(partial(run_one, seed, plans[seed])):
                    break
        finally:
            summary = _summarise(list(rows.values()), plans)
            try:
                write_atomically(folder / SUMMARY, json_file(summary))
            except OSError as error:
                warn_unwritten(folder / SUMMARY, error)
    return summary


def _resume_hint(folder: Path) -> str | None:
    if not (folder / REPLICATES).exists():
        return None
    return f"the replicates are saved in {folder}; to continue, run: {resume_command(folder)}"


def _summary_row(folder: Path, seed: int, plan: Plan) -> dict[str, Any]:
    """A replicate's row of the summary; all None, if it has no readable result."""
    row = dict.fromkeys(_SUMMARISED)
    with suppress(OSError, DamagedError), reading(own := subfolder(folder, seed)):
        result = json.loads((own / RESULT).read_bytes())
        row = {
            "generation": typed("generation", result["generation"], int),
            "stop_reason": result["stop_reason"],
            "best_score": finite("best_score", result["best_score"]),
            "score_version": result.get("score_version", plan.score_version),
        }
    return {"seed": seed, "folder": subfolder(folder, seed).name, **row}


def _is_finished(row: Mapping[str, Any], plan: Plan) -> bool:
    """A replicate with outdated scores counts as unfinished, so that no mean mixes two scores."""
    has_ended = row["stop_reason"] == "generations" and row["generation"] >= plan.generations
    return bool(has_ended and row["score_version"] == SCORE_VERSION)


def _summarise(rows: list[dict[str, Any]], plans: Mapping[int, Plan]) -> Summary:
    scores = [row["best_score"] for row in rows if _is_finished(row, plans[row["seed"]])]
    return {
        "kind": "replicates",
        "coder": next(iter(plans.values())).objective.get("coder"),
        "finished": len(scores),
        "mean_score": fmean(scores) if scores else None,
        "sd": stdev(scores) if len(scores) > 1 else None,
        "runs": rows,
    }


def subfolder(folder: Path, seed: int) -> Path:
    return folder / f"seed-{seed}"


def read_plans(folder: Path) -> dict[int, Plan]:
    """Each seed's plan. If the list is damaged, they come from the subfolders, with a warning."""
    try:
        with reading(folder / REPLICATES):
            saved = read_sealed_json(folder / REPLICATES)["runs"]
            return {int(run["seed"]): Plan.from_json(run["plan"]) for run in saved}
    except DamagedError as error:
        fault = str(error)

    listed = _summarised_seeds(folder)
    found = sorted(int(name[1]) for path in folder.iterdir() if (name := _SUBFOLDER.fullmatch(path.name)))
    plans = {
        seed: RunFolder.open(own).state.plan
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
        shared = json.dumps([shared_settings(run), run.outdated], sort_keys=True)
        copies[own := (shared, run.settings["search"].get("seed"))] += 1
        groups.setdefault((shared, copies[own]), []).append(run)
    return list(groups.values())


def shared_settings(run: Run) -> dict[str, Any]:
    return run.settings | {"search": run.settings["search"] | {"seed": None}}


def measure_winners(runs: Sequence[Run], *, workers: int | None) -> tuple[Profiles, Coder[Any]]:
    """The profiles of replicates' winners, and the coder: their own if a folder stores it, or the default."""
    saved, shape = runs[0].settings["objective"], shape_of(as_object(runs[0].best))
    objective = Objective() if missing_resume_argument(saved) else Objective.from_json(json.dumps(saved))
    coder = choose_coder(objective.coder, shape)
    params = params_of(coder)
    if "device" in params:  # the run's device may not be on this machine
        coder = with_params(coder, device="auto")
    if "intensities" in params:
        drawn = runs[0].settings["search"].get("intensities") or 1 + max(int(run.best.max()) for run in runs)
        coder = with_params(coder, intensities=max(params["intensities"], drawn))
    p = saved["p"] if saved.get("name") == "compositionality" else DEFAULT_POWER
    tree_for(objective, shape)  # refuses winners that are too short, which a batch would score 0
    winners, skipped = [run.best for run in runs], objective.placeholders or ()
    found = profiles(winners, coder=coder, tree=objective.tree, p=p, placeholders=skipped, workers=workers)
    return found, coder
