"""What the page's script knows of an input, compressed to a budget.

The script unpacks two gzip streams: a sequence's symbols as little-endian codes, and JSON for all the rest.
So the user's text never stands in the script's source, and a book takes a third of its size.
"""

import gzip
import json
from base64 import b64encode
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from .._util.checks import Indices
from ..analysis.windows import Windows
from ..core.objects import Alphabet, Object, encode
from ..core.profile import Profile
from ..io.places import symbol_spans
from ..io.records import Record
from ..io.tokens import interned
from ..report.figures.profile import OUTLINED
from ..report.figures.style import excerpt_label, is_spaced, printable, symbol_words

# For all the sequences of a page together, so that one book with its figures stays under 5 MB.
_TEXT_BYTES = 2_300_000  # for the named joins, their rules, and the input itself
_JOINS = 2**17
_PLACES = 200_000  # and as many more as the text leaves room for
_PLACE_BYTES = 2
_WINDOWS = 2**15

_EXCERPT = 2000
_LABEL = 60  # characters of a rule's text
_KEPT = "\n\t\N{NO-BREAK SPACE}\N{IDEOGRAPHIC SPACE}\N{ZERO WIDTH JOINER}\N{ZERO WIDTH NON-JOINER}"


@dataclass(frozen=True, eq=False)
class Text:
    """A sequence as the page writes it out. Words and tokens keep the white space of their source."""

    x: Object
    unit: str
    """What one symbol is called."""
    record: Record | None = None

    @property
    def placeholders(self) -> str:
        return self.record.placeholders if self.record else ""

    @cached_property
    def spans(self) -> Indices | None:
        """Where each symbol stands in the source, if there is one and it is not the sequence itself."""
        return None if self.record is None else symbol_spans(self.record)

    def pieces(self) -> Object:
        """The symbols, or with a source the space before each symbol and then that symbol, in turn."""
        if self.spans is None:
            return self.x
        source, edges = self._source, np.append(0, self.spans)
        batches = (edges[start : start + 2**16 + 1].tolist() for start in range(0, len(edges), 2**16))
        return [*interned([source[start:stop] for start, stop in pairwise(own)] for own in batches)]

    def label(self, start: int, length: int) -> str:
        """The start of some symbols in one line, with white space made visible."""
        if self.spans is None:
            return excerpt_label(
                self.x[start : start + min(length, _LABEL + 1)], _LABEL, spaced=self._is_spaced
            )
        first, last = self.spans[start, 0], self.spans[start + length - 1, 1]
        lines = self._source[first : min(last, first + 20 * _LABEL)].split("\n")
        return excerpt_label("\n".join(map(str.strip, lines)), _LABEL, spaced=False)

    @property
    def _source(self) -> str:
        return (self.record and self.record.text) or ""

    @cached_property
    def _is_spaced(self) -> bool:
        return is_spaced(self.x)


class Rule(NamedTuple):
    """A rule that the page can light up."""

    title: str
    kind: str
    bits: float
    length: int
    uses: int
    places: Indices


class Packed(NamedTuple):
    facts: str
    symbols: str = ""
    excerpt: str = ""
    """The start of the text, for a browser without scripts."""
    kept: int = 0
    """The symbols that fitted, from the start."""


def pack(
    text: Text,
    *,
    profile: Profile | None,
    windows: Windows | None,
    named: list[dict[str, Any]],
    rules: Mapping[str, Rule],
    share: float,
) -> Packed:
    """`named` holds the joins whose rules are known, and `share` is this sequence's part of the budget."""
    pieces, stride = text.pieces(), 1 if text.spans is None else 2
    codes, kept = encode(pieces), len(text.x)
    room = max(share * _TEXT_BYTES - len(_zipped_json([named, _rules(rules, 0)])) * 3 / 4, 20_000)
    while True:
        own = codes[: stride * kept]
        alphabet = list(map(_escaped, symbol_words(Alphabet.of(pieces, own).symbols)))
        width = np.min_scalar_type(len(alphabet) - 1).itemsize
        symbols = _zipped(own.astype(f"<u{width}").tobytes())
        size = (len(symbols) + len(_zipped_json(alphabet))) * 3 / 4
        if size <= room or kept == 1:
            break
        kept = max(int(0.95 * kept * room / size), 1)
    gap = "" if stride == 2 or isinstance(pieces, str | bytes) else _gap(alphabet)
    facts = {
        "length": len(text.x),
        "unit": text.unit,
        "hasLines": bool(text.record and text.record.format == "text"),
        "alphabet": alphabet,
        "width": width,
        "stride": stride,
        "gap": gap,
        "joins": profile and _joins(profile, max(int(share * _JOINS), 1024)),
        "named": named,
        "windows": None if windows is None else _windows(windows),
        "rules": _rules(rules, max(int(share * _PLACES + (room - size) / _PLACE_BYTES), 10_000)),
    }
    excerpt = gap.join(alphabet[code] for code in own[:_EXCERPT].tolist())[:_EXCERPT]
    return Packed(_zipped_json(facts), symbols, excerpt, kept)


def pack_image(profile: Profile, named: list[dict[str, Any]], rules: Mapping[str, Any]) -> Packed:
    facts = {
        "shape": profile.tree.shape,
        "spans": profile.tree.join_spans.reshape(-1, 4).tolist(),
        "bits": profile.bits.round(1).tolist(),
        "named": named,
        "rules": rules,
    }
    return Packed(_zipped_json(facts))


def _escaped(word: str) -> str:
    """Control characters and marks of direction become escapes, so that they cannot reorder the page."""
    return word if word.isprintable() else "".join(c if c in _KEPT else printable(c) for c in word)


def _gap(words: list[str]) -> str:
    """The least between two symbols that shows where each ends."""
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
        "isCut": tree.is_cut,
        "first": first,
        "levels": len(tree.level_joins),
        "outlined": OUTLINED,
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
    """The rules, cut to `most` places in all. Only the commonest lose any, and they lose their last."""
    cap = most
    for done, uses in enumerate(sorted(len(rule.places) for rule in rules.values())):
        cap = most // (len(rules) - done)
        if uses > cap:
            break
        most -= uses
    return {
        name: {
            "title": rule.title,
            "kind": rule.kind,
            "bits": round(rule.bits, 1),
            "length": rule.length,
            "uses": rule.uses,
            "starts": np.diff(rule.places[: max(cap, 2)], prepend=0).tolist(),
        }
        for name, rule in rules.items()
    }


def _zipped(content: bytes) -> str:
    return b64encode(gzip.compress(content, 6, mtime=0)).decode()


def _zipped_json(value: object) -> str:
    return _zipped(json.dumps(value, separators=(",", ":")).encode())
