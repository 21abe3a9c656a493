"""torch's side of the schedule: devices, memory budgets, and its threads."""

import math
import os
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import torch

from ..._util.checks import Codes
from ..._util.parallel import allowed_workers, run_chunks
from .tasks import Batch, Outcome, Recipe, Task
from .torch_trainer import StackedTrainer
from .training import train

_CPU_BATCH_BYTES = 192 * 2**20  # per thread
_GPU_BATCH_BYTES = 4 * 2**30  # or half of the free memory, if that is less
_CPU_TILE_BYTES = 12 * 2**20  # smaller tiles drown in dispatch, larger ones fall out of the cache

_thread_default = threading.Lock()
_training: list[int] = []  # the process of each call under way


def choose_device(name: str) -> torch.device:
    if name == "auto":
        return torch.device("cuda" if torch.cuda.is_available() else "cpu")
    device = torch.device(name)
    if device.type == "cuda" and (device.index or 0) >= torch.cuda.device_count():
        raise ValueError(f"torch finds no CUDA device {name!r} on this machine; choose 'cpu' or 'auto'")
    return device


def train_groups(groups: Sequence[list[Task]], recipe: Recipe, device: torch.device) -> dict[Task, Outcome]:
    """Cut each group of like tasks into batches that fit the device."""
    on_cpu = device.type == "cpu"
    workers = allowed_workers() if on_cpu else 1
    budget = _CPU_BATCH_BYTES if on_cpu else min(_GPU_BATCH_BYTES, _free_bytes(device) // 2)

    batches: list[tuple[list[Task], int]] = []
    for group in groups:
        resting, working = _bytes_per_task(group[0], recipe)
        size = max(1, budget // (resting if on_cpu else resting + 2 * working))
        count = min(
            len(group),
            max(math.ceil(len(group) / size), math.ceil(workers * len(group) / sum(map(len, groups)))),
        )
        tile = max(1, round(_CPU_TILE_BYTES / working)) if on_cpu else size
        batches += [(group[i::count], tile) for i in range(count)]
    batches.sort(key=lambda batch: -len(batch[0]) * len(batch[0][0].parts))  # so that threads end together

    outcomes: dict[Task, Outcome] = {}

    def work(chunk: tuple[list[Task], int], cancelled: Codes) -> None:
        batch, tile = chunk
        outcomes.update(zip(batch, _train_halving(batch, recipe, device, tile, cancelled), strict=True))

    with _guarding_against_forks():
        run_chunks(work, batches, workers, initializer=_use_one_thread)
    return outcomes


def train_stacked(
    tasks: list[Task], recipe: Recipe, device: torch.device, tile: int, cancelled: Codes
) -> list[Outcome]:
    with torch.no_grad(), torch.autocast("cuda" if device.type == "cuda" else "cpu", enabled=False):
        batch = Batch(tasks, recipe)
        return train(batch, StackedTrainer(batch, device, tile, cancelled))


@contextmanager
def _guarding_against_forks() -> Iterator[None]:
    """A fork during training copies the locks of torch and its BLAS as held, for ever.

    Other forks are safe on the CPU, since each call trains on new threads that use no OpenMP. For CUDA,
    torch itself asks for spawn.
    """
    if set(_training) - {os.getpid()}:
        raise RuntimeError(
            "this process was forked while another thread was scoring images, so torch could hang; start "
            'it with spawn: ProcessPoolExecutor(mp_context=multiprocessing.get_context("spawn"))'
        )
    _training.append(os.getpid())
    try:
        yield
    finally:
        _training.pop()


def _train_halving(
    tasks: list[Task], recipe: Recipe, device: torch.device, tile: int, cancelled: Codes
) -> list[Outcome]:
    try:
        return train_stacked(tasks, recipe, device, tile, cancelled)
    except torch.OutOfMemoryError:
        if len(tasks) == 1:
            height, width = tasks[0].layout.shape
            raise MemoryError(
                f"a patch of {height}×{width} does not fit on {device}; use a smaller image or the CPU"
            ) from None
    # Outside the handler, whose traceback keeps the failed batch's tensors alive.
    halves = tasks[: len(tasks) // 2], tasks[len(tasks) // 2 :]
    return [outcome for half in halves for outcome in _train_halving(half, recipe, device, tile, cancelled)]


def _bytes_per_task(task: Task, recipe: Recipe) -> tuple[int, int]:
    """What a task holds throughout its batch, and what one of its steps touches."""
    outputs, parameters = task.target[0].size, task.weights[0].size
    per_row = (recipe.layers * 5 + 8) * recipe.width // 4 + 3 * outputs
    resting = 7 * parameters + 4 * task.layout.pixels.shape[1] * (outputs + 4)
    working = 4 * parameters + max(task.layout.rows) * per_row
    scale = len(task.parts) * task.weights[0].itemsize
    return resting * scale, working * scale


def _free_bytes(device: torch.device) -> int:
    unused = torch.cuda.memory_reserved(device) - torch.cuda.memory_allocated(device)
    return torch.cuda.mem_get_info(device)[0] + unused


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
