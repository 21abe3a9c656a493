# Seeds: the 5×5 blocks from which copies grow, grouped with their turned and mirrored equals.
#
# A seed is a cell of positive weight, two pixels or more from the border. Its block is hashed in the eight
# orientations, and the least hash names its group. Pixels are compared later, so a collision is harmless.
#
# Needs geometry.pxi and picture.pxi.

from libc.stdint cimport int32_t, uint8_t, uint32_t, uint64_t
from libc.string cimport memset

from common.buffers cimport Arena, Buffer, open_arena, prefetch, reserve, take, take_items
from common.cancel cimport check_cancelled
from common.hashing cimport scramble, table_slots


cdef enum:
    CELL_MASK = (1 << 26) - 1  # a slot of the table has a cell in these bits, and part of its hash above them


cdef struct Seeds:
    uint8_t* least  # for each cell, a bit for each orientation that has the least hash; 0 if it is no seed
    int32_t* group  # for each cell; -1 unless it is a seed that has an equal
    int32_t groups
    Buffer memory


cdef struct Head:
    # The start of a list of one group's cells. It counts only while its stamp is the current one,
    # so all lists are emptied at once by a new stamp.
    int32_t cell
    uint32_t stamp


cdef struct Halves:
    # Five values under a filter are even + odd, and under its mirror image even − odd.
    uint64_t even, odd


cdef uint64_t[2][5] TAPS  # of the hash, along a block's first axis and along its second
cdef uint8_t[256] LOWEST_BIT
cdef uint8_t[8][256] MATCHES


