# Finding the best copy for one seed of a cover: its matches are grown, charged, and credited with the live
# weight that they explain.
#
# Needs geometry.pxi, picture.pxi, seeds.pxi, widening.pxi, library.pxi and failures.pxi.

from libc.stdint cimport int32_t, int64_t, uint8_t, uint32_t, uint64_t
from libc.string cimport memset

from common.buffers cimport Arena, Buffer, open_arena, prefetch, release, reserve, take, take_items
from common.cancel cimport check_cancelled


cdef struct Copy:
    Rect place, source
    Transform transform
    int32_t wrong  # pixels
    int32_t weight  # of its place
    int32_t found  # how many copies the parse had found before it
    bint folded  # whether it is a turned or mirrored copy from the target itself


cdef struct Tally:
    # All that a cover keeps for one group of seeds, side by side so that it costs one cache miss.
    Head head  # the target's seeds so far, latest first
    int32_t seeds  # in the current node
    int32_t misses  # of those that were worth trying, how many since the last one gave a copy


cdef struct Coverer:
    Picture picture
    Seeds seeds
    Motifs motifs
    Failures failures

    Rect node
    int64_t pointer_cost, rule_cost
    Copy* copies  # of the last parse
    int32_t copy_count

    # The cover in progress.
    Rect target
    const Library* library  # NULL in a parse
    const Library* level  # NULL unless the spelling also sees the rules of the level's earlier nodes
    uint8_t* live  # for each cell, its weight until a copy claims it
    int32_t* earlier
    Tally* tallies  # for each group
    int32_t* columns  # of the seeds to try in one row
    uint32_t stamp
    Copy best  # for the current seed
    int64_t best_gain
    int64_t sufficient_gain  # no further match is tried once the best gains this much

    Buffer memory, copy_memory


cdef void release_coverer(Coverer* c) noexcept nogil:
    release_picture(&c.picture)
    release(&c.seeds.memory)
    release(&c.motifs.memory)
    release(&c.failures.memory)
    release(&c.failures.kept_memory)
    release(&c.memory)
    release(&c.copy_memory)


cdef int prepare_coverer(Coverer* c) except -1 nogil:
    """Call this once the picture is loaded."""
    cdef Arena arena
    find_seeds(&c.seeds, &c.picture)
    cdef size_t per_cell = sizeof(int32_t) + 1, row = c.picture.width * sizeof(int32_t)
    open_arena(&arena, &c.memory, 4, c.picture.cells * per_cell + c.seeds.groups * sizeof(Tally) + row)
    spare_page_faults(&c.memory)
    c.columns = take(&arena, c.picture.width)
    c.earlier, c.live = take(&arena, c.picture.cells), <uint8_t*>take_items(&arena, c.picture.cells, 1)
    c.tallies = <Tally*>take_items(&arena, c.seeds.groups, sizeof(Tally))
    memset(c.tallies, 0, c.seeds.groups * sizeof(Tally))
    c.stamp = c.motifs.count = 0
    return 0


cdef int try_library(Coverer* c, int32_t x, int32_t y) except -1 nogil:
    """Try the seed's own place, and then the known seeds of its group in raster order."""
    cdef int32_t p = <int32_t>(y * c.picture.stride + x), group = c.seeds.group[p], tries = 0, own, other = -1
    if c.library.owner[p] >= c.library.first:
        tries += try_seed(c, x, y, p, c.library.owner[p])
    if group < 0:
        return 0
    own = first_cell(c.library.heads[group], c.library.stamp)
    if c.level:
        other = first_cell(c.level.heads[group], c.level.stamp)
    while tries < TRIES and (own >= 0 or other >= 0):
        if own < 0 or 0 <= other < own:
            tries += try_seed(c, x, y, other, c.level.owner[other])
            other = c.level.following[other]
        else:
            if own != p:
                tries += try_seed(c, x, y, own, c.library.owner[own])
            own = c.library.following[own]
    return 0


cdef int try_target(Coverer* c, int32_t x, int32_t y) except -1 nogil:
    """Try the target's earlier seeds of the same group, latest first."""
    cdef int32_t tries = 0, q = c.earlier[y * c.picture.stride + x]
    while tries < TRIES and q >= 0:
        if c.picture.cells > CACHED_CELLS and c.earlier[q] >= 0:
            prefetch_seed(c, c.earlier[q])
        tries += try_seed(c, x, y, q, -1)
        q = c.earlier[q]
    return 0


cdef inline void prefetch_seed(const Coverer* c, Py_ssize_t q) noexcept nogil:
    """Fetch what a try of this seed reads first. In a large picture each of its rows is a cache miss."""
    cdef Py_ssize_t row
    prefetch(&c.earlier[q])
    prefetch(&c.seeds.least[q])
    for row in range(-3, 4):
        prefetch(&c.picture.symbols[max(q + row * c.picture.stride, 0)])


