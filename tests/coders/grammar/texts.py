"""Seeded generators of test sequences: each takes a random.Random and a length, and gives a list of ints."""

from random import Random


def uniform(rng, size, symbols=8):
    return [rng.randrange(symbols) for _ in range(size)]


def library(rng, count, shortest, longest, symbols=8):
    return [uniform(rng, rng.randint(shortest, longest), symbols) for _ in range(count)]


def drawn_from(rng, size, words):
    text = []
    while len(text) < size:
        text += rng.choice(words)
    return text[:size]


def mutated(rng, text, count, symbols=8):
    text = list(text)
    for _ in range(count):
        text[rng.randrange(len(text))] = rng.randrange(symbols)
    return text


def one_symbol(rng, size):
    return [0] * size


def runs(rng, size):
    return drawn_from(rng, size, [[rng.randrange(3)] * rng.randint(1, 20) for _ in range(8)])


def two_letters(rng, size):
    return uniform(rng, size, 2)


def all_distinct(rng, size):
    return rng.sample(range(size), size)


def periodic(rng, size):
    return mutated(rng, drawn_from(rng, size, library(rng, 1, 2, 9, symbols=4)), rng.randrange(3))


def fibonacci(rng, size):
    start = rng.randrange(20)
    shorter, word = [0], [0, 1]
    while len(word) < start + size:
        shorter, word = word, word + shorter
    return word[start : start + size]


def motifs(rng, size):
    words = library(rng, 2 + size // 24, 3, 8)
    return mutated(rng, drawn_from(rng, size, words), rng.randrange(4))


def nested(rng, size):
    """Words, phrases of words and sentences of phrases, so that rules name other rules."""
    everything = layer = library(rng, 4, 2, 4, symbols=12)
    for _ in range(2):
        layer = [rng.choice(layer) + rng.choice(everything) for _ in range(3)]
        everything = everything + layer
    return drawn_from(rng, size, everything)


def large_alphabet(rng, size):
    return drawn_from(rng, size, library(rng, 2 + size // 10, 1, 8, symbols=100_000))


def anagrams(rng, size):
    """Words that differ only in the order before their last symbol, which descriptors cannot see."""
    stems = library(rng, 3, 5, 6, symbols=40)
    words = [[*rng.sample(stem, len(stem)), 40 + i] for i, stem in enumerate(stems) for _ in range(4)]
    return drawn_from(rng, size, words)


KINDS = [
    one_symbol,
    runs,
    two_letters,
    uniform,
    all_distinct,
    periodic,
    fibonacci,
    motifs,
    nested,
    large_alphabet,
    anagrams,
]
STRUCTURED = [runs, periodic, fibonacci, motifs, nested, large_alphabet, anagrams]


def samples(kinds, sizes, copies=1):
    """Texts of every kind and size; each is the same whatever else is asked for."""
    return [
        kind(Random(f"{kind.__name__} {size} {copy}"), size)
        for kind in kinds
        for size in sizes
        for copy in range(copies)
    ]


def inner_cuts(rng, size, count):
    return sorted(rng.sample(range(1, size), count))
