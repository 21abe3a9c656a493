"""A history under the growth coder, written from the steps in coders/growth/history.py. It has no index."""

from collections import Counter
from itertools import groupby

from .growth import BIT, Model, Rule, cheapest_parse, fit, log, make_rules, prune


def first_of_each(rules):
    """Of rules with equal expansions, only the first is ever used in a parse."""
    by_text = {}
    for rule in rules:
        by_text.setdefault(rule.text, rule)
    return list(by_text.values())


def parse(model, rules, counts, texts):
    for rule in model.rules:
        rule.body = cheapest_parse(rule.text, [r for r in rules if len(r.text) < len(rule.text)], counts)
    model.residual = [cheapest_parse(text, rules, counts) for text in texts]
    prune(model)


def rules_in(item, rules):
    """Those that stand in the item. One of over 64 symbols is not looked for within another's copy."""
    found, covered = [], 0
    for start in range(len(item)):
        here = [rule for rule in rules if item[start : start + len(rule.text)] == rule.text]
        here = [rule for rule in here if len(rule.text) <= 64 or start >= covered]
        covered = max([covered, *(start + len(rule.text) for rule in here if len(rule.text) > 64)])
        found += here
    return list(dict.fromkeys(found))


def price(rule, counts, span, earlier):
    """`earlier` of its sites are in the history."""
    text, sites = rule.text, counts[rule] - 1
    body = sum(log(counts.total()) - log(counts[symbol]) for symbol in rule.body)
    name = log(counts.total()) - log(counts[rule])
    needed = next((k for k in range(2, sites) if (k - 1) * body > (k + 1) * name), sites)
    is_periodic = any(text[period:] == text[:-period] for period in range(1, len(text) // 2 + 1))
    if max(earlier, sites - earlier) >= needed or (
        is_periodic and any(isinstance(s, Rule) for s in rule.body)
    ):
        return 0
    return min(body, 4 * log(span))


class History:
    def __init__(self):
        self.items, self.rules, self.reparsed = [], [], 0
        self.lines = []  # the bodies and the residuals, oldest first

    def counts(self):
        return Counter([*self.rules, *(symbol for line in self.lines for symbol in line)])

    def gain(self, item):
        return sum(bits for _, bits in self._join(tuple(item))[0])

    def add(self, item):
        """The expansion and the bits of each new rule."""
        priced, model, excerpts = self._join(tuple(item))
        for (line, start, stop), symbols in reversed(excerpts):
            self.lines[line][start:stop] = symbols
        self.items.append(tuple(item))
        self.rules += model.rules
        self.lines += model.lines()
        size = sum(map(len, self.items)) + len(self.items)
        if size >= 1.25 * self.reparsed:
            whole = Model(self.rules, [])
            parse(whole, first_of_each(self.rules), self.counts(), self.items)
            self.rules, self.lines, self.reparsed = whole.rules, whole.lines(), size
        return priced

    def _join(self, item):
        model = fit(item)
        stored = {rule.text: rule for rule in rules_in(item, first_of_each(self.rules))}
        counts = self.counts()
        for symbol, count in model.counts().items():
            counts[stored.get(symbol.text, symbol) if isinstance(symbol, Rule) else symbol] += count
        model.rules = [rule for rule in model.rules if rule.text not in stored]
        model.outside = self.counts()
        parse(model, [*model.rules, *stored.values()], counts, [item])

        own, places = model.lines(), self._excerpts(model.lines())
        excerpts = [self.lines[line][start:stop] for line, start, stop in places]
        counts = model.counts()
        made = make_rules(
            own + excerpts,
            len(model.rules),
            counts,
            lambda copies: copies[0][0] < len(own) <= copies[-1][0],
        )
        model.rules += made

        for excerpt, (line, start, stop) in zip(excerpts, places, strict=True):
            model.outside.subtract(self.lines[line][start:stop])
            model.outside.update(excerpt)
        span = sum(map(len, self.items)) + len(item)
        priced = [(rule.text, price(rule, model.counts(), span, model.outside[rule]) / BIT) for rule in made]
        return priced, model, list(zip(places, excerpts, strict=True))

    def _excerpts(self, own):
        """What the latest 32 places of each window cover, as stretches (line, start, stop)."""
        covered = set()
        for size in 2, 12, 32:
            places = {tuple(line[i : i + size]): [] for line in own for i in range(len(line) - size + 1)}
            places = {window: [] for window in places if size < 32 or len(set(window[:12])) <= 3}
            for number, line in enumerate(self.lines):
                for i in range(len(line) - size + 1):
                    places.get(tuple(line[i : i + size]), []).append((number, i))
            covered |= {(n, i + k) for found in places.values() for n, i in found[-32:] for k in range(size)}
        runs = groupby(enumerate(sorted(covered)), lambda pair: (pair[1][0], pair[1][1] - pair[0]))
        stretches = [[place for _, place in run] for _, run in runs]
        return [(run[0][0], run[0][1], run[-1][1] + 1) for run in stretches]

    def copy_share(self, item):
        item, at, total = tuple(item), 0, 0
        earlier = [(text, i, seed_at(text, i)) for text in self.items for i in range(len(text))]
        own = [(item, i, seed_at(item, i)) for i in range(len(item))]
        while at < len(item):
            length = 0
            if seed := own[at][2]:
                sources = [
                    source
                    for some in (earlier, own[:at])
                    for source in [s for s in some if s[2] == seed][-8:]
                ]
                length = max((passage(item, at, text, i, len(seed)) for text, i, _ in sources), default=0)
            at, total = at + max(length, 1), total + length
        return total / len(item)


def seed_at(text, start):
    for stop in range(start + 1, len(text) + 1):
        if (stop - start) * len(set(text[start:stop])) >= 48:
            return text[start:stop]
    return () if start else (*text, "end")


def passage(item, start, source, j, seed):
    """The length of the copy that starts at these two places, or 0 if it is too short to count."""
    i, matched, half = start, 0, seed // 2
    while i < len(item):
        if item[i : i + 1] == source[j : j + 1]:
            i, j, matched = i + 1, j + 1, matched + 1
            continue
        steps = [(a, a + drift) for a in range(2 * seed + 1) for drift in (0, 1, -1, 2, -2) if a + drift >= 0]
        steps = [(a, b) for a, b in steps if i + a + half <= len(item)]
        step = next(((a, b) for a, b in steps if item[i + a :][:half] == source[j + b :][:half]), None)
        if step is None:
            break
        i, j = i + step[0], j + step[1]
    return i - start if matched >= 8 * seed or i - start >= 0.8 * len(item) else 0
