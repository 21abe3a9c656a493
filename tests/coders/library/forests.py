"""Random programs as the coder's `fit` takes them, and a fitted library as its twin writes one."""

from itertools import chain

import numpy as np

import compstruct as cs
from compstruct.core.syntax import symbols
from tests.naive import library as naive

SEQ, NIL = naive.FREE


def symbol(number, arity=0):
    return (number + 2) << 8 | arity


def tree(rng, size, leaves, functions=()):
    """Of about `size` nodes or calls. A function is a tree whose leaves may be parameters."""
    if size <= 1:
        return (rng.choice(leaves),)
    if functions and rng.random() < 0.6:
        return naive.substituted(
            rng.choice(functions), [tree(rng, size // 3, leaves, functions) for _ in range(3)]
        )
    arity = rng.choice([1, 2, 2, 3])
    head = SEQ if arity == 2 and rng.random() < 0.3 else symbol(10 * arity + rng.randrange(3), arity)
    return (head, *(tree(rng, (size - 1) // arity, leaves, functions) for _ in range(arity)))


def calls(rng, size):
    """Calls of functions that call each other, repeat their parameters, and occur in their own arguments."""
    leaves, functions, codes = [NIL, *map(symbol, range(rng.randint(1, 9)))], [], []
    for _ in range(rng.randint(1, 4)):
        body = tree(rng, rng.randint(3, 9), [*leaves[:3], ~0, ~0, ~1, ~2], functions[-2:])
        functions += [body] * (2 < len(naive.preorder(body)) < 25)
    while len(codes) < size:
        call = naive.preorder(tree(rng, rng.randint(1, 8), leaves, functions))
        codes += call if len(call) < 150 else leaves
    return codes


def statements(rng, size):
    """One list, with runs of the same statements."""
    kinds = [naive.preorder(tree(rng, rng.randint(1, 5), list(map(symbol, range(6))))) for _ in range(5)]
    runs = [[*chain(*([SEQ, *own] for own in rng.choices(kinds, k=rng.randint(1, 4))))] for _ in range(4)]
    codes = []
    while len(codes) < size:
        codes += rng.choice(runs) * rng.choice([1, 1, 1, 9])
    return [*codes, NIL]


def spines(rng, size):
    """A few trees that are nested to the left, with leaves of a short period or of none."""
    codes = []
    while len(codes) < size:
        depth, period = rng.randint(1, min(size, 90)), rng.choice([1, 2, 3, 7, 1_000])
        codes += [symbol(0, 2)] * depth + [symbol(1 + i % period) for i in range(depth + 1)]
    return codes


def noise(rng, size):
    return naive.preorder(tree(rng, size, list(map(symbol, range(rng.choice([1, 2, 9]))))))


KINDS = [calls, statements, spines, noise]


def program(codes):
    """The same forest in the user's terms."""
    free = {SEQ: symbols.SEQ, NIL: symbols.NIL}
    return cs.Program(free.get(code, symbols.Symbol(f"s{code}", code % 256)) for code in codes)


def fit(codes):
    return cs.LibraryCoder().fit([np.array(codes)])[0]


def as_twin(library):
    rules = [naive.trees_of(expansion.tolist())[0] for expansion in library.expansions]

    def trees(line):
        stack = []
        for own in reversed(line):
            head = rules[own.index] if isinstance(own, cs.RuleName) else own
            arity = -min(0, *naive.preorder(head)) if naive.is_call(head) else max(head, 0) % 256
            stack.append((head, *(stack.pop() for _ in range(arity))))
        return stack[::-1]

    bodies = {rule: trees(body)[0] for rule, body in zip(rules[::-1], library.rules[::-1], strict=True)}
    return naive.Library(trees(library.residual), bodies)
