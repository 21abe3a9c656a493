"""The growth coder's model of a history: one grammar, which each new item is joined with."""

import math
from collections.abc import Callable, Mapping, Sequence

import numpy as np

from ..._util.checks import Codes, Floats, Indices, packed
from ..._util.parallel import allowed_workers, chunks, parallel_map, run_chunks, weighed_chunks
from ..._util.progress import task
from ..common.sequence import BRIEF, MAX_LENGTH
from ._kernel import Joiner, Past

_CHUNK = 2**15  # symbols for one thread at a time
_ARRAYS = ("text", "rules", "slots", "reparsed")
_MOST_CODES = 2**26
# As in csrc/growth/history/store.pxi, code c is the symbol 2c, and rule r is 2r + 1.
_SEPARATOR, _BODY_END, _ITEM_END = 1, 2**30 + 1, 2**30 + 2


class GrowthHistory:
    """A `HistoryModel`, which prices an item by the rules that it and the history reveal together.

    1. Fit the item alone. Parse it again by its own and the history's rules, and prune its own.
    2. For each run of 2 and of 12 symbols in that parse, fetch its latest 32 places in the history's bodies
       and residuals. Do so for a run of 32 too, if its first 12 have at most three distinct symbols.
    3. Grow one round of rules that have a copy in both. Gains are exact, by the whole history's counts.
    4. Price the new rules as a profile does, with a witness as long as all the items together. A rule is free
       if the history or the item alone has the sites that it needs.

    The history is parsed again whenever it has grown by a quarter.
    """

    max_size = MAX_LENGTH

    def __init__(self, state: Mapping[str, Codes] | None) -> None:
        if state is None:
            nothing = np.zeros(0, np.int32)
            self._past = Past(nothing, nothing, nothing, 0)
            return
        if sorted(state) != sorted(_ARRAYS) or len(state["reparsed"]) != 1:
            raise ValueError(f"a state of the growth coder has the arrays {', '.join(_ARRAYS)}")
        text, rules, slots, reparsed = (packed(state[name], np.int32) for name in _ARRAYS)
        _check_text(text, rules, int(reparsed[0]))
        _check_lines(text, rules.reshape(-1, 2), slots)
        self._past = Past(text, rules, slots, int(reparsed[0]))

    def __len__(self) -> int:
        return self._past.items

    @property
    def size(self) -> int:
        return self._past.size

    @property
    def alphabet(self) -> int:
        return int(self._past.arrays()[0].max(initial=-1)) // 2 + 1

    def gains(self, candidates: Sequence[Codes], /) -> Floats:
        return self._each(Joiner.join, candidates)

    def copy_shares(self, candidates: Sequence[Codes], /) -> Floats:
        return self._each(Joiner.copied, candidates) / [len(x) for x in candidates]

    def add(self, item: Codes, /) -> list[tuple[int, int, float]]:
        [codes] = self._checked([item])

        def join(codes: Codes, cancelled: Codes) -> Joiner:
            self._past.prepare(cancelled)
            joiner = Joiner(self._past, len(codes), int(codes.max()) + 1, cancelled)
            joiner.join(codes)
            return joiner

        [joiner] = parallel_map(join, [codes], 1, brief=self.size + len(codes) <= BRIEF)
        rules = joiner.new_rules()
        joiner.commit()  # a mere copy, and the last step. The next call does the indexing.
        return rules

    def state(self) -> dict[str, Codes]:
        text, rules, slots, reparsed = self._past.arrays()
        return dict(zip(_ARRAYS, [text, rules, slots, np.array([reparsed], np.int32)], strict=True))

    def _each(self, method: Callable[[Joiner, Codes], float], candidates: Sequence[Codes]) -> Floats:
        items, workers = self._checked(candidates), allowed_workers()
        found, size = np.zeros(len(items)), sum(map(len, items))
        if not self._past.is_ready:
            run_chunks(Past.prepare, [self._past], 1, brief=self.size <= BRIEF)

        def work(chunk: tuple[list[int], int], cancelled: Codes) -> None:
            own = [items[i] for i in chunk[0]]
            joiner = Joiner(self._past, max(map(len, own)), int(np.concatenate(own).max()) + 1, cancelled)
            found[chunk[0]] = [method(joiner, codes) for codes in own]
            advance(chunk[1])

        limit = min(_CHUNK, math.ceil(size / workers))
        with task(size) as advance:
            shares = weighed_chunks(range(len(items)), lambda i: len(items[i]), limit)
            run_chunks(work, shares, workers, brief=size <= BRIEF)
        return found

    def _checked(self, items: Sequence[Codes]) -> list[Codes]:
        arrays = [np.asarray(x) for x in items]
        if any(x.ndim != 1 or not x.size or x.dtype.kind not in "iu" for x in arrays):
            raise ValueError("a history's model takes arrays of one integer code or more")
        if max(map(len, arrays), default=0) > self.max_size - self.size:
            raise ValueError(f"a history's model holds up to {self.max_size:,} symbols")
        if arrays and not 0 <= (codes := np.concatenate(arrays)).min() <= codes.max() < _MOST_CODES:
            raise ValueError(f"a history's model takes codes from 0 to {_MOST_CODES - 1:,}")
        return [packed(x, np.int32) for x in arrays]


