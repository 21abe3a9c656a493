"""JSON files and NumPy archives with a format version and a checksum. Reading them runs nothing."""

import io
import json
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from hashlib import sha256
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..io.arrays import array_in

FORMAT_VERSION = 1

_VALUES = "state.json"
_SEAL = 64  # hexadecimal digits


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
    lines = ",\n".join(f"  {json.dumps(name)}: {json.dumps(value)}" for name, value in fields.items())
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
        archive.comment = bytes(_SEAL)
        archive.writestr(zipfile.ZipInfo(_VALUES), json_file(values))  # undated, so equal states match
        for name, array in arrays.items():
            archive.writestr(zipfile.ZipInfo(f"{name}.npy"), array_file(array))
    body = file.getvalue()[:-_SEAL]
    return body + sha256(body).hexdigest().encode()


def read_sealed_archive(path: Path) -> tuple[dict[str, Any], dict[str, NDArray[Any]]]:
    with reading(path):
        content = path.read_bytes()
        if content[-_SEAL:] != sha256(content[:-_SEAL]).hexdigest().encode():
            raise ValueError("its checksum does not match")
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            values = _versioned(archive.read(_VALUES), path)
            names = [name for name in archive.namelist() if name.endswith(".npy")]
            return values, {name.removesuffix(".npy"): read_array(archive.read(name)) for name in names}


def array_file(array: NDArray[Any]) -> bytes:
    file = io.BytesIO()
    np.save(file, array, allow_pickle=False)
    return file.getvalue()


def read_array(content: bytes) -> NDArray[Any]:
    return array_in(content)[0].copy()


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
