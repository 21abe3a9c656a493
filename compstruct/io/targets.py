"""Files that a command is asked to write."""

import os
import sys
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from .sources import STDIN


def check_target(target: Path, sources: Iterable[str]) -> None:
    """Refuse, before any work is done, a path that cannot be written or that is an input by any name."""
    if target.is_dir() or not target.parent.is_dir():
        raise ValueError(f"cannot write {target}; name a file in a folder that exists")
    for source in sources:
        with suppress(OSError):  # what does not exist is not overwritten
            if os.path.samestat(target.stat(), _status(source)):
                raise ValueError(f"{target} is an input and would be overwritten; name another file")


def _status(source: str) -> os.stat_result:
    return os.fstat(sys.stdin.fileno()) if source == STDIN and sys.stdin else Path(source).stat()
