# Growing one matched seed into a copy: a rectangle that equals its source, but for a few wrong pixels.
#
# Needs geometry.pxi and picture.pxi.

from libc.stdint cimport int32_t, int64_t


cdef enum:
    ERROR = 5 * BIT  # the cost of one wrong pixel
    CORE = 18 * BIT  # the least exact match that may grow inexactly
    CREDIT = 2 * ERROR  # how much a side may lose before it closes

cdef int[4] CUTTING_ORDER = [RIGHT, LEFT, BOTTOM, TOP]


cdef inline bint line_matches(const Picture* picture, const Transform* t, Rect line) noexcept nogil:
    cdef const int32_t* symbols = picture.symbols
    cdef bint across = line.bottom - line.top == 1
    cdef Py_ssize_t own = line.top * picture.stride + line.left
    cdef Py_ssize_t source = t.origin + line.left * t.step_x + line.top * t.step_y
    cdef Py_ssize_t step = 1 if across else picture.stride, source_step = t.step_x if across else t.step_y
    cdef int32_t _i
    for _i in range(line.right - line.left if across else line.bottom - line.top):
        if symbols[own] != symbols[source]:
            return False
        own += step
        source += source_step
    return True


cdef inline bint rect_matches(const Picture* picture, const Transform* t, Rect r) noexcept nogil:
    cdef int32_t y
    for y in range(r.top, r.bottom):
        if not line_matches(picture, t, rect_of(y, y + 1, r.left, r.right)):
            return False
    return True


cdef inline int32_t mismatches(const Picture* picture, const Transform* t, Rect r) noexcept nogil:
    cdef const int32_t* own = picture.symbols + r.top * picture.stride + r.left
    cdef const int32_t* source = picture.symbols + (t.origin + r.left * t.step_x + r.top * t.step_y)
    cdef Py_ssize_t x, y, width = r.right - r.left
    cdef int32_t count = 0
    if width == 1:
        for y in range(r.bottom - r.top):
            count += own[y * picture.stride] != source[y * t.step_y]
        return count
    for y in range(r.bottom - r.top):
        for x in range(width):
            count += own[y * picture.stride + x] != source[y * t.step_y + x * t.step_x]
    return count


cdef inline int32_t widen(
    Picture* picture, const Transform* t, int32_t x, int32_t y, Rect limit, Rect node, Rect* out
) except -1 nogil:
    """Grow a copy about (x, y) within `limit`, and return its wrong pixels.

    The rectangle is empty if the seed's pixels differ after all.
    """
    cdef Rect r = intersection(rect_of(y - 2, y + 3, x - 2, x + 3), limit)
    if t.orientation == 0 and t.shift_x == 0 and t.shift_y == 0:  # a known motif, in its own place
        out[0] = trimmed(picture, limit)
        return 0
    if not rect_matches(picture, t, r):
        out[0] = rect_of(0, 0, 0, 0)
        return 0
    r = grown_exactly(picture, t, r, limit)
    if weight_of(picture, r) < CORE or is_straight(picture, r, node):
        out[0] = trimmed(picture, r)
        return 0
    r = grown_inexactly(picture, t, r, limit, shrunk(node, 1))
    out[0] = trimmed(picture, cut_back(picture, t, r, rect_of(y - 1, y + 2, x - 1, x + 2)))
    return mismatches(picture, t, out[0])


cdef inline bint add_line(
    const Picture* picture, const Transform* t, Rect* r, Rect limit, int side
) noexcept nogil:
    if margin_at(limit, r[0], side) == 0 or not line_matches(picture, t, edge(moved(r[0], side, 1), side)):
        return False
    r[0] = moved(r[0], side, 1)
    return True


cdef inline Rect grown_exactly(const Picture* picture, const Transform* t, Rect r, Rect limit) noexcept nogil:
    """The sides take turns to add a line, and each closes at its first mismatch."""
    cdef bint right = True, bottom = True, left = True, top = True
    while right or bottom or left or top:
        right = right and add_line(picture, t, &r, limit, RIGHT)
        bottom = bottom and add_line(picture, t, &r, limit, BOTTOM)
        left = left and add_line(picture, t, &r, limit, LEFT)
        top = top and add_line(picture, t, &r, limit, TOP)
    return r


cdef Rect grown_inexactly(
    const Picture* picture, const Transform* t, Rect r, Rect limit, Rect weighed
) noexcept nogil:
    """Add lines while their weight makes up for their wrong pixels, as X-drop alignment does for sequences.

    Lines that gain are added first. Only cells in `weighed` count, so nothing outside the node is read.
    """
    cdef int64_t credits[4]  # a closed side's is negative
    cdef int64_t net, best_net = 0
    cdef int side, best_side
    cdef bint gained
    cdef Rect line
    for side in range(4):
        credits[side] = CREDIT
    while True:
        gained, best_side = False, -1
        for side in range(4):
            if credits[side] < 0 or margin_at(limit, r, side) == 0:
                continue
            line = edge(moved(r, side, 1), side)
            net = weight_in(picture, intersection(line, weighed)) - ERROR * mismatches(picture, t, line)
            if credits[side] + net < 0:
                credits[side] = -1
            elif net > 0:
                r, gained = moved(r, side, 1), True
                credits[side] = min(credits[side] + net, <int64_t>CREDIT)
            elif best_side < 0 or net > best_net:
                best_side, best_net = side, net
        if not gained:
            if best_side < 0:
                return r
            r = moved(r, best_side, 1)
            credits[best_side] += best_net


cdef Rect cut_back(const Picture* picture, const Transform* t, Rect r, Rect kept) noexcept nogil:
    """Drop the outer lines whose wrong pixels cost more than their weight saves."""
    cdef int turn, side
    cdef int64_t lost, least
    cdef Rect rest
    for turn in range(8):
        side, rest, lost, least = CUTTING_ORDER[turn % 4], r, 0, 0
        while margin_at(rest, kept, side) > 0 and lost <= 4 * ERROR:
            lost += weight_in(picture, edge(shrunk(rest, 1), side))
            lost -= ERROR * mismatches(picture, t, edge(rest, side))
            rest = moved(rest, side, -1)
            if lost < least:
                r, least = rest, lost
    return r


cdef inline Rect trimmed(const Picture* picture, Rect r) noexcept nogil:
    """The rectangle without its flat margins. Its interior holds a seed, so the loops end."""
    cdef Rect cells = shrunk(r, 1)
    while weight_in(picture, edge(cells, LEFT)) == 0:
        cells.left += 1
    while weight_in(picture, edge(cells, RIGHT)) == 0:
        cells.right -= 1
    while weight_in(picture, edge(cells, TOP)) == 0:
        cells.top += 1
    while weight_in(picture, edge(cells, BOTTOM)) == 0:
        cells.bottom -= 1
    return shrunk(cells, -1)
