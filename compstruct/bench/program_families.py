"""Families of generated programs whose library is known, and what the definition predicts of them.

A program has 64 trees, its items, and is measured on the balanced tree over those.
"""

from collections.abc import Callable, Mapping, Sequence
from itertools import chain
from random import Random
from typing import Any, NamedTuple, TypeAlias

from .._util.progress import task
from ..api import fit, profile
from ..core.capabilities import capabilities
from ..core.coder import Coder
from ..core.profile import Profiles, gathered
from ..core.program import NIL, SEQ, Program, Symbol, codes_with_arities
from ..core.tree import Tree
from .predictions import Claim, Prediction, has_higher_root, outscores, ratio, root_ratio, score_ratio

PROGRAMS_EACH = 60

_ITEMS = 64
_OPERATORS = [Symbol(f"op{i}", arity) for i, arity in enumerate([1, 1, 2, 2, 2, 2, 3, 3])]
_ATOMS = [Symbol(letter, 0) for letter in "abcdefghijkl"]

_Term: TypeAlias = list[Any]
"""A tree in preorder: Symbols, and in a function ~k for parameter k."""


class Sample(NamedTuple):
    """One generated program, and the functions that a coder should find in it, if that is tested."""

    items: list[_Term]
    planted: Sequence[_Term] = ()

    @property
    def program(self) -> Program:
        return Program(chain(*self.items))

    @property
    def tree(self) -> Tree:
        sizes: list[Any] = list(map(len, self.items))
        while len(sizes) > 2:
            sizes = [sizes[i : i + 2] for i in range(0, len(sizes), 2)]
        return Tree.from_sizes(sizes)


def _expression(rng: Random, size: int) -> _Term:
    """A random tree of this many nodes or somewhat more."""
    if size <= 1:
        return [rng.choice(_ATOMS)]
    operator = rng.choice(_OPERATORS)
    cuts = [0, *sorted(rng.choices(range(size), k=operator.arity - 1)), size - 1]
    return [operator, *chain(*(_expression(rng, cuts[i + 1] - cuts[i]) for i in range(operator.arity)))]


def _block(statements: Sequence[_Term]) -> _Term:
    return [*chain(*([SEQ, *statement] for statement in statements)), NIL]


def _with_parameters(rng: Random, term: _Term, parameters: int, uses: int) -> _Term:
    atoms = [i for i, symbol in enumerate(term) if symbol in _ATOMS]
    chosen = {at: i % parameters for i, at in enumerate(rng.sample(atoms, min(uses, len(atoms))))}
    order = list(dict.fromkeys(chosen[at] for at in sorted(chosen)))
    return [~order.index(chosen[i]) if i in chosen else symbol for i, symbol in enumerate(term)]


def _function(rng: Random, size: int = 14, parameters: int = 2, uses: int = 3) -> _Term:
    return _with_parameters(rng, _expression(rng, size), parameters, uses)


def _applied(function: _Term, arguments: Sequence[_Term]) -> _Term:
    return list(chain(*(arguments[~s] if isinstance(s, int) else [s] for s in function)))


def _call(rng: Random, function: _Term) -> _Term:
    return _applied(function, [_expression(rng, rng.randint(1, 3)) for _ in range(3)])


def _calls(rng: Random, function: _Term, count: int) -> list[_Term]:
    return [_call(rng, function) for _ in range(count)]


def _triple(rng: Random, parts: Sequence[_Term]) -> _Term:
    return [rng.choice(_OPERATORS[-2:]), *chain(*parts)]


def _noise(rng: Random) -> list[_Term]:
    return [_expression(rng, 40) for _ in range(_ITEMS)]


def _flat(rng: Random) -> list[_Term]:
    """Each item calls two of four functions."""
    library = [_function(rng) for _ in range(4)]
    return [_block([_call(rng, f) for f in rng.choices(library, k=2)]) for _ in range(_ITEMS)]


def _nested(rng: Random, count: int = _ITEMS) -> list[_Term]:
    """Calls of three layers of six functions. Each function passes its parameters to three from below."""
    layers = [[_function(rng, 6, 2, 2) for _ in range(6)]]

    def made_of(layer: list[_Term]) -> _Term:
        return _triple(rng, [_applied(f, rng.sample([[~0], [~1]], 2)) for f in rng.choices(layer, k=3)])

    for _ in range(2):
        layers.append([made_of(layers[-1]) for _ in range(6)])
    return [_call(rng, rng.choice(layer)) for layer in rng.choices(layers, [3, 4, 3], k=count)]


