"""The library coder, written from its definition in docs/method.md. It imports nothing from compstruct.

A tree is a tuple of a symbol and its subtrees. A terminal is its code, whose low byte is its arity, and
parameter k is ~k. A rule is its expansion, and a call's symbol is that tree. Bits are whole numbers of 2⁻²⁰.
"""

from collections import Counter
from heapq import heappop, heappush
from itertools import combinations
from math import log2
from typing import NamedTuple

from .scales import BIT, Rule, Use, log

FREE = (2, 256)  # seq and nil
FIRST_HOLE, LATER_HOLE, LEAST_GAIN = 5 * BIT, 7 * BIT, BIT >> 10
ROUNDS, MOST_HOLES, MOST_COLUMNS, OVERLAP_LIMIT, MOST_STEPS, MOST_PARAMETERS = 8, 64, 1024, 16, 16, 255


def trees_of(symbols):
    stack = []
    for symbol in reversed(symbols):
        stack.append((symbol, *(stack.pop() for _ in range(max(symbol, 0) % 256))))
    return stack[::-1]


def preorder(tree):
    return [tree[0], *(symbol for child in tree[1:] for symbol in preorder(child))]


def is_call(symbol):
    return isinstance(symbol, tuple)


def is_hole(symbol):
    return not is_call(symbol) and symbol < 0


def tokens(tree):
    """Its symbols in the pooled code, in which the first uses of all parameters are one symbol."""
    symbols = preorder(tree)
    return ["first" if is_hole(s) and s not in symbols[:i] else s for i, s in enumerate(symbols)]


def substituted(body, arguments):
    if is_hole(body[0]):
        return arguments[~body[0]]
    return (body[0], *(substituted(child, arguments) for child in body[1:]))


def x_log_x(x):
    return int(x * log2(x) * BIT + 0.5) if x else 0


class Library(NamedTuple):
    residual: list
    bodies: dict
    """By rule, the largest first."""

    @property
    def counts(self):
        counts = Counter(token for tree in [*self.residual, *self.bodies.values()] for token in tokens(tree))
        return Counter({token: n for token, n in counts.items() if token not in FREE}) + Counter(
            list(self.bodies)
        )

    @property
    def length(self):
        return x_log_x(self.counts.total()) - sum(map(x_log_x, self.counts.values()))

    def gain(self, rule):
        def written_out(tree):
            children = [written_out(child) for child in tree[1:]]
            return substituted(self.bodies[rule], children) if tree[0] == rule else (tree[0], *children)

        bodies = {other: written_out(body) for other, body in self.bodies.items() if other != rule}
        return Library(list(map(written_out, self.residual)), bodies).length - self.length


class Node:
    """One place in the program or in an expansion."""

    def __init__(self, tree, names):
        self.tree, self.symbol, self.token = tree, tree[0], next(names)
        self.children = [Node(child, names) for child in tree[1:]]

    def arguments(self, pattern):
        """The nodes under the parameters' first uses, or None if the pattern does not match here."""
        bound = {}

        def matches(node, part):
            if is_hole(part[0]):
                return bound.setdefault(part[0], node).tree == node.tree
            return node.symbol == part[0] and all(map(matches, node.children, part[1:]))

        return list(bound.values()) if matches(self, pattern) else None

    def under(self, pattern):
        """Each symbol of the pattern with its node, in preorder."""
        pairs = zip(self.children, pattern[1:], strict=False)
        return [(pattern[0], self), *(pair for child, part in pairs for pair in child.under(part))]

    def covered(self, pattern):
        return {node for symbol, node in self.under(pattern) if symbol >= 0}


def root_of(tree):
    return Node(tree, iter(tokens(tree)))


