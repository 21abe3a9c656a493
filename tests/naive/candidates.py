"""The patterns that could become the next rule (D.1)."""

from collections import defaultdict
from typing import NamedTuple


class Candidate(NamedTuple):
    pattern: tuple
    starts: list  # of the disjoint occurrences that the rule would replace
    position: int  # breaks ties
    frequency: int  # occurrences, overlapping ones too


def disjoint(starts, length):
    """The occurrences that a greedy choice from the left keeps."""
    kept = []
    for start in starts:
        if not kept or start >= kept[-1] + length:
            kept.append(start)
    return kept


def pair_occurrences(text):
    """Where each adjacent pair starts, in order of first occurrence."""
    starts = defaultdict(list)
    for i in range(len(text) - 1):
        starts[text[i : i + 2]].append(i)
    return starts.values()


def all_agree(text, places):
    return all(0 <= i < len(text) for i in places) and len({text[i] for i in places}) == 1


def pair_candidates(text):
    """Each repeated pair, widened while all of its occurrences agree."""
    candidates = []
    for starts in pair_occurrences(text):
        if len(disjoint(starts, 2)) < 2:
            continue
        position, length = starts[0], 2
        while all_agree(text, [i - 1 for i in starts]):
            starts, length = [i - 1 for i in starts], length + 1
        while all_agree(text, [i + length for i in starts]):
            length += 1
        pattern = text[starts[0] : starts[0] + length]
        if len(pattern) > 2 and pattern[0] == pattern[-1]:
            pattern = pattern[:-1]
        candidates.append(Candidate(pattern, disjoint(starts, len(pattern)), position, len(starts)))
    return candidates


def right_maximal_repeats(text):
    """(length, starts) of every repeat whose occurrences do not all go on alike: the LCP intervals."""
    repeats = []
    pending = [(2, starts) for starts in pair_occurrences(text)]
    while pending:
        length, starts = pending.pop()
        if len(starts) < 2:
            continue
        by_next = defaultdict(list)
        for i in starts:
            by_next[text[i + length : i + length + 1]].append(i)
        if len(by_next) > 1:
            repeats.append((length, starts))
        pending += [(length + 1, group) for group in by_next.values()]
    return repeats


def repeat_candidates(text, settings):
    """The best-ranked repeats, each cut to the longest pattern allowed."""

    def rank(repeat):
        length, starts = repeat
        return -length * (len(starts) - 1), -length, starts[0]

    candidates = []
    for length, starts in sorted(right_maximal_repeats(text), key=rank)[: settings.repeat_candidates]:
        pattern = text[starts[0] : starts[0] + length]
        if length > settings.repeat_length:
            pattern = pattern[: settings.repeat_length]
            starts = [i for i in range(len(text)) if text[i : i + len(pattern)] == pattern]
        candidates.append(Candidate(pattern, disjoint(starts, len(pattern)), starts[0], len(starts)))
    return candidates