def _disjoint(rng: Random) -> list[_Term]:
    """Two nested programs with no symbol in common."""
    other = [[Symbol(label.upper(), arity) for label, arity in item] for item in _nested(rng, _ITEMS // 2)]
    return _nested(rng, _ITEMS // 2) + other


def _in_each_half(rng: Random, pair: Sequence[_Term]) -> list[_Term]:
    items = _noise(rng)
    items[rng.randrange(_ITEMS // 2)], items[rng.randrange(_ITEMS // 2, _ITEMS)] = pair
    return items


def _clone(rng: Random) -> list[_Term]:
    """Noise, in each half of which one long function is called with other arguments."""
    calls = _calls(rng, _function(rng, 36, 3, 4), 2)
    return _in_each_half(rng, [[_OPERATORS[2], *_expression(rng, 3), *call] for call in calls])


def _renamed_clone(rng: Random) -> list[_Term]:
    """Noise, in each half of which five statements stand among others, with four variables renamed."""
    run = _with_parameters(rng, _block([_expression(rng, 8) for _ in range(5)]), 4, 16)

    def others() -> _Term:
        return _block([_expression(rng, 5) for _ in range(rng.randrange(3))])

    copies = [_applied(run, [[Symbol(name, 0)] for name in names]) for names in ("pqrs", "wxyz")]
    return _in_each_half(rng, [others()[:-1] + copy[:-1] + others() for copy in copies])


def _refactored(rng: Random) -> list[_Term]:
    """The first half calls one function, and the second another. Only both show that one holds the other."""
    inner = _function(rng, 20)
    outer = _triple(rng, [_function(rng, 8, 1, 1), inner, _function(rng, 8, 1, 1)])
    return _calls(rng, inner, _ITEMS // 2) + _calls(rng, outer, _ITEMS // 2)


def _planted(rng: Random) -> Sample:
    """Eight functions, each called eight times beside noise."""
    library = [
        _function(rng, rng.randint(10, 24), count, count + rng.randrange(3))
        for count in rng.choices([1, 2, 3], k=8)
    ]
    items = [[_call(rng, f), _expression(rng, 10), _expression(rng, 10)] for f in library * 8]
    return Sample([_triple(rng, rng.sample(parts, 3)) for parts in rng.sample(items, _ITEMS)], library)


_FAMILIES: dict[str, Callable[[Random], list[_Term]]] = {
    "noise": _noise,
    "one call": lambda rng: _calls(rng, _function(rng), 1) * _ITEMS,
    "one function": lambda rng: _calls(rng, _function(rng), _ITEMS),
    "flat": _flat,
    "nested": _nested,
    "disjoint": _disjoint,
    "unrelated": lambda rng: _nested(rng, _ITEMS // 2) + _nested(rng, _ITEMS // 2),
    "clone": _clone,
    "renamed clone": _renamed_clone,
    "refactored": _refactored,
}


def _top_share(family: str, levels: int, least: float = 0.0, most: float = 1.0) -> Claim:
    name = f"share of {family} at " + ("the root" if levels == 1 else f"its top {levels} levels")

    def statistic(found: Mapping[str, Profiles]) -> float:
        sums = found[family].levels.sum(axis=0)
        return ratio(sums[-levels:], sums)

    return Claim(name, statistic, least, most)


PROGRAM_CLAIMS = (
    *(outscores("nested", family, 0.95) for family in ("one call", "one function")),
    outscores("nested", "flat", 0.9),
    *(has_higher_root(family, "noise", 0.97) for family in ("clone", "renamed clone")),
    has_higher_root("refactored", "one function", 0.9),
    score_ratio("noise", "nested", 0.02),
    root_ratio("disjoint", "clone", 0.01),
    root_ratio("unrelated", "clone", 0.15),
    Claim(
        "root of flat / score of nested",
        lambda f: ratio(f["flat"].levels[:, -1], f["nested"].score),
        0,
        0.05,
    ),
    *(_top_share(family, 3, most=0.03) for family in ("one call", "one function")),
    *(_top_share(family, 1, least=0.9) for family in ("clone", "renamed clone")),
)
"""Of profiles. `tested_on_programs` adds two of the rules themselves, if the coder takes arities."""


def program_batches(count: int, seed: int) -> dict[str, list[Sample]]:
    """The families of `PROGRAM_CLAIMS`, and "planted". A smaller batch is the start of a larger one."""
    batches = {
        family: [Sample(make(Random(f"{family} {seed} {i}"))) for i in range(count)]
        for family, make in _FAMILIES.items()
    }
    return batches | {"planted": [_planted(Random(f"planted {seed} {i}")) for i in range(count)]}


def tested_on_programs(batches: Mapping[str, Sequence[Sample]], coder: Coder[Any]) -> tuple[Prediction, ...]:
    """The predictions under one coder, which may also be a coder of plain sequences."""
    found: dict[str, Profiles] = {}
    with task(len(_FAMILIES)) as advance:
        for family in _FAMILIES:
            each = [profile(own.program, coder=coder, tree=own.tree) for own in batches[family]]
            found[family] = gathered(each, each[0].p)
            advance(1)
    rows = [(claim.name, claim.statistic(found), claim.least, claim.most) for claim in PROGRAM_CLAIMS]
    if capabilities(coder).takes_arities:
        hits, planted, rules = map(
            sum, zip(*(_recovered(own, coder) for own in batches["planted"]), strict=True)
        )
        rows.append(("planted functions that are recovered exactly", hits / planted, 0.85, 1.0))
        rows.append(("rules that were planted", hits / max(rules, 1), 0.75, 1.0))
    sample = min(map(len, batches.values()))
    return tuple(
        Prediction(name=name, value=value, least=least, most=most, sample=sample, tree="balanced")
        for name, value, least, most in rows
    )


def _recovered(sample: Sample, coder: Coder[Any]) -> tuple[int, int, int]:
    """How many planted functions are rules, how many were planted, and how many rules there are."""
    program = sample.program
    code_of = dict(zip(program, codes_with_arities(program).tolist(), strict=True))
    rules = [list(expansion) for expansion in getattr(fit(program, coder=coder), "expansions", ())]
    hits = sum([code_of.get(symbol, symbol) for symbol in function] in rules for function in sample.planted)
    return hits, len(sample.planted), len(rules)
