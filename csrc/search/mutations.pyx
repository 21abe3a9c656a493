"""The mutations of strings, most of which copy a block.

The order of their random draws decides what a seed gives, so a change to it changes every resumed run.
"""

from libc.stdint cimport int32_t, uint8_t, uint64_t
from libc.string cimport memcmp, memcpy

from common.checks cimport require
from common.hashing cimport next_random

import numpy as np

MUTATIONS = ("point", "copy", "repeat", "replace")


cdef enum:
    POINT, COPY, REPEAT, REPLACE, KINDS

cdef enum:
    SHORTEST_WORD = 3
    LONGEST_WORD = 8
    TRIES = 64  # for a mutation that changes something


cdef struct Breeder:
    int32_t* string
    const uint8_t* free  # for each position, whether it may change
    int32_t* block  # room for a copy of any block
    Py_ssize_t length
    int32_t symbols
    uint64_t state
    bint changed


cdef inline Py_ssize_t between(Breeder* b, Py_ssize_t least, Py_ssize_t most) noexcept nogil:
    return least + <Py_ssize_t>(next_random(&b.state) % <uint64_t>(most - least + 1))


cdef Py_ssize_t block_size(Breeder* b) noexcept nogil:
    """From 2 to half the string. Each octave is as likely as any other, so that no scale is favoured."""
    cdef Py_ssize_t least, octaves = 0, most = b.length // 2
    while <Py_ssize_t>2 << octaves < most:
        octaves += 1
    if octaves == 0:
        return most
    least = <Py_ssize_t>1 << between(b, 1, octaves)
    return between(b, least, min(2 * least, most))


cdef inline void take_block(Breeder* b, Py_ssize_t start, Py_ssize_t size) noexcept nogil:
    memcpy(b.block, b.string + start, size * sizeof(int32_t))


cdef void paste_block(Breeder* b, Py_ssize_t start, Py_ssize_t size) noexcept nogil:
    cdef Py_ssize_t i
    for i in range(size):
        if b.free[start + i]:
            b.changed |= b.string[start + i] != b.block[i]
            b.string[start + i] = b.block[i]


cdef void point(Breeder* b) noexcept nogil:
    """Redraw one symbol. Nothing else brings in a symbol that the string lacks."""
    b.block[0] = <int32_t>between(b, 0, b.symbols - 1)
    paste_block(b, between(b, 0, b.length - 1), 1)


cdef void copy(Breeder* b) noexcept nogil:
    """Copy a block to anywhere."""
    cdef Py_ssize_t size = block_size(b)
    take_block(b, between(b, 0, b.length - size), size)
    paste_block(b, between(b, 0, b.length - size), size)


cdef void repeat(Breeder* b) noexcept nogil:
    """Copy a block to either side of itself, with a gap no longer than it is."""
    cdef Py_ssize_t size = block_size(b)
    cdef Py_ssize_t distance = between(b, size, min(2 * size, b.length - size))
    cdef Py_ssize_t left = between(b, 0, b.length - size - distance)
    cdef Py_ssize_t source = left + distance * between(b, 0, 1)
    take_block(b, source, size)
    paste_block(b, left + distance if source == left else left, size)


cdef void replace(Breeder* b) noexcept nogil:
    """Write one word of the string over every copy of another, from the left.

    A change to just one copy would break each phrase that holds the word, and so is seldom kept.
    """
    cdef int32_t[LONGEST_WORD] word
    cdef Py_ssize_t start = 0, size = min(between(b, SHORTEST_WORD, LONGEST_WORD), b.length // 2)
    memcpy(word, b.string + between(b, 0, b.length - size), size * sizeof(int32_t))
    take_block(b, between(b, 0, b.length - size), size)
    while start <= b.length - size:
        if b.string[start] == word[0] and memcmp(b.string + start, word, size * sizeof(int32_t)) == 0:
            paste_block(b, start, size)
            start += size
        else:
            start += 1


cdef void mutate_once(Breeder* b, const double* bounds) noexcept nogil:
    cdef double draw = (next_random(&b.state) >> 11) / 9007199254740992.0  # 2⁵³, so it is below 1
    if draw < bounds[POINT]:
        point(b)
    elif draw < bounds[COPY]:
        copy(b)
    elif draw < bounds[REPEAT]:
        repeat(b)
    else:
        replace(b)


def mutate_blocks(
    int32_t[:, ::1] strings not None,
    const uint8_t[::1] free not None,
    const double[::1] shares not None,
    int32_t symbols,
    uint64_t seed,
):
    """Give each row one mutation, in place. One that changes nothing is followed by another, within a limit.

    Only the positions that are `free` change, but all are copied from. `shares` follows `MUTATIONS`.
    """
    cdef Py_ssize_t row, kind
    cdef double total = 0
    cdef double[KINDS] bounds
    require(strings.shape[1] >= 2 and symbols >= 1, "there must be two positions and a symbol")
    require(free.shape[0] == strings.shape[1], "free must hold one flag for each position")
    require(shares.shape[0] == KINDS, "there must be a share for each mutation")
    for kind in range(KINDS):
        require(0 <= shares[kind] <= 1e100, "shares must be finite and not negative")
        total += shares[kind]
        bounds[kind] = total
    require(total > 0, "no share is above 0")
    for kind in range(KINDS):
        bounds[kind] /= total

    cdef int32_t[::1] block = np.empty(strings.shape[1], np.int32)
    cdef Breeder b = Breeder(NULL, &free[0], &block[0], strings.shape[1], symbols, seed, False)
    with nogil:
        for row in range(strings.shape[0]):
            b.string, b.changed = &strings[row, 0], False
            for _ in range(TRIES):
                mutate_once(&b, bounds)
                if b.changed:
                    break
