"""A plain twin of the tile coder, written from its definition in csrc/tiles/README.md.

It cuts each node out of the image and works on that alone, with sets of cells and no hash, index or early
exit. Rectangles are (top, bottom, left, right), cells are (y, x), and costs are in sixteenths of a bit.
"""

import math
from collections import Counter
from functools import cached_property
from itertools import product
from typing import NamedTuple

import numpy as np

BIT = 16
ERROR, CORE, TRIES = 5 * BIT, 18 * BIT, 16
SMALL = 64 * 64
TOP, BOTTOM, LEFT, RIGHT = range(4)
GRADIENT = np.outer([1, 4, 6, 4, 1], [-1, -2, 0, 2, 1])


def turned(o, y, x):
    y, x = (x, y) if o & 4 else (y, x)
    return -y if o & 2 else y, -x if o & 1 else x


def cells(rect, margin=0):
    top, bottom, left, right = rect
    return list(product(range(top + margin, bottom - margin), range(left + margin, right - margin)))


def holds(rect, cell, margin=0):
    return rect[0] + margin <= cell[0] < rect[1] - margin and rect[2] + margin <= cell[1] < rect[3] - margin


def meet(a, b):
    return max(a[0], b[0]), min(a[1], b[1]), max(a[2], b[2]), min(a[3], b[3])


def moved(rect, side, lines):
    return tuple(end + (i == side) * (lines if side % 2 else -lines) for i, end in enumerate(rect))


def edge(rect, side):
    line = list(rect)
    line[side ^ 1] = rect[side] + (-1 if side % 2 else 1)
    return tuple(line)


def about(cell, reach):
    return cell[0] - reach, cell[0] + reach + 1, cell[1] - reach, cell[1] + reach + 1


def interior(rect):
    return rect[0] + 1, rect[1] - 1, rect[2] + 1, rect[3] - 1


class Transform(NamedTuple):
    o: int
    dy: int
    dx: int

    @classmethod
    def taking(cls, o, p, q):
        y, x = turned(o, *p)
        return cls(o, q[0] - y, q[1] - x)

    def __call__(self, cell):
        y, x = turned(self.o, *cell)
        return y + self.dy, x + self.dx

    def inverse(self):
        [o] = [o for o in range(8) if turned(o, *turned(self.o, 1, 2)) == (1, 2)]
        return self.taking(o, self((0, 0)), (0, 0))

    def of(self, rect):
        ys, xs = zip(self((rect[0], rect[2])), self((rect[1] - 1, rect[3] - 1)), strict=True)
        return min(ys), max(ys) + 1, min(xs), max(xs) + 1


class Copy(NamedTuple):
    place: tuple
    source: tuple
    errors: int
    weight: int


class Motif(NamedTuple):
    rect: tuple
    weight: int
    node: "Node"


