"""The vectors by which the rules of large grammars choose their partners (D.1)."""

import numpy as np

from .code_length import Name

DIMENSIONS = 64
ROUNDS = 4


def terminal_vector(number):
    """±1/8 by the bits of splitmix64."""
    z = (number + 1) * 0x9E3779B97F4A7C15 % 2**64
    z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9 % 2**64
    z = (z ^ z >> 27) * 0x94D049BB133111EB % 2**64
    z ^= z >> 31
    return np.array([1 / 8 if z >> d & 1 else -1 / 8 for d in range(DIMENSIONS)])


def position_vector(j):
    angles = j / 10000 ** (np.arange(0, DIMENSIONS, 2) / DIMENSIONS)
    return np.column_stack([np.sin(angles), np.cos(angles)]).ravel()


def terminals(*rule_lists):
    """The distinct terminals of the bodies, in order of first appearance."""
    symbols = (symbol for rules in rule_lists for body in rules for symbol in body)
    return list(dict.fromkeys(symbol for symbol in symbols if not isinstance(symbol, Name)))


def descriptors(rules, alphabet):
    """One vector per rule; `alphabet` lists the terminals in the order that numbers them."""
    vectors = {terminal: terminal_vector(number) for number, terminal in enumerate(alphabet)}
    vectors |= {Name(rule): np.zeros(DIMENSIONS) for rule in range(len(rules))}
    positions = [position_vector(j) for j in range(max(map(len, rules)))]

    def describe(body):
        terms = [vectors[symbol] + 0.1 * positions[j] for j, symbol in enumerate(body)]
        return (sum(terms[:-1]) + 0.75 * terms[-1]) / len(body)

    for _ in range(ROUNDS):
        vectors |= {Name(rule): describe(body) for rule, body in enumerate(rules)}
    return [vectors[Name(rule)] for rule in range(len(rules))]
