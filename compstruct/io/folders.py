"""The files that a list of files and folders stands for."""

import os
from collections.abc import Iterable, Iterator

from .records import Failure
from .sources import STDIN


def list_files(sources: Iterable[str]) -> list[str | Failure]:
    """The sources in their order, with each folder replaced by the files in and below it, sorted by name."""
    files: list[str | Failure] = []
    for source in sources:
        if source == STDIN or not os.path.isdir(source):  # noqa: PTH112 (Path takes "" for ".")
            files.append(source)
        else:
            files += list(_below(source)) or [Failure(source, "this folder holds no files; name another")]
    return files


def _below(folder: str) -> Iterator[str | Failure]:
    """Hidden entries are skipped; so are links to folders, which may loop, and pipes, which may block."""
    try:
        with os.scandir(folder) as listing:
            entries = sorted(listing, key=lambda entry: entry.name)
    except OSError as error:
        yield Failure(folder, f"cannot list this folder ({error.strerror}); check its permissions")
        return
    for entry in entries:
        if entry.name.startswith("."):
            continue
        if entry.is_dir(follow_symlinks=False):
            yield from _below(entry.path)
        elif os.path.isfile(entry) or not os.path.exists(entry):  # noqa: PTH110, PTH113
            yield entry.path  # reading a broken link reports it
