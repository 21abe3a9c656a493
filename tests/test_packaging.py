import sys
import tomllib
from pathlib import Path

import numpy as np
import pytest
from packaging.requirements import Requirement

import compstruct as cs

PROJECT = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text(encoding="utf-8"))["project"]


@pytest.mark.parametrize(
    ("system", "machine", "published"),
    [
        ("linux", "x86_64", True),
        ("linux", "aarch64", False),
        ("darwin", "x86_64", True),
        ("darwin", "arm64", True),
        ("win32", "AMD64", True),
        ("win32", "ARM64", False),
    ],
)
def test_constriction_is_required_just_where_it_can_be_installed(system, machine, published):
    [needed] = [r for r in map(Requirement, PROJECT["dependencies"]) if r.name == "constriction"]
    platform = {"sys_platform": system, "platform_machine": machine}
    assert needed.marker.evaluate(platform | {"python_version": "3.14"}) == published
    assert not needed.marker.evaluate(platform | {"python_version": "3.15"})


@pytest.mark.parametrize(
    ("system", "machine", "published"),
    [("darwin", "x86_64", False), ("darwin", "arm64", True), ("linux", "x86_64", True)],
)
def test_torch_is_required_just_where_it_can_be_installed(system, machine, published):
    [needed] = [r for r in map(Requirement, PROJECT["optional-dependencies"]["image"]) if r.name == "torch"]
    assert needed.marker.evaluate({"sys_platform": system, "platform_machine": machine}) == published


def test_without_constriction_only_bytes_are_refused(monkeypatch):
    monkeypatch.setitem(sys.modules, "constriction", None)
    coder, codes = cs.DecodableCoder(), np.arange(64) % 5
    assert cs.profile(codes, coder=coder).score > 0
    with pytest.raises(ModuleNotFoundError, match="x86-64 and macOS"):
        coder.encode(coder.fit([codes])[0])
