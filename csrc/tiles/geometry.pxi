# Rectangles of pixels, and the eight ways to turn or mirror them.
#
# Needs no other include.

from libc.stdint cimport int32_t, int64_t


cdef enum:
    RIGHT, BOTTOM, LEFT, TOP


cdef struct Rect:
    int32_t top, bottom, left, right  # bottom and right lie just outside


cdef struct Transform:
    # It takes a pixel of a copy to its source. Bit 2 of the orientation swaps x and y, then bit 0 negates x
    # and bit 1 negates y, and then the shift is added.
    int32_t orientation, shift_x, shift_y
    # The same map on cell numbers: (x, y) goes to origin + x * step_x + y * step_y.
    Py_ssize_t origin, step_x, step_y


cdef inline Rect rect_of(int32_t top, int32_t bottom, int32_t left, int32_t right) noexcept nogil:
    cdef Rect rect
    rect.top, rect.bottom, rect.left, rect.right = top, bottom, left, right
    return rect


cdef inline Rect shrunk(Rect r, int32_t margin) noexcept nogil:
    """With a margin of 1 this is the interior: the cells whose 3×3 windows lie in the rectangle."""
    return rect_of(r.top + margin, r.bottom - margin, r.left + margin, r.right - margin)


cdef inline Rect intersection(Rect a, Rect b) noexcept nogil:
    return rect_of(max(a.top, b.top), min(a.bottom, b.bottom), max(a.left, b.left), min(a.right, b.right))


cdef inline bint is_empty(Rect r) noexcept nogil:
    return r.top >= r.bottom or r.left >= r.right


cdef inline int64_t area(Rect r) noexcept nogil:
    return <int64_t>(r.bottom - r.top) * (r.right - r.left)


cdef inline bint holds(Rect r, int32_t x, int32_t y) noexcept nogil:
    return r.left <= x < r.right and r.top <= y < r.bottom


cdef inline bint contains(Rect outer, Rect r) noexcept nogil:
    return outer.top <= r.top and r.bottom <= outer.bottom and outer.left <= r.left and r.right <= outer.right


cdef inline int32_t margin_at(Rect outer, Rect r, int side) noexcept nogil:
    """How many lines of `outer` lie beyond that side of a rectangle within it."""
    if side == RIGHT:
        return outer.right - r.right
    if side == BOTTOM:
        return outer.bottom - r.bottom
    if side == LEFT:
        return r.left - outer.left
    return r.top - outer.top


cdef inline Rect moved(Rect r, int side, int32_t lines) noexcept nogil:
    """The rectangle with one side moved outwards, or inwards if `lines` is negative."""
    if side == RIGHT:
        r.right += lines
    elif side == BOTTOM:
        r.bottom += lines
    elif side == LEFT:
        r.left -= lines
    else:
        r.top -= lines
    return r


cdef inline Rect edge(Rect r, int side) noexcept nogil:
    """The outermost row or column on that side."""
    if side == RIGHT:
        r.left = r.right - 1
    elif side == BOTTOM:
        r.top = r.bottom - 1
    elif side == LEFT:
        r.right = r.left + 1
    else:
        r.bottom = r.top + 1
    return r


cdef inline int32_t turned_x(int32_t orientation, int32_t x, int32_t y) noexcept nogil:
    return (y if orientation & 4 else x) * (1 - 2 * (orientation & 1))


cdef inline int32_t turned_y(int32_t orientation, int32_t x, int32_t y) noexcept nogil:
    return (x if orientation & 4 else y) * (1 - (orientation & 2))


cdef inline Transform transform_of(
    int32_t orientation, int32_t x, int32_t y, int32_t to_x, int32_t to_y, Py_ssize_t stride
) noexcept nogil:
    """The transform of this orientation that takes (x, y) to (to_x, to_y)."""
    cdef Transform t
    t.orientation = orientation
    t.shift_x, t.shift_y = to_x - turned_x(orientation, x, y), to_y - turned_y(orientation, x, y)
    t.origin = t.shift_y * stride + t.shift_x
    t.step_x = turned_y(orientation, 1, 0) * stride + turned_x(orientation, 1, 0)
    t.step_y = turned_y(orientation, 0, 1) * stride + turned_x(orientation, 0, 1)
    return t


cdef inline Rect transposed_if(bint swap, Rect r) noexcept nogil:
    return rect_of(r.left, r.right, r.top, r.bottom) if swap else r


cdef inline Rect flipped(int32_t orientation, Rect r) noexcept nogil:
    if orientation & 1:
        r.left, r.right = 1 - r.right, 1 - r.left
    if orientation & 2:
        r.top, r.bottom = 1 - r.bottom, 1 - r.top
    return r


cdef inline Rect shifted(Rect r, int32_t x, int32_t y) noexcept nogil:
    return rect_of(r.top + y, r.bottom + y, r.left + x, r.right + x)


cdef inline Rect image_of(const Transform* t, Rect r) noexcept nogil:
    return shifted(flipped(t.orientation, transposed_if(t.orientation & 4, r)), t.shift_x, t.shift_y)


cdef inline Rect preimage_of(const Transform* t, Rect r) noexcept nogil:
    return transposed_if(t.orientation & 4, flipped(t.orientation, shifted(r, -t.shift_x, -t.shift_y)))
