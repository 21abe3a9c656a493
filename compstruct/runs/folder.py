"""The run folder: its files, who may write there, opening and saving it, and the hint on how to resume."""

import itertools
import json
import os
import shlex
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np

from .._util.checks import finite, whole_number
from .._util.errors import TooLittleTimeError, warn
from .._util.files import DRAFTS, LOCK, locked, write_atomically
from .._util.progress import announce
from ..core.objects import SEQUENCE, as_object, kind_of, shape_of
from ..io.raster import LARGE_SIDE, TILE_SIDE, contact_sheet_png, dotplot_png, grid_png, image_png
from ..search.base import string_codes
from ..search.cppn import CPPN
from ..search.registry import CUSTOM, search_from_json
from .checkpoint import (
    HISTORY,
    DamagedError,
    ScoreLog,
    ScoreLogFiles,
    array_file,
    json_file,
    read_sealed_archive,
    read_sealed_json,
    reading,
    sealed_archive,
    sealed_json,
)
from .plan import Plan, missing_resume_argument
from .state import RunState, Winner

PLAN = "run.json"
CHECKPOINT = "checkpoint.npz"
PREVIOUS = "checkpoint-previous.npz"
REPLICATES = "replicates.json"

# These are for people and their programs, and can be written again from those above.
RESULT = "result.json"
DOTPLOT = "dotplot.png"
BEST_IMAGE = "best.png"
BEST_ARRAY = "best.npy"
CONTACT_SHEET = "generations.png"
SUMMARY = "summary.json"

_OWN_ARRAYS = "search/"  # starts the names of a user's arrays in a checkpoint, so that none meets ours


