"""Choose the trainer, and share its tasks among threads."""

import math
from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from typing import TYPE_CHECKING

from ..._util.checks import Codes
from ..._util.errors import is_installed, note_once, require_extra
from ..._util.parallel import allowed_workers, run_chunks
from . import _kernel
from .cpu_trainer import FusedTrainer
from .tasks import Batch, Outcome, Recipe, Task
from .training import train

if TYPE_CHECKING:
    import torch

_BATCH_WORK = 2**23  # pixels × weights in a step: enough to hide the Python between two records
_BATCH_BYTES = 2**24


def train_all(tasks: Sequence[Task], recipe: Recipe, device: str) -> list[Outcome]:
    """Each task's outcome. Tasks with arrays of one shape train together."""
    groups: dict[object, list[Task]] = defaultdict(list)
    for task in tasks:
        groups[task.layout, task.target.shape, len(task.parts)].append(task)
    gpu = _chosen_gpu(device)
    path = _kernel_path(recipe, on_cpu=gpu is None)
    if path is not None:
        outcomes = _train_fused(list(groups.values()), recipe, path)
    else:
        from .torch_devices import train_groups

        outcomes = train_groups(list(groups.values()), recipe, gpu)
    return [outcomes[task] for task in tasks]


def _kernel_path(recipe: Recipe, *, on_cpu: bool) -> str | None:
    """The path of the compiled trainer that does the work, or None if torch does."""
    if recipe.trainer is not None:
        return None if recipe.trainer == "torch" else recipe.trainer
    paths = _kernel.PATHS if on_cpu else ()
    if recipe.precision == "bf16":
        if "bf16" in paths:
            return "bf16"
        note_once(
            "precision='bf16' needs a processor with AVX-512 bf16, and a build by GCC or clang; "
            f"{'this machine' if on_cpu else 'the GPU'} trains in float32 instead"
        )
    return next((path for path in reversed(paths) if path != "bf16"), None)


def device_name(device: str) -> str:
    """ "cpu", or the model of the GPU."""
    if (gpu := _chosen_gpu(device)) is None:
        return "cpu"
    import torch

    return torch.cuda.get_device_name(gpu)


def _chosen_gpu(device: str) -> "torch.device | None":
    """None for the CPU. This loads torch, which takes seconds, only if there may be a GPU."""
    if not _kernel.PATHS or device.startswith("cuda"):
        require_extra("image", "torch")
    if device == "cpu" or (device == "auto" and (not is_installed("torch") or _is_cpu_build())):
        return None
    from .gpu import choose_gpu

    return choose_gpu(device)


@cache
def _is_cpu_build() -> bool:
    from importlib import metadata  # slow to import

    return any(found.version.endswith("+cpu") for found in metadata.distributions(name="torch"))


def _train_fused(groups: list[list[Task]], recipe: Recipe, path: str) -> dict[Task, Outcome]:
    workers, outcomes = allowed_workers(), dict[Task, Outcome]()
    share = sum(_work(group[0]) * len(group) for group in groups) / workers
    batches: list[list[Task]] = []
    for group in groups:
        first = group[0]
        held = 4 * (6 * len(first.parts) * first.weights[0].size + 3 * first.target.size)
        count = math.ceil(len(group) * max(_work(first) / min(_BATCH_WORK, share), held / _BATCH_BYTES))
        batches += [group[i::count] for i in range(min(count, len(group)))]
    batches.sort(key=lambda tasks: -len(tasks) * _work(tasks[0]))  # so that threads end together

    def work(tasks: list[Task], cancelled: Codes) -> None:
        batch = Batch(tasks, recipe)
        outcomes.update(zip(tasks, train(batch, FusedTrainer(batch, path, cancelled)), strict=True))

    run_chunks(work, batches, workers)
    return outcomes


def _work(task: Task) -> int:
    return len(task.parts) * len(task.layout.pixels[0]) * task.weights[0].size
