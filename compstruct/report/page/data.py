"""What the page's script knows of a sequence, compressed to a budget.

The script unpacks two gzip streams: the symbols as little-endian codes, and JSON for all the rest. So
the user's text never stands in the script's source, and a book takes a third of its size.
"""

import gzip
import json
from base64 import b64encode
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from ..._util.checks import Indices
from ...analysis.windows import Windows
from ...core.objects import Alphabet, Object, encode
from ...core.profile import Profile
from ..figures.style import symbol_words

# For all the sequences of a page together, so that one book with its figures stays under 5 MB.
_TEXT_BYTES = 2_100_000
_JOINS = 2**17
_PLACES = 250_000  # and as many more as the text leaves room for
_PLACE_BYTES = 2
_WINDOWS = 2**15

_EXCERPT = 2000
_CONTROLS = {code: 0x2400 + code for code in range(32) if chr(code) not in "\n\t"} | {0x7F: 0x2421}


class Rule(NamedTuple):
    title: str
    length: int
    uses: int
    places: Indices


class Packed(NamedTuple):
    symbols: str
    facts: str
    excerpt: str
    """For a reader without scripts."""
    kept: int
    """The symbols that fitted, from the start."""


def pack(
    x: Object,
    *,
    unit: str,
    profile: Profile | None,
    windows: Windows | None,
    rules: Mapping[str, Rule],
    share: float,
) -> Packed:
    """`share` is this sequence's part of the page's budget."""
    codes, kept = encode(x), len(x)
    while True:
        alphabet = [word.translate(_CONTROLS) for word in symbol_words(Alphabet.of(x, codes[:kept]).symbols)]
        width = np.min_scalar_type(len(alphabet) - 1).itemsize
        symbols = _zipped(codes[:kept].astype(f"<u{width}").tobytes())
        size, room = (len(symbols) + len(_zipped_json(alphabet))) * 3 / 4, max(share * _TEXT_BYTES, 20_000)
        if size <= room or kept == 1:
            break
        kept = max(int(0.95 * kept * room / size), 1)
    gap = "" if isinstance(x, str | bytes) else _gap(alphabet, unit)
    facts = {
        "length": len(x),
        "alphabet": alphabet,
        "width": width,
        "gap": gap,
        "joins": profile and _joins(profile, max(int(share * _JOINS), 1024)),
        "windows": None if windows is None else _windows(windows),
        "rules": _rules(rules, max(int(share * _PLACES + (room - size) / _PLACE_BYTES), 10_000)),
    }
    excerpt = gap.join(alphabet[code] for code in codes[: min(kept, _EXCERPT)].tolist())[:_EXCERPT]
    return Packed(symbols, _zipped_json(facts), excerpt, kept)


def _gap(words: list[str], unit: str) -> str:
    """The least between two symbols that shows where each ends."""
    if unit == "line":
        return "\n"
    if all(len(word) == 1 for word in words):
        return ""
    return " " if all(word.split() == [word] for word in words) else " | "


def _joins(profile: Profile, most: int) -> dict[str, Any]:
    """The coarsest levels, with up to `most` joins. Starts are differences, which compress."""
    tree = profile.tree
    counts = tree.level_joins[np.cumsum(tree.level_joins[::-1])[::-1] <= most]
    first = len(profile.bits) - int(counts.sum())
    wholes = tree.layout.joins[first:]
    parts = tree.layout.parts[tree.layout.first_part[wholes[0]] :]
    return {
        "first": first,
        "levels": len(tree.level_joins),
        "counts": counts.tolist(),
        "starts": np.diff(tree.join_spans[first:, 0, 0], prepend=0).tolist(),
        "parts": np.diff(tree.layout.first_part)[wholes].tolist(),
        "sizes": np.diff(tree.layout.spans[parts, 0])[:, 0].tolist(),
        "bits": profile.bits[first:].round(1).tolist(),
    }


def _windows(windows: Windows) -> dict[str, Any]:
    kept = np.s_[:: 1 + (len(windows) - 1) // _WINDOWS]
    return {
        "width": windows.tree.shape[0],
        "end": int(windows.stops[-1]),
        "starts": np.diff(windows.starts[kept], prepend=0).tolist(),
        "scores": windows.score[kept].round(4).tolist(),
    }


def _rules(rules: Mapping[str, Rule], most: int) -> dict[str, Any]:
    """With `most` places in all: only the commonest rules lose any, and they lose their last."""
    cap = most
    for done, uses in enumerate(sorted(len(rule.places) for rule in rules.values())):
        cap = most // (len(rules) - done)
        if uses > cap:
            break
        most -= uses
    return {
        name: {
            "title": rule.title,
            "length": rule.length,
            "uses": rule.uses,
            "starts": np.diff(rule.places[: max(cap, 1)], prepend=0).tolist(),
        }
        for name, rule in rules.items()
    }


def _zipped(content: bytes) -> str:
    return b64encode(gzip.compress(content, 6, mtime=0)).decode()


def _zipped_json(value: object) -> str:
    return _zipped(json.dumps(value, separators=(",", ":")).encode())