def _check_text(text: Codes, rules: Codes, reparsed: int) -> None:
    """A stored text holds items, each followed by a separator, and a copy of each rule."""
    ends = text == _SEPARATOR
    is_sound = (
        0 <= reparsed <= len(text) <= 2 * MAX_LENGTH
        and (ends | ((text >= 0) & (text < 2 * _MOST_CODES) & (text % 2 == 0))).all()
        and ends[-1:].all()
        and not (ends[:1].any() or (ends[1:] & ends[:-1]).any())
    )
    if not is_sound:
        raise ValueError("its items are damaged")
    if len(rules) % 2 or len(rules) > 4 * len(text):
        raise ValueError("its rules are damaged")
    starts, lengths = rules.reshape(-1, 2).T.astype(np.int64)
    if ((starts < 0) | (lengths < 2) | (starts + lengths >= len(text))).any():
        raise ValueError("a rule lies outside its items")


def _check_lines(text: Codes, rules: Codes, slots: Codes) -> None:
    """Stored slots hold a line for each rule and each item, which expands to it."""
    ends, stops = (
        np.flatnonzero((slots == _BODY_END) | (slots == _ITEM_END)),
        np.flatnonzero(text == _SEPARATOR),
    )
    is_body, sizes = slots[ends] == _BODY_END, np.diff(ends, prepend=-1) - 1
    symbols = np.delete(slots, ends)
    is_rule = symbols % 2 == 1
    if (is_body.sum(), (~is_body).sum(), sizes.sum()) != (len(rules), len(stops), len(symbols)):
        raise ValueError("it lacks the line of a rule or an item")
    if (symbols < 0).any() or (symbols[is_rule] >= rules.size).any() or not sizes.all():
        raise ValueError("a line is empty, or names no rule")
    if (slots[ends[is_body] - 1] <= 2 * np.arange(len(rules)) + 1)[sizes[is_body] == 1].any():
        raise ValueError("a rule holds itself")

    line_stops, line_lengths, lengths = np.empty_like(ends), np.empty_like(ends), np.ones_like(symbols)
    line_stops[is_body], line_lengths[is_body] = rules.sum(1), rules[:, 1]
    line_stops[~is_body], line_lengths[~is_body] = stops, np.diff(stops, prepend=-1) - 1
    sources, lengths[is_rule] = rules[symbols[is_rule] // 2].T
    covered, line_ends = np.cumsum(lengths, dtype=np.int64), np.cumsum(line_lengths)
    places = covered - lengths + np.repeat(line_stops - line_ends, sizes)
    if not (
        np.array_equal(covered[np.cumsum(sizes) - 1], line_ends)
        and np.array_equal(text[places[~is_rule]], symbols[~is_rule])
        and _are_equal(text, places[is_rule], sources, lengths[is_rule])
    ):
        raise ValueError("a line does not expand to its text")


def _are_equal(text: Codes, places: Indices, sources: Codes, lengths: Codes) -> bool:
    """Whether the text has the same stretch of each length at its place and at its source."""
    for some in chunks(len(lengths), _CHUNK):
        own = lengths[some]
        steps = np.arange(own.sum()) - np.repeat(np.cumsum(own) - own, own)
        if (text[np.repeat(places[some], own) + steps] != text[np.repeat(sources[some], own) + steps]).any():
            return False
    return True
