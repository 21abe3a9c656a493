"""What the measure does for every coder: numbering symbols, the one-fit estimator, and summing up joins."""

cimport cython
from libc.math cimport exp, expm1, log, log1p
from libc.stdint cimport INT32_MAX, int32_t, int64_t, uint8_t, uint64_t
from libc.string cimport memcpy, memset

from common.buffers cimport Arena, Buffer, open_arena, release, reserve, take, take_items
from common.checks cimport begin_call, require
from common.hashing cimport GOLDEN

import numpy as np

include "common/bits.pxi"
include "uses.pxi"
include "scales.pxi"
include "refactoring.pxi"
include "listing.pxi"

cdef enum:
    LEAST_SLOT_BITS = 6


cdef struct Numbered:
    int64_t value
    int32_t code  # or -1 in an empty slot


def number_symbols(const int64_t[:, ::1] values not None, int32_t[:, ::1] codes not None):
    """Write each row's symbols as 0, 1, … in order of first appearance."""
    cdef Py_ssize_t row, i, length = values.shape[1]
    cdef int bits
    cdef int32_t distinct
    cdef Numbered* table
    cdef Numbered* slot
    cdef Buffer memory = Buffer(NULL, 0)
    require(codes.shape[0] == values.shape[0] and codes.shape[1] == length, "codes must be shaped as values")
    require(length <= INT32_MAX // 8, "a row is too long for codes of 32 bits")
    try:
        with nogil:
            for row in range(values.shape[0]):
                # An open-addressed table, at most half full. When it fills, the row starts again in a larger.
                i, bits, distinct = 0, LEAST_SLOT_BITS, 0
                table = empty_table(&memory, bits)
                while i < length:
                    slot = slot_of(table, bits, values[row, i])
                    if slot.code < 0:
                        if 2 * distinct >= 1 << bits:
                            i, bits, distinct = 0, bits + 2, 0
                            table = empty_table(&memory, bits)
                            continue
                        slot[0], distinct = Numbered(values[row, i], distinct), distinct + 1
                    codes[row, i], i = slot.code, i + 1
    finally:
        release(&memory)


cdef inline Numbered* empty_table(Buffer* memory, int bits) except NULL nogil:
    return <Numbered*>memset(reserve(memory, sizeof(Numbered) << bits), 0xFF, sizeof(Numbered) << bits)


cdef inline Numbered* slot_of(Numbered* table, int bits, int64_t value) noexcept nogil:
    """The slot that holds this value, or else the empty one where it belongs."""
    cdef size_t slot = (<uint64_t>value * GOLDEN) >> (64 - bits)
    while table[slot].value != value and table[slot].code >= 0:
        slot = (slot + 1) & ((<size_t>1 << bits) - 1)
    return table + slot


def summarise(
    const double[:, ::1] bits not None,
    const double[::1] join_sizes not None,
    const int64_t[::1] level_joins not None,
    double p,
    double[:, ::1] levels not None,
    double[::1] scores not None,
):
    """Write each row's level values and their power mean.

    NumPy picks its order of summation by an array's shape; this loop has one order, so that a
    score is the same to the last bit in any batch.
    """
    cdef Py_ssize_t row, level, join, first = 0
    cdef double total
    require(level_joins.shape[0] > 0, "a score needs at least one level")
    for level in range(level_joins.shape[0]):
        require(0 < level_joins[level] <= bits.shape[1] - first, "a level has no joins, or too many")
        first += level_joins[level]
    require(first == bits.shape[1] == join_sizes.shape[0], "each join needs a level, its bits and its size")
    require(levels.shape[1] == level_joins.shape[0], "levels must have a column for each level")
    require(bits.shape[0] == levels.shape[0] == scores.shape[0], "each row of bits needs a row of results")
    with nogil:
        for row in range(bits.shape[0]):
            first = 0
            for level in range(level_joins.shape[0]):
                total = 0
                for join in range(first, first + level_joins[level]):
                    total += bits[row, join] / join_sizes[join]
                first += level_joins[level]
                levels[row, level] = total / level_joins[level]
            scores[row] = power_mean(&levels[row, 0], NULL, level_joins.shape[0], p)


def power_means(
    const double[:, ::1] values not None,
    const double[::1] weights not None,
    double p,
    double[::1] means not None,
):
    """Write each row's weighted power mean, in one order of summation too."""
    cdef Py_ssize_t row
    require(0 < values.shape[1] == weights.shape[0], "a mean needs values, and a weight for each")
    require(means.shape[0] == values.shape[0], "means must have an entry for each row of values")
    with nogil:
        for row in range(values.shape[0]):
            means[row] = power_mean(&values[row, 0], &weights[0], values.shape[1], p)


cdef double power_mean(const double* values, const double* weights, Py_ssize_t n, double p) noexcept nogil:
    """The power mean of values that are not negative. NULL stands for equal weights."""
    cdef Py_ssize_t i
    cdef double weight, largest = 0, total = 0, total_weight = 0
    for i in range(n):
        if weights == NULL or weights[i] > 0:
            largest = max(largest, values[i])
    if largest == 0:
        return 0
    # Scaled by the largest value and summed as v^p − 1, so that no p overflows or rounds away.
    for i in range(n):
        weight = 1 if weights == NULL else weights[i]
        if weight > 0:
            total += weight * expm1(p * log(values[i] / largest))
            total_weight += weight
    return largest * exp(log1p(total / total_weight) / p)
