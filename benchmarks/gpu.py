"""Check CUDA against the CPU, then time 200 images of the paper's size, with fused and plain kernels.

Exits with 1 if a check fails, or if the coder gives a note that it falls back.
"""

import argparse
import sys
import time
import warnings
from unittest.mock import patch

import numpy as np
import torch
from common import hardware, structured_images, varied_images

import compstruct as cs
from compstruct._util.errors import RunWarning
from compstruct.coders.patch import torch_devices

GOAL_SECONDS = 3  # for 200 images on an H100


def seconds(batch: np.ndarray, coder: cs.PatchCoder) -> float:
    start = time.perf_counter()
    cs.score(batch, coder=coder)
    return time.perf_counter() - start


def with_tf32_allowed(images: list[np.ndarray], coder: cs.PatchCoder) -> np.ndarray:
    torch.set_float32_matmul_precision("high")
    scores = cs.score(images, coder=coder)
    torch.set_float32_matmul_precision("highest")
    return scores


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", default="cuda", help="'cpu' tries this script without a GPU")
    parser.add_argument("--images", type=int, default=200)
    options = parser.parse_args()
    on_gpu = options.device != "cpu"
    warnings.simplefilter("error", RunWarning)
    coder, reference = cs.PatchCoder(device=options.device), cs.PatchCoder(device="cpu")
    try:
        print(f"{coder.hardware_name()}, torch {torch.__version__}\n{hardware()}")
    except ValueError as error:
        sys.exit(str(error))

    images = structured_images()
    # Training amplifies rounding, so the first records must agree closely and whole scores only roughly.
    patches = [image[:side, :side] for image in images for side in (32, 64)]
    early = [[m.curve.held_out[:3] for m in each.fit(patches)] for each in (coder, reference)]
    scores = cs.score(images, coder=coder)
    checks = {
        "first losses against the CPU's": (np.abs(np.subtract(*early)).max(), 1e-3),
        "scores against the CPU's": (np.abs(scores / cs.score(images, coder=reference) - 1).max(), 0.1),
        "a score alone against in a batch": (
            abs(cs.profile(images[0], coder=coder).score / scores[0] - 1),
            0.1,
        ),
        "the same call twice": (np.abs(cs.score(images, coder=coder) - scores).max(), 0),
        "the same call with TF32 allowed": (np.abs(with_tf32_allowed(images, coder) - scores).max(), 0),
    }
    for name, (difference, allowed) in checks.items():
        print(
            f"{name}: differs by {difference:.1e}, {'within' if difference <= allowed else 'OVER'} {allowed}"
        )
    if not all(difference <= allowed for difference, allowed in checks.values()):
        return 1

    batch = varied_images(options.images)
    first, second = seconds(batch, coder), seconds(batch, coder)
    print(
        f"{len(batch)} images in {first:.1f} s, then in {second:.1f} s; the goal for 200 is {GOAL_SECONDS} s"
    )
    if on_gpu:
        print(f"peak device memory {torch.cuda.max_memory_allocated(options.device) / 2**30:.2f} GiB")
        with patch.object(torch_devices, "JitTrainer", torch_devices.StackedTrainer):
            print(f"with the plain kernels: {seconds(batch, coder):.1f} s")
    return 0


if __name__ == "__main__":
    sys.exit(main())
