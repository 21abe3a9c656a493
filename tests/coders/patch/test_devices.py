"""Placement on a device, checked with fake tensors, which refuse mixed devices and hold no values."""

from dataclasses import replace

import numpy as np
import pytest
import torch
from numpy.testing import assert_allclose
from torch._subclasses.fake_tensor import FakeTensorMode

import compstruct as cs
from compstruct.coders.patch import torch_devices as devices
from compstruct.coders.patch import torch_trainer as stacked
from tests.coders.patch import pictures
from tests.coders.patch.pictures import waves

SMALL = pictures.on("torch", pictures.SMALL)
IMAGES = np.array([waves(seed, 16, 16) for seed in range(6)])
RUNNING = np.zeros(1, np.int32)


@pytest.fixture
def batches(monkeypatch):
    """The largest batch of fits and of four-network joins that IMAGES give."""
    seen, train = {1: [], 4: []}, devices.train_stacked

    def spy(tasks, *rest):
        networks = len(tasks[0].parts)
        seen[networks] = max(seen.get(networks, []), tasks, key=len)
        return train(tasks, *rest)

    monkeypatch.setattr(devices, "train_stacked", spy)
    cs.score(IMAGES, coder=SMALL, workers=1)
    return seen


@pytest.mark.parametrize("networks", [1, 4])
def test_everything_stays_on_the_device_and_only_records_are_read(batches, networks, monkeypatch):
    tasks, reads = batches[networks], []

    def read_back(tensor):
        assert tensor.device.type == "meta"
        reads.append(tuple(tensor.shape))
        values = np.zeros(tensor.shape)
        if tensor.ndim == 2:  # the first task stops improving, and must then leave the batch
            values[len(values) == len(tasks) :] = -len(reads)
        return values

    monkeypatch.setattr(stacked, "read_back", read_back)
    recipe = replace(SMALL._recipe, steps=15, patience=1)
    with FakeTensorMode(allow_non_fake_inputs=True):
        outcomes = devices.train_stacked(tasks, recipe, torch.device("meta"), len(tasks), RUNNING)

    assert reads[:-2] == [(len(tasks), 2)] * 2 + [(len(tasks) - 1, 2)] * 2
    assert [outcome.curve.steps[-1] for outcome in outcomes] == [5] + [15] * (len(tasks) - 1)


def test_that_check_catches_a_tensor_left_on_the_host(batches, monkeypatch):
    send = stacked.StackedTrainer._send
    monkeypatch.setattr(
        stacked.StackedTrainer,
        "_send",
        lambda self, a: torch.zeros(a.shape) if a.ndim == 4 else send(self, a),
    )
    with FakeTensorMode(allow_non_fake_inputs=True), pytest.raises(RuntimeError, match=r"(?i)device"):
        devices.train_stacked(batches[1], SMALL._recipe, torch.device("meta"), 4, RUNNING)


def test_a_batch_that_runs_out_of_memory_is_halved(monkeypatch):
    expected, train, refused = cs.score(IMAGES, coder=SMALL), devices.train_stacked, []

    def cramped(tasks, *rest):
        if len(tasks) > 3:
            refused.append(len(tasks))
            raise torch.OutOfMemoryError
        return train(tasks, *rest)

    monkeypatch.setattr(devices, "train_stacked", cramped)
    assert_allclose(cs.score(IMAGES, coder=SMALL, workers=1), expected, rtol=1e-3)
    assert max(refused) > 12


def test_one_patch_that_does_not_fit_is_a_clear_error(monkeypatch):
    def full(*_):
        raise torch.OutOfMemoryError

    monkeypatch.setattr(devices, "train_stacked", full)
    with pytest.raises(MemoryError, match="smaller image"):
        cs.score(IMAGES, coder=SMALL)


def test_gpu_batches_are_cut_to_half_of_the_free_memory(batches, monkeypatch):
    tasks, sizes = batches[1], []
    resting, working = devices._bytes_per_task(tasks[0], SMALL._recipe)
    monkeypatch.setattr(devices, "_free_bytes", lambda device: 2 * 5 * (resting + 2 * working))
    monkeypatch.setattr(devices, "train_stacked", lambda batch, *_: sizes.append(len(batch)) or batch)
    assert set(devices.train_groups([tasks], SMALL._recipe, torch.device("cuda"))) == set(tasks)
    assert max(sizes) == 5


def test_a_cancelled_batch_gives_up(batches):
    with pytest.raises(InterruptedError):
        devices.train_stacked(batches[1], SMALL._recipe, torch.device("cpu"), 4, np.ones(1, np.int32))


@pytest.mark.cuda
@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
def test_cuda_agrees_with_the_cpu_and_with_itself():
    on_gpu = cs.score(IMAGES, coder=replace(SMALL, device="cuda"))
    assert_allclose(on_gpu, cs.score(IMAGES, coder=SMALL), rtol=0.05)
    assert on_gpu.tolist() == cs.score(IMAGES, coder=replace(SMALL, device="cuda")).tolist()
