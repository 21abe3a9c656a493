"""The page's list of patterns, and which of them each join pays for."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from heapq import nlargest
from itertools import groupby, islice
from operator import attrgetter
from typing import Any, NamedTuple

import numpy as np

from .._util.checks import Indices
from ..core.capabilities import capabilities
from ..core.patterns import Pattern
from ..core.profile import Profile
from ..core.rules import JoinedRule, RuleName
from ..core.scales import lists_rules
from ..report.figures.style import excerpt_label, is_spaced
from .source import Source

_OF_MOTIFS = ("orientations", "mismatches", "symmetries", "axes")
_PARTS = 60  # of one body
_PART = 40  # characters of a run of symbols in a body


@dataclass(eq=False, kw_only=True)
class Entry:
    """A row of the list."""

    copies: Indices
    """(start, stop) in the source's cells, or (top, left, bottom, right) in an image."""
    length: int
    scale: int | None = None
    saved: float | None = None
    """Both are None for a rule that only some joins have. Its copies are those within these joins."""
    more: dict[str, Any] = field(default_factory=dict)
    """Whatever else the script can show: its `body`, its `code` or `text`, or how its copies are turned."""


class Listing(NamedTuple):
    entries: list[Entry]
    paid: dict[int, list[int]]
    """For each join that was explained, the entries that it pays for."""
    left_out: int = 0


def listing(
    profile: Profile, explained: Mapping[int, Sequence[JoinedRule]], source: Source | None, most: int
) -> Listing:
    """The profile's patterns, up to `most`, and then the rules of `explained` joins that are none of them."""
    can = capabilities(profile.coder)
    has_patterns = can.only_fits or (can.explains and (can.lists_motifs or lists_rules(can.model_type)))
    found = profile.patterns[:] if has_patterns else []
    patterns = _leading(found, most)
    rows = {pattern.index: row for row, pattern in enumerate(patterns)}
    entries = [_entry(pattern, rows, source) for pattern in patterns]
    if can.only_fits:
        paid = {join: [rows[r.index] for r in own if r.index in rows] for join, own in explained.items()}
    else:
        paid = _matched(explained, entries, source)
    return Listing(entries, paid, len(found) - len(patterns))


def _leading(patterns: list[Pattern], most: int) -> list[Pattern]:
    """A quarter each are the longest and the widest, so that every order of the list starts right."""
    kept = {own for key in ("length", "scale") for own in nlargest(most // 4, patterns, attrgetter(key))}
    kept.update(islice((own for own in patterns if own not in kept), most - len(kept)))
    return [own for own in patterns if own in kept]


def _entry(pattern: Pattern, rows: Mapping[int, int], source: Source | None) -> Entry:
    copies, saved = pattern.places, pattern.saved_bits
    named = (rows.get(part.index) for part in pattern.body if isinstance(part, RuleName))
    more: dict[str, Any] = {"body": [row for row in dict.fromkeys(named) if row is not None]}
    if source is None:
        more |= {name: np.asarray(getattr(pattern, name)).tolist() for name in _OF_MOTIFS}
    elif pattern.lines is None:
        copies = source.of_symbols(copies, pattern.items)
        parts = list(islice(_parts(pattern.body, rows, isinstance(source.cells, bytes)), _PARTS + 1))
        more["body"] = parts[:_PARTS] + ["…"] * (len(parts) > _PARTS)
        if source.unit == "node":  # a run of nodes is only a part of the lines that it lies on
            more["text"] = excerpt_label(pattern.text, 2 * _PART, spaced=True)
    else:
        copies, saved = source.of_lines(pattern.lines, pattern.items), saved / len(copies)
        more["code"] = pattern.text
    return Entry(copies=copies, length=pattern.length, scale=pattern.scale, saved=saved, more=more)


def _parts(body: Iterable[Any], rows: Mapping[int, int], are_bytes: bool) -> Iterator[int | str]:
    """A body as the rows of shorter patterns, and the runs of symbols between them."""
    for are_rules, group in groupby(body, lambda part: isinstance(part, RuleName)):
        if are_rules:
            yield from (rows.get(rule.index, "…") for rule in group)
        else:
            run = (bytes if are_bytes else list)(islice(group, _PART + 1))
            yield excerpt_label(run, _PART, spaced=is_spaced(run))


def _matched(
    explained: Mapping[int, Sequence[JoinedRule]], entries: list[Entry], source: Source | None
) -> dict[int, list[int]]:
    """A join's rule is the pattern that shares a copy with it. Any other is added to the entries."""
    rows = {tuple(copy): row for row, entry in enumerate(entries) for copy in entry.copies.tolist()}
    known, added, paid = np.array(list(rows)), dict[str, int](), dict[int, list[int]]()
    for join, rules in explained.items():
        paid[join] = []
        for rule in [rule for rule in rules if rule.bits > 0] or rules:  # free ones count only if all are
            copies = rule.spans[:, [0, 2, 1, 3]] if source is None else source.of_symbols(rule.spans)
            row = next((rows[copy] for copy in map(tuple, copies.tolist()) if copy in rows), None)
            if row is None and source is None and rows and (motif := _largest_within(known, copies[0])):
                row = rows[motif]
            if row is None:
                text, length = rule.text, int(np.diff(rule.spans[0])[::2].prod())
                content = repr(text.tolist() if isinstance(text, np.ndarray) else text)
                if (row := added.setdefault(content, len(entries))) == len(entries):
                    entries.append(Entry(copies=copies, length=length))
                else:
                    entries[row].copies = np.unique(np.concatenate([entries[row].copies, copies]), axis=0)
            paid[join].append(row)
    return paid


def _largest_within(boxes: Indices, outer: Indices) -> tuple[int, ...]:
    """A rule of a grid may have a flat margin, which its motif lacks. It is empty if no box lies within."""
    within = boxes[((boxes[:, :2] >= outer[:2]) & (boxes[:, 2:] <= outer[2:])).all(axis=1)].tolist()
    return tuple(max(within, key=lambda box: (box[2] - box[0]) * (box[3] - box[1]), default=()))
