"""The files that resuming depends on: JSON and archives with checksums, and the blocks of the history."""

import io
import itertools
import json
import os
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from hashlib import sha256
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from .._util.checks import frozen, typed
from .._util.errors import warn
from .._util.files import retried, write_atomically
from ..io.npy import array_in
from ..search.registry import json_value

Rows: TypeAlias = NDArray[np.void]

FORMAT_VERSION = 2
HISTORY = "history.csv"
HISTORY_BLOCKS = "history"
BLOCK_ROWS = 1024

_VALUES = "state.json"
_CHECKSUM_DIGITS = 64
_NO_ROWS: Rows = np.empty(0, [("generation", "<i8"), ("best_score", "<f8"), ("mean_score", "<f8")])


class DamagedError(ValueError):
    """A file is not what was written, so another copy may serve."""


class NewerFormatError(ValueError):
    """A file is from a later release, so nothing in its folder may be touched."""


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Blame `path` for whatever is wrong with the values that the block takes from it."""
    try:
        yield
    except (DamagedError, NewerFormatError):
        raise
    except FileNotFoundError:
        raise DamagedError(f"{path} is missing") from None
    except KeyError as error:
        raise DamagedError(f"{path} is damaged (it lacks {error})") from None
    except (
        AssertionError,
        AttributeError,
        EOFError,
        IndexError,
        OverflowError,
        RuntimeError,
        TypeError,
        ValueError,
        zipfile.BadZipFile,
    ) as error:
        raise DamagedError(f"{path} is damaged ({error})") from None


def json_file(fields: Mapping[str, Any]) -> bytes:
    """One field a line: json's own indentation would give each symbol of a string a line."""
    fields = {"format_version": FORMAT_VERSION, **fields}
    lines = ",\n".join(f"  {json.dumps(k)}: {json.dumps(v, default=json_value)}" for k, v in fields.items())
    return f"{{\n{lines}\n}}\n".encode()


def sealed_json(fields: Mapping[str, Any]) -> bytes:
    """The checksum is of the values, so that a change of line ends or spacing does no harm."""
    return json_file({**fields, "sha256": _digest(json.loads(json.dumps(fields)))})


def read_sealed_json(path: Path) -> dict[str, Any]:
    with reading(path):
        fields = _versioned(path.read_bytes(), path)
        if fields.pop("sha256") != _digest(fields):
            raise ValueError("its checksum does not match")
        return fields


def sealed_archive(values: Mapping[str, Any], arrays: Mapping[str, NDArray[Any]]) -> bytes:
    """An .npz file that ends, as its ZIP comment, with the SHA-256 of all the bytes before."""
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        archive.comment = bytes(_CHECKSUM_DIGITS)
        archive.writestr(zipfile.ZipInfo(_VALUES), json_file(values))  # undated, so equal states match
        for name, array in arrays.items():
            archive.writestr(zipfile.ZipInfo(f"{name}.npy"), array_file(array))
    body = file.getvalue()[:-_CHECKSUM_DIGITS]
    return body + sha256(body).hexdigest().encode()


def read_sealed_archive(path: Path) -> tuple[dict[str, Any], dict[str, NDArray[Any]]]:
    with reading(path):
        content = path.read_bytes()
        if content[-_CHECKSUM_DIGITS:] != sha256(content[:-_CHECKSUM_DIGITS]).hexdigest().encode():
            raise ValueError("its checksum does not match")
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            values = _versioned(archive.read(_VALUES), path)
            names = [name for name in archive.namelist() if name.endswith(".npy")]
            return values, {name.removesuffix(".npy"): array_in(archive.read(name)) for name in names}


def array_file(array: NDArray[Any]) -> bytes:
    file = io.BytesIO()
    np.save(file, array, allow_pickle=False)
    return file.getvalue()


def _versioned(content: bytes, path: Path) -> dict[str, Any]:
    fields = json.loads(content)
    if not isinstance(fields, dict):
        raise ValueError("it is not a JSON object")
    if (version := fields.pop("format_version")) > FORMAT_VERSION:
        raise NewerFormatError(
            f"{path} has format {version}, newer than this release's {FORMAT_VERSION}; upgrade compstruct"
        )
    return fields


def _digest(fields: Mapping[str, Any]) -> str:
    return sha256(json.dumps(fields, sort_keys=True).encode()).hexdigest()


class ScoreLog:
    """A run's history: a structured array that grows a row at a time, at eight bytes a value."""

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


class ScoreLogFiles:
    """Full blocks of rows are written once; a checkpoint lists them, and holds the rest itself.

    history.csv has the same rows for people, and stands in for a block that is damaged.
    """

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._blocks: list[dict[str, Any]] = []
        self._table_rows, self._table_bytes = 0, -1

    def write_blocks(self, rows: Rows) -> tuple[list[dict[str, Any]], Rows]:
        """Write the blocks that have filled. Return the list of all blocks, and the rows after them."""
        done = sum(block["rows"] for block in self._blocks)
        while len(rows) - done >= BLOCK_ROWS:
            block = rows[done : done + BLOCK_ROWS]
            self._path(done).parent.mkdir(exist_ok=True)
            write_atomically(self._path(done), array_file(block))
            self._blocks.append({"rows": len(block), "sha256": _block_digest(block)})
            done += len(block)
        return self._blocks, rows[done:]

    def load(self, blocks: list[dict[str, Any]], rest: Rows) -> Rows:
        """The inverse of `write_blocks`."""
        parts, start, intact = [], 0, True
        for block in blocks:
            count = typed("a block's rows", block["rows"], int)
            try:
                with reading(self._path(start)):
                    rows = array_in(self._path(start).read_bytes())
                    same_layout = rows.dtype == rest.dtype and rows.shape == (count,)
                    if not same_layout or _block_digest(rows) != block["sha256"]:
                        raise ValueError("its checksum does not match")
            except DamagedError as error:
                rows, intact = self._from_table(start, count, rest.dtype), False
                if _block_digest(rows) != block["sha256"]:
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
            retried(lambda: self._append(path, b"".join(_lines(rows[self._table_rows :]))))
        else:
            header = ",".join(rows.dtype.names or ()) + "\n"
            write_atomically(path, itertools.chain([header.encode()], _lines(rows)))
        self._table_rows, self._table_bytes = len(rows), path.stat().st_size

    def _append(self, path: Path, lines: bytes) -> None:
        try:
            with path.open("ab") as file:
                file.write(lines)
        except OSError:
            os.truncate(path, self._table_bytes)  # leaves no half row
            raise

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


def _block_digest(rows: Rows) -> str:
    return sha256(rows.tobytes()).hexdigest()
