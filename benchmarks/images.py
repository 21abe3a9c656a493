"""Time the patch coder on the six parity images, in a unit that carries between machines.

The unit is CPU seconds on one thread × the one-thread GFLOP/s of a 2048×128 by 128×128 float32 product.
"""

import resource
import time
from unittest.mock import patch

import numpy as np
import torch
from common import hardware, parity_images

import compstruct as cs
from compstruct.coders.patch import _kernel

AUTHORS = 25_300
PRODUCTS_ALONE = 2_450


def gigaflops() -> float:
    """The median rate over 20 bursts."""
    a, b, out = torch.rand(2048, 128), torch.rand(128, 128), torch.empty(2048, 128)
    rates = []
    for _ in range(20):
        start = time.process_time()
        for _ in range(100):
            torch.mm(a, b, out=out)
        rates.append(100 * 2 * 2048 * 128 * 128 / (time.process_time() - start) / 1e9)
    return float(np.median(rates))


def main() -> None:
    torch.set_num_threads(1)
    images, authors = parity_images()
    batch, coder = list(images.values()), cs.PatchCoder(device="cpu")

    gigaflops()  # the first bursts are slow, which would flatter the result
    before, cpu, wall = gigaflops(), time.process_time(), time.perf_counter()
    scores = cs.score(batch, coder=coder, workers=1)
    cpu, wall = time.process_time() - cpu, time.perf_counter() - wall
    rate = (before + gigaflops()) / 2
    np.testing.assert_allclose(
        scores, [np.mean(authors[name]["score"]) for name in images], rtol=0.3, atol=0.05
    )

    start = time.perf_counter()
    threaded = cs.score(batch, coder=coder, workers=2)
    speedup = wall / (time.perf_counter() - start)

    units = cpu * rate
    print(f"{hardware()}, torch {torch.__version__}")
    print(f"one thread: {cpu:.1f} s × {rate:.1f} GFLOP/s = {units:,.0f}")
    print(f"{AUTHORS / units:.1f}× the authors' code, {PRODUCTS_ALONE / units:.0%} of the products' limit")
    print(f"two threads: {speedup:.2f}× as fast; scores differ by {np.abs(threaded / scores - 1).max():.1e}")
    print(f"peak memory {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024:,.0f} MiB")

    with patch.object(_kernel, "AVAILABLE", False):
        start = time.process_time()
        by_torch = cs.score(batch, coder=coder, workers=1)
        slower = (time.process_time() - start) / cpu
    print(
        f"torch's trainer: {slower:.2f}× as long; scores differ by {np.abs(by_torch / scores - 1).max():.1e}"
    )


if __name__ == "__main__":
    main()
