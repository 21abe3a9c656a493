"""The one-fit estimator, written from its definition in docs/method.md. It imports nothing from compstruct.

It takes any grammar: a list of bodies and a residual, in which a rule's name is anything with an `index`
that is a number. Bits are whole numbers of 2⁻²⁰. A tree is a nested list of cuts: a leaf is [start, stop],
and a join is the list of its parts. library.py lists the rules of a library for it.
"""

from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property
from itertools import count, product
from math import log2
from typing import NamedTuple

BIT = 2**20
LEAF = 4


def log(x):
    return int(log2(x) * BIT + 0.5)


def is_name(symbol):
    return isinstance(getattr(symbol, "index", None), int)


class Use(NamedTuple):
    start: int
    stop: int
    site: tuple
    """The line that names it, and the slot in that line."""


class Witness(NamedTuple):
    span: int
    start: int
    stop: int
    uses: range
    """Among those of its rule."""


class Node(NamedTuple):
    depth: int
    start: int
    stop: int
    parts: list

    def holds(self, witness):
        return self.start <= witness.start and witness.stop <= self.stop


class Payment(NamedTuple):
    rule: int
    join: int
    bits: int


@dataclass
class Rule:
    text: list
    body_bits: int
    name_bits: int
    cites: bool
    uses: list
    gain: int | None = None
    """Only in a library, as are the rules that it cites."""
    cited: set = field(default_factory=set)

    @property
    def needed(self):
        sites, owed = len({use.site for use in self.uses}), self.body_bits + self.name_bits

        def pays(k):
            if self.gain is None:
                return (k - 1) * self.body_bits > (k + 1) * self.name_bits
            return k * (self.gain + owed) > owed * sites

        return min(next(k for k in count(2) if k >= sites or pays(k)), sites)

    @cached_property
    def is_free(self):
        periods = range(1, len(self.text) // 2 + 1)
        return self.cites and any(self.text[period:] == self.text[:-period] for period in periods)

    @cached_property
    def witnesses(self):
        """The least stretches with uses from enough sites: none holds another."""
        needed, found = self.needed, []

        def enough(first, last):
            return len({use.site for use in self.uses[first : last + 1]}) >= needed

        for first, use in enumerate(self.uses):
            last = next((last for last in range(first, len(self.uses)) if enough(first, last)), None)
            if last is not None and not enough(first + 1, last):
                stop = self.uses[last].stop
                found.append(Witness(stop - use.start, use.start, stop, range(first, last + 1)))
        return found

    def price(self, witness):
        return 0 if self.is_free else min(self.body_bits, 4 * log(witness.span))


def rules_of(bodies, residual):
    counts = Counter(("rule", index) for index in range(len(bodies)))  # a definition spells its name once

    def key(symbol):
        return ("rule", symbol.index) if is_name(symbol) else ("terminal", symbol)

    counts.update(key(symbol) for line in [*bodies, residual] for symbol in line)
    cost = {symbol: log(counts.total()) - log(n) for symbol, n in counts.items()}
    text, uses = [], [[] for _ in bodies]

    def expand(name, line):
        for slot, symbol in enumerate(line):
            if is_name(symbol):
                start = len(text)
                expand(symbol.index, bodies[symbol.index])
                uses[symbol.index].append(Use(start, len(text), (name, slot)))
            else:
                text.append(symbol)

    expand("residual", residual)
    return [
        Rule(
            text=text[own[0].start : own[0].stop] if own else [],
            body_bits=sum(cost[key(symbol)] for symbol in body),
            name_bits=cost["rule", index],
            cites=any(map(is_name, body)),
            uses=own,
        )
        for index, (body, own) in enumerate(zip(bodies, uses, strict=True))
    ]


def level_joins(length):
    """The number of joins in each level, narrowest first."""
    return [2**depth for depth in reversed(range(length.bit_length())) if 2 * LEAF * 2**depth <= length]


def level_of(witness, length):
    return next(level for level, joins in enumerate(level_joins(length)) if witness.span * joins <= length)


def uncut_join(witness, length):
    levels, level, middle = (
        level_joins(length),
        level_of(witness, length),
        (witness.start + witness.stop) // 2,
    )
    return sum(levels[:level]) + max(j for j in range(levels[level]) if j * length // levels[level] <= middle)


def uncut_payments(rules, length, distinct):
    def payment(index, witness):
        return Payment(index, uncut_join(witness, length), rules[index].price(witness))

    payments = []
    for index, rule in enumerate(rules):
        if distinct:
            payments += [payment(index, witness) for witness in sorted(rule.witnesses)[:1]]
            continue
        taken = set()
        for level in range(len(level_joins(length))):
            for chain in chains(
                [witness for witness in rule.witnesses if level_of(witness, length) == level]
            ):
                uses = {use for witness in chain for use in witness.uses}
                if not uses & taken:
                    payments.append(payment(index, min(chain)))
                taken |= uses
    return payments


def chains(witnesses):
    found = []
    for witness in witnesses:
        linked = [chain for chain in found if any(set(witness.uses) & set(other.uses) for other in chain)]
        found = [chain for chain in found if chain not in linked]
        found.append([witness, *(other for chain in linked for other in chain)])
    return found


def nodes_of(cuts, depth=0):
    """A tree's nodes, its root first."""
    if isinstance(cuts[0], int):
        return [Node(depth, *cuts, [])]
    below = [nodes_of(part, depth + 1) for part in cuts]
    parts = [own[0] for own in below]
    return [Node(depth, parts[0].start, parts[-1].stop, parts), *(node for own in below for node in own)]


def joins_of(cuts):
    """Deepest first, then in reading order."""
    return sorted((node for node in nodes_of(cuts) if node.parts), key=lambda node: (-node.depth, node.start))


def deepest(nodes, witnesses):
    lowest = [(max((n for n in nodes if n.holds(w)), key=lambda n: n.depth), w) for w in witnesses]
    return min(lowest, key=lambda pair: (-pair[0].depth, not pair[0].parts, pair[1]))


def tree_payments(rules, cuts, distinct):
    nodes, joins, payments = nodes_of(cuts), joins_of(cuts), []
    for index, rule in enumerate(rules):
        if not distinct:
            for place, join in enumerate(joins):
                within = list(filter(join.holds, rule.witnesses))
                if within and not any(part.holds(witness) for part in join.parts for witness in within):
                    payments.append(Payment(index, place, rule.price(min(within))))
        elif rule.witnesses:
            node, witness = deepest(nodes, rule.witnesses)
            if node.parts:
                payments.append(Payment(index, joins.index(node), rule.price(witness)))
    return payments


def refactoring_joins(first, second, length, cuts, distinct):
    """The joins that pay for a citation between two rules with these witnesses."""
    ends = [(min(a.start, b.start), max(a.stop, b.stop)) for a, b in product(first, second)]
    both = [Witness(stop - start, start, stop, ()) for start, stop in ends]
    if cuts is None:
        joint, *own = (level_of(min(witnesses), length) for witnesses in (both, first, second))
        return [uncut_join(min(both), length)] if joint > max(own) else []
    if distinct:
        joint, *own = (deepest(nodes_of(cuts), witnesses)[0] for witnesses in (both, first, second))
        return (
            [joins_of(cuts).index(joint)] if joint.parts and all(joint.depth < n.depth for n in own) else []
        )

    def in_a_part(join, witnesses):
        return any(part.holds(witness) for part in join.parts for witness in witnesses)

    return [
        place
        for place, join in enumerate(joins_of(cuts))
        if in_a_part(join, first) and in_a_part(join, second) and not in_a_part(join, both)
    ]


def refactorings(rules, length, cuts, distinct):
    return [
        Payment(index, join, rules[cited].name_bits)
        for index, rule in enumerate(rules)
        for cited in (() if rule.is_free else rule.cited)
        for join in refactoring_joins(rule.witnesses, rules[cited].witnesses, length, cuts, distinct)
    ]


def payments(rules, length, cuts, distinct):
    """Each time that a join pays for a rule. With `cuts` as None, nothing is cut."""
    own = uncut_payments(rules, length, distinct) if cuts is None else tree_payments(rules, cuts, distinct)
    return own + refactorings(rules, length, cuts, distinct)


def join_bits(rules, length, cuts, distinct):
    """The profile's bits, as floats."""
    bits = [0] * (sum(level_joins(length)) if cuts is None else len(joins_of(cuts)))
    for payment in payments(rules, length, cuts, distinct):
        bits[payment.join] += payment.bits
    return [own / BIT for own in bits]


def uncut_levels(bits, length):
    remaining = iter(bits)
    return [sum(next(remaining) for _ in range(joins)) / length for joins in level_joins(length)]


def tree_levels(bits, cuts):
    levels = {}
    for join, own in zip(joins_of(cuts), bits, strict=True):
        levels.setdefault(join.depth, []).append(own / (join.stop - join.start))
    return [sum(level) / len(level) for level in levels.values()]


def score(levels, length, p=0.75):
    return (sum(level**p for level in levels) / log2(length / LEAF)) ** (1 / p)
