"""What the page's script knows of an input, compressed to a budget.

The script unpacks two gzip streams: a source's cells as little-endian codes, and JSON for all the rest.
So the user's text never stands in the script's source, and a book takes a third of its size.
"""

import gzip
import json
from base64 import b64encode
from typing import NamedTuple

import numpy as np

from ..core.objects import Alphabet, encode
from ..report.figures.style import printable, symbol_words
from .listing import Entry
from .maps import Facts
from .source import Source

# For all the inputs of a page together, so that a page stays under about 8 MB.
_TEXT_BYTES = 2_300_000
_COPIES = 1_000_000

_LABEL = 80  # cells that name a pattern whose first copy the page does not hold
_KEPT = "\n\t\N{NO-BREAK SPACE}\N{IDEOGRAPHIC SPACE}\N{ZERO WIDTH JOINER}\N{ZERO WIDTH NON-JOINER}"


class Packed(NamedTuple):
    facts: str
    cells: str = ""
    kept: float = 1
    """The share of the cells that fitted, from the start."""


def pack(source: Source, entries: list[Entry], facts: Facts, *, share: float) -> Packed:
    """`facts` are those of the map, and `share` is this sequence's part of the budget."""
    codes, room = encode(source.cells), max(share * _TEXT_BYTES, 20_000)
    kept = len(codes)
    while True:
        alphabet = list(map(_escaped, symbol_words(Alphabet.of(source.cells, codes[:kept]).symbols)))
        width = np.min_scalar_type(len(alphabet) - 1).itemsize
        cells = _zipped(codes[:kept].astype(f"<u{width}").tobytes())
        size = (len(cells) + len(_zipped_json(alphabet))) * 3 / 4
        if size <= room or kept == 1:
            break
        kept = max(int(0.95 * kept * room / size), 1)
    gap = "" if isinstance(source.cells, str | bytes) else _gap(alphabet)
    patterns = _patterns(entries, share)
    for pattern, entry in zip(patterns, entries, strict=True):
        start, stop = entry.copies[0].tolist()
        if (stop := min(stop, start + _LABEL)) > kept and "text" not in pattern:
            pattern["text"] = gap.join(map(_escaped, symbol_words(source.cells[start:stop])))
    facts = facts | {
        "length": len(codes),
        "unit": source.unit,
        "hasLines": source.has_lines,
        "items": [[item and printable(str(item)), start] for item, start in source.starts.items()],
        "alphabet": alphabet,
        "width": width,
        "gap": gap,
        "patterns": patterns,
    }
    return Packed(_zipped_json(facts), cells, kept / len(codes))


def pack_image(shape: tuple[int, ...], entries: list[Entry], facts: Facts, *, share: float) -> Packed:
    return Packed(
        _zipped_json(facts | {"shape": shape, "unit": "pixel", "patterns": _patterns(entries, share)})
    )


def _patterns(entries: list[Entry], share: float) -> list[Facts]:
    """Each coordinate of the copies is a list of differences, which compress.

    If the copies are too many, only the commonest patterns lose any, and they lose their last.
    """
    cap = most = max(int(share * _COPIES), 10_000)
    for done, count in enumerate(sorted(len(entry.copies) for entry in entries)):
        cap = most // (len(entries) - done)
        if count > cap:
            break
        most -= count
    patterns = []
    for entry in entries:
        starts, stops = np.split(entry.copies[: max(cap, 2)].T, 2)
        saved = None if entry.saved is None else round(entry.saved, 1)
        numbers = {"length": entry.length, "scale": entry.scale, "saved": saved, "count": len(entry.copies)}
        copies = {"starts": np.diff(starts, prepend=0).tolist(), "sizes": (stops - starts).tolist()}
        patterns.append(numbers | copies | entry.more)
        if "code" in entry.more:
            patterns[-1]["code"] = _escaped(entry.more["code"])
    return patterns


def _escaped(word: str) -> str:
    """Control characters and marks of direction become escapes, so that they cannot reorder the page."""
    return word if word.isprintable() else "".join(c if c in _KEPT else printable(c) for c in word)


def _gap(words: list[str]) -> str:
    """The least between two symbols that shows where each ends."""
    if all(len(word) == 1 for word in words):
        return ""
    return " " if all(word.split() == [word] for word in words) else " | "


def _zipped(content: bytes) -> str:
    return b64encode(gzip.compress(content, 6, mtime=0)).decode()


def _zipped_json(value: object) -> str:
    return _zipped(json.dumps(value, separators=(",", ":")).encode())
