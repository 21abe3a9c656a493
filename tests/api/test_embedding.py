"""Objectives inside other people's threads and processes."""

import logging
import multiprocessing
import os
import random
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import torch
from numpy.testing import assert_array_equal

import compstruct as cs
from compstruct.coders.patch import torch_devices as devices
from tests.coders.grammar import texts
from tests.coders.patch.pictures import Torch, waves

STRINGS = cs.Objective(), texts.samples(texts.STRUCTURED, [128, 5000])
IMAGES = cs.Objective(coder=cs.PatchCoder(width=16, steps=20, device="cpu")), [waves(0), waves(1)]
each_kind = pytest.mark.parametrize(("objective", "batch"), [STRINGS, IMAGES], ids=["strings", "images"])
needs_fork = pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
pytestmark = pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")


@each_kind
def test_threads_can_share_an_objective(objective, batch):
    with ThreadPoolExecutor(4) as pool:
        assert_array_equal(list(pool.map(objective, [batch] * 4)), [objective(batch)] * 4)


@each_kind
@pytest.mark.parametrize("start", ["spawn", pytest.param("fork", marks=needs_fork)])
def test_a_child_process_gives_the_same_scores(objective, batch, start):
    expected = objective(batch)
    torch.ones(2**20).exp().sum()  # leaves OpenMP threads behind, which a fork does not copy
    with multiprocessing.get_context(start).Pool(1) as pool:
        assert_array_equal(pool.apply_async(objective, [batch]).get(120), expected)


@needs_fork
def test_a_fork_during_training_by_torch_is_told_to_spawn(monkeypatch):
    (objective, batch), started, forked = IMAGES, threading.Event(), threading.Event()
    train = devices.train
    objective = cs.Objective(coder=Torch(**objective.coder.get_params()))
    monkeypatch.setattr(devices, "train", lambda *task: (started.set(), forked.wait(60), train(*task))[-1])
    with ThreadPoolExecutor(1) as threads:
        scoring = threads.submit(objective, batch)
        started.wait(60)
        with multiprocessing.get_context("fork").Pool(1) as pool:
            forked.set()
            with pytest.raises(RuntimeError, match="spawn"):
                pool.apply_async(objective, [batch]).get(60)
        assert len(scoring.result()) == 2


def global_state():
    return (
        random.getstate(),
        np.random.get_bit_generator().state["state"]["key"].tolist(),
        np.random.get_bit_generator().state["state"]["pos"],
        torch.get_rng_state().tolist(),
        (torch.get_num_threads(), torch.is_grad_enabled(), np.geterr()),
        dict(os.environ),
        (logging.root.level, list(logging.root.handlers)),
        threading.active_count(),
    )


@each_kind
def test_scoring_leaves_global_state_alone(objective, batch):
    before = global_state()
    objective.reseeded(3)(batch)
    assert global_state() == before
