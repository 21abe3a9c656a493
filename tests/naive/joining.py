"""The price of a whole's rules given its parts' rules (§4.1, D.1)."""

from functools import cache
from itertools import permutations, product
from math import log2

from .assignment import best_assignments
from .code_length import Name
from .descriptors import descriptors, terminals
from .settings import PAPER

NOBODY = -1


@cache
def distance(x, y, slide):
    """The fewest places that differ as y slides along x; a symbol against nothing differs."""

    def differences(shift):
        top, bottom = dict(enumerate(x)), dict(enumerate(y, shift))
        return sum(top.get(place) != bottom.get(place) for place in top.keys() | bottom.keys())

    return min(differences(shift) for shift in range(-slide, slide + 1))


def renamed(body, names):
    return tuple(Name(names.get(s.rule, NOBODY)) if isinstance(s, Name) else s for s in body)


def distances(whole, part, names, slide):
    """From each rule of the whole to its partner; `names` maps the part's rules to their new names."""
    partners = {names[rule]: renamed(body, names) for rule, body in enumerate(part) if rule in names}
    return [distance(body, partners.get(rule, ()), slide) for rule, body in enumerate(whole)]


def exhaustive_renaming(whole, part, size, slide):
    # Permutations come in lexicographic order, and min keeps the first of equals.
    renamings = (dict(enumerate(names)) for names in permutations(range(size)))
    return min(renamings, key=lambda names: sum(distances(whole, part, names, slide)))


def descriptor_renamings(whole, part, alphabet, slide):
    if not part:
        return [{}]
    described_part = list(zip(part, descriptors(part, alphabet), strict=True))
    cost = [
        [
            ((u - v) ** 2).sum() + 1e-9 * distance(renamed(x, {}), renamed(y, {}), slide)
            for y, v in described_part
        ]
        for x, u in zip(whole, descriptors(whole, alphabet), strict=True)
    ]
    return [{column: row for row, column in pairs} for pairs in best_assignments(cost)]


def join_prices(whole, parts, settings=PAPER):
    """Every right price for these lists of rules: one, unless best assignments tie and differ in edits."""
    if not whole:
        return [0.0]
    size = max(len(rules) for rules in [whole, *parts])
    alphabet = terminals(whole, *parts)
    choices = []
    for part in parts:
        if size <= settings.exhaustive:
            renamings = [exhaustive_renaming(whole, part, size, settings.slide)]
        else:
            renamings = descriptor_renamings(whole, part, alphabet, settings.slide)
        choices.append({tuple(distances(whole, part, names, settings.slide)) for names in renamings})
    afresh = [len(body) for body in whole]
    edits = {sum(map(min, zip(afresh, *choice, strict=True))) for choice in product(*choices)}
    edit_bits = log2(len(whole) + len(terminals(whole)))
    return [edit_bits * count for count in sorted(edits)]