class Fit:
    def __init__(self, codes):
        self.program, self.rules, self.tried = list(map(root_of, trees_of(codes))), {}, set()
        self.counts = Counter()
        self.reuse()
        for _ in range(ROUNDS):
            made = self.grow()
            self.reuse()
            if not made & self.rules.keys():
                break

    def price(self, token):
        return 0 if token in FREE else log(self.counts.total() + 1) - log(max(self.counts[token], 1))

    def tile(self, node):
        for child in node.children:
            self.tile(child)
        tiles = [(node.token, node.symbol, node.children)]
        tiles += [(r, r, node.arguments(r)) for r, root in reversed(self.rules.items()) if root is not node]
        costs = {
            i: self.price(token) + sum(child.cost for child in below)
            for i, (token, _, below) in enumerate(tiles)
            if below is not None
        }
        node.cost, (_, node.chosen, node.below) = min(costs.values()), tiles[min(costs, key=costs.get)]

    def tile_all(self):
        for root in [*self.program, *self.rules.values()]:
            self.tile(root)

    def reuse(self):
        def written(node):
            self.sites.append(node)
            return (node.chosen, *map(written, node.below))

        def size(rule):
            symbols = preorder(rule)
            return sum(symbol >= 0 for symbol in symbols), min(0, *symbols), list(self.rules).index(rule)

        while True:
            self.tile_all()
            self.sites = []
            self.library = Library(list(map(written, self.program)), {})
            for rule in sorted(self.rules, key=size, reverse=True):
                if any(site.chosen == rule for site in self.sites):
                    self.library.bodies[rule] = written(self.rules[rule])
            self.counts, spared, dropped = self.library.counts, set(), set()
            for rule, body in self.library.bodies.items():
                calls = self.counts[rule] - 1
                if rule not in spared and (calls < 2 or self.library.gain(rule) <= LEAST_GAIN):
                    dropped.add(rule)
                    spared |= set(preorder(body) if calls > 1 else [])
            self.rules = {
                r: root for r, root in self.rules.items() if r in self.library.bodies.keys() - dropped
            }
            if not dropped:
                return

    def grow(self):
        self.tile_all()
        self.taken, proposals, made = set(), [], {}
        groups = split([(site.symbol, site) for site in self.sites if site.children], len(self.sites))
        index = 0
        while groups:
            sites = groups.pop()
            shared = anti_unified(sites)
            if is_long_loop(shared, sites[0]):
                numbers = {}
                groups += split([(numbers.setdefault(s.tree, len(numbers)), s) for s in sites], len(sites))
                continue
            if pattern := trimmed(shared, sites):
                bits, kept = self.estimate(pattern, sites)
                if bits > LEAST_GAIN:
                    heappush(proposals, (-bits, index := index + 1, pattern, kept))
            groups += self.subgroups(shared, sites)
        while proposals:
            _, index, pattern, sites = heappop(proposals)
            bits, sites = self.estimate(pattern, sites)
            if bits > LEAST_GAIN and proposals and bits < -proposals[0][0]:
                heappush(proposals, (-bits, index, pattern, sites))
            elif bits > LEAST_GAIN and pattern not in self.tried:
                self.tried.add(pattern)
                self.taken.update(*(site.covered(pattern) for site in sites))
                made[pattern] = len(sites) + 1
        self.rules |= {pattern: root_of(pattern) for pattern in made}
        self.counts.update(made)
        return made.keys()

    def estimate(self, pattern, sites):
        name, covered = log(self.counts.total() + 1) - log(len(sites) + 1), set(self.taken)
        savings, bodies = {}, []
        for site in sites:
            saving = site.cost - name - sum(node.cost for node in site.arguments(pattern))
            if saving > 0 and not covered & site.covered(pattern):
                covered |= site.covered(pattern)
                savings[site] = saving
                bodies.append(
                    site.cost - sum(node.cost for symbol, node in site.under(pattern) if symbol < 0)
                )
        holes = sum(FIRST_HOLE if t == "first" else LATER_HOLE * (t < 0) for t in tokens(pattern))
        return sum(savings.values()) - name - holes - max(bodies) if len(savings) > 1 else 0, list(savings)

    def subgroups(self, shared, sites):
        kept, covered = [], set()
        for site in sites:
            if site not in covered or len(site.covered(shared)) < OVERLAP_LIMIT:
                kept.append(site)
                covered |= site.covered(shared)
        rows = [[(node.symbol, site) for symbol, node in site.under(shared) if symbol < 0] for site in kept]

        def weight(hole):
            pairs = combinations([symbol for symbol, _ in hole], 2)
            return sum(self.price(a) + BIT for a, b in pairs if a == b >= 0)

        return split(max(zip(*rows, strict=True), key=weight, default=[]), len(sites))


