"""Writing files safely: atomic writes, a lock on a folder, and the check of an output path."""

import errno
import os
import sys
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from .errors import RunWarning

DRAFTS = ".*.draft"
"""What a killed writer leaves behind."""


def write_atomically(path: Path, content: bytes | Iterable[bytes], *, keep_as: Path | None = None) -> None:
    """Replace `path`, whose folder the caller has locked. Once the new file is whole, the old may be kept."""
    draft = path.with_name(f".{path.name}.draft")
    try:
        draft.unlink(missing_ok=True)
        with draft.open("xb") as file:
            file.writelines([content] if isinstance(content, bytes) else content)
            file.flush()
            os.fsync(file.fileno())
        if keep_as is not None:
            path.replace(keep_as)
        draft.replace(path)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None  # a full disk names no file
    finally:
        with suppress(OSError):
            draft.unlink()
    _sync(path.parent)


def _sync(folder: Path) -> None:
    """Make the renaming outlast a power cut, where the system lets a folder be synced."""
    with suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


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
            message = f"the file system cannot lock {folder} ({error.strerror}); run only one search in it"
            warnings.warn(message, RunWarning, stacklevel=1)
        yield
    finally:
        if descriptor in _held:
            _held.remove(descriptor)
            os.close(descriptor)


def check_target(target: Path, sources: Iterable[str]) -> None:
    """Refuse, before any work is done, a path that cannot be written or that is an input by any name."""
    if target.is_dir() or not target.parent.is_dir():
        raise ValueError(f"cannot write {target}; name a file in a folder that exists")
    for source in sources:
        with suppress(OSError):  # what does not exist is not overwritten
            if os.path.samestat(target.stat(), _status(source)):
                raise ValueError(f"{target} is an input and would be overwritten; name another file")


def _status(source: str) -> os.stat_result:
    return os.fstat(sys.stdin.fileno()) if source == "-" and sys.stdin else Path(source).stat()
