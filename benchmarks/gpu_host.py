"""What the patch coder asks of the host and of a GPU, beside an earlier commit, measured without a GPU.

torch's meta device stands in for a card with 80 GB. It holds no values, so losses and predictions are
scripted, alike for both versions, and their scores must be equal. The time within torch and that of the
copies is left out. No figure here is a GPU's time.
"""

import argparse
import math
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, nullcontext
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from unittest.mock import patch

import numpy as np
import torch
from common import hardware, varied_images
from release import RELEASE, ROOT, build, start_version
from torch.overrides import TorchFunctionMode
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves

import compstruct as cs

PACKAGE = "compstruct.coders.patch"
IS_RELEASE = find_spec(f"{PACKAGE}.stacked") is not None  # each version's process imports this file
trainer = import_module(f"{PACKAGE}.{'stacked' if IS_RELEASE else 'torch_trainer'}")
devices = import_module(f"{PACKAGE}.{'devices' if IS_RELEASE else 'torch_devices'}")


class KernelCounter(TorchDispatchMode):
    """Counts each operation on the device as one kernel, but for views and allocations."""

    def __init__(self, counts: Counter) -> None:
        super().__init__()
        self.counts = counts

    def __torch_dispatch__(
        self, operation: Callable, _: object, args: tuple, kwargs: dict | None = None
    ) -> object:
        result = operation(*args, **(kwargs or {}))
        on_device = any(torch.is_tensor(x) and x.is_meta for x in tree_leaves([args, kwargs]))
        if (
            on_device
            and not operation.is_view
            and not any(w in operation.__name__ for w in ("empty", "view"))
        ):
            self.counts["kernels"] += 1
        return result


class Card(TorchFunctionMode):
    """Counts the bytes that are copied, and the CPU time that it takes to pretend to be a device."""

    def __init__(self) -> None:
        super().__init__()
        self.counts = Counter()

    @contextmanager
    def pretending(self) -> Iterator[None]:
        start = time.thread_time()
        yield
        self.counts["pretence"] += time.thread_time() - start

    def __torch_function__(
        self, function: Callable, _: object, args: tuple = (), kwargs: dict | None = None
    ) -> object:
        with self.pretending():
            return function(*args, **(kwargs or {}))

    def fused(
        self, code: str, name: str, by_reference: bool, outputs: int, tensors: tuple, _: dict
    ) -> object:
        """One launch of a kernel by torch's jiterator."""
        self.counts["kernels"] += 1
        results = tuple(tensors[0].new_empty(tensors[0].shape) for _ in range(outputs))
        return results if outputs > 1 else results[0]

    def read_back(self, tensor: torch.Tensor) -> np.ndarray:
        self.counts["copied"] += tensor.nbytes
        shape = tensor.shape
        with self.pretending():
            values = np.full(shape, 0, np.float32)
            if len(shape) == 5:  # predictions, which differ by slot and so from a whole to its parts
                shares = np.random.default_rng(0).dirichlet(np.ones(shape[4]), shape[2:4])
                values[:] = np.log(shares)
            return values


