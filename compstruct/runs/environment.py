"""The versions and the hardware that a run's last bits depend on. No host or path is named."""

import platform
import re
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import TypeAlias

import numpy as np

from .._util.errors import require_image_extra
from .._version import __version__
from ..coders.patch import PatchCoder
from ..coders.patch.schedule import device_name
from ..search import ImageSearch, Search

Environment: TypeAlias = dict[str, dict[str, str]]
"""``versions`` and ``hardware``, each by name."""

_IMAGE_LIBRARIES = ("neat-python", "numba", "torch")


def environment_of(search: Search, coder: object, *, remote: bool) -> Environment:
    versions = {"compstruct": __version__, "numpy": np.__version__, "python": platform.python_version()}
    if isinstance(search, ImageSearch):
        from importlib import metadata  # slow to import

        for name in _IMAGE_LIBRARIES:
            with suppress(metadata.PackageNotFoundError):  # a reward of the user's own needs no torch
                versions[name] = metadata.version(name)
    hardware = {"system": f"{platform.system()} {platform.machine()}", "processor": _processor()}
    if isinstance(coder, PatchCoder):
        hardware["device"] = "on an executor" if remote else _device(coder.device)
    return {"versions": versions, "hardware": hardware}


def differences(then: Environment, now: Environment) -> list[str]:
    return [
        f"{name} was {before} and is now {now[part][name]}"
        for part in now
        for name, before in then[part].items()
        if now[part].get(name, before) != before
    ]


@cache
def _processor() -> str:
    with suppress(OSError):
        if match := re.search(r"^model name\s*: (.+)", Path("/proc/cpuinfo").read_text(), re.MULTILINE):
            return match[1]
    return platform.processor() or "unknown"


def _device(name: str) -> str:
    require_image_extra("torch")
    return device_name(name)
