"""A mock of torch.cuda with two cards. Their tensors stay on the CPU, and so give real numbers."""

import ctypes
import subprocess
import tempfile
import threading
from contextlib import contextmanager
from functools import cache
from pathlib import Path

import torch

from compstruct._util.errors import note_once
from compstruct.coders.patch import gpu, jit_trainer, schedule, torch_devices


class Cards:
    def __init__(self, monkeypatch):
        self.free = 2**30
        self.error = None  # which any use of a card raises
        self.sent = []  # (card, the sending thread's current card, shape)
        self.launches = []  # the name of each fused kernel
        self._thread = threading.local()
        to = torch.Tensor.to

        def send(tensor, place):
            if getattr(place, "type", None) != "cuda":
                return to(tensor, place)
            if self.error:
                raise self.error
            self.sent.append((place.index, self.current_device(), tuple(tensor.shape)))
            return tensor.clone()

        answers = {"is_available": True, "is_initialized": True, "device_count": 2}
        answers |= {"get_device_capability": (6, 1), "memory_reserved": 0, "memory_allocated": 0}
        for name, answer in (answers | {"synchronize": None, "empty_cache": None}).items():
            monkeypatch.setattr(torch.cuda, name, lambda *_, answer=answer: answer)
        for name in ["current_device", "set_device", "device", "mem_get_info", "get_device_name"]:
            monkeypatch.setattr(torch.cuda, name, getattr(self, name))
        monkeypatch.setattr(torch.Tensor, "to", send)
        monkeypatch.setattr(torch._C, "_cuda_jiterator_compile_and_launch_kernel", self.launch, raising=False)
        monkeypatch.setattr(schedule, "_is_cpu_build", lambda: False)

        # As in a new process.
        monkeypatch.setattr(gpu, "_faults", {})
        monkeypatch.setattr(torch_devices, "_checked", set())
        monkeypatch.setattr(torch_devices, "_failed", set())
        monkeypatch.setattr(jit_trainer, "_kernels", cache(jit_trainer._kernels.__wrapped__))
        note_once.cache_clear()

    def current_device(self):
        return getattr(self._thread, "index", 0)

    def set_device(self, index):
        self._thread.index = index

    @contextmanager
    def device(self, device):
        before, self._thread.index = self.current_device(), device.index
        try:
            yield
        finally:
            self._thread.index = before

    def mem_get_info(self, _):
        return self.free, 2**32

    def get_device_name(self, device):
        return f"card {device.index}"

    def launch(self, code, name, by_reference, outputs, tensors, scalars):
        """Run a kernel's own source on the CPU, with its arguments in the jiterator's order."""
        self.launches.append(name)
        inputs = [tensor.contiguous() for tensor in torch.broadcast_tensors(*tensors)]
        assert {tensor.dtype for tensor in inputs} == {torch.float32}
        results = [torch.empty_like(inputs[0]) for _ in range(outputs)]
        arrays = (ctypes.c_void_p * (len(inputs) + outputs))(*(t.data_ptr() for t in inputs + results))
        loop = compiled(code, name, len(inputs), len(scalars), outputs if by_reference else 0)
        loop(ctypes.c_long(inputs[0].numel()), arrays, (ctypes.c_double * len(scalars))(*scalars.values()))
        return tuple(results) if outputs > 1 else results[0]


@cache
def compiled(code, name, inputs, scalars, references):
    arrays = [f"arrays[{j}][i]" for j in range(inputs + max(1, references))]
    arguments = arrays[:inputs] + [f"scalars[{j}]" for j in range(scalars)] + arrays[inputs:][:references]
    source = f"""
        float exp(float x) {{ return __builtin_expf(x); }}
        float sqrt(float x) {{ return __builtin_sqrtf(x); }}
        {code}
        extern "C" void loop(long count, float **arrays, double *scalars) {{
            for (long i = 0; i < count; i++)
                {"" if references else arrays[-1] + " ="} {name}<float>({", ".join(arguments)});
        }}"""
    with tempfile.TemporaryDirectory() as folder:
        library = Path(folder, "kernel.so")
        subprocess.run(
            ["c++", "-O1", "-shared", "-fPIC", "-xc++", "-", "-o", library], input=source.encode(), check=True
        )
        return ctypes.CDLL(str(library)).loop
