"""Cases for the readers of run folders: damage, and edits whose checksums have been made good."""

import json
import os
import shutil
import warnings
from contextlib import ExitStack, contextmanager
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest import mock

import compstruct as cs
from compstruct.runs import checkpoint as sealed
from tests.fuzz.contract import attempt, command
from tests.fuzz.mutations import mutated_array, mutated_bytes, mutated_json, mutated_value
from tests.runs.helpers import contents, edges, outcome, shrink_files, small_image_search, stop_at

FIXTURES = Path(__file__).parents[1] / "runs" / "format-1"
REPLICATES = "evolve strings --seeds=0-1 --length=16 --population=6 --offspring=3 --generations=2 --workers=1"


@contextmanager
def _quickly():
    with ExitStack() as stack, warnings.catch_warnings(action="ignore", category=UserWarning):
        shrink_files(lambda name, value: stack.enter_context(mock.patch(name, value)))
        stack.enter_context(mock.patch.object(os, "fsync"))
        yield


def _write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)


def _resume(kind, folder, generations):
    if kind == "replicates":
        return command("resume", folder, "--workers=1", *[f"--generations={generations}"] * (generations > 2))
    if (run := attempt(cs.Run.load, folder)) is not None:
        repr(run), run.search.top(2), run.history["best_score"].max()
    options = {"objective": edges} if kind == "images" else {"workers": 1}
    return attempt(cs.resume, folder, generations=generations, **options)


@cache
def _original(kind, generations):
    """The files of a stopped run, and those that it ends with."""
    with TemporaryDirectory() as name:
        if kind in ("strings", "grids"):
            _write(Path(name), contents(FIXTURES / kind))
        elif kind == "images":
            cs.evolve(small_image_search(), edges, generations=7, out=name, callback=stop_at(5))
        else:
            command(*REPLICATES.split(), "--out", name)
        files = contents(name)
        assert _resume(kind, Path(name), generations)
        return dict(sorted(files.items())), outcome(name)


def _damage(rng, path):
    if rng.random() < 0.1:
        path.unlink()
    elif path.suffix == ".json":
        path.write_text(mutated_json(rng, path.read_text()), "utf-8")
    else:
        path.write_bytes(mutated_bytes(rng, path.read_bytes()))


def _edit(rng, path):
    if path.suffix == ".json":
        fields = sealed.read_sealed_json(path)
        name = rng.choice(list(fields))
        path.write_bytes(sealed.sealed_json(fields | {name: mutated_value(rng, fields[name])}))
        return
    values, arrays = sealed.read_sealed_archive(path)
    name = rng.choice([*values, "search", "record", *arrays])
    if name in arrays:
        arrays[name] = mutated_array(rng, arrays[name])
    else:
        values[name] = mutated_value(rng, values[name])
    path.write_bytes(sealed.sealed_archive(values, arrays))
    if name == "plan":
        path.with_name("run.json").unlink()  # or it would be taken for another run's


def _case(kind):
    def damaged(rng, folder):
        """The run ends as if nothing had happened, or is refused."""
        generations = rng.choice([2, 3]) if kind == "replicates" else 7
        with _quickly():
            files, expected = _original(kind, generations)
            _write(folder, files)
            names = [name for name in files if not name.endswith((".png", ".lock")) and "winner" not in name]
            for name in rng.sample(names, rng.choice([1, 1, 2, 3])):
                _damage(rng, folder / name)
            if _resume(kind, folder, generations):
                found = outcome(folder)
                for name in expected:
                    if name.endswith(("history.csv", "summary.json")):
                        assert found[name] == expected[name], f"misread: {name} differs"
                    elif name.endswith("result.json"):
                        assert json.loads(found[name])["best"] == json.loads(expected[name])["best"], (
                            "misread"
                        )

    def resealed(rng, folder):
        generations = 3 if kind == "replicates" else 7
        with _quickly():
            _write(folder, _original(kind, generations)[0])
            names = ["replicates.json"] if kind == "replicates" else ["run.json", *["checkpoint.npz"] * 5]
            name = rng.choice(names)
            _edit(rng, folder / name)
            if name == "run.json" and rng.random() < 0.7:  # a run that has not started
                for path in [*folder.glob("*.npz"), folder / "result.json"]:
                    path.unlink()
            if name == "replicates.json" and rng.random() < 0.5:  # likewise
                shutil.rmtree(folder / "seed-1")
            _resume(kind, folder, generations)

    damaged.__name__, resealed.__name__ = f"damaged_{kind}", f"resealed_{kind}"
    return damaged, resealed


CASES = [*_case("strings"), *_case("grids"), *_case("replicates")]
IMAGE_CASES = [*_case("images")]
