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


@dataclass(eq=False)
class Rule:
    text: tuple
    body: list
    is_new: bool = False


@dataclass
class Model:
    rules: list
    residual: list  # a list of symbols for each piece between boundaries
    inherited: list = field(default_factory=list)  # the expansions of its parts' rules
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
    best = [(0, [])]
    for end in range(1, len(text) + 1):
        ending = [rule for rule in rules if text[max(0, end - len(rule.text)) : end] == rule.text]
        options = [*sorted(ending, key=lambda rule: -len(rule.text)), text[end - 1]]  # the longest wins a tie
        paths = [(best[end - len(expand([s]))], s) for s in options]
        (bits, path), last = min(paths, key=lambda option: option[0][0] + cost[option[1]])
        best.append((bits + cost[last], [*path, last]))
    return best[-1][1]


def written_out(line, rule):
    return [s for symbol in line for s in (rule.body if symbol is rule else [symbol])]


def reuse(model, pieces):
    counts = model.counts()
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


def places_in_text(model, start):
    """For each (line, index) of a symbol: where each of its uses starts."""
    places = {}

    def visit(line, at):
        for i, symbol in enumerate(model.lines()[line]):
            places.setdefault((line, i), []).append(at)
            if isinstance(symbol, Rule):
                visit(model.rules.index(symbol), at)
            at += len(expand([symbol]))
        return at

    for line in range(len(model.rules), len(model.lines())):
        start = visit(line, start)
    return places


def disjoint(copies, size):
    kept = []
    for line, i in copies:
        if not kept or (line, i) >= (kept[-1][0], kept[-1][1] + size):
            kept.append((line, i))
    return kept


def repeats(lines):
    """Each candidate as (size, all its copies), where a copy is (line, index)."""

    def run_before(line, i):
        runs = [(symbol, len(list(run))) for symbol, run in groupby(lines[line][:i])]
        return runs[-1] if runs else object()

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


def grow(model, edges):
    """One round. It says whether any rule was made."""
    places = places_in_text(model, edges[0])

    def is_admitted(rule, copies):
        starts = [at for copy in copies for at in places[copy]]
        return not any(a <= min(starts) and max(starts) + len(rule.text) <= b for a, b in pairwise(edges))

    made = make_rules(model.lines(), len(model.rules), model.counts(), is_admitted)
    model.rules += made
    return bool(made)


def make_rules(lines, bodies, counts, is_admitted):
    """The rules of one round, whose names are written into the lines. The first lines are bodies."""

    def counts_with(rule, uses):
        changed = Counter(counts)
        changed.subtract({symbol: n * (uses - 1) for symbol, n in Counter(rule.body).items()})
        changed[rule] = uses + 1
        return changed

    def gain(rule, copies):
        if len(copies) < 2 or not is_admitted(rule, copies):
            return 0
        return code_length(counts) - code_length(counts_with(rule, len(copies)))

    queue = []
    for size, copies in repeats(lines):
        copies = disjoint(copies, size)
        body = lines[copies[0][0]][copies[0][1] :][:size]
        rule = Rule(expand(body), body, is_new=True)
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


def join(text, edges, parts, boundaries):
    """The model of text[edges[0]:edges[-1]], from those of its parts."""
    rules = {}
    for rule in sorted((rule for part in parts for rule in part.rules), key=lambda rule: len(rule.text)):
        rules.setdefault(rule.text, Rule(rule.text, rule.body))

    def renamed(line):
        return [rules[s.text] if isinstance(s, Rule) else s for s in line]

    for rule in rules.values():
        rule.body = renamed(rule.body)
    model = Model(
        list(rules.values()), [renamed(line) for part in parts for line in part.residual], list(rules)
    )
    cuts = [edges[0], *(cut for cut in sorted(boundaries) if edges[0] < cut < edges[-1]), edges[-1]]
    pieces = [tuple(text[a:b]) for a, b in pairwise(cuts)]
    reuse(model, pieces)
    for _ in range(3):
        if not grow(model, edges):
            break
        reuse(model, pieces)
    return model


def fit(text, boundaries=(), start=0, stop=None):
    """The model of a leaf, grown on the default tree."""
    length = (len(text) if stop is None else stop) - start
    leaves = 2 ** max(0, length.bit_length() - 3)
    edges = [start + i * length // leaves for i in range(leaves + 1)]
    models = [Model([], [list(text[a:b])]) for a, b in pairwise(edges)]
    while len(models) > 1:
        models = [
            join(text, edges[i : i + 3], models[i : i + 2], boundaries) for i in range(0, len(models), 2)
        ]
        edges = edges[::2]
    return models[0]


def root_of(text):
    return next(text[:period] for period in range(1, len(text) + 1) if text[period:] == text[:-period])


@cache
def as_str(text):
    return "".join(map(chr, text))


def holder(piece, roots):
    """The first root of which the piece is a stretch, or None."""
    for root in roots:
        if as_str(piece) in as_str(root) * 2:
            return root
    return None


def spelling_bits(root, libraries, piece):
    if any(holder(root, known) for known in libraries):
        return 0
    best = [0]
    for end in range(1, len(root) + 1):
        options = [best[-1] + piece]
        for known in libraries:
            options += [
                best[end - len(k)] + piece for k in known if len(k) <= 32 and root[:end][-len(k) :] == k
            ]
            start = next((i for i in range(end - 2) if holder(root[i:end], known)), None)
            if start is not None:
                options.append(best[start] + piece + log(len(holder(root[start:end], known))))
        best.append(min(options))
    return best[-1]


def price(model, earlier):
    """The join's bits. The roots of its new rules are then added to those of the level's `earlier` joins."""
    known, bits = list(map(root_of, model.inherited)), 0
    new = [root_of(rule.text) for rule in model.rules if rule.is_new]
    for root in new:
        bits += spelling_bits(root, [known, earlier], log(len(model.counts())))
        known.append(root)
    earlier += new
    return bits / BIT


def profile(text, cuts, *, distinct=True, boundaries=()):
    """The bits of each join, deepest first, and the root's model. `cuts` come from `Tree.to_cuts`."""
    levels, earlier = {}, {}

    def visit(node, depth):
        if isinstance(node[0], int):
            return fit(text, boundaries, *node), node
        models, spans = zip(*(visit(part, depth + 1) for part in node), strict=True)
        edges = [spans[0][0], *(stop for _, stop in spans)]
        model = join(text, edges, models, boundaries)
        levels.setdefault(depth, []).append(price(model, earlier.setdefault(depth, []) if distinct else []))
        return model, (edges[0], edges[-1])

    root, _ = visit(cuts, 0)
    return [bits for depth in sorted(levels, reverse=True) for bits in levels[depth]], root
