"""Build the Cython kernels against CPython's stable ABI. Everything else is in pyproject.toml."""

import os
import sys
import sysconfig
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, setup

KERNELS = {
    "compstruct.core._kernel": Path("csrc/core/core.pyx"),
    "compstruct.coders.grammar._kernel": Path("csrc/grammar/grammar.pyx"),
    "compstruct.coders.patch._kernel": Path("csrc/patch/patch.pyx"),
    "compstruct.coders.context._kernel": Path("csrc/context/context.pyx"),
    "compstruct.coders.tiles._kernel": Path("csrc/tiles/tiles.pyx"),
    "compstruct.coders.growth._kernel": Path("csrc/growth/growth.pyx"),
    "compstruct.coders.library._kernel": Path("csrc/library/library.pyx"),
    "compstruct.analysis._kernel": Path("csrc/analysis/shuffle.pyx"),
    "compstruct.search._kernel": Path("csrc/search/mutations.pyx"),
}

# Free-threaded Python has no stable ABI, so there the kernels are built for that one version.
STABLE_ABI = not sysconfig.get_config_var("Py_GIL_DISABLED")

# Implicit fused multiply-add would make the last bits of a score depend on the processor.
FLAGS = [] if sys.platform == "win32" else ["-O3", "-g0", "-ffp-contract=off"]

# For `make sanitize`. Python's own flags let integers wrap, which would hide overflow from UBSan.
SANITIZE = os.environ.get("COMPSTRUCT_SANITIZE") == "1"
SANITIZERS = ["-fsanitize=address,undefined,float-cast-overflow", "-fno-sanitize-recover=all"]
if SANITIZE:
    FLAGS += [*SANITIZERS, "-DCOMPSTRUCT_SANITIZE", "-O1", "-g1", "-fno-omit-frame-pointer", "-fno-wrapv"]
    FLAGS += ["-fstrict-overflow"]

extensions = [
    Extension(
        name,
        [source.as_posix()],
        include_dirs=["csrc", source.parent.as_posix()],
        depends=[path.as_posix() for path in [*Path("csrc/common").glob("*.h"), *source.parent.rglob("*.h")]],
        define_macros=[("Py_LIMITED_API", "0x030B0000")] if STABLE_ABI else [],
        py_limited_api=STABLE_ABI,
        extra_compile_args=FLAGS,
        extra_link_args=SANITIZERS if SANITIZE else [],
    )
    for name, source in KERNELS.items()
]

setup(
    ext_modules=cythonize(
        extensions,
        include_path=["csrc"],  # for `from common.buffers cimport ...`
        build_dir="build/cython",
        compiler_directives={
            "language_level": 3,
            "boundscheck": SANITIZE,
            "wraparound": False,
            "cdivision": True,
            "initializedcheck": SANITIZE,
            "auto_pickle": False,
        },
    ),
    options={"bdist_wheel": {"py_limited_api": "cp311"}} if STABLE_ABI else {},
)
