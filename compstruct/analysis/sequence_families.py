"""Families of generated sequences whose structure is known. Each sequence has 1,024 symbols."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any, TypeAlias

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from .._util.checks import Codes

LENGTH = 1_024

_SYMBOLS = 8
_TOPICS = ("execmodel", "objects", "exceptions", "comparisons", "assignment", "calls", "import")

_Array: TypeAlias = NDArray[Any]


@cache
def reference_prose() -> str:
    """English that comes with every Python: sections of its language reference, as one long line."""
    from pydoc_data.topics import topics  # large, and rarely needed

    words = (word for topic in _TOPICS for word in topics[topic].split())
    return " ".join(word for word in words if word.strip("*=-"))  # drops the underlines of headings


def sequences(family: str, count: int, seed: int, texts: Sequence[Codes]) -> Codes:
    """(count, LENGTH). The families that need prose take it from `texts`, each of LENGTH symbols or more."""
    rng = np.random.default_rng([seed, list(FAMILIES).index(family)])

    def excerpt(length: int) -> _Array:
        text = texts[int(rng.integers(len(texts)))]
        start = rng.integers(len(text) - length + 1)
        return text[start : start + length]

    return np.array([FAMILIES[family](rng, excerpt) for _ in range(count)], np.int32)


_Excerpt: TypeAlias = Callable[[int], _Array]


def _prose(rng: Generator, excerpt: _Excerpt) -> _Array:
    return excerpt(LENGTH)


def _noise(rng: Generator, excerpt: _Excerpt) -> _Array:
    return rng.integers(_SYMBOLS, size=LENGTH)


def _periodic(rng: Generator, excerpt: _Excerpt) -> _Array:
    """A period of 5 to 40 random letters."""
    return np.resize(rng.integers(26, size=rng.integers(5, 41)), LENGTH)


def _loop(rng: Generator, excerpt: _Excerpt) -> _Array:
    """From 15 to 40 characters of prose, repeated, as a language model's output may be."""
    return np.resize(excerpt(int(rng.integers(15, 41))), LENGTH)


def _motifs(rng: Generator, excerpt: _Excerpt) -> _Array:
    """Structure at one scale: four words of 5 to 8 symbols, in random order."""
    return _in_random_order(rng, [rng.integers(_SYMBOLS, size=size) for size in rng.integers(5, 9, 4)])


def _nested(rng: Generator, excerpt: _Excerpt) -> _Array:
    """Structure at many scales: six words, then six phrases of three words, then six of three phrases…"""
    units = [rng.integers(_SYMBOLS, size=size) for size in rng.integers(3, 6, 6)]
    while 3 * sum(map(len, units)) < LENGTH:
        units = [np.concatenate([units[i] for i in trio]) for trio in rng.integers(6, size=(6, 3))]
    return _in_random_order(rng, units)


def _disjoint(rng: Generator, excerpt: _Excerpt) -> _Array:
    """Two halves of prose that share no symbol."""
    left = excerpt(LENGTH // 2)
    return np.concatenate([left, excerpt(LENGTH // 2) + left.max() + 1])


def _pair(rng: Generator, excerpt: _Excerpt) -> _Array:
    """Noise, with the same 48 symbols somewhere in each half."""
    halves, block = _noise(rng, excerpt).reshape(2, -1), rng.integers(_SYMBOLS, size=48)
    for half in halves:
        half[rng.integers(len(half) - len(block)) :][: len(block)] = block
    return halves.ravel()


def _in_random_order(rng: Generator, units: Sequence[_Array]) -> _Array:
    enough = LENGTH // min(map(len, units)) + 1
    return np.concatenate([units[i] for i in rng.integers(len(units), size=enough)])[:LENGTH]


FAMILIES: dict[str, Callable[[Generator, _Excerpt], _Array]] = {
    "prose": _prose,
    "noise": _noise,
    "periodic": _periodic,
    "loop": _loop,
    "motifs": _motifs,
    "nested": _nested,
    "disjoint": _disjoint,
    "pair": _pair,
}