class RunFolder:
    """A run's state and the folder that it is saved in. Whoever saves must hold the folder's lock."""

    def __init__(self, path: Path, state: RunState) -> None:
        self.path, self.state = path, state
        self._history = ScoreLogFiles(path)
        self._saved_plan: Plan | None = None
        self._saved_generation = -1
        self._checkpoint_is_whole = False  # only then may CHECKPOINT replace PREVIOUS
        self._unwritten: set[str] = set()
        self._large: dict[CPPN, bytes] = {}  # slow to draw, and winners seldom change between saves

    @classmethod
    def unstarted(cls, path: Path, plan: Plan) -> Self:
        return cls(path, RunState(search_from_json(plan.kind, plan.search), plan))

    @classmethod
    def open(cls, path: Path) -> Self:
        """The run at its last whole checkpoint. Nothing is written, and damage gets a warning."""
        check_holds_run(path)
        plan, faults = None, []
        try:
            with reading(path / PLAN):
                plan = Plan.from_json(read_sealed_json(path / PLAN))
                if not any((path / name).exists() for name in (CHECKPOINT, PREVIOUS, RESULT)):
                    return cls.unstarted(path, plan)
        except DamagedError as error:
            faults.append(str(error))  # a checkpoint has the plan too

        for name in (CHECKPOINT, PREVIOUS):
            try:
                folder = cls._from_checkpoint(path / name)
            except DamagedError as error:
                faults.append(str(error))
                continue
            if plan is not None:
                if not plan.is_same_run(folder.state.plan):
                    raise ValueError(f"{path / name} is from another run than {PLAN}; move it away")
                # Only the checkpoint knows which scores it holds, since the two are written in turn.
                folder.state.plan = folder.state.plan.amended(plan.generations, plan.checkpoint_every)
                folder._saved_plan = plan
            if faults:
                warn(f"{'; '.join(faults)}; falling back on {name}, at generation {folder._saved_generation}")
            return folder
        raise ValueError(
            f"{'; '.join(dict.fromkeys(faults))}; restore a copy, or start again in a new folder"
        )

    def save(self) -> None:
        """Write what resuming needs, then what people read. result.json is last, so it is never ahead."""
        state = self.state
        if state.search.generation >= 0:
            self._write_checkpoint()
        if state.plan != self._saved_plan:
            write_atomically(self.path / PLAN, sealed_json(asdict(state.plan)))
            self._saved_plan = state.plan
        if state.search.generation >= 0:
            outcome = best, _, winners = state.outcome()
            with self._best_effort(HISTORY):
                self._history.write_table(state.history.rows)
            files = self._winner_files(winners) if winners else self._picture(best)
            for name, content in (files | {RESULT: self._result(*outcome)}).items():
                with self._best_effort(name):
                    write_atomically(self.path / name, content)

    def result(self) -> dict[str, Any]:
        """What result.json should hold. The file itself is stale if another program has it open."""
        return dict(json.loads(self._result(*self.state.outcome())))

    def resume_hint(self) -> str | None:
        """What is saved, and how to go on from there."""
        if self._saved_generation >= 0:
            saved = f"generation {self._saved_generation} is saved in {self.path}"
        elif self._saved_plan is not None and (self.path / PLAN).exists():
            saved = f"the settings are saved in {self.path}"
        else:
            return None
        plan = self.state.plan
        own = ["search" if plan.kind == CUSTOM else None, missing_resume_argument(plan.objective)]
        needed = [name for name in own if name]
        keywords = "".join(f", {name}=..." for name in needed)
        ways = [f"call cs.resume({str(self.path)!r}{keywords})"] if needed else []
        if needed in ([], ["coder"]):
            ways.append(f"run: {resume_command(self.path)}")
        return f"{saved}; to continue, {', or '.join(ways)}"

    @contextmanager
    def _best_effort(self, name: str) -> Iterator[None]:
        """A result file that cannot be written never ends a run. It gets one warning."""
        try:
            yield
        except OSError as error:
            if name not in self._unwritten:
                warn_unwritten(self.path / name, error)
            self._unwritten.add(name)
        else:
            self._unwritten.discard(name)

    def _write_checkpoint(self) -> None:
        state, search, path = self.state, self.state.search, self.path / CHECKPOINT
        own, prefix = search.state(), _OWN_ARRAYS * (state.plan.kind == CUSTOM)
        arrays = {prefix + name: value for name, value in own.items() if isinstance(value, np.ndarray)}
        blocks, arrays["history"] = self._history.write_blocks(state.history.rows)
        values = {
            "plan": asdict(state.plan),
            "search": {name: value for name, value in own.items() if not isinstance(value, np.ndarray)},
            "record": state.to_json(),
            "history_blocks": blocks,
        }
        if state.plan.kind == CUSTOM:  # then the folder also opens without the user's code
            values["reached"] = {"generation": search.generation, "best_score": search.best_score}
            (arrays if isinstance(search.best, np.ndarray) else values)["best"] = search.best
        content = sealed_archive(values, arrays)
        is_whole = self._checkpoint_is_whole and path.exists()
        if not is_whole or path.read_bytes() != content:
            write_atomically(path, content, keep_as=self.path / PREVIOUS if is_whole else None)
        self._checkpoint_is_whole, self._saved_generation = True, search.generation

    @classmethod
    def _from_checkpoint(cls, path: Path) -> Self:
        values, arrays = read_sealed_archive(path)
        with reading(path):
            folder = cls.unstarted(path.parent, Plan.from_json(values["plan"]))
            state, search = folder.state, folder.state.search
            state.history = ScoreLog(folder._history.load(values["history_blocks"], arrays.pop("history")))
            if state.plan.kind == CUSTOM:
                search.generation = whole_number("generation", values["reached"]["generation"], least=0)
                search.best_score = finite("best_score", values["reached"]["best_score"])
                search.best = arrays.pop("best") if "best" in arrays else values["best"]
            search.restore(values["search"] | {k.removeprefix(_OWN_ARRAYS): v for k, v in arrays.items()})
            state.restore(values["record"])
        folder._checkpoint_is_whole, folder._saved_generation = path.name == CHECKPOINT, search.generation
        return folder

    def _picture(self, best: object) -> dict[str, bytes]:
        try:
            best = as_object(best)
            if kind_of(shape_of(best)) is SEQUENCE:
                return {DOTPLOT: dotplot_png(string_codes(self.state.search, best))}
            pixels = np.asarray(best, np.int64)
            return {BEST_IMAGE: grid_png(pixels), BEST_ARRAY: array_file(pixels)}
        except (TypeError, ValueError):  # a user's candidates need not be sequences or images
            return {}

    def _winner_files(self, winners: tuple[Winner, ...]) -> dict[str, bytes]:
        intensities, files = self.state.plan.search["intensities"], {}
        self._large = {
            genome: self._large.get(genome)
            or image_png(genome.render(LARGE_SIDE, intensities=intensities), intensities)
            for genome in (winner.genome for winner in winners)
        }
        for rank, winner in enumerate(winners, start=1):
            names = winner_files(rank)
            files[names.genome] = winner.genome.to_json().encode()
            files[names.image] = image_png(winner.image, intensities)
            files[names.large_image] = self._large[winner.genome]
        if panels := [
            (title, [genome.render(TILE_SIDE, intensities=intensities) for genome in genomes])
            for title, genomes in self.state.panels
        ]:
            files[CONTACT_SHEET] = contact_sheet_png(panels, intensities)
        return files

    def _result(self, best: object, best_score: float, winners: tuple[Winner, ...]) -> bytes:
        state = self.state
        described = [
            {name: getattr(winner, name) for name in ("score", "sd", "fresh_scores", "search_score")}
            | winner_files(rank)._asdict()
            for rank, winner in enumerate(winners, start=1)
        ]
        latest = state.environments[-1] if state.environments else {}
        return json_file(
            {
                "kind": state.plan.kind,
                "generation": state.search.generation,
                "stop_reason": state.stop_reason,
                "best_score": best_score,
                "score_version": state.plan.score_version,
                **({} if state.rescored_after is None else {"rescored_after": state.rescored_after}),
                "best": best,
                **({"winners": described} if winners else {}),
                "settings": state.plan.settings,
                "versions": latest.get("versions", {}),
                "hardware": latest.get("hardware", {}),
            }
        )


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
def claim_folder(folder: Path) -> Iterator[None]:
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


def warn_unwritten(path: Path, error: OSError) -> None:
    warn(
        f"cannot write {path} ({error.strerror}), so it is out of date; close it if a program has it open, "
        "and the next save or resume writes it again"
    )


def saved_objective(folder: Path) -> dict[str, Any]:
    """The objective of the run or of the first replicate there. It is empty if it cannot be read."""
    path = folder / (REPLICATES if holds_replicates(folder) else PLAN)
    with suppress(OSError, ValueError), reading(path):
        saved = read_sealed_json(path)
        return Plan.from_json(saved["runs"][0]["plan"] if "runs" in saved else saved).objective
    return {}


def resume_command(folder: Path) -> str:
    """The command that continues the run or the replicates there."""
    command, coder = f"compstruct resume {shlex.quote(str(folder))}", saved_objective(folder).get("coder", {})
    if "class" not in coder:
        return command
    unsaved = "" if "params" in coder else " (with any settings that it had)"
    return f"{command} --coder {shlex.quote(str(coder['class']))}{unsaved}"


@contextmanager
def with_resume_hint(hint: Callable[[], str | None]) -> Iterator[None]:
    """If the block is cut short, say how to go on: in a note on an error, or on stderr after a signal."""
    try:
        yield
    except BaseException as error:
        if (line := hint()) is not None:
            if isinstance(error, Exception):
                error.add_note(line)
            else:
                announce(f"Interrupted; {line}")
        raise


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
