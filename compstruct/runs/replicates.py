"""One search under several seeds, one after another, each in a subfolder."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import asdict
from functools import partial
from pathlib import Path
from statistics import fmean, stdev
from typing import Any, TypeAlias

from .atomic import write_atomically
from .clock import Duration, TooLittleTimeError
from .folder import REPLICATES, SUMMARY, check_vacant, claiming, holds_run, read_result
from .lock import locked
from .loop import Sitting
from .notices import advising, resume_command
from .plan import Plan
from .progress import announce
from .records import record_of
from .resuming import check_reachable, reopened
from .sealed import json_file, read_sealed_json, reading, sealed_json
from .signals import Interruptions
from .store import Store

Summary: TypeAlias = dict[str, Any]


def start_replicates(
    folder: Path, plans: Mapping[int, Plan], sitting: Sitting, *, workers: int | None
) -> Summary:
    """Run the plan of each seed."""
    first = next(iter(plans.values()))
    reopened(_unstarted(folder, first), sitting, workers=workers, device=None)  # refuses before any writing
    with claiming(folder):
        return _run_all(folder, plans, sitting, workers=workers, device=None, exactly=True)


def resume_replicates(
    folder: Path,
    sitting: Sitting,
    *,
    generations: int | None,
    checkpoint_every: Duration | None,
    workers: int | None,
    device: str | None,
) -> Summary:
    """Continue those that are unfinished, and start those that never started."""
    with locked(folder):
        with reading(folder / REPLICATES):
            saved = read_sealed_json(folder / REPLICATES)["runs"]
            plans = {int(run["seed"]): Plan.from_json(run["plan"]) for run in saved}
        plans = {seed: plan.amended(generations, checkpoint_every) for seed, plan in plans.items()}
        if generations is not None:
            for seed in plans:
                check_reachable(
                    generations, _standing(folder, seed)["generation"] or 0, subfolder(folder, seed)
                )
        return _run_all(
            folder, plans, sitting, workers=workers, device=device, exactly=generations is not None
        )


def subfolder(folder: Path, seed: int) -> Path:
    return folder / f"seed-{seed}"


def _run_all(
    folder: Path,
    plans: Mapping[int, Plan],
    sitting: Sitting,
    *,
    workers: int | None,
    device: str | None,
    exactly: bool,
) -> Summary:
    """Unless `exactly`, a replicate that was extended on its own keeps its later end."""

    def run_one(seed: int, plan: Plan) -> bool:
        own = subfolder(folder, seed)
        if not holds_run(own):
            check_vacant(own)
            own.mkdir(exist_ok=True)
        with locked(own):
            store = Store.open(own) if holds_run(own) else _unstarted(own, plan)
            if not plan.is_same_run(saved := store.record.plan):
                raise ValueError(f"{own} holds another run than {REPLICATES} lists; move it away")
            last = plan.generations if exactly else max(plan.generations, saved.generations)
            store.record.plan = plan.amended(last, None)
            with suppress(TooLittleTimeError):
                return (
                    reopened(store, sitting, workers=workers, device=device).run().stop_reason
                    == "generations"
                )
        return False

    runs = [{"seed": seed, "plan": asdict(plan)} for seed, plan in plans.items()]
    with advising(partial(advice, folder)), Interruptions() as interruptions:
        write_atomically(folder / REPLICATES, sealed_json({"kind": "replicates", "runs": runs}))
        try:
            for n, (seed, plan) in enumerate(plans.items(), start=1):
                if _is_finished(_standing(folder, seed), plan):
                    continue
                if sitting.deadline.left <= 0:
                    break
                if sitting.progress:
                    announce(f"seed {seed} ({n} of {len(plans)})")
                if not interruptions.during(partial(run_one, seed, plan)):
                    break
        finally:
            summary = _summarise(folder, plans)
            write_atomically(folder / SUMMARY, json_file(summary))
    return summary


def advice(folder: Path) -> str | None:
    if not (folder / REPLICATES).exists():
        return None
    return f"the replicates are saved in {folder}; to continue, run: {resume_command(folder)}"


def _unstarted(folder: Path, plan: Plan) -> Store:
    return Store(folder, record_of(plan.new_search(), plan))


def _standing(folder: Path, seed: int) -> dict[str, Any]:
    """A replicate's row of the summary; all None, if it has no readable result."""
    row = dict.fromkeys(("generation", "stop_reason", "best_score"))
    with suppress(OSError, KeyError, TypeError, ValueError):
        result = read_result(subfolder(folder, seed))
        row = {name: result[name] for name in row}
    return {"seed": seed, "folder": subfolder(folder, seed).name, **row}


def _is_finished(row: Mapping[str, Any], plan: Plan) -> bool:
    return bool(row["stop_reason"] == "generations" and row["generation"] >= plan.generations)


def _summarise(folder: Path, plans: Mapping[int, Plan]) -> Summary:
    rows = [_standing(folder, seed) for seed in plans]
    scores = [row["best_score"] for row in rows if _is_finished(row, plans[row["seed"]])]
    return {
        "kind": "replicates",
        "finished": len(scores),
        "mean_score": fmean(scores) if scores else None,
        "sd": stdev(scores) if len(scores) > 1 else None,
        "runs": rows,
    }