@contextmanager
def standing_in(*, takes_steps: bool) -> Iterator[Card]:
    """Make "cuda" mean a `Card`. Unless it `takes_steps`, nothing is launched for steps and records."""
    card, to = Card(), torch.Tensor.to
    advance, train_stacked = trainer.StackedTrainer.advance, devices.train_stacked

    def scripted(self: object, taken: int, step: int) -> np.ndarray:
        """Each run improves until a step that its draw decides. Half of them go on to the last one."""
        if takes_steps:
            advance(self, taken, step)
        card.counts["steps"] += step + 1 - taken
        with card.pretending():
            if not taken:
                self.script = [
                    np.array(x)
                    for x in zip(*((50 + 5 * t.draw, t.offsets) for t in self._batch.tasks), strict=True)
                ]
            best_at, offsets = (column[self.running] for column in self.script)
            return (0.01 - 1e-4 * np.minimum(step, best_at)[:, None] - offsets) * math.log(2)

    def retire(self: object, places: np.ndarray) -> None:
        self.running = np.delete(self.running, places)

    def on_card(*arguments: object) -> object:
        card.counts["batches"] += 1
        with KernelCounter(card.counts) if takes_steps else card:  # a mode belongs to its thread
            return train_stacked(*arguments)

    def to_meta(tensor: torch.Tensor, place: object) -> torch.Tensor:
        if getattr(place, "type", None) != "cuda":
            return to(tensor, place)
        card.counts["copied"] += tensor.nbytes
        return to(tensor, "meta")

    answers = {"is_available": True, "device_count": 1, "get_device_name": "stand-in", "synchronize": None}
    answers |= {"mem_get_info": (79 * 2**30,) * 2, "memory_reserved": 0, "memory_allocated": 0}
    answers |= {"device": nullcontext()}
    replaced = [
        *((torch.cuda, name, lambda *_, answer=answer: answer) for name, answer in answers.items()),
        (torch.Tensor, "to", to_meta),
        (torch._C, "_cuda_jiterator_compile_and_launch_kernel", card.fused),
        (trainer, "read_back", card.read_back),
        (trainer.StackedTrainer, "advance", scripted),
        (devices, "train_stacked", on_card),
        (devices, "first_step_fault", lambda *_: None),  # it needs values, and runs once in a process
    ]
    if not takes_steps:
        replaced += [
            (trainer.StackedTrainer, "keep", lambda *_: None),
            (trainer.StackedTrainer, "retire", retire),
        ]
    with ExitStack() as stack:
        for owner, name, replacement in replaced:
            stack.enter_context(patch.object(owner, name, replacement, create=True))
        yield card


def host_work(images: np.ndarray) -> tuple[np.ndarray, Counter]:
    with standing_in(takes_steps=False) as card:
        cs.profile(images[0, :16, :16], coder=cs.PatchCoder(device="cuda"))  # for the lazy imports
        card.counts.clear()
        start = time.process_time()
        bits = cs.profiles(images, coder=cs.PatchCoder(device="cuda")).bits
        card.counts["seconds"] = time.process_time() - start - card.counts["pretence"]
    return bits, card.counts


def kernels_per_step(images: np.ndarray) -> float:
    """Over one batch of fits from start to end, with its records, checkpoints and early stops."""
    with standing_in(takes_steps=True) as card:
        cs.PatchCoder(device="cuda").fit(images[:, 24:40, 24:40])
    return card.counts["kernels"] / card.counts["steps"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--built", type=Path, metavar="DIR", help=f"a checkout of {RELEASE}, already built")
    parser.add_argument("--images", type=int, default=200)
    parser.add_argument("--repeats", type=int, default=2)
    options = parser.parse_args()
    images = varied_images(options.images)

    with ExitStack() as stack:
        folder = (options.built or Path(stack.enter_context(tempfile.TemporaryDirectory()))).resolve()
        if not options.built:
            build(RELEASE, folder)
        versions = [stack.enter_context(start_version(path)) for path in (folder, ROOT)]
        kernels = [version.submit(kernels_per_step, images).result() for version in versions]
        turns = [[v.submit(host_work, images).result() for v in versions] for _ in range(options.repeats)]
    for (expected, _), (bits, _) in turns:
        np.testing.assert_array_equal(bits, expected)
    counts = [
        min((own for _, own in runs), key=lambda own: own["seconds"]) for runs in zip(*turns, strict=True)
    ]

    print(f"{hardware()}, torch {torch.__version__}; {len(images)} images of 64×64\n")
    print(f"| | {RELEASE} | today | Ratio |\n|---|---|---|---|")
    for title, digits, (before, after) in [
        ("host CPU seconds, without launching the steps", 2, [own["seconds"] for own in counts]),
        ("GB copied to and from the device", 2, [own["copied"] / 1e9 for own in counts]),
        ("batches", 0, [own["batches"] for own in counts]),
        ("steps of all batches", 0, [own["steps"] for own in counts]),
        ("kernels a step", 1, kernels),
    ]:
        print(f"| {title} | {before:,.{digits}f} | {after:,.{digits}f} | {before / after:.1f}× |")


if __name__ == "__main__":
    main()
