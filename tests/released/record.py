"""Record what a release promises: `python -m tests.released.record`, run once on the released commit."""

import contextlib
import dataclasses
import inspect
import json
import pickle
from pathlib import Path

import numpy as np
import typer

import compstruct as cs
import compstruct.testing
from compstruct.cli import app

FOLDER = Path(__file__).parent

OBJECTIVES = {
    "default": lambda: cs.Objective(),
    "reseeded": lambda: cs.Objective("structure", workers=1).reseeded(3),
    "scale": lambda: cs.Objective("scale", width=32, coder=cs.GrammarCoder(refine=True), offsets=[0, 5]),
    "chain": lambda: cs.Objective("accumulation", coder=cs.ContextCoder(depth=4), tree=cs.ChainTree(leaf=32)),
    "thirds": lambda: cs.Objective(coder=cs.GrammarCoder(plain=True), tree=cs.BalancedTree(branching=3)),
    "cuts": lambda: cs.Objective(coder=cs.DecodableCoder(), tree=cs.Tree.from_cuts([[0, 9, 60], [60, 128]])),
    "patch": lambda: cs.Objective(coder=cs.PatchCoder(width=4, layers=1, steps=5, seed=2)),
}


def strings():
    lines = (FOLDER.parent / "parity" / "strings.jsonl").read_text().splitlines()
    return [json.loads(line)["text"] for line in lines]


def scores():
    """Under each objective of sequences; then the levels of one that is long enough for the fast method."""
    found = {name: make()(strings()[::10]).tolist() for name, make in OBJECTIVES.items() if name != "patch"}
    return found | {"long": cs.profile("".join(strings())).levels.tolist()}


def python_names():
    """Each public name and member, with the parameters of those that are called."""
    found = {}
    for module in (cs, compstruct.testing):
        for name in module.__all__:
            value = getattr(module, name)
            found[name] = _parameters(value)
            if inspect.isclass(value):
                fields = dataclasses.fields(value) if dataclasses.is_dataclass(value) else ()
                for member in {*dir(value), *(field.name for field in fields)}:
                    if not member.startswith("_") and not hasattr(tuple, member):
                        found[f"{name}.{member}"] = _parameters(getattr(value, member, None))
    return dict(sorted(found.items()))


def _parameters(value):
    with contextlib.suppress(TypeError, ValueError):
        parameters = inspect.signature(value).parameters.values()
        return [
            f"{'*' * (p.kind == p.KEYWORD_ONLY)}{p.name}{'' if p.default is p.empty else f'={p.default!r}'}"
            for p in parameters
            if not p.name.startswith("_")
        ]
    return []


def commands():
    """Each command's flags and arguments, with their defaults."""
    found = {}
    for name in app.COMMANDS:
        command = typer.main.get_command(app._app([name])).commands[name]
        inner = {f"{name} {own}": each for own, each in getattr(command, "commands", {}).items()}
        for label, each in (inner or {name: command}).items():
            flags = {flag: p.default for p in each.params for flag in (*p.opts, *p.secondary_opts)}
            found[label] = [f"{flag}={getattr(default, 'value', default)}" for flag, default in flags.items()]
    return found


def _write(name, values):
    rows = ",\n".join(f"{json.dumps(key)}: {json.dumps(value)}" for key, value in values.items())
    (FOLDER / name).write_text(f"{{\n{rows}\n}}\n")


if __name__ == "__main__":
    _write("names.json", python_names())
    _write("commands.json", commands())
    _write("scores.json", scores())
    objectives = {name: make() for name, make in OBJECTIVES.items()}
    for name, objective in objectives.items():  # a call fills caches, which are pickled too
        objective(np.zeros((1, 16, 16, 3), int) if name == "patch" else strings()[:1])
    (FOLDER / "objectives.pickle").write_bytes(pickle.dumps(objectives))
