"""Writing files safely: atomic writes, locks, and the check of an output path."""

import os
import shutil
import sys
import time
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

from .errors import warn
from .progress import announce

DRAFTS = ".*.draft"
"""What a killed writer leaves behind."""
LOCK = ".lock"

_PAUSES = (0.02, 0.1, 0.3)  # seconds before each new try at a file that another program holds


def write_output(path: str | os.PathLike[str], content: bytes) -> None:
    """Write a file that the user named. An earlier file stays whole until the new one is.

    Drafts of that file which were begun before this one are then removed.
    """
    path = Path(path)
    with _naming(path):
        if path.exists() and not (path.is_file() and os.access(path, os.W_OK)):
            path.write_bytes(content)  # a pipe or a device takes it, and a read-only file refuses it
            return
        real = Path(os.path.realpath(path))  # a link stays a link
        stem = _hidden_twin(real)
        superseded = list(real.parent.glob(f"{stem.name}-*.draft"))
        try:
            _replace(real, content, Path(f"{stem}-{os.urandom(8).hex()}.draft"), keep_as=None)
        except FileNotFoundError:
            if not real.exists():  # otherwise a later writer has ended first, and removed this draft
                raise
        for draft in superseded:
            with suppress(OSError):
                draft.unlink()


def _hidden_twin(path: Path) -> Path:
    """The stem of a file's drafts and lock. Its own name may be too long to extend."""
    return path.with_name(f".{zlib.crc32(os.fsencode(path.name)):08x}")


def write_atomically(path: Path, content: bytes | Iterable[bytes], *, keep_as: Path | None = None) -> None:
    """Replace `path`, whose folder the caller has locked. Once the new file is whole, the old may be kept."""
    with _naming(path):
        _replace(path, content, path.with_name(f".{path.name}.draft"), keep_as=keep_as)


def retried(action: Callable[[], object]) -> None:
    """On Windows, a file cannot be changed while a virus scanner or another reader has it open."""
    for pause in _PAUSES:
        with suppress(PermissionError):
            action()
            return
        time.sleep(pause)
    action()


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """Hold a run's folder, or a file. If another holds it, a folder raises ValueError, and a file waits."""
    import filelock  # slow to import, and seldom needed

    is_folder = path.is_dir()
    marker = path / LOCK if is_folder else _hidden_twin(Path(os.path.realpath(path))).with_suffix(LOCK)
    with _naming(path):
        marker.open("ab").close()  # a folder that cannot be written is an error, not a lack of locks
    lock = filelock.FileLock(marker, fallback_to_soft=False, preserve_lock_file=True)
    try:
        lock.acquire(blocking=False)
    except filelock.Timeout:
        if is_folder:
            raise ValueError(f"{path} is in use by a running search; wait for it, or stop it") from None
        announce(f"waiting for another command to finish with {path}")
        lock.acquire()
    except (NotImplementedError, OSError) as error:
        warn(f"the file system cannot lock {path} ({error}); run only one command on it at a time")
    try:
        yield
    finally:
        if not is_folder:
            with suppress(OSError):  # whoever waits sees that it is gone, and makes another
                marker.unlink()
        lock.release()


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


@contextmanager
def _naming(path: Path) -> Iterator[None]:
    """The system's error names the draft, or on a full disk no file at all."""
    try:
        yield
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None


def _replace(path: Path, content: bytes | Iterable[bytes], draft: Path, *, keep_as: Path | None) -> None:
    try:
        draft.unlink(missing_ok=True)
        with draft.open("xb") as file:
            with suppress(OSError):  # there may be no earlier file, or no permissions on this file system
                shutil.copymode(path, draft)
            file.writelines([content] if isinstance(content, bytes) else content)
            file.flush()
            os.fsync(file.fileno())
        if keep_as is not None:
            retried(partial(path.replace, keep_as))
        retried(partial(draft.replace, path))
    finally:
        with suppress(OSError):
            draft.unlink()
    with suppress(OSError):  # the renaming outlasts a power cut where the system lets a folder be synced
        descriptor = os.open(path.parent, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
