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
        if tensor.shape[1:] == (2,):  # the first task stops improving, and must then leave the batch
            values[len(values) == len(tasks) :] = len(reads)
        return values

    monkeypatch.setattr(stacked, "read_back", read_back)
    recipe = replace(SMALL._recipe, steps=15, patience=1)
    with FakeTensorMode(allow_non_fake_inputs=True):
        outcomes = devices.train_stacked(
            tasks, recipe, devices.Placement(torch.device("meta"), len(tasks)), RUNNING
        )

    assert [shape for shape in reads if shape[1:] == (2,)] == [(len(tasks), 2)] * 2 + [
        (len(tasks) - 1, 2)
    ] * 2
    assert len(reads) == 4 + 1 + (networks == 1)  # then the predictions, and a fit's weights
    assert [outcome.curve.steps[-1] for outcome in outcomes] == [5] + [15] * (len(tasks) - 1)


def test_that_check_catches_a_tensor_left_on_the_host(batches, monkeypatch):
    send = stacked.StackedTrainer._send
    monkeypatch.setattr(
        stacked.StackedTrainer,
        "_send",
        lambda self, a: torch.zeros(a.shape) if a.ndim == 3 and a.dtype == np.float32 else send(self, a),
    )
    with FakeTensorMode(allow_non_fake_inputs=True), pytest.raises(RuntimeError, match=r"(?i)device"):
        devices.train_stacked(batches[1], SMALL._recipe, devices.Placement(torch.device("meta"), 4), RUNNING)


def test_a_cancelled_batch_gives_up(batches):
    with pytest.raises(InterruptedError):
        devices.train_stacked(
            batches[1], SMALL._recipe, devices.Placement(torch.device("cpu"), 4), np.ones(1, np.int32)
        )


@pytest.mark.cuda
@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
def test_cuda_agrees_with_the_cpu_and_with_itself():
    on_gpu = cs.score(IMAGES, coder=replace(SMALL, device="cuda"))
    assert_allclose(on_gpu, cs.score(IMAGES, coder=SMALL), rtol=0.05)
    assert on_gpu.tolist() == cs.score(IMAGES, coder=replace(SMALL, device="cuda")).tolist()
