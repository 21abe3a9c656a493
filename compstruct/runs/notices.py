"""What a run tells its user about its folder."""

import shlex
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from .._util.errors import RunWarning
from .progress import announce


def warn(message: str) -> None:
    warnings.warn(message, RunWarning, stacklevel=2)


def resume_command(folder: Path) -> str:
    """With the option that a coder of the user's own needs. A folder has its class, but not its settings."""
    from .folder import own_coder_class  # which gives these notices

    command = f"compstruct resume {shlex.quote(str(folder))}"
    if name := own_coder_class(folder):
        return f"{command} --coder {shlex.quote(name)} (with any settings that it had)"
    return command


@contextmanager
def advising(advice: Callable[[], str | None]) -> Iterator[None]:
    """If the block is cut short, say how to go on: in a note on an error, and aloud after a signal."""
    try:
        yield
    except BaseException as error:
        if (line := advice()) is not None:
            if isinstance(error, Exception):
                error.add_note(line)
            else:
                announce(f"Interrupted; {line}")
        raise
