# Where a node's new rules occur, for an explanation. Prices never depend on this.
#
# Needs geometry.pxi, picture.pxi, seeds.pxi, widening.pxi, matching.pxi and cover.pxi.

from libc.stdint cimport int32_t
from libc.string cimport memset

from common.buffers cimport Buffer, reserve
from common.cancel cimport check_cancelled


cdef struct Use:
    Rect rect
    int32_t orientation  # it takes the use's pixels to those of the rule's source
    int32_t wrong  # pixels


cdef struct Finder:
    Use* uses
    int32_t count
    Buffer memory


cdef int begin_finding(Coverer* c) except -1 nogil:
    """Call this once the node's rules are added, since it takes over the cover's arrays."""
    paint(c, c.node, 0)
    return tally_seeds(c)


cdef int find_uses(Finder* finder, Coverer* c, const Copy* copy) except -1 nogil:
    """A rule's source, its copy, and then the node's other close copies that have no corner in a use."""
    cdef int32_t stride = <int32_t>c.picture.stride, p = anchor_of(c, copy.source), q, o, orientations
    cdef int32_t wrong, allowed = copy.weight // (8 * ERROR)  # errors may cost an eighth of the motif
    cdef Transform t
    cdef Rect place
    finder.count = 0
    add_use(finder, c, copy.source, 0, 0)
    add_use(finder, c, copy.place, copy.transform.orientation, copy.wrong)
    q = -1 if p < 0 else first_cell(c.tallies[c.seeds.group[p]].head, c.stamp)
    while q >= 0:
        check_cancelled(c.picture.cancelled)
        orientations = matching_orientations(&c.seeds, q, p)
        while orientations:
            o = LOWEST_BIT[orientations]
            t = transform_of(o, q % stride, q // stride, p % stride, p // stride, stride)
            orientations &= orientations - 1
            place = preimage_of(&t, copy.source)
            if contains(c.node, place) and is_free(c, place):
                wrong = mismatches_up_to(&c.picture, &t, place, allowed)
                if wrong <= allowed:
                    add_use(finder, c, place, o, wrong)
        q = c.earlier[q]
    for q in range(finder.count):
        paint(c, finder.uses[q].rect, 0)
    return 0


cdef int32_t mismatches_up_to(
    const Picture* picture, const Transform* t, Rect r, int32_t most
) noexcept nogil:
    """The count stops soon after it has passed `most`."""
    cdef int32_t y, count = 0
    for y in range(r.top, r.bottom):
        count += mismatches(picture, t, rect_of(y, y + 1, r.left, r.right))
        if count > most:
            break
    return count


cdef int32_t anchor_of(const Coverer* c, Rect source) noexcept nogil:
    """The seed of the source by which its copies are looked up, or -1.

    A rare one keeps the search short. But the rarest may be the one that a damaged copy lacks, so this is
    the commonest among those that are nearly as rare.
    """
    cdef Rect seeded = shrunk(source, 2)
    cdef Py_ssize_t y, cell, anchor = -1
    cdef int32_t turn, equals, fewest = 1 << 28, most = 0
    for turn in range(2):
        for y in range(seeded.top, seeded.bottom):
            for cell in range(y * c.picture.stride + seeded.left, y * c.picture.stride + seeded.right):
                if c.seeds.group[cell] < 0:
                    continue
                equals = c.tallies[c.seeds.group[cell]].seeds
                fewest = min(fewest, equals)
                if turn == 1 and most < equals <= 4 * fewest:
                    anchor, most = cell, equals
    return <int32_t>anchor


cdef int add_use(Finder* finder, Coverer* c, Rect rect, int32_t orientation, int32_t wrong) except -1 nogil:
    finder.uses = <Use*>reserve(&finder.memory, (finder.count + 1) * sizeof(Use))
    cdef Use* use = &finder.uses[finder.count]
    use.rect, use.orientation, use.wrong = rect, orientation, wrong
    finder.count += 1
    paint(c, rect, 1)
    return 0


cdef void paint(Coverer* c, Rect r, int value) noexcept nogil:
    """Mark the interior as taken or as free. Neighbouring uses may share their flat margins."""
    cdef Rect cells = shrunk(r, 1)
    cdef Py_ssize_t y
    for y in range(cells.top, cells.bottom):
        memset(c.live + y * c.picture.stride + cells.left, value, cells.right - cells.left)


cdef inline bint is_free(const Coverer* c, Rect r) noexcept nogil:
    cdef Py_ssize_t top = (r.top + 1) * c.picture.stride, bottom = (r.bottom - 2) * c.picture.stride
    cdef Py_ssize_t left = r.left + 1, right = r.right - 2
    return not (c.live[top + left] or c.live[top + right] or c.live[bottom + left] or c.live[bottom + right])
