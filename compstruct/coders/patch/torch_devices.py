"""torch's side of the schedule: batches that fit the device, the choice of a trainer, and its threads."""

import math
import threading
from collections.abc import Sequence
from contextlib import nullcontext
from typing import NamedTuple

import numpy as np
import torch

from ..._util.checks import Codes
from ..._util.errors import warn
from ..._util.parallel import allowed_workers, refusing_forks, run_chunks
from .gpu import free_bytes, full_precision, is_out_of_memory
from .jit_trainer import JitTrainer, first_step_fault
from .tasks import Batch, Outcome, Recipe, Task
from .torch_trainer import StackedTrainer
from .training import train

_CPU_BATCH_BYTES = 192 * 2**20  # per thread
_CPU_TILE_BYTES = 12 * 2**20  # smaller tiles drown in dispatch, larger ones fall out of the cache

_thread_default = threading.Lock()
_training: list[int] = []  # the process of each call under way
_checked: set[object] = set()  # the cards and shapes on which the fast trainer has passed its check
_failed: set[torch.device] = set()  # the cards on which it has not


class Placement(NamedTuple):
    """How one batch uses its device."""

    device: torch.device
    tile: int
    stays_on_device: bool = False


def train_groups(
    groups: Sequence[list[Task]], recipe: Recipe, gpu: torch.device | None
) -> dict[Task, Outcome]:
    """Cut each group of like tasks into batches that fit the GPU, or for None the CPU."""
    workers = allowed_workers() if gpu is None else 1
    batches = _cpu_batches(groups, recipe, workers) if gpu is None else _gpu_batches(groups, recipe, gpu)
    outcomes: dict[Task, Outcome] = {}

    def work(chunk: tuple[list[Task], Placement], cancelled: Codes) -> None:
        tasks, placement = chunk
        with nullcontext() if gpu is None else torch.cuda.device(gpu):
            outcomes.update(zip(tasks, _train_halving(tasks, recipe, placement, cancelled), strict=True))

    # A fork between calls is safe on the CPU, since each trains on new threads that use no OpenMP.
    with refusing_forks(_training, "scoring images"), full_precision():
        run_chunks(work, batches, workers, initializer=_use_one_thread)
    return outcomes


def _cpu_batches(
    groups: Sequence[list[Task]], recipe: Recipe, workers: int
) -> list[tuple[list[Task], Placement]]:
    batches, total = [], sum(map(len, groups))
    for group in groups:
        resting, working = _bytes_per_task(group[0], recipe)
        size = max(1, _CPU_BATCH_BYTES // resting)
        count = min(len(group), max(math.ceil(len(group) / size), math.ceil(workers * len(group) / total)))
        placement = Placement(torch.device("cpu"), max(1, round(_CPU_TILE_BYTES / working)))
        batches += [(group[i::count], placement) for i in range(count)]
    # The largest go first, so that threads end together.
    return sorted(batches, key=lambda batch: -len(batch[0]) * len(batch[0][0].parts))


def _gpu_batches(
    groups: Sequence[list[Task]], recipe: Recipe, gpu: torch.device
) -> list[tuple[list[Task], Placement]]:
    """A batch takes at most half of the free memory, and the weights that stay on the card a quarter."""
    # cuBLAS rounds by the size of a batch, so a power of two keeps that from following every small change.
    budget = 2 ** free_bytes(gpu).bit_length() // 4
    fitted = sum(len(group) * group[0].weights[0].size for group in groups) * np.dtype(recipe.dtype).itemsize
    batches = []
    for group in groups:
        resting, working = _bytes_per_task(group[0], recipe)
        # The fast trainer keeps each layer's z, in two roles.
        size = max(1, budget // (resting + 3 * working))
        count = math.ceil(len(group) / size)
        batches += [(group[i::count], Placement(gpu, size, fitted <= budget // 2)) for i in range(count)]
    return batches


def train_stacked(tasks: list[Task], recipe: Recipe, placement: Placement, cancelled: Codes) -> list[Outcome]:
    device, tile, stays_on_device = placement
    on_gpu = device.type == "cuda"
    with torch.no_grad(), torch.autocast("cuda" if on_gpu else "cpu", enabled=False):
        trainer = JitTrainer if on_gpu and _fusing_works(tasks, recipe, device, cancelled) else StackedTrainer
        batch = Batch(tasks, recipe, stays_on_device=stays_on_device)
        return train(batch, trainer(batch, device, tile, cancelled))


def _fusing_works(tasks: list[Task], recipe: Recipe, gpu: torch.device, cancelled: Codes) -> bool:
    """Check the fast trainer once for each card and shape. After one failure the card is spared it."""
    key = gpu, recipe, len(tasks[0].parts), tasks[0].target.shape
    if gpu not in _failed and key not in _checked:
        if fault := first_step_fault(Batch(tasks[:2], recipe), gpu, cancelled):
            _failed.add(gpu)
            warn(f"the fused kernels for {gpu} {fault}; training with torch's plain, slower ones instead")
        _checked.add(key)
    return gpu not in _failed


def _train_halving(
    tasks: list[Task], recipe: Recipe, placement: Placement, cancelled: Codes
) -> list[Outcome]:
    try:
        return train_stacked(tasks, recipe, placement, cancelled)
    except (RuntimeError, MemoryError) as error:
        if not is_out_of_memory(error):
            raise
    # Outside the handler, whose traceback keeps the failed batch's tensors alive.
    device, advice = placement.device, "a smaller image"
    if device.type == "cuda":
        torch.cuda.empty_cache()  # cuBLAS and new kernels cannot use what torch has cached
        advice += " or the CPU"
    if len(tasks) == 1:
        height, width = tasks[0].layout.shape
        raise MemoryError(f"a patch of {width}×{height} does not fit on {device}; use {advice}")
    placement = placement._replace(stays_on_device=False)
    halves = tasks[: len(tasks) // 2], tasks[len(tasks) // 2 :]
    return [outcome for half in halves for outcome in _train_halving(half, recipe, placement, cancelled)]


def _bytes_per_task(task: Task, recipe: Recipe) -> tuple[int, int]:
    """What a task holds throughout its batch, and what one of its steps touches."""
    outputs, parameters = task.target[0].size, task.weights[0].size
    per_row = (recipe.layers * 5 + 8) * recipe.width // 4 + 3 * outputs
    resting = 7 * parameters + 4 * task.layout.pixels.shape[1] * (outputs + 4)
    working = 4 * parameters + max(task.layout.rows) * per_row
    scale = len(task.parts) * np.dtype(recipe.dtype).itemsize
    return resting * scale, working * scale


def _use_one_thread() -> None:
    """Keep torch single-threaded in this worker: its operations are too small to share out well.

    The setting belongs to the calling thread, but torch also makes it the default of threads yet to
    start. A throwaway thread puts that default back.
    """
    with _thread_default:
        default = torch.get_num_threads()
        torch.set_num_threads(1)
        restore = threading.Thread(target=torch.set_num_threads, args=[default])
        restore.start()
        restore.join()
