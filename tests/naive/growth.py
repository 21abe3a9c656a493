"""The growth coder, written from its definition in docs/method.md. It imports nothing from compstruct.

A terminal is an int, and a rule is a `Rule`. Bits are whole numbers of 2⁻²⁰, as the method says.
"""

from collections import Counter
from dataclasses import dataclass, field
from functools import cache
from itertools import groupby, pairwise
from math import log2

BIT = 2**20
LEAST_GAIN = BIT // 1024
LONGEST_FLAT = 4096
LONGEST_THOROUGH = 65_536


@dataclass(eq=False)
class Rule:
    text: tuple
    body: list


@dataclass
class Model:
    rules: list
    residual: list  # a list of symbols for each piece between boundaries
    outside: Counter = field(default_factory=Counter)  # the counts of a history that it shares its code with

    def lines(self):
        return [rule.body for rule in self.rules] + self.residual

    def counts(self):
        return Counter([*self.rules, *(symbol for line in self.lines() for symbol in line)]) + self.outside

    def bits(self):
        """Model bits and data bits."""
        counts = self.counts()
        data = Counter(symbol for line in self.residual for symbol in line)
        return [
            sum(n * log2(counts.total() / counts[s]) for s, n in own.items()) for own in (counts - data, data)
        ]


def log(x):
    return int(log2(x) * BIT + 0.5)


@cache
def x_log_x(x):
    return int(x * log2(x) * BIT + 0.5) if x else 0


def code_length(counts):
    return x_log_x(sum(counts.values())) - sum(map(x_log_x, counts.values()))


def expand(symbols):
    return tuple(t for s in symbols for t in (s.text if isinstance(s, Rule) else [s]))


def cheapest_parse(text, rules, counts):
    cost = {symbol: log(counts.total()) - log(count) for symbol, count in counts.items()}
    best = [(0, None)]
    for end in range(1, len(text) + 1):
        ending = [rule for rule in rules if text[max(0, end - len(rule.text)) : end] == rule.text]
        options = [*sorted(ending, key=lambda rule: -len(rule.text)), text[end - 1]]  # the longest wins a tie
        paths = [(best[end - len(expand([s]))][0] + cost[s], s) for s in options]
        best.append(min(paths, key=lambda path: path[0]))
    path, end = [], len(text)
    while end:
        path.append(best[end][1])
        end -= len(expand(path[-1:]))
    return path[::-1]


def written_out(line, rule):
    return [s for symbol in line for s in (rule.body if symbol is rule else [symbol])]


def reuse(model, pieces, counts):
    for rule in model.rules:
        rule.body = cheapest_parse(
            rule.text, [r for r in model.rules if len(r.text) < len(rule.text)], counts
        )
    model.residual = [cheapest_parse(piece, model.rules, counts) for piece in pieces]
    prune(model)


def prune(model):
    model.rules.sort(key=lambda rule: len(rule.text))
    for rule in model.rules[::-1]:
        counts = model.counts()
        others = [r for r in model.rules if r is not rule]
        lines = [written_out(line, rule) for line in [r.body for r in others] + model.residual]
        without = Counter([*others, *(symbol for line in lines for symbol in line)]) + model.outside
        if counts[rule] < 3 or code_length(without) - code_length(counts) <= LEAST_GAIN:
            for other, body in zip(others, lines, strict=False):
                other.body = body
            model.rules, model.residual = others, lines[len(others) :]


def disjoint(copies, size):
    kept = []
    for line, i in copies:
        if not kept or (line, i) >= (kept[-1][0], kept[-1][1] + size):
            kept.append((line, i))
    return kept


