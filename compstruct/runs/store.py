"""A run's record into its folder, and out again."""

from dataclasses import asdict
from pathlib import Path
from typing import Any, Self

from .._util.files import write_atomically
from ..search.base import State
from .checkpoint import (
    DamagedError,
    History,
    HistoryFiles,
    read_sealed_archive,
    read_sealed_json,
    reading,
    sealed_archive,
    sealed_json,
)
from .folder import CHECKPOINT, PLAN, PREVIOUS, RESULT, check_holds_run
from .notices import resume_command, warn
from .objectives import own_part
from .plan import Plan
from .records import Record, record_of
from .result import result_file


class Store:
    """One record and its folder. Whoever saves must hold the folder's lock."""

    def __init__(self, folder: Path, record: Record[Any]) -> None:
        self.folder, self.record = folder, record
        self._history = HistoryFiles(folder)
        self._saved_plan: Plan | None = None
        self._saved_generation = -1
        self._sound = False  # whether CHECKPOINT is known to be whole, and so fit to replace PREVIOUS

    @classmethod
    def open(cls, folder: Path) -> Self:
        """The run at its last whole checkpoint. Nothing is written, and damage is told in a warning."""
        check_holds_run(folder)
        plan, faults = None, []
        try:
            with reading(folder / PLAN):
                plan = Plan.from_json(read_sealed_json(folder / PLAN))
                if not any((folder / name).exists() for name in (CHECKPOINT, PREVIOUS, RESULT)):
                    return cls(folder, record_of(plan.new_search(), plan))
        except DamagedError as error:
            faults.append(str(error))  # a checkpoint has the plan too

        for name in (CHECKPOINT, PREVIOUS):
            try:
                store = cls._from_checkpoint(folder / name)
            except DamagedError as error:
                faults.append(str(error))
                continue
            if plan is not None:
                if not plan.is_same_run(store.record.plan):
                    raise ValueError(f"{folder / name} is from another run than {PLAN}; move it away")
                store.record.plan = store._saved_plan = plan
            if faults:
                warn(f"{'; '.join(faults)}; falling back on {name}, at generation {store._saved_generation}")
            return store
        raise ValueError(
            f"{'; '.join(dict.fromkeys(faults))}; restore a copy, or start again in a new folder"
        )

    def save(self) -> None:
        """Write what resuming needs, then what people read. result.json is last, so it is never ahead."""
        record = self.record
        if record.search.generation >= 0:
            self._write_checkpoint()
        if record.plan != self._saved_plan:
            write_atomically(self.folder / PLAN, sealed_json(asdict(record.plan)))
            self._saved_plan = record.plan
        if record.search.generation >= 0:
            run = record.run(self.folder)
            self._history.write_table(run.history)
            for name, content in (
                record.files(run) | {RESULT: result_file(run, record.environments)}
            ).items():
                write_atomically(self.folder / name, content)

    def advice(self) -> str | None:
        """What is saved, and how to go on from there."""
        if self._saved_generation >= 0:
            saved = f"generation {self._saved_generation} is saved in {self.folder}"
        elif self._saved_plan is not None and (self.folder / PLAN).exists():
            saved = f"the settings are saved in {self.folder}"
        else:
            return None
        keyword = own_part(self.record.plan.objective)
        ways = [f"call cs.resume({str(self.folder)!r}, {keyword}=...)"] if keyword else []
        if keyword != "objective":
            ways.append(f"run: {resume_command(self.folder)}")
        return f"{saved}; to continue, {', or '.join(ways)}"

    def _write_checkpoint(self) -> None:
        record, path = self.record, self.folder / CHECKPOINT
        state = record.search._state()
        blocks, rest = self._history.seal(record.history.rows)
        values = {
            "plan": asdict(record.plan),
            "search": state.values,
            "record": record.to_json(),
            "history_blocks": blocks,
        }
        content = sealed_archive(values, state.arrays | {"history": rest})
        sound = self._sound and path.exists()
        if not sound or path.read_bytes() != content:
            write_atomically(path, content, keep_as=self.folder / PREVIOUS if sound else None)
        self._sound, self._saved_generation = True, record.search.generation

    @classmethod
    def _from_checkpoint(cls, path: Path) -> Self:
        values, arrays = read_sealed_archive(path)
        with reading(path):
            plan = Plan.from_json(values["plan"])
            store = cls(path.parent, record_of(plan.new_search(), plan))
            store.record.search._restore(State(values["search"], arrays))
            store.record.restore(values["record"])
            store.record.history = History(store._history.load(values["history_blocks"], arrays["history"]))
        store._sound, store._saved_generation = path.name == CHECKPOINT, store.record.search.generation
        return store
