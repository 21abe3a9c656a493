"""Writing that leaves either the old file or the new one, however the process or the machine ends."""

import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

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
