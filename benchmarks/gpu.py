"""Check CUDA against the CPU, then time 200 images of the paper's size. Exits with 1 on a miss."""

import argparse
import sys
import time

import numpy as np
import torch
from common import hardware, parity_images

import compstruct as cs


def varied(images: list[np.ndarray], count: int) -> np.ndarray:
    """Turned and recoloured copies, so that few patches are equal and so fitted only once."""
    rng, copies = np.random.default_rng(0), []
    for i in range(count):
        image = np.rot90(images[i % len(images)], rng.integers(4))[
            :: rng.choice([1, -1]), :, rng.permutation(3)
        ]
        copies.append(np.where(rng.random(3) < 0.5, image, 3 - image))
    return np.array(copies)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", default="cuda", help="'cpu' tries this script without a GPU")
    parser.add_argument("--images", type=int, default=200)
    options = parser.parse_args()
    on_gpu = options.device != "cpu"
    if on_gpu and not torch.cuda.is_available():
        sys.exit("torch finds no CUDA device on this machine")
    print(f"{torch.cuda.get_device_name(options.device) if on_gpu else 'no GPU'}, torch {torch.__version__}")
    print(hardware())

    images = [image for name, image in parity_images()[0].items() if name in ("rings", "cppn_a", "cppn_b")]
    coder, reference = cs.PatchCoder(device=options.device), cs.PatchCoder(device="cpu")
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
    }
    for name, (difference, allowed) in checks.items():
        print(
            f"{name}: differs by {difference:.1e}, {'within' if difference <= allowed else 'OVER'} {allowed}"
        )
    if not all(difference <= allowed for difference, allowed in checks.values()):
        return 1

    batch, start = varied(images, options.images), time.perf_counter()
    cs.score(batch, coder=coder)
    print(f"{len(batch)} images in {time.perf_counter() - start:.1f} s")
    if on_gpu:
        print(f"peak device memory {torch.cuda.max_memory_allocated(options.device) / 2**30:.2f} GiB")
    return 0


if __name__ == "__main__":
    sys.exit(main())