def split(labelled, whole):
    groups = {}
    for symbol, site in labelled:
        groups.setdefault(symbol, []).append(site)
    return [sites for symbol, sites in groups.items() if symbol >= 0 and 1 < len(sites) < whole]


def anti_unified(sites):
    """What the sites share. Every hole is -1."""
    columns = []

    def walk(nodes):
        is_shared = len({node.symbol for node in nodes}) == 1 and nodes[0].symbol >= 0
        if not is_shared or columns.count(-1) >= MOST_HOLES or len(columns) >= MOST_COLUMNS:
            columns.append(-1)
            return (-1,)
        columns.append(nodes[0].symbol)
        return (nodes[0].symbol, *map(walk, zip(*(node.children for node in nodes), strict=True)))

    return walk(sites)


def is_long_loop(shared, site):
    def steps(node, part):
        """Per symbol of the pattern, whether it agrees."""
        yield part[0] < 0 or part[0] == node.symbol
        for child, own in zip(node.children, part[1:], strict=False):
            yield from steps(child, own)

    total = sum([*steps(node, shared), False].index(False) for node in site.covered(shared))
    return total > MOST_STEPS * len(preorder(shared))


def trimmed(shared, sites):
    """The pattern whose branches all pay, or None if it costs more than the sites do."""
    holes, parameters = [], []

    def cost(nodes):
        return sum(node.cost for node in nodes)

    def cheapest(part, nodes):
        """The cost and the pattern. A hole stands as the list of its subtrees."""
        hole = [node.tree for node in nodes]
        if part[0] < 0:
            holes.append(hole)
            return LATER_HOLE if holes.count(hole) > 1 else FIRST_HOLE + cost(nodes), hole
        columns = list(zip(*(node.children for node in nodes), strict=True))
        children = list(map(cheapest, part[1:], columns))
        kept = int((cost(nodes) - sum(map(cost, columns))) / len(nodes)) + sum(bits for bits, _ in children)
        if nodes is sites or kept <= FIRST_HOLE + cost(nodes):
            return kept, (part[0], *(child for _, child in children))
        return FIRST_HOLE + cost(nodes), hole

    def numbered(part):
        if isinstance(part, tuple):
            return (part[0], *map(numbered, part[1:]))
        if part not in parameters:
            parameters.append(part)
        return (~parameters.index(part),)

    bits, pattern = cheapest(shared, sites)
    pattern = numbered(pattern)
    return pattern if bits < cost(sites) and len(parameters) <= MOST_PARAMETERS else None


def fit(codes):
    return Fit(codes).library


def rules_of(library):
    """As the one-fit estimator reads them."""
    counts, order, text = library.counts, list(reversed(library.bodies)), []
    cost = {token: log(counts.total()) - log(n) for token, n in counts.items()}
    uses = {rule: [] for rule in order}

    def expand(tree, site, arguments):
        symbol, children = tree[0], [(child, (*site, i), arguments) for i, child in enumerate(tree[1:])]
        if is_call(symbol):
            terminals = sum(own >= 0 for own in preorder(symbol))
            uses[symbol].append(Use(len(text), len(text) + terminals, site))
            expand(library.bodies[symbol], (symbol,), children)
        elif is_hole(symbol):
            expand(*arguments[~symbol])
        else:
            text.append(symbol)
            for child in children:
                expand(*child)

    def rule_of(rule):
        *symbols, last = preorder(rule)
        body = [token for token in tokens(library.bodies[rule]) if token not in FREE]
        return Rule(
            text=[max(symbol, -1) for symbol in symbols + [last] * (last >= 0) if symbol not in FREE],
            body_bits=sum(map(cost.get, body)),
            name_bits=cost[rule],
            cites=any(map(is_call, body)),
            uses=uses[rule],
            gain=library.gain(rule),
            cited={order.index(token) for token in body if is_call(token)},
        )

    for i, tree in enumerate(library.residual):
        expand(tree, (i,), None)
    return list(map(rule_of, order))
