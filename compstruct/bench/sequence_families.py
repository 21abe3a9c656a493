"""Families of generated sequences whose structure is known. Most have 1,024 symbols."""

import re
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any, TypeAlias

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from .._util.checks import Codes

LENGTH = 1_024
LONGEST = 4_096

PAIR_WIDTHS = (64, 128, 256, 512, 1_024)
"""The rows of "placed pair" take these in turn, as the width of the level at which their repeat belongs."""

_SYMBOLS = 8
_TOPICS = ("execmodel", "objects", "exceptions", "comparisons", "assignment", "calls", "import")

_Array: TypeAlias = NDArray[Any]


@cache
def reference_prose() -> str:
    """English that comes with every Python: sections of its language reference, as one long line."""
    from pydoc_data.topics import topics  # large, and rarely needed

    words = (word for topic in _TOPICS for word in topics[topic].split())
    return " ".join(word for word in words if word.strip("*=-"))  # drops the underlines of headings


def stand_in_prose(seed: int) -> str:
    """The plain sentences of Python's language reference, in random order.

    In their own order they repeat their terms more closely than a novel does, which makes the predictions
    too easy to meet.
    """
    from pydoc_data.topics import topics

    paragraphs = (" ".join(own.split()) for text in topics.values() for own in text.split("\n\n"))
    sentences = {own for paragraph in paragraphs for own in re.split(r"(?<=\.) (?=[A-Z])", paragraph)}
    plain = sorted(own for own in sentences if re.fullmatch(r"[A-Z][A-Za-z ,;\u2019()-]+\.", own))
    return " ".join(plain[i] for i in np.random.default_rng(seed).permutation(len(plain)))


def sequences(family: str, count: int, seed: int, texts: Sequence[Codes]) -> Codes:
    """(count, length). The families that need prose take it from `texts`, each of LONGEST symbols or more."""
    rng = np.random.default_rng([seed, list(FAMILIES).index(family)])

    def excerpt(length: int) -> _Array:
        text = texts[int(rng.integers(len(texts)))]
        start = rng.integers(len(text) - length + 1)
        return text[start : start + length]

    return np.array([FAMILIES[family](rng, excerpt) for _ in range(count)], np.int32)


def uncut_families(count: int, seed: int, texts: Sequence[Codes]) -> dict[str, Codes]:
    """The families on which a score with no tree is tested. One that alters another keeps its rows' order."""
    prose, long, nested, motifs, loop, numbered, noise = (
        sequences(family, count, seed, texts)
        for family in ("prose", "long prose", "nested", "motifs", "loop", "numbered loop", "noise")
    )
    rng, half, quarter = np.random.default_rng([seed, len(FAMILIES)]), LENGTH // 2, LENGTH // 4
    return {
        "prose at 512": prose[:, :half],
        "loop at 512": loop[:, :half],
        "numbered loop at 512": numbered[:, :half],
        "motifs at 512": motifs[:, :half],
        "prose at 1,024": prose,
        "prose at 1,023": prose[:, :-1],
        "its half twice": np.tile(prose[:, :half], 2),
        "noise at 1,024": noise,
        "noise twice": np.tile(rng.integers(26, size=(count, half), dtype=np.int32), 2),
        "nested at 256": nested[:, :quarter],
        "motifs at 256": motifs[:, :quarter],
        "prose at 4,096": long,
        "its shuffled words": np.array([_shuffled_words(rng, x) for x in long]),
        "placed pair": np.array([_placed_pair(rng, width) for width in np.resize(PAIR_WIDTHS, count)]),
        "piece": np.array([_among_blanks(x[:quarter], quarter) for x in nested]),
        "moved piece": np.array([_among_blanks(x[:quarter], rng.integers(3 * quarter)) for x in nested]),
    }


_Excerpt: TypeAlias = Callable[[int], _Array]


def _prose(rng: Generator, excerpt: _Excerpt) -> _Array:
    return excerpt(LENGTH)


def _long_prose(rng: Generator, excerpt: _Excerpt) -> _Array:
    return excerpt(LONGEST)


def _noise(rng: Generator, excerpt: _Excerpt) -> _Array:
    return rng.integers(_SYMBOLS, size=LENGTH)


def _periodic(rng: Generator, excerpt: _Excerpt) -> _Array:
    """A period of 5 to 40 random letters."""
    return np.resize(rng.integers(26, size=rng.integers(5, 41)), LENGTH)


def _loop(rng: Generator, excerpt: _Excerpt) -> _Array:
    """From 15 to 40 characters of prose, repeated, as a language model's output may be."""
    return np.resize(excerpt(int(rng.integers(15, 41))), LENGTH)


def _numbered_loop(rng: Generator, excerpt: _Excerpt) -> _Array:
    """A numbered list whose lines all say the same 20 to 49 characters of prose."""
    line = "".join(map(chr, excerpt(int(rng.integers(20, 50))).tolist()))
    text = "".join(f"{number}. {line}\n" for number in range(1, LENGTH // len(line) + 1))
    return np.array([*map(ord, text[:LENGTH])])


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


def _placed_pair(rng: Generator, width: int) -> Codes:
    """Random letters, with the same 16 at both ends of a stretch that fills 60% to 90% of `width`."""
    x, span = rng.integers(26, size=LENGTH, dtype=np.int32), int(width * rng.uniform(0.6, 0.9))
    stretch = x[rng.integers(LENGTH - span) :][:span]
    stretch[-16:] = stretch[:16]
    return x


def _among_blanks(piece: Codes, start: int | np.integer[Any]) -> Codes:
    """The piece, among symbols that each occur once."""
    x = np.arange(_SYMBOLS, _SYMBOLS + LENGTH, dtype=np.int32)
    x[start : start + len(piece)] = piece
    return x


def _shuffled_words(rng: Generator, text: Codes) -> Codes:
    words = np.cumsum(text == ord(" "))
    return text[np.argsort(rng.permutation(words[-1] + 1)[words], kind="stable")]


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
    "long prose": _long_prose,
    "numbered loop": _numbered_loop,
}