class Node:
    def __init__(self, image, rect):
        self.rect = rect
        self.pixel = {cell: tuple(image[cell].tolist()) for cell in cells(rect)}
        self.weights = {cell: self._weigh(cell) for cell in cells(rect, 1)}
        self.pointer = (math.ceil(math.log2(max(len(self.pixel), SMALL))) + 3) * BIT
        self.rule = 2 * self.pointer + 6 * BIT
        seeds = [cell for cell in cells(rect, 2) if self.weights[cell]]
        self.blocks = {seed: [self._block(seed, o) for o in range(8)] for seed in seeds}
        self.group = {seed: min(blocks) for seed, blocks in self.blocks.items()}
        self.members = {}
        for seed, group in self.group.items():
            self.members.setdefault(group, []).append(seed)

    def _weigh(self, cell):
        window = [self.pixel[c] for c in cells(about(cell, 1))]
        rows, columns = [window[i : i + 3] for i in (0, 3, 6)], [window[i::3] for i in range(3)]
        if any(all(len(set(line)) == 1 for line in lines) for lines in (rows, columns)):
            return 0
        return round(BIT * math.log2(len(set(window))))

    def _block(self, seed, o):
        offsets = (turned(o, *offset) for offset in cells(about((0, 0), 2)))
        return tuple(self.pixel[seed[0] + y, seed[1] + x] for y, x in offsets)

    def weight(self, rect):
        return sum(self.weights.get(cell, 0) for cell in cells(rect))

    @cached_property
    def tensors(self):
        found = {}
        for cell in cells(self.rect, 2):
            gx, gy = Counter(), Counter()
            for c, a, b in zip(cells(about(cell, 2)), GRADIENT.flat, GRADIENT.T.flat, strict=True):
                gx[self.pixel[c]] += int(a)
                gy[self.pixel[c]] += int(b)
            found[cell] = [sum(u[c] * v[c] for c in gx) for u, v in [(gx, gx), (gy, gy), (gx, gy)]]
        return found

    def is_straight(self, rect):
        a, b, c = (sum(self.tensors.get(cell, (0, 0, 0))[i] for cell in cells(rect, 1)) for i in range(3))
        return 4 * (a * b - c * c) < 0.5 * (a + b) ** 2

    def widen(self, p, t, limit, source_node):
        def errors(rect):
            return ERROR * sum(self.pixel[cell] != source_node.pixel[t(cell)] for cell in cells(rect))

        rect = limit if t == (0, 0, 0) else meet(about(p, 2), limit)
        open_sides = [RIGHT, BOTTOM, LEFT, TOP]
        while open_sides:
            for side in list(open_sides):
                if rect[side] == limit[side] or errors(edge(moved(rect, side, 1), side)):
                    open_sides.remove(side)
                else:
                    rect = moved(rect, side, 1)
        if self.weight(interior(rect)) >= CORE and not self.is_straight(rect):
            rect = self._cut_back(self._grow_inexactly(rect, limit, errors), p, errors)
        for side in LEFT, RIGHT, TOP, BOTTOM:
            while self.weight(edge(interior(rect), side)) == 0:
                rect = moved(rect, side, -1)
        return Copy(rect, t.of(rect), errors(rect), self.weight(interior(rect)))

    def _grow_inexactly(self, rect, limit, errors):
        credit = dict.fromkeys([RIGHT, BOTTOM, LEFT, TOP], 2 * ERROR)
        while credit:
            nets = {}
            for side in list(credit):
                line = edge(moved(rect, side, 1), side)
                if rect[side] == limit[side] or credit[side] + (net := self.weight(line) - errors(line)) < 0:
                    del credit[side]
                    continue
                nets[side] = net
                if net > 0:
                    rect, credit[side] = moved(rect, side, 1), min(credit[side] + net, 2 * ERROR)
            if nets and max(nets.values()) <= 0:
                side = max(nets, key=nets.get)
                rect, credit[side] = moved(rect, side, 1), credit[side] + nets[side]
        return rect

    def _cut_back(self, rect, p, errors):
        for side in [RIGHT, LEFT, BOTTOM, TOP] * 2:
            sums, rest = [0], rect
            while holds(moved(rest, side, -1), p, 1) and sums[-1] <= 4 * ERROR:
                sums.append(sums[-1] + self.weight(edge(interior(rest), side)) - errors(edge(rest, side)))
                rest = moved(rest, side, -1)
            rect = moved(rect, side, -sums.index(min(sums)))
        return rect

    def _matches(self, p, candidates):
        """Whole seeds' worth of transforms, until there are TRIES."""
        found = []
        for q, motif in candidates:
            if len(found) < TRIES:
                blocks = (motif.node if isinstance(motif, _Foreign) else self).blocks[q]
                found += [
                    (Transform.taking(o, p, q), motif) for o in range(8) if blocks[o] == self.blocks[p][0]
                ]
        return found

    def _is_rarest(self, p):
        around = [cell for cell in cells(about(p, 1)) if cell in self.group]
        return len(self.members[self.group[p]]) == min(len(self.members[self.group[c]]) for c in around)

    def cover(self, target, owners=None):
        """The cost and the copies of a parse, or of a spelling if `owners` maps cells to motifs."""
        live = {cell: self.weights[cell] for cell in cells(target, 1)}
        cost, copies, failed, misses = 0, [], {}, Counter()
        known = {}
        for q, motif in sorted((owners or {}).items(), key=lambda item: item[0]):
            if group := (motif.node if isinstance(motif, _Foreign) else self).group.get(q):
                known.setdefault(group, []).append((q, motif))
        for p in cells(target, 1):
            if p not in self.group or not live[p]:
                continue
            group = self.group[p]
            earlier = [(q, None) for q in reversed(self.members[group]) if q < p and holds(target, q, 1)]
            if owners is None and len(self.pixel) > SMALL:
                if not earlier or not self._is_rarest(p):
                    continue
                misses[group] += 1
                if (misses[group] - 1).bit_count() > 1:
                    continue
            library = sorted(known.get(group, []), key=lambda item: item[0] != p)
            best = None
            for t, motif in self._matches(p, library) + self._matches(p, earlier):
                if holds(failed.get((t, id(motif)), (0, 0, 0, 0)), p, 1):
                    continue
                limit = meet(target, t.inverse().of(motif.rect if motif else target))
                copy = self.widen(p, t, limit, motif.node if motif else self)
                claimed, charge = set(cells(copy.place, 1)), self.rule if owners is None else self.pointer
                if motif is None and t.o:
                    claimed = {max(cell, t(cell)) for cell in claimed if cell != t(cell)}
                elif motif is None and owners is not None and cells(meet(copy.place, copy.source)):
                    charge = 0
                gain = sum(live[cell] for cell in claimed) - charge - copy.errors
                if gain <= 0:
                    failed[t, id(motif)] = copy.place
                elif best is None or gain > best[0]:
                    best = gain, copy, claimed, charge
            if best:
                _, copy, claimed, charge = best
                live.update(dict.fromkeys(claimed, 0))
                cost, misses[group] = cost + charge + copy.errors, 0
                copies.append(copy)
        return cost + sum(live.values()), copies

    def add_rules(self, copies, parts, known, level=()):
        """The new motifs, and each rule's copy, plain price and distinct price."""
        motifs, rules = [], []
        for copy in sorted(copies, key=lambda copy: -copy.weight):
            inside = any(all(meet(part, r) == r for r in (copy.place, copy.source)) for part in parts)
            if inside or self.is_straight(copy.source):
                continue
            owners = owners_of([*known, *motifs])
            price = self.cover(copy.source, owners)[0] - copy.errors
            if price > self.rule:
                seen = owners | owners_of([_Foreign(*motif) for motif in level])
                distinct = min(price, self.cover(copy.source, seen)[0] - copy.errors) if level else price
                rules.append((copy, price, distinct if distinct > self.rule else 0))
                motifs += [Motif(rect, copy.weight, self) for rect in (copy.source, copy.place)]
        return motifs, rules


class _Foreign(Motif):
    """A motif of an earlier join of the same level. Its seeds are those of that join's node."""


def owners_of(motifs):
    owners = {}
    for motif in motifs:
        for cell in cells(motif.rect, 1):
            if cell not in owners or owners[cell].weight < motif.weight:
                owners[cell] = motif
    return owners


def walk(image, rects, depths, parts):
    """Each join's plain and distinct bits, and the root's model and data bits.

    Nodes come deepest first, each with its rectangle, its depth and the numbers of its parts.
    """
    libraries, levels, plain, distinct = [], {}, [], []
    for rect, depth, own in zip(rects, depths, parts, strict=True):
        node, known = Node(image, rect), [motif for part in own for motif in libraries[part]]
        total, copies = node.cover(rect)
        level = levels.setdefault(depth, []) if own else []
        motifs, rules = node.add_rules(copies, [rects[part] for part in own], known, level)
        libraries.append(known + motifs)
        level += motifs
        if own:
            plain.append(sum(rule[1] for rule in rules) / BIT)
            distinct.append(sum(rule[2] for rule in rules) / BIT)
    model = sum(rule[1] for rule in node.add_rules(copies, [], [])[1])
    return plain, distinct, model / BIT, max(0, total - model) / BIT
