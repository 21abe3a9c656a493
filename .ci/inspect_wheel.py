"""Usage: inspect_wheel.py WHEEL BUILD_FOLDER

Check that a Linux wheel holds the whole package, nothing else, and no trace of the machine that built it.
"""

import io
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from zipfile import ZipFile

from elftools.elf.elffile import ELFFile

ROOT = Path(__file__).resolve().parents[1]
SYSTEM_LIBRARIES = {"libc.so.6", "libm.so.6", "libpthread.so.0"}


def expected_files() -> set[str]:
    """Every source file of the package, and a compiled kernel beside each kernel's stub."""
    files = {
        path.relative_to(ROOT).as_posix()
        for path in (ROOT / "compstruct").rglob("[!.]*")
        if path.is_file() and path.suffix != ".so" and "__pycache__" not in path.parts
    }
    return files | {name.replace(".pyi", ".abi3.so") for name in files if name.endswith("/_kernel.pyi")}


def link_faults(library: bytes) -> Iterator[str]:
    for tag in ELFFile(io.BytesIO(library)).get_section_by_name(".dynamic").iter_tags():
        if tag.entry.d_tag in ("DT_RPATH", "DT_RUNPATH"):
            yield "has a search path for libraries"
        if tag.entry.d_tag == "DT_NEEDED" and tag.needed not in SYSTEM_LIBRARIES and "ld-" not in tag.needed:
            yield f"needs {tag.needed}"


def faults(wheel: ZipFile, build_folder: str) -> Iterator[str]:
    names = [name for name in wheel.namelist() if not name.endswith("/")]
    packed, expected = {name for name in names if ".dist-info/" not in name}, expected_files()
    yield from (f"{name} is missing; see package-data in pyproject.toml" for name in expected - packed)
    yield from (f"{name} does not belong" for name in packed - expected)
    folders = [build_folder, f"{ROOT}/", f"{sys.base_prefix}/", f"{tempfile.gettempdir()}/"]
    for name in packed:
        if name.endswith(".so"):
            library = wheel.read(name)
            yield from (f"{name} {fault}" for fault in link_faults(library))
            yield from (f"{name} names {folder}" for folder in folders if f"\0{folder}".encode() in library)


if __name__ == "__main__":
    with ZipFile(sys.argv[1]) as archive:
        sys.exit("\n".join(sorted(faults(archive, sys.argv[2]))) or None)
