"""Time each path of the patch coder's kernel on the six parity images, beside the processor's own peak.

The peak is that of peak.c, which this script compiles. The trainer is credited only with the multiply-adds of
its matrix products, without their padding, but charged for all of its time.
"""

import argparse
import ctypes
import os
import resource
import subprocess
import tempfile
import time
from collections.abc import Callable
from functools import cache
from pathlib import Path
from unittest.mock import patch

import numpy as np
import torch
from common import hardware, parity_images

import compstruct as cs
from compstruct.coders.patch import _kernel, schedule
from compstruct.coders.patch.tasks import Batch, Outcome
from compstruct.coders.patch.training import Trainer, train

AUTHORS = 25_300
"""The authors' code on these images, in a unit that carries between machines: CPU seconds on one thread ×
that thread's GFLOP/s for torch's float32 product of 2048×128 by 128×128."""


def rates(burst: Callable[[], float]) -> list[float]:
    """The GFLOP/s of 20 bursts, each of which returns its operations. The first ones are slow."""
    found = []
    for _ in range(40):
        start = time.process_time()
        found.append(burst() / (time.process_time() - start) / 1e9)
    return found[20:]


def torch_rate() -> float:
    a, b, out = torch.rand(2048, 128), torch.rand(128, 128), torch.empty(2048, 128)
    return np.median(rates(lambda: sum(2 * 128 * torch.mm(a, b, out=out).numel() for _ in range(30))))


@cache
def peak_library() -> ctypes.CDLL:
    with tempfile.TemporaryDirectory() as folder:
        source, built = Path(__file__).with_name("peak.c"), Path(folder, "peak.so")
        subprocess.run([os.environ.get("CC", "cc"), "-shared", "-fPIC", source, "-o", built], check=True)
        return ctypes.CDLL(os.fspath(built))


def peak_rate(path: str) -> float:
    """NaN for a path that peak.c lacks."""
    if not hasattr(peak_library(), path):
        return np.nan
    loop = ctypes.CFUNCTYPE(ctypes.c_double, ctypes.c_long)((path, peak_library()))
    return max(rates(lambda: loop(5_000_000)))


def operations(batch: Batch, outcomes: list[Outcome]) -> int:
    """Those of the products that training a batch called for."""
    forward = sum(inputs * outputs for inputs, outputs in batch.shapes)
    backward = forward + sum((inputs - 1) * outputs for inputs, outputs in batch.shapes[1:])
    total = 0
    for task, outcome in zip(batch.tasks, outcomes, strict=True):
        training, held_out = task.layout.roles[:, task.draw, task.parts].sum(axis=(1, 2))
        steps = outcome.curve.steps
        total += training * (steps[-1] + 1) * (forward + backward)
        total += (held_out * len(steps) + training + held_out) * forward
    return 2 * int(total)


def timed(images: list[np.ndarray], trainer: str) -> tuple[np.ndarray, float, int]:
    """The scores on one thread, their CPU seconds, and the kernel's operations."""
    trained = []

    def recording(batch: Batch, by: Trainer) -> list[Outcome]:
        outcomes = train(batch, by)
        trained.append(operations(batch, outcomes))
        return outcomes

    coder = type("Chosen", (cs.PatchCoder,), {"_trainer": trainer})(device="cpu")
    with patch.object(schedule, "train", recording):
        start = time.process_time()
        return cs.score(images, coder=coder, workers=1), time.process_time() - start, sum(trained)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--torch", action="store_true", help="also time torch's trainer, which takes minutes")
    options = parser.parse_args()
    if not _kernel.PATHS:
        parser.error("the compiled trainer does not run on this processor")
    torch.set_num_threads(1)
    images, authors = parity_images()
    batch, theirs = list(images.values()), [np.mean(authors[name]["score"]) for name in images]

    print(f"{hardware()}, torch {torch.__version__}\n")
    print("| Path | CPU s | GFLOP/s | Peak GFLOP/s | Share of the peak | Against the authors' code |")
    print("|---|---|---|---|---|---|")
    float32 = []
    for path in _kernel.PATHS:
        peak, unit = peak_rate(path), torch_rate()
        scores, seconds, done = timed(batch, path)
        peak, unit, rate = max(peak, peak_rate(path)), (unit + torch_rate()) / 2, done / seconds / 1e9
        np.testing.assert_allclose(scores, theirs, rtol=0.3, atol=0.05)
        if path != "bf16":
            float32.append((scores, seconds))
            np.testing.assert_array_equal(scores, float32[0][0])
        lead = AUTHORS / (seconds * unit)
        print(f"| {path} | {seconds:.1f} | {rate:.0f} | {peak:.0f} | {rate / peak:.0%} | {lead:.1f}× |")

    (scores, seconds), start = float32[-1], time.perf_counter()
    np.testing.assert_array_equal(cs.score(batch, coder=cs.PatchCoder(device="cpu"), workers=2), scores)
    print(f"\ntwo threads: {seconds / (time.perf_counter() - start):.2f}× as fast, with the same scores")
    print(f"peak memory {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024:,.0f} MiB")
    if options.torch:
        by_torch, longer, _ = timed(batch, "torch")
        difference = np.abs(by_torch / scores - 1).max()
        print(f"torch's trainer: {longer / seconds:.2f}× as long; scores differ by {difference:.1e}")


if __name__ == "__main__":
    main()
