"""Choose a GPU and probe it, recognise its want of memory, and hold torch to float32."""

import os
import re
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import torch

from ..._util.errors import note_once
from ..._util.parallel import callers_gpu

_LEAST_FREE_BYTES = 256 * 2**20  # a few patches of the paper's size, and room for cuBLAS

# Only torch's own allocator raises OutOfMemoryError. CUDA's runtime and driver, cuBLAS and the host's
# allocator each raise a RuntimeError in their own words.
_OUT_OF_MEMORY = re.compile(
    r"out.of.memory|BLAS_STATUS_ALLOC_FAILED|NOT_INITIALIZED.*blasCreate|allocate memory|not enough memory"
    r"|bad.alloc",
    re.IGNORECASE,
)

_faults: dict[torch.device, str | None] = {}  # what the last probe of each card found
_restores: list[Callable[[], None]] = []  # one for each call under way; only the first has anything to undo
_precision_lock = threading.Lock()


def choose_gpu(name: str) -> torch.device | None:
    """A card that can train, or None where "auto" finds none.

    The device has its index, as "cuda" would mean GPU 0 on any new thread.
    """
    if torch.cuda.is_available():
        device = _resolved(name)
        # "auto" keeps to its first choice, since the two trainers round differently. A caller who names
        # the card may have freed it since.
        if device not in _faults or (_faults[device] and name != "auto"):
            _faults[device] = _probe(device)
        if _faults[device] is None:
            return device
        fault: str | None = f"{device} {_faults[device]}"
    else:
        fault = _driver_fault()
    if name != "auto":
        raise ValueError(f"{fault or _no_such_device(name)}; choose 'cpu' or 'auto'")
    if fault:
        note_once(f"{fault}; training on the CPU instead")
    return None


def _resolved(name: str) -> torch.device:
    # Until CUDA has started, no thread can have chosen a device.
    index = int(name.partition(":")[2] or callers_gpu() or 0)
    if index >= torch.cuda.device_count():
        raise ValueError(f"{_no_such_device(name)}; choose 'cpu' or 'auto'")
    return torch.device("cuda", index)


def _no_such_device(name: str) -> str:
    return f"torch finds no CUDA device {name!r} on this machine"


def _probe(device: torch.device) -> str | None:
    """Why this card cannot train, or None. torch calls a card available without having run anything on it."""
    try:
        with torch.cuda.device(device):
            ones = torch.ones(1, 8, 8, dtype=torch.float32, device="cpu").to(device)
            torch.bmm(ones, ones + 1)  # cuBLAS and torch each bring their own kernels
            torch.cuda.synchronize(device)
            free = free_bytes(device)
    except Exception as error:  # a failed lazy start is no RuntimeError
        if is_out_of_memory(error):
            return "is full"
        if re.search("no kernel image|ARCH_MISMATCH", str(error)):
            major, minor = torch.cuda.get_device_capability(device)
            return f"is too old or too new for this build of torch, with compute capability {major}.{minor}"
        return f"does not work ({first_line(error)})"
    return f"is full, with {free // 2**20} MiB free" if free < _LEAST_FREE_BYTES else None


def _driver_fault() -> str | None:
    """Why torch sees no card though the machine has one, or None if none was to be expected.

    PyPI's torch is built for CUDA, so most of its users have no card, and need no note.
    """
    if torch.version.cuda is None or os.environ.get("CUDA_VISIBLE_DEVICES") in ("", "-1") or not has_card():
        return None
    try:
        torch.cuda.init()  # type: ignore[no-untyped-call]
    except Exception as error:
        return f"this machine has a GPU, but no driver that torch can use ({first_line(error)})"
    return None


def has_card(bus: str = "/sys/bus/pci/devices") -> bool:
    """Whether Linux lists a display controller by NVIDIA, which it does without any driver."""
    with suppress(OSError):
        return any(
            (slot / "vendor").read_text().startswith("0x10de")
            and (slot / "class").read_text().startswith("0x03")
            for slot in Path(bus).iterdir()
        )
    return False


def first_line(error: Exception) -> str:
    """CUDA's errors go on with advice on debugging."""
    return str(error).strip().partition("\n")[0][:200] or type(error).__name__


def free_bytes(device: torch.device) -> int:
    cached = torch.cuda.memory_reserved(device) - torch.cuda.memory_allocated(device)
    return torch.cuda.mem_get_info(device)[0] + cached


def is_out_of_memory(error: Exception) -> bool:
    return isinstance(error, MemoryError | torch.OutOfMemoryError) or (
        isinstance(error, RuntimeError) and bool(_OUT_OF_MEMORY.search(str(error)))
    )


@contextmanager
def full_precision() -> Iterator[None]:
    """Keep torch from rounding float32 products to TF32 or bf16, as the host program may have allowed.

    The setting belongs to the process. So the first call under way changes it, if it must be changed, and
    the last one puts it back.
    """
    with _precision_lock:
        _restores.append((lambda: None) if _restores else _forbid_rounding())
    try:
        yield
    finally:
        with _precision_lock:
            _restores.pop()()


def _forbid_rounding() -> Callable[[], None]:
    """Returns what undoes it. torch has an older and a newer switch, and raises where they disagree."""
    backends: list[Any] = [torch.backends.cuda.matmul, torch.backends.mkldnn.matmul]  # type: ignore[attr-defined]
    newer, older = [backend.fp32_precision for backend in backends], "highest"
    if set(newer) <= {"none", "ieee"}:
        return lambda: None
    with suppress(RuntimeError):  # the program has used only the newer one
        older = torch.get_float32_matmul_precision()
    torch.set_float32_matmul_precision("highest")  # sets both

    def restore() -> None:
        torch.set_float32_matmul_precision(older)
        for backend, precision in zip(backends, newer, strict=True):
            backend.fp32_precision = "none"  # it may have inherited its value from torch.backends
            if backend.fp32_precision != precision:
                backend.fp32_precision = precision

    return restore
