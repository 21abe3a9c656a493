# Covering a rectangle with copies, greedily and in raster order: LZ77 in two dimensions.
#
# A parse covers a node with copies from within itself, and each is a candidate rule. A spelling covers one
# candidate's source, with the library too, and its cost is the candidate's price. Neither reads a pixel
# outside the node, except through the library of the node's level.
#
# Needs geometry.pxi, picture.pxi, seeds.pxi, library.pxi, failures.pxi and matching.pxi.

from libc.stdint cimport int32_t, int64_t
from libc.string cimport memcpy

from common.buffers cimport prefetch, reserve
from common.cancel cimport check_cancelled


cdef enum:
    SMALL_NODE_BITS = 12  # nodes of up to 64×64 pixels all have the same pointers, and try every seed
    SEEDS_AHEAD = 3  # how early a seed's first match is fetched


cdef int64_t parse(Coverer* c, Rect node) except -1 nogil:
    """Enter a node, list its copies, and return the cost of all of it."""
    cdef int64_t position_bits = SMALL_NODE_BITS
    while <int64_t>1 << position_bits < area(node):
        position_bits += 1
    c.pointer_cost = (position_bits + 3) * BIT  # a position and an orientation
    c.rule_cost = 2 * c.pointer_cost + 6 * BIT  # two pointers and a size
    c.node, c.copy_count, c.library, c.level = node, 0, NULL, NULL
    return cover(c, node, 0) if position_bits == SMALL_NODE_BITS else parse_large(c)


cdef int64_t price(
    Coverer* c, const Copy* copy, const Library* library, const Library* level
) except -1 nogil:
    """The cost of spelling the copy's source, less that of its wrong pixels; 0 unless a rule costs less."""
    cdef int64_t errors = <int64_t>ERROR * copy.wrong
    c.library, c.level = library, level
    cdef int64_t net = cover(c, copy.source, c.rule_cost + errors) - errors
    return net if net > c.rule_cost else 0


cdef int64_t cover(Coverer* c, Rect target, int64_t enough) except -1 nogil:
    """The cost of the target's copies and of the cells left over. It stops once that is down to `enough`."""
    cdef Rect seeded = intersection(shrunk(target, 1), shrunk(c.node, 2))
    cdef int64_t cost = weight_of(&c.picture, target)
    if cost <= (enough if c.library else c.rule_cost):
        return cost

    cdef const int32_t* groups = c.seeds.group
    cdef int32_t x, y
    cdef Py_ssize_t cell
    begin_cover(c, target)
    c.stamp += 1
    for y in range(seeded.top, seeded.bottom):
        check_cancelled(c.picture.cancelled)
        if c.picture.cells > CACHED_CELLS:
            for x in range(seeded.left, seeded.right):
                prefetch(&c.tallies[max(groups[(y + 2) * c.picture.stride + x], 0)])
        for x in range(seeded.left, seeded.right):
            cell = y * c.picture.stride + x
            if groups[cell] >= 0:
                c.earlier[cell] = push_cell(&c.tallies[groups[cell]].head, c.stamp, cell)
            elif c.library == NULL:
                continue
            if not c.live[cell]:
                continue
            c.best_gain, c.sufficient_gain = 0, cost - enough
            if c.library:
                try_library(c, x, y)
            if groups[cell] >= 0 and c.earlier[cell] >= 0:
                try_target(c, x, y)
            if c.best_gain > 0:
                cost -= c.best_gain
                if c.library and cost <= enough:
                    return cost
                take_best(c)
    return cost


