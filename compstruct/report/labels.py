"""Users' symbols, names and scores as short, visible text on one line."""

import math
import re
from collections.abc import Hashable, Iterable

import numpy as np

from ..api.objects import Object
from ..coders.grammar import Grammar

_VISIBLE = {" ": "␣", "\n": "↵", "\t": "⇥"}
_LONE_SPACE = re.compile(r"(?<=[^␣↵⇥])␣(?=[^␣↵⇥])")  # between words, a plain one is clear enough


def printable(text: str) -> str:
    """With escapes for control characters, marks of direction and bytes that did not decode."""
    return text if text.isprintable() else "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)


def name_label(name: object, most: int = 36) -> str:
    """A long name loses its middle, since paths differ at their ends."""
    text, head = printable(str(name)), most // 4
    return text if len(text) <= most else f"{text[:head]}…{text[head + 1 - most :]}"


def symbol_labels(x: Object, most: int = 16) -> list[str]:
    """One for each symbol."""
    return [name_label(_visible(word), most) for word in symbol_words(x)]


def is_spaced(grammar: Grammar) -> bool:
    """Whether its symbols need spaces between them, lest 1 2 be read as 12."""
    return grammar._alphabet is None or not (
        isinstance(symbols := grammar._alphabet.symbols, str | bytes)
        or all(len(word) == 1 for word in symbol_words(symbols))
    )


def excerpt_label(x: Object, most: int, *, spaced: bool) -> str:
    """The start of a sequence."""
    words, gap = symbol_words(x[: most + 1]), " " * spaced
    text = printable(gap.join(map(_visible, words)))
    if not gap:
        text = _LONE_SPACE.sub(" ", text)
    return text if len(text) <= most else f"{text[: most - 1]}…"


def rounded(score: float, sd: float | None = None) -> str:
    """To three digits or to the unit, as objectives differ by powers of ten."""
    decimals = max(0, 2 - math.floor(math.log10(abs(score)))) if score else 0
    style = f",.{decimals}f" if decimals <= 6 and abs(score) < 1e15 else ".3g"
    return f"{score:{style}}" + ("" if sd is None else f" ± {sd:{style}}")


def symbol_words(x: Object) -> list[str]:
    if isinstance(x, bytes):
        return [chr(byte) if byte < 0x80 else f"\\x{byte:02x}" for byte in x]
    symbols: Iterable[Hashable] = x.tolist() if isinstance(x, np.ndarray) else x
    return list(map(str, symbols))


def _visible(word: str) -> str:
    return "".join(_VISIBLE.get(c, c) for c in word) or "''"