def repeats(lines):
    """Each candidate as (size, all its copies), where a copy is (line, index)."""

    def run_before(line, i):
        runs = groupby(lines[line][j] for j in reversed(range(i)))
        return next(((symbol, len(list(run))) for symbol, run in runs), object())

    def is_tail(copies):
        return len({run_before(*copy) for copy in copies}) == 1

    everywhere = [(line, i) for line in range(len(lines)) for i in range(len(lines[line]))]
    pending = [(0, everywhere)]
    while pending:
        size, copies = pending.pop()
        if size >= 16:
            copies = disjoint(copies, size)
        kept = disjoint(copies, size)
        if size and (len(kept) < 2 or is_tail(copies)):
            continue
        groups = {}
        for line, i in copies:
            following = lines[line][i + size] if i + size < len(lines[line]) else object()
            groups.setdefault(following, []).append((line, i))
        abuts = any(b == (a[0], a[1] + size) for a, b in pairwise(kept))
        if size >= 2 and (len(groups) > 1 or abuts):
            yield size, copies
        pending += [(size + 1, group) for group in groups.values() if len(group) > 1]


def make_rules(lines, bodies, counts, is_admitted=lambda copies: True):
    """The rules of one round, whose names are written into the lines. The first lines are bodies."""

    def counts_with(rule, uses):
        changed = Counter(counts)
        changed.subtract({symbol: n * (uses - 1) for symbol, n in Counter(rule.body).items()})
        changed[rule] = uses + 1
        return changed

    def gain(rule, copies):
        if len(copies) < 2 or not is_admitted(copies):
            return 0
        return code_length(counts) - code_length(counts_with(rule, len(copies)))

    queue = []
    for size, copies in repeats(lines):
        copies = disjoint(copies, size)
        body = lines[copies[0][0]][copies[0][1] :][:size]
        rule = Rule(expand(body), body)
        is_a_body = any(line < bodies and len(lines[line]) == size for line, _ in copies)
        if not is_a_body and gain(rule, copies) > LEAST_GAIN:
            queue.append(((-gain(rule, copies), copies[0], -size), rule, copies))

    made, taken = [], {}
    while queue:
        queue.sort(key=lambda candidate: candidate[0])
        (_, *ties), rule, copies = queue.pop(0)
        copies = [
            (line, i) for line, i in copies if all((line, i + j) not in taken for j in range(len(rule.body)))
        ]
        if gain(rule, copies) <= LEAST_GAIN:
            continue
        if queue and queue[0][0] < (key := (-gain(rule, copies), *ties)):
            queue.append((key, rule, copies))
            continue
        taken |= {(line, i + j): [] if j else [rule] for line, i in copies for j in range(len(rule.body))}
        counts = counts_with(rule, len(copies))
        made.append(rule)

    for number, line in enumerate(lines):
        line[:] = [s for i, symbol in enumerate(line) for s in taken.get((number, i), [symbol])]
    return made


def improve(model, pieces, is_long):
    passes = 0
    while passes < 3:
        before = model.counts().total()
        made = make_rules(model.lines(), len(model.rules), model.counts())
        if not made:
            break
        model.rules += made
        passes += 1
        if passes == 3 or 100 * (before - model.counts().total()) < (10 if is_long else 2) * before:
            break
        prune(model)
    if passes:
        reuse(model, pieces, model.counts())


def fit_prefix(text, boundaries):
    cuts = [0, *(cut for cut in sorted(boundaries) if cut < len(text)), len(text)]
    pieces = [tuple(text[a:b]) for a, b in pairwise(cuts)]
    model = Model([], list(map(list, pieces)))
    prefix = text[: min(len(text) // 3, (len(text) - LONGEST_FLAT) // 2 + 1)]
    if len(text) > LONGEST_FLAT and (start := fit_prefix(prefix, boundaries)[0]).rules:
        model, counts = start, start.counts()
        reuse(model, pieces, counts + Counter(set(text) - set(counts)))
    improve(model, pieces, len(text) > LONGEST_THOROUGH)
    return model, pieces


def fit(text, boundaries=()):
    model, pieces = fit_prefix(text, boundaries)
    if len(text) > LONGEST_THOROUGH:
        improve(model, pieces, True)
    return model