cdef int32_t try_seed(Coverer* c, int32_t x, int32_t y, int32_t q, int32_t owner) except -1 nogil:
    """Try each orientation in which the seed at q matches that at (x, y), and return how many there are.

    The source must lie within the motif `owner`, or within the target if that is -1.
    """
    cdef int32_t stride = <int32_t>c.picture.stride, tries = 0
    cdef int32_t orientations = matching_orientations(&c.seeds, y * stride + x, q)
    cdef Transform t
    cdef Failure* slot
    cdef uint64_t key
    cdef Rect failed
    while orientations and c.best_gain < c.sufficient_gain:
        t = transform_of(LOWEST_BIT[orientations], x, y, q % stride, q // stride, stride)
        orientations &= orientations - 1
        tries += 1
        key = failure_key(&t, owner)
        slot = find_failure(&c.failures, key)
        if not failed_at(&c.failures, slot, x, y) and not try_copy(c, &t, x, y, owner, &failed):
            record_failure(&c.failures, slot, key, shrunk(failed, 1), y)
    return tries if tries else TRIES


cdef int try_copy(
    Coverer* c, const Transform* t, int32_t x, int32_t y, int32_t owner, Rect* place
) except -1 nogil:
    """Grow one copy, and keep it if it gains more than the best so far. Return whether it gains at all."""
    cdef Rect bounds = c.target if owner < 0 else c.motifs.items[owner].rect
    cdef Copy copy
    check_cancelled(c.picture.cancelled)
    copy.wrong = widen(&c.picture, t, x, y, intersection(c.target, preimage_of(t, bounds)), c.node, place)
    copy.place, copy.source, copy.transform, copy.found = place[0], image_of(t, place[0]), t[0], c.copy_count
    copy.weight, copy.folded = weight_of(&c.picture, copy.place), owner < 0 and t.orientation != 0

    cdef int64_t charge = c.pointer_cost if c.library else c.rule_cost
    if c.library and owner < 0 and not copy.folded and not is_empty(intersection(copy.place, copy.source)):
        charge = 0  # a periodic pattern goes on for nothing
    charge += <int64_t>ERROR * copy.wrong
    if copy.weight <= charge and (copy.wrong == 0 or not copy.folded):  # it cannot claim more than its weight
        return False
    cdef int64_t gain = claim(c, &copy, False) - charge
    if gain > c.best_gain:
        c.best, c.best_gain = copy, gain
    return gain > 0


cdef int64_t claim(Coverer* c, const Copy* copy, bint taking) noexcept nogil:
    """The live weight of the cells that the copy explains. With `taking`, those cells die."""
    cdef Rect cells = shrunk(copy.place, 1)
    if copy.folded and copy.source.bottom - 1 > cells.top:
        return claim_folded(c, copy, taking)
    cdef Py_ssize_t x, y, width = cells.right - cells.left
    cdef uint8_t* row
    cdef int32_t total = 0
    for y in range(cells.top, cells.bottom):
        row = c.live + y * c.picture.stride + cells.left
        for x in range(width):
            total += row[x]
        if taking:
            memset(row, 0, width)
    return total


cdef int64_t claim_folded(Coverer* c, const Copy* copy, bint taking) noexcept nogil:
    """A folded copy explains the later of each cell and its source, so that nothing explains itself."""
    cdef const Transform* t = &copy.transform
    cdef Rect cells = shrunk(copy.place, 1)
    cdef Rect doubled = preimage_of(t, cells)  # the cells whose sources are cells of the copy too
    cdef int32_t x, y
    cdef Py_ssize_t cell, source, claimed, stride = c.picture.stride
    cdef int64_t total = 0
    for y in range(cells.top, cells.bottom):
        for x in range(cells.left, cells.right):
            cell, source = y * stride + x, t.origin + x * t.step_x + y * t.step_y
            if source == cell or (source > cell and holds(doubled, x, y) and source > twice(t, x, y)):
                continue  # in the second case the source claims itself, in its own turn
            claimed = max(cell, source)
            total += c.live[claimed]
            if taking:
                c.live[claimed] = 0
    return total


cdef inline Py_ssize_t twice(const Transform* t, int32_t x, int32_t y) noexcept nogil:
    """The cell that is the source of a pixel's source."""
    cdef Py_ssize_t source_x = turned_x(t.orientation, x, y) + t.shift_x
    cdef Py_ssize_t source_y = turned_y(t.orientation, x, y) + t.shift_y
    return t.origin + source_x * t.step_x + source_y * t.step_y
