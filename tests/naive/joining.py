"""The price of a whole's rules given its parts' rules (§4.1, D.1)."""

from functools import cache
from itertools import permutations, product
from math import log2

from .assignment import best_assignments
from .code_length import Name
from .descriptors import descriptors, terminals
from .settings import PAPER

NOBODY = -1


def levenshtein(x, y):
    row = list(range(len(y) + 1))
    for i, a in enumerate(x, 1):
        above, row = row, [i]
        for j, b in enumerate(y):
            row.append(min(above[j] + (a != b), above[j + 1] + 1, row[j] + 1))
    return row[-1]


def slid_distance(x, y, slide):
    """The fewest places that differ as y slides along x; a symbol against nothing differs."""

    def differences(shift):
        top, bottom = dict(enumerate(x)), dict(enumerate(y, shift))
        return sum(top.get(place) != bottom.get(place) for place in top.keys() | bottom.keys())

    return min(differences(shift) for shift in range(-slide, slide + 1))


@cache
def distance(x, y, settings):
    return levenshtein(x, y) if settings.levenshtein else slid_distance(x, y, settings.slide)


def renamed(body, names):
    return tuple(Name(names.get(s.rule, NOBODY)) if isinstance(s, Name) else s for s in body)


def distances(whole, part, names, settings):
    """From each rule of the whole to its partner; `names` maps the part's rules to their new names."""
    partners = {names[rule]: renamed(body, names) for rule, body in enumerate(part) if rule in names}
    return [distance(body, partners.get(rule, ()), settings) for rule, body in enumerate(whole)]


def exhaustive_renaming(whole, part, size, settings):
    # Permutations come in lexicographic order, and min keeps the first of equals.
    renamings = (dict(enumerate(names)) for names in permutations(range(size)))
    return min(renamings, key=lambda names: sum(distances(whole, part, names, settings)))


def descriptor_renamings(whole, part, alphabet, settings):
    if not part:
        return [{}]
    described_part = list(zip(part, descriptors(part, alphabet), strict=True))
    cost = [
        [
            ((u - v) ** 2).sum() + 1e-9 * distance(renamed(x, {}), renamed(y, {}), settings)
            for y, v in described_part
        ]
        for x, u in zip(whole, descriptors(whole, alphabet), strict=True)
    ]
    return [{column: row for row, column in pairs} for pairs in best_assignments(cost)]


def total_edits(whole, parts, alignment, settings):
    """`alignment` has a renaming for each part."""
    each = [distances(whole, part, names, settings) for part, names in zip(parts, alignment, strict=True)]
    return sum(map(min, zip(map(len, whole), *each, strict=True)))


def swapped(names, rule, name):
    rivals = {other: names.get(rule, NOBODY) for other in names if names[other] == name}
    return names | rivals | {rule: name}


def refined(whole, parts, alignment, settings):
    """Try every swap in turn and keep those that lower the total, until a whole sweep keeps none."""
    best, before = list(alignment), None
    while best != before:
        before = best
        for i, part in enumerate(parts):
            for rule, name in product(range(len(part)), range(len(whole))):
                trial = [*best[:i], swapped(best[i], rule, name), *best[i + 1 :]]
                best = min(best, trial, key=lambda names: total_edits(whole, parts, names, settings))
    return best


def join_prices(whole, parts, settings=PAPER):
    """Every right price for these lists of rules: one, unless best assignments tie and differ in edits."""
    if not whole:
        return [0.0]
    size = max(len(rules) for rules in [whole, *parts])
    alphabet = terminals(whole, *parts)
    choices = []
    for part in parts:
        if size <= settings.exhaustive:
            renamings = [exhaustive_renaming(whole, part, size, settings)]
        else:
            renamings = descriptor_renamings(whole, part, alphabet, settings)
        choices.append(renamings)
    alignments = product(*choices)
    if settings.refine:
        alignments = (refined(whole, parts, alignment, settings) for alignment in alignments)
    edits = {total_edits(whole, parts, alignment, settings) for alignment in alignments}
    edit_bits = log2(len(whole) + len(terminals(whole)))
    return [edit_bits * count for count in sorted(edits)]
