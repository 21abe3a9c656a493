"""One writer to a folder. The system holds the lock, so it ends with the process, however that ends."""

import errno
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from .notices import warn

LOCK = ".lock"

_held: set[int] = set()

if sys.platform == "win32":
    import msvcrt

    def _acquire(descriptor: int) -> None:
        msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)

else:
    import fcntl

    def _acquire(descriptor: int) -> None:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)

    def _disown() -> None:
        """A forked worker shares its parent's locks, and would keep them after the parent is killed."""
        while _held:
            os.close(_held.pop())

    os.register_at_fork(after_in_child=_disown)


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Hold the folder, or raise ValueError if another process or thread does."""
    descriptor = os.open(folder / LOCK, os.O_RDWR | os.O_CREAT, 0o666)
    _held.add(descriptor)
    try:
        try:
            _acquire(descriptor)
        except OSError as error:
            if error.errno in (errno.EAGAIN, errno.EACCES):
                raise ValueError(f"{folder} is in use by a running search; wait for it, or stop it") from None
            warn(f"the file system cannot lock {folder} ({error.strerror}); run only one search in it")
        yield
    finally:
        if descriptor in _held:
            _held.remove(descriptor)
            os.close(descriptor)
