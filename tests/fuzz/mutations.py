"""Small random changes to bytes, to JSON values and to arrays."""

import json
import re

import numpy as np

PIECES = [
    *(bytes([byte]) for byte in b"\0\t\n\r\x0b\x1a\x1f \"#$%'(),-.:;>e|\x80\x85\xa0\xff"),
    *b"NA nan inf -inf 1e999 1e-400 007 1,234 1.5 -0 -1 Total sep=; True 9007199254740993".split(),
    *(character.encode() for character in "\ufeff\u0301\u2028\xa0\uff11−²٣€İ😀"),
    *(b'""', b"\r\n", b"\xff\xff\xff\x7f", b"\0\0\0\0", b"9" * 25),
]
NUMBERS = [0, 1, -1, 2, 3, 14, 256, 2**14, 2**31, 2**63, -(2**64), 10**400, 0.5, 1.0, 1e308, np.nan, np.inf]
VALUES = [*NUMBERS, None, True, False, "", "a", "R0", "1", "\ud800", [], [[]], [0], [1, 2], {}, {"a": 1}]


def mutated_bytes(rng, data, stretch=()):
    """With `stretch`, a few bytes may be repeated one of that many times, which shows quadratic work."""
    for _ in range(rng.choice([1, 1, 2, 4])):
        start = rng.randrange(min(len(data), rng.choice([128, 2**30])) + 1)  # headers come first
        stop = start + rng.choice([0, 1, 1, 2, 4, 16])
        if rng.random() < 0.3 and (words := list(re.finditer(rb"[\w.]+|.*\n", data[:4096]))):
            start, stop = rng.choice(words).span()
        old, other, piece = data[start:stop], rng.randrange(len(data) + 1), rng.choice(PIECES)
        flipped = bytes(byte ^ 1 << rng.randrange(8) for byte in old)
        new = rng.choice([b"", old * 2, flipped, flipped, piece, old + piece, data[other : other + len(old)]])
        if stretch and rng.random() < 0.02:
            new, stretch = new[:16] * rng.choice(stretch), ()
        data = data[:start] + new + data[stop:] * (rng.random() > 0.05)
    return data


def mutated_value(rng, value):
    """A copy of a JSON value, with one part replaced, wrapped, dropped or repeated."""
    if not (isinstance(value, dict | list) and value and rng.random() < 0.93):
        near = [value + 1, value - 1, -value, value * 2] if type(value) in (int, float) else []
        return rng.choice([*near, *near, [value], json.dumps(value), *rng.sample(VALUES, 8)])
    value = value.copy()
    keys = list(value) if isinstance(value, dict) else range(len(value))
    key, way = rng.choice(keys), rng.random()
    if way < 0.07:
        del value[key]
    elif way < 0.12:
        value[key] = value[rng.choice(keys)]
    elif way < 0.15 and isinstance(value, list):
        value.insert(key, value[key])
    else:
        value[key] = mutated_value(rng, value[key])
    return value


def mutated_json(rng, text):
    if rng.random() < 0.15:
        return mutated_bytes(rng, text.encode(), [2_000]).decode(errors="replace")
    value = json.loads(text)
    for _ in range(rng.choice([1, 1, 1, 2])):
        value = mutated_value(rng, value)
    return json.dumps(value)


def mutated_array(rng, array):
    changed = np.frombuffer(mutated_bytes(rng, array.tobytes()).ljust(array.nbytes), array.dtype, array.size)
    plain = np.ones(array.shape, rng.choice("?bBqdU"))
    return rng.choice([changed.reshape(array.shape), plain, array[1:], array[:0], array[::-1], array[None]])
