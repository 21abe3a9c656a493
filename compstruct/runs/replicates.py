"""One search under several seeds, one after another, each in a subfolder."""

from collections.abc import Mapping
from contextlib import suppress
from functools import partial
from pathlib import Path
from statistics import fmean, stdev
from typing import Any, TypeAlias

from ..core.coder import Coder
from ..core.errors import TooLittleTimeError
from ..core.stored import finite, typed
from .atomic import write_atomically
from .clock import Duration
from .folder import REPLICATES, SUMMARY, check_vacant, claiming, holds_run, read_result
from .lock import locked
from .loop import Sitting
from .notices import advising, resume_command
from .plan import Plan
from .progress import announce
from .records import record_of
from .resuming import check_reachable, reopened
from .roster import read_plans, subfolder, write_plans
from .sealed import DamagedError, json_file, reading
from .signals import Interruptions
from .store import Store

Summary: TypeAlias = dict[str, Any]


def start_replicates(
    folder: Path,
    plans: Mapping[int, Plan],
    sitting: Sitting,
    *,
    coder: Coder[Any] | None,
    workers: int | None,
) -> Summary:
    """Run the plan of each seed."""
    folder, first = folder.absolute(), next(iter(plans.values()))
    # This refuses before any writing.
    reopened(_unstarted(folder, first), sitting, coder=coder, workers=workers, device=None)
    with claiming(folder):
        return _run_all(folder, plans, sitting, coder=coder, workers=workers, device=None, exactly=True)


def resume_replicates(
    folder: Path,
    sitting: Sitting,
    *,
    generations: int | None,
    checkpoint_every: Duration | None,
    coder: Coder[Any] | None,
    workers: int | None,
    device: str | None,
) -> Summary:
    """Continue those that are unfinished, and start those that never started."""
    folder = folder.absolute()
    with locked(folder):
        plans = {
            seed: plan.amended(generations, checkpoint_every) for seed, plan in read_plans(folder).items()
        }
        if generations is not None:
            for seed in plans:
                check_reachable(
                    generations, _standing(folder, seed)["generation"] or 0, subfolder(folder, seed)
                )
        return _run_all(
            folder,
            plans,
            sitting,
            coder=coder,
            workers=workers,
            device=device,
            exactly=generations is not None,
        )


def _run_all(
    folder: Path,
    plans: Mapping[int, Plan],
    sitting: Sitting,
    *,
    coder: Coder[Any] | None,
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
            if store.record.stop_reason == "generations" and store.record.search.generation == last:
                store.save()  # restores the files for people, and needs no objective or device
                return True
            with suppress(TooLittleTimeError):
                return (
                    reopened(store, sitting, coder=coder, workers=workers, device=device).run().stop_reason
                    == "generations"
                )
        return False

    finished = {seed for seed, plan in plans.items() if _is_finished(_standing(folder, seed), plan)}
    # The finished ones come last, so that a time limit goes to those with work left.
    queue = sorted(enumerate(plans, start=1), key=lambda entry: entry[1] in finished)
    with advising(partial(advice, folder)), Interruptions() as interruptions:
        write_plans(folder, plans)
        try:
            for n, seed in queue:
                if sitting.deadline.left <= 0:
                    break
                if sitting.progress and seed not in finished:
                    announce(f"seed {seed} ({n} of {len(plans)})")
                if not interruptions.during(partial(run_one, seed, plans[seed])):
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
    with suppress(OSError, DamagedError), reading(own := subfolder(folder, seed)):
        result = read_result(own)
        row = {
            "generation": typed("generation", result["generation"], int),
            "stop_reason": result["stop_reason"],
            "best_score": finite("best_score", result["best_score"]),
        }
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
