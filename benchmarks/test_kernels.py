"""Timings to compare between commits, with pytest-benchmark: `make bench`."""

import numpy as np
import pytest
from common import evolved_strings

import compstruct as cs


@pytest.fixture(scope="module")
def strings() -> np.ndarray:
    return evolved_strings(1_000)


@pytest.mark.parametrize("objective", ["compositionality", "structure"])
def test_score_1000_evolved_strings(benchmark: object, strings: np.ndarray, objective: str) -> None:
    scores = benchmark(cs.score, strings, objective=objective, workers=1)
    assert scores[-100:].mean() > 2 * scores[:20].mean()


@pytest.mark.parametrize("length", [256, 4_096, 16_384])
def test_fit_motifs(benchmark: object, length: int) -> None:
    rng = np.random.default_rng(0)
    x = rng.integers(26, size=(length // 32, 4))[rng.integers(length // 32, size=length // 4)].ravel()
    np.testing.assert_array_equal(benchmark(cs.fit, x).expand(), x)
