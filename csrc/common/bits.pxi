# Bits as whole numbers of BIT units. Sums are then exact in any order, and so are ties.

from libc.math cimport log2

cdef enum:
    BIT = 1 << 20
    TABLE_SIZE = 1 << 14


cdef int64_t[TABLE_SIZE] LOG2
cdef int64_t[TABLE_SIZE] X_LOG2


cdef inline int64_t in_units(double bits) noexcept nogil:
    return <int64_t>(bits * <double>BIT + 0.5)


cdef inline double in_bits(int64_t units) noexcept nogil:
    return <double>units / <double>BIT


cdef void fill_tables() noexcept nogil:
    cdef int x
    for x in range(1, TABLE_SIZE):
        LOG2[x], X_LOG2[x] = in_units(log2(x)), in_units(x * log2(x))


cdef inline int64_t log_of(int64_t x) noexcept nogil:
    return LOG2[x] if x < TABLE_SIZE else in_units(log2(x))


cdef inline int64_t x_log_x(int64_t x) noexcept nogil:
    return X_LOG2[x] if x < TABLE_SIZE else in_units(x * log2(x))


fill_tables()
