"""The block mutations of strings, on lists, with the same random draws as the kernel."""

from itertools import accumulate


class Draws:
    """splitmix64."""

    def __init__(self, seed):
        self.state = seed

    def bits(self):
        z = self.state = (self.state + 0x9E3779B97F4A7C15) % 2**64
        z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9 % 2**64
        z = (z ^ z >> 27) * 0x94D049BB133111EB % 2**64
        return z ^ z >> 31

    def between(self, least, most):
        return least + self.bits() % (most - least + 1)

    def block_size(self, length):
        most = length // 2
        octaves = [2**k for k in range(1, length.bit_length()) if 2**k < most]
        if not octaves:
            return most
        least = octaves[self.between(0, len(octaves) - 1)]
        return self.between(least, min(2 * least, most))

    def block(self, x, size):
        start = self.between(0, len(x) - size)
        return x[start : start + size]


# Each mutation gives a block, and the places that it is written to.


def point(draw, x, symbols):
    return [draw.between(0, symbols - 1)], [draw.between(0, len(x) - 1)]


def copy(draw, x, symbols):
    size = draw.block_size(len(x))
    return draw.block(x, size), [draw.between(0, len(x) - size)]


def repeat(draw, x, symbols):
    size = draw.block_size(len(x))
    distance = draw.between(size, min(2 * size, len(x) - size))
    left = draw.between(0, len(x) - size - distance)
    source, target = (left + distance, left) if draw.between(0, 1) else (left, left + distance)
    return x[source : source + size], [target]


def replace(draw, x, symbols):
    size = min(draw.between(3, 8), len(x) // 2)
    old, new, places = draw.block(x, size), draw.block(x, size), []
    for start in range(len(x)):
        if x[start : start + size] == old and (not places or start >= places[-1] + size):
            places.append(start)
    return new, places


def mutants(strings, free, shares, symbols, seed):
    draw, sums, children = Draws(seed), list(accumulate(shares)), []
    for x in strings:
        child = list(x)
        for _ in range(64):
            chance = (draw.bits() >> 11) / 2**53
            kind = sum(chance >= bound / sums[-1] for bound in sums)
            block, places = [point, copy, repeat, replace][kind](draw, x, symbols)
            for start in places:
                for position, symbol in enumerate(block, start):
                    if free[position]:
                        child[position] = symbol
            if child != x:
                break
        children.append(child)
    return children