cdef int64_t parse_large(Coverer* c) except -1 nogil:
    """In a large node most matches of seeds are chance, and trying them all would cost ever more per pixel.

    So a seed is skipped if a neighbour is rarer, and a group that keeps missing is tried ever less often.
    """
    cdef Rect seeded = shrunk(c.node, 2)
    cdef int64_t cost = weight_of(&c.picture, c.node)
    cdef int32_t i, x, y, count
    cdef Py_ssize_t cell
    cdef Tally* tally
    begin_cover(c, c.node)
    tally_seeds(c)
    for y in range(seeded.top, seeded.bottom):
        check_cancelled(c.picture.cancelled)
        count = list_rarest(c, y)
        for i in range(count):
            if i + SEEDS_AHEAD < count:
                prefetch_seed(c, c.earlier[y * c.picture.stride + c.columns[i + SEEDS_AHEAD]])
            x = c.columns[i]
            cell = y * c.picture.stride + x
            if not c.live[cell]:
                continue
            tally = &c.tallies[c.seeds.group[cell]]
            c.best_gain, c.sufficient_gain = 0, cost
            if tally.misses & (tally.misses - 1) == 0:  # after 0, 1, 2, 4, 8, … misses
                try_target(c, x, y)
            tally.misses += 1
            if c.best_gain > 0:
                tally.misses = 0
                cost -= c.best_gain
                take_best(c)
    return cost


cdef int tally_seeds(Coverer* c) except -1 nogil:
    """List the node's seeds by group, latest first, and count them."""
    cdef Rect seeded = shrunk(c.node, 2)
    cdef Py_ssize_t y, cell, stride = c.picture.stride
    cdef int32_t group
    c.stamp += 1
    for y in range(seeded.top, seeded.bottom):
        check_cancelled(c.picture.cancelled)
        for cell in range(y * stride + seeded.left, y * stride + seeded.right):
            group = max(c.seeds.group[cell + stride], 0)
            prefetch(&c.tallies[group])
            group = c.seeds.group[cell]
            if group >= 0:
                c.earlier[cell] = push_cell(&c.tallies[group].head, c.stamp, cell)
                c.tallies[group].seeds = 1 + (c.tallies[group].seeds if c.earlier[cell] >= 0 else 0)
                c.tallies[group].misses = 0
    return 0


cdef int32_t list_rarest(Coverer* c, int32_t y) noexcept nogil:
    """Put the row's live seeds that are worth trying in `columns`, and return their number."""
    cdef Rect seeded = shrunk(c.node, 2)
    cdef int32_t x, count = 0
    cdef Py_ssize_t cell, stride = c.picture.stride
    for x in range(seeded.left, seeded.right):
        cell = y * stride + x
        prefetch(&c.tallies[max(c.seeds.group[cell + 2 * stride], 0)])
        if c.seeds.group[cell] >= 0 and c.live[cell] and c.earlier[cell] >= 0 and is_rarest(c, x, y):
            if count < SEEDS_AHEAD:
                prefetch_seed(c, c.earlier[cell])
            c.columns[count] = x
            count += 1
    return count


cdef inline bint is_rarest(const Coverer* c, int32_t x, int32_t y) noexcept nogil:
    """Whether none of the eight neighbours is a seed with fewer equals in the node."""
    cdef Rect around = intersection(rect_of(y - 1, y + 2, x - 1, x + 2), shrunk(c.node, 2))
    cdef Py_ssize_t row, cell, stride = c.picture.stride
    cdef int32_t group, own = c.tallies[c.seeds.group[y * stride + x]].seeds
    for row in range(around.top, around.bottom):
        for cell in range(row * stride + around.left, row * stride + around.right):
            group = c.seeds.group[cell]
            if c.seeds.least[cell] and (group < 0 or c.tallies[group].seeds < own):
                return False
    return True


cdef int begin_cover(Coverer* c, Rect target) except -1 nogil:
    cdef Rect cells = shrunk(target, 1)
    cdef Py_ssize_t y, cell
    c.target = target
    for y in range(cells.top, cells.bottom if cells.left < cells.right else 0):
        cell = y * c.picture.stride + cells.left
        memcpy(c.live + cell, c.picture.weights + cell, cells.right - cells.left)
    return clear_failures(&c.failures, FEWEST_SLOTS)


cdef int take_best(Coverer* c) except -1 nogil:
    claim(c, &c.best, True)
    if c.library == NULL:
        c.copies = <Copy*>reserve(&c.copy_memory, (c.copy_count + 1) * sizeof(Copy))
        c.copies[c.copy_count] = c.best
        c.copy_count += 1
    return 0