cdef void fill_tables() noexcept:
    """MATCHES[a][m] holds each orientation o such that a, followed by o, is one of the orientations m."""
    cdef int32_t a, b, o, m, x, y
    for a in range(10):
        TAPS[a // 5][a % 5] = scramble(a + 1) | 1
    for m in range(1, 256):
        LOWEST_BIT[m] = 0 if m & 1 else LOWEST_BIT[m >> 1] + 1
    for a in range(8):
        x, y = turned_x(a, 1, 2), turned_y(a, 1, 2)
        for o in range(8):
            for b in range(8):
                if turned_x(o, x, y) == turned_x(b, 1, 2) and turned_y(o, x, y) == turned_y(b, 1, 2):
                    for m in range(256):
                        MATCHES[a][m] |= (m >> b & 1) << o


cdef inline uint8_t matching_orientations(const Seeds* seeds, Py_ssize_t p, Py_ssize_t q) noexcept nogil:
    """A bit for each orientation that takes the block about p to that about q. They share a group."""
    return MATCHES[LOWEST_BIT[seeds.least[p]]][seeds.least[q]]


cdef inline int32_t first_cell(Head head, uint32_t stamp) noexcept nogil:
    return head.cell if head.stamp == stamp else -1


cdef inline int32_t push_cell(Head* head, uint32_t stamp, Py_ssize_t cell) noexcept nogil:
    """Put the cell at the start of the list, and return the cell that follows it, or -1."""
    cdef int32_t following = first_cell(head[0], stamp)
    head.cell, head.stamp = <int32_t>cell, stamp
    return following


cdef int find_seeds(Seeds* seeds, Picture* picture) except -1 nogil:
    cdef Py_ssize_t x, y, i, cell, width = picture.width, weighty = 0
    cdef Arena arena
    cdef uint64_t* rows[5]
    open_arena(&arena, &seeds.memory, 8, picture.cells * (sizeof(int32_t) + 1) + 21 * width * 8)
    spare_page_faults(&seeds.memory)
    seeds.group, seeds.groups = take(&arena, picture.cells), 0
    seeds.least = <uint8_t*>take_items(&arena, picture.cells, 1)
    memset(seeds.group, 255, picture.cells * sizeof(int32_t))
    memset(seeds.least, 0, picture.cells)
    cdef uint64_t* hashes = <uint64_t*>take_items(&arena, width, sizeof(uint64_t))
    for i in range(5):
        rows[i] = <uint64_t*>take_items(&arena, 4 * width, sizeof(uint64_t))

    for cell in range(picture.cells):
        weighty += picture.weights[cell] > 0
    cdef size_t slots = table_slots(weighty * 3 // 2 + 1)
    cdef uint64_t* table = <uint64_t*>reserve(&picture.table_memory, slots * sizeof(uint64_t))
    spare_page_faults(&picture.table_memory)
    memset(table, 0, slots * sizeof(uint64_t))

    for y in range(picture.height):
        check_cancelled(picture.cancelled)
        rows[0], rows[1], rows[2], rows[3], rows[4] = rows[1], rows[2], rows[3], rows[4], rows[0]
        filter_row(rows[4], picture.symbols + y * picture.stride, width)
        if y < 4:
            continue
        cell = (y - 2) * picture.stride
        for x in range(2, width - 2):
            if picture.weights[cell + x]:
                hashes[x] = scramble(least_hash(rows, 4 * x, &seeds.least[cell + x]))
                prefetch(&table[hashes[x] & (slots - 1)])
        if picture.cells > CACHED_CELLS:
            for x in range(2, width - 2):
                if picture.weights[cell + x]:
                    prefetch(&seeds.group[table[hashes[x] & (slots - 1)] & CELL_MASK])
        for x in range(2, width - 2):
            if picture.weights[cell + x]:
                join_group(seeds, table, slots - 1, hashes[x], cell + x)
    return 0


cdef inline Halves filtered(
    const uint64_t* taps, uint64_t a, uint64_t b, uint64_t c, uint64_t d, uint64_t e
) noexcept nogil:
    cdef Halves result
    result.even = taps[0] * c + taps[1] * (b + d) + taps[2] * (a + e)
    result.odd = taps[3] * (d - b) + taps[4] * (e - a)
    return result


cdef void filter_row(uint64_t* out, const int32_t* row, Py_ssize_t width) noexcept nogil:
    """The first pass of a separable hash: for each pixel, the two halves under each of the two filters."""
    cdef Py_ssize_t x, axis
    cdef Halves halves
    for x in range(2, width - 2):
        for axis in range(2):
            halves = filtered(TAPS[axis], row[x - 2], row[x - 1], row[x], row[x + 1], row[x + 2])
            out[4 * x + 2 * axis], out[4 * x + 2 * axis + 1] = halves.even, halves.odd


cdef inline uint64_t least_hash(uint64_t** rows, Py_ssize_t at, uint8_t* orientations) noexcept nogil:
    """The second pass, down five filtered rows. It also gives the orientations that have the least hash."""
    cdef uint64_t hashes[8]
    cdef Halves even, odd
    cdef Py_ssize_t swapped, i, o
    for swapped in range(2):
        i = at + 2 * swapped
        even = filtered(TAPS[1 - swapped], rows[0][i], rows[1][i], rows[2][i], rows[3][i], rows[4][i])
        i += 1
        odd = filtered(TAPS[1 - swapped], rows[0][i], rows[1][i], rows[2][i], rows[3][i], rows[4][i])
        hashes[4 * swapped] = (even.even + even.odd) + (odd.even + odd.odd)
        hashes[4 * swapped + 1] = (even.even + even.odd) - (odd.even + odd.odd)
        hashes[4 * swapped + 2] = (even.even - even.odd) + (odd.even - odd.odd)
        hashes[4 * swapped + 3] = (even.even - even.odd) - (odd.even - odd.odd)
    cdef uint64_t least = hashes[0]
    cdef int32_t found = 0
    for o in range(1, 8):
        least = min(least, hashes[o])
    for o in range(8):
        found |= <int32_t>(hashes[o] == least) << o
    orientations[0] = <uint8_t>found
    return least


cdef inline void join_group(
    Seeds* seeds, uint64_t* table, size_t mask, uint64_t digest, Py_ssize_t cell
) noexcept nogil:
    cdef size_t slot = digest & mask
    while table[slot] and table[slot] ^ digest > <uint64_t>CELL_MASK:
        slot = (slot + 1) & mask
    if not table[slot]:
        table[slot] = (digest & ~<uint64_t>CELL_MASK) | <uint64_t>cell
        return
    cdef int32_t* first = &seeds.group[table[slot] & CELL_MASK]
    if first[0] < 0:
        first[0] = seeds.groups
        seeds.groups += 1
    seeds.group[cell] = first[0]
