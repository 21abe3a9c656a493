"""How long a run will take, judged from a sample before it starts."""

import time
from collections.abc import Callable
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

_Score: TypeAlias = Callable[[NDArray[np.int64]], object]

_SAMPLE_SHARE = 0.03  # of the run's images, in the largest sample
_LONG_ENOUGH = 0.5  # seconds; anything shorter is mostly noise
_DRIFT = (0.8, 2.0)  # evolved images tend to cost more than the first: fewer of their patches are flat
_UNITS = {"days": 86_400, "hours": 3_600, "minutes": 60, "seconds": 1}


def forecast(score: _Score, batch: NDArray[np.int64], images: int) -> str:
    """A line on the time that `images` will take, in batches like this one."""
    seconds = images / len(batch) * _batch_seconds(score, batch, most=int(images * _SAMPLE_SHARE))
    return f"{images:,} images to score: expect {time_span(*(seconds * drift for drift in _DRIFT))}"


def time_span(least: float, most: float) -> str:
    """Seconds as words, to two figures, in the largest unit of which there are two or more."""
    unit = next((unit for unit, seconds in _UNITS.items() if least >= 2 * seconds), "seconds")
    low, high = (max(1, round(float(f"{seconds / _UNITS[unit]:.2g}"))) for seconds in (least, most))
    return f"{low:,} to {max(high, low + 1):,} {unit}"


def _batch_seconds(score: _Score, batch: NDArray[np.int64], most: int) -> float:
    """Extend the line through the times of two samples.

    A call has a fixed cost, so the samples double until the images' own cost shows beside it: soon on a
    few cores, late on a GPU.
    """
    score(np.zeros_like(batch[:1]))  # loads the libraries, and is quick: a blank needs no training
    count, seconds = 1, _seconds(score, batch[:1])
    while True:
        count, half, seconds = 2 * count, seconds, _seconds(score, batch[: 2 * count])
        shows = count > 2 and seconds > max(_LONG_ENOUGH, 1.4 * half)
        if shows or 2 * count > min(len(batch), max(4, most)):
            # Images differ, so the slope is kept to what a fixed and a proportional cost could give.
            slope = float(np.clip(2 * (seconds - half), seconds / 4, seconds)) / count
            return seconds + slope * (len(batch) - count)


def _seconds(score: _Score, sample: NDArray[np.int64]) -> float:
    started = time.perf_counter()
    score(sample)
    return time.perf_counter() - started
