"""The kernel's C code on other processors: under QEMU, and with the bf16 instructions emulated.

On Debian: apt install qemu-user gcc-aarch64-linux-gnu libc6-dev-arm64-cross
"""

import platform
import shutil
import subprocess
from pathlib import Path

import pytest

from compstruct.coders.patch import _kernel

HERE = Path(__file__).parent
TOOLS = ["aarch64-linux-gnu-gcc", "qemu-aarch64", "qemu-x86_64"]

pytestmark = pytest.mark.skipif(
    (platform.system(), platform.machine()) != ("Linux", "x86_64")
    or not _kernel.PATHS
    or not shutil.which("gcc"),
    reason="needs Linux, AVX2 and GCC",
)
needs_qemu = pytest.mark.skipif(not all(map(shutil.which, TOOLS)), reason="needs QEMU and a compiler for ARM")


def build(compiler, folder, *flags):
    flags = ["-Og", "-ffp-contract=off", "-static", f"-I{HERE.parents[2] / 'csrc' / 'patch'}", *flags]
    subprocess.run([compiler, *flags, HERE / "paths.c", "-o", folder / "paths"], check=True)
    return folder / "paths"


def results(*command):
    """Each path's hash, and the share of its first loss that is left after training."""
    lines = subprocess.check_output(command, text=True).splitlines()
    return {name: (digest, float(loss)) for name, digest, loss in map(str.split, lines)}


@pytest.fixture(scope="module")
def native(tmp_path_factory):
    return build("gcc", tmp_path_factory.mktemp("x86"), "-include", HERE / "bf16.h")


@needs_qemu
def test_neon_gives_the_bits_of_avx2(native, tmp_path):
    expected = results(native)["avx2"]
    assert expected[1] < 0.8, "the networks did not learn"
    assert results("qemu-aarch64", build("aarch64-linux-gnu-gcc", tmp_path)) == {"neon": expected}


@needs_qemu
@pytest.mark.parametrize(("processor", "paths"), [("Haswell", ["avx2"]), ("Nehalem", [])])
def test_an_older_processor_gets_only_the_paths_that_it_can_run(native, processor, paths):
    expected = {path: results(native)[path] for path in paths}
    assert results("qemu-x86_64", "-cpu", processor, native) == expected


@pytest.mark.skipif("avx512" not in _kernel.PATHS, reason="the emulation needs AVX-512")
def test_emulated_bf16_learns_as_float32_does(native):
    found = results(native)
    assert found["bf16"][0] != found["avx512"][0]
    assert found["bf16"][1] == pytest.approx(found["avx512"][1], rel=1e-3)


@pytest.mark.skipif("bf16" not in _kernel.PATHS, reason="needs AVX-512 bf16")
def test_the_emulation_learns_as_the_instructions_do(native, tmp_path):
    real = results(build("gcc", tmp_path))["bf16"]
    assert real[1] == pytest.approx(results(native)["bf16"][1], rel=1e-3)
