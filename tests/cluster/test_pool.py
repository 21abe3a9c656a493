import multiprocessing
import os
import sys
import threading
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from functools import partial

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import compstruct as cs
from compstruct.cluster import Pool, Spreader
from compstruct.cluster.pool import run_task
from tests.coders.grammar import texts
from tests.runs.helpers import small_search


@pytest.fixture
def processes():
    with ProcessPoolExecutor(2, mp_context=multiprocessing.get_context("spawn")) as executor:
        yield executor


def test_scores_equal_the_local_ones(processes):
    mixed = [*texts.samples(texts.STRUCTURED, [8, 128, 5000]), "some text, some text", b"some bytes"]
    for batch in [mixed, np.array(mixed[1:21:3]), -np.array(mixed[1:21:3]), [], np.empty((0, 16), int)]:
        assert_array_equal(cs.score(batch, p=0.5, executor=processes), cs.score(batch, p=0.5))


def test_a_function_gets_the_kind_of_batch_that_it_would_get_here():
    def check(batch):
        return [type(batch) is list and type(x) is str for x in batch]

    search = cs.StringSearch(length=16, alphabet="ACGT", population=9, offspring=4)
    with ThreadPoolExecutor(3) as threads:
        assert cs.evolve(search, check, generations=2, executor=threads).history["mean_score"].all()
        run = cs.evolve(
            small_search(), lambda b: [b.dtype == np.int64] * len(b), generations=0, executor=threads
        )
    assert run.best_score == 1


def test_cheap_work_goes_out_in_one_chunk_and_costly_work_to_every_slot():
    clock, chunks, counts = threading.local(), [], []

    def score(seconds, chunk):
        clock.now = getattr(clock, "now", 0) + seconds
        chunks.append(chunk)
        return np.zeros(len(chunk))

    with ThreadPoolExecutor(4) as threads:
        spreader = Spreader(Pool(threads), clock=lambda: getattr(clock, "now", 0))
        for seconds in (1e-4, 1e-4, 1, 1):
            chunks.clear()
            spreader(partial(score, seconds), np.zeros((100, 8), int))
            counts.append(len(chunks))
    assert counts == [4, 1, 1, 4]


def crash(batch):
    os._exit(1)


def test_bad_uses_are_clear(processes, tmp_path):
    with pytest.raises(TypeError, match="executor must be"):
        cs.score(["abcdefgh"], executor=4)
    with pytest.raises(TypeError, match="item 1"):
        cs.score(["abcdefgh", None], executor=processes)
    with pytest.raises(ValueError, match="exclude each other"):
        cs.evolve(small_search(), cs.Objective(workers=2), generations=1, executor=processes)
    with pytest.raises(TypeError, match="top level of a module"):
        cs.evolve(small_search(), lambda batch: batch[:, 0], generations=1, out=tmp_path, executor=processes)
    assert not list(tmp_path.iterdir())
    with pytest.raises(ConnectionError, match="lost a worker"):
        cs.evolve(small_search(), crash, generations=1, executor=processes)
    with pytest.raises(ConnectionError, match="use one on all"):
        run_task("0.0.0", len, "")


def test_a_function_from_a_notebook_is_said_to_need_a_module(processes, monkeypatch):
    def from_a_cell(batch):
        return batch[:, 0]

    from_a_cell.__module__, from_a_cell.__qualname__ = "__main__", "from_a_cell"
    monkeypatch.setattr(sys.modules["__main__"], "from_a_cell", from_a_cell, raising=False)
    with pytest.raises(TypeError, match=r"from_a_cell.*must be importable"):
        cs.evolve(small_search(), from_a_cell, generations=1, executor=processes)
    assert len(cs.score(["abcdabcd"], executor=processes)) == 1  # the pool has survived
