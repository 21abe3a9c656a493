"""A run's history, in memory and on disk. No save costs more because the run is old."""

import itertools
import os
from collections.abc import Iterator, Mapping
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ..core.arrays import frozen
from ..core.stored import typed
from .atomic import write_atomically
from .folder import HISTORY, HISTORY_BLOCKS
from .notices import warn
from .sealed import DamagedError, array_file, read_array, reading

Rows: TypeAlias = NDArray[np.void]

BLOCK_ROWS = 1024
_NO_ROWS: Rows = np.empty(0, [("generation", "<i8"), ("best_score", "<f8"), ("mean_score", "<f8")])


class History:
    """A structured array that grows a row at a time, at eight bytes a value."""

    def __init__(self, rows: Rows = _NO_ROWS) -> None:
        self._buffer, self._count = rows, len(rows)

    @property
    def rows(self) -> Rows:
        """A view, which later rows leave as it is."""
        return frozen(self._buffer[: self._count])

    def append(self, row: Mapping[str, float]) -> None:
        """The first row decides the columns."""
        if not self._count:
            self._buffer = np.empty(1, [(name, "<i8" if name == "generation" else "<f8") for name in row])
        elif self._count == len(self._buffer):
            self._buffer = np.concatenate([self._buffer, np.empty_like(self._buffer)])
        self._buffer[self._count] = tuple(row[name] for name in self._buffer.dtype.names or ())
        self._count += 1


class HistoryFiles:
    """Full blocks of rows are written once; a checkpoint lists them, and holds the rest itself.

    history.csv has the same rows for people, and stands in for a block that is damaged.
    """

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._blocks: list[dict[str, Any]] = []
        self._table_rows, self._table_bytes = 0, -1

    def seal(self, rows: Rows) -> tuple[list[dict[str, Any]], Rows]:
        """Write the blocks that have filled. Return the list of all blocks, and the rows after them."""
        done = sum(block["rows"] for block in self._blocks)
        while len(rows) - done >= BLOCK_ROWS:
            block = rows[done : done + BLOCK_ROWS]
            self._path(done).parent.mkdir(exist_ok=True)
            write_atomically(self._path(done), array_file(block))
            self._blocks.append({"rows": len(block), "sha256": _digest(block)})
            done += len(block)
        return self._blocks, rows[done:]

    def load(self, blocks: list[dict[str, Any]], rest: Rows) -> Rows:
        """The inverse of `seal`."""
        parts, start, intact = [], 0, True
        for block in blocks:
            count = typed("a block's rows", block["rows"], int)
            try:
                with reading(self._path(start)):
                    rows = read_array(self._path(start).read_bytes())
                    if (rows.dtype, rows.shape, _digest(rows)) != (rest.dtype, (count,), block["sha256"]):
                        raise ValueError("its checksum does not match")
            except DamagedError as error:
                rows, intact = self._from_table(start, count, rest.dtype), False
                if _digest(rows) != block["sha256"]:
                    raise
                warn(f"{error}; its rows are taken from {HISTORY}")
            if intact:  # the others are written again at the next save
                self._blocks.append(block)
            parts.append(rows)
            start += len(rows)
        return np.concatenate([*parts, rest])

    def write_table(self, rows: Rows) -> None:
        """Add the new rows to history.csv; if it is not as this object left it, write it afresh."""
        path = self._folder / HISTORY
        if path.exists() and path.stat().st_size == self._table_bytes and self._table_rows:
            try:
                with path.open("ab") as file:
                    file.write(b"".join(_lines(rows[self._table_rows :])))
            except OSError:
                os.truncate(path, self._table_bytes)
                raise
        else:
            header = ",".join(rows.dtype.names or ()) + "\n"
            write_atomically(path, itertools.chain([header.encode()], _lines(rows)))
        self._table_rows, self._table_bytes = len(rows), path.stat().st_size

    def _path(self, start: int) -> Path:
        return self._folder / HISTORY_BLOCKS / f"{start:09}.npy"

    def _from_table(self, start: int, count: int, columns: np.dtype[np.void]) -> Rows:
        with (
            suppress(OSError, OverflowError, ValueError),
            (self._folder / HISTORY).open(encoding="utf-8") as file,
        ):
            lines = itertools.islice(file, 1 + start, 1 + start + count)
            return np.array([tuple(map(float, line.split(","))) for line in lines], columns)
        return np.empty(0, columns)


def _lines(rows: Rows) -> Iterator[bytes]:
    return ((",".join(map(str, row.item())) + "\n").encode() for row in rows)


def _digest(rows: Rows) -> str:
    return sha256(rows.tobytes()).hexdigest()
