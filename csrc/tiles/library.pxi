# The library: the rectangles that are known, and an index from a seed's group to the known seeds in it.
#
# A rule adds two motifs, its source and its copy. A cell's owner is the heaviest motif that has it in its
# interior, and the earliest among equals.
#
# Needs geometry.pxi, picture.pxi and seeds.pxi.

from libc.stdint cimport int32_t, uint32_t
from libc.string cimport memset

from common.buffers cimport Arena, Buffer, open_arena, reserve, take, take_items


cdef enum:
    TRIES = 16  # matches tried for one seed, from the library and again from the target itself


cdef struct Motif:
    Rect rect
    int32_t weight  # of its rule's copy


cdef struct Motifs:
    Motif* items
    int32_t count
    Buffer memory


cdef struct Library:
    int32_t* owner  # for each cell, a motif; those before `first` count as none
    int32_t first
    Head* heads  # for each group, its owned seeds in raster order; only the first TRIES are sure to be listed
    int32_t* following
    uint32_t stamp
    Buffer memory


cdef int add_motif(Motifs* motifs, Rect rect, int32_t weight) except -1 nogil:
    motifs.items = <Motif*>reserve(&motifs.memory, (motifs.count + 1) * sizeof(Motif))
    motifs.items[motifs.count].rect, motifs.items[motifs.count].weight = rect, weight
    motifs.count += 1
    return 0


cdef int prepare_library(Library* library, const Picture* picture, const Seeds* seeds) except -1 nogil:
    cdef Arena arena
    open_arena(&arena, &library.memory, 3, 2 * picture.cells * sizeof(int32_t) + seeds.groups * sizeof(Head))
    spare_page_faults(&library.memory)
    library.owner, library.following = take(&arena, picture.cells), take(&arena, picture.cells)
    library.heads = <Head*>take_items(&arena, seeds.groups, sizeof(Head))
    memset(library.owner, 255, picture.cells * sizeof(int32_t))
    memset(library.heads, 0, seeds.groups * sizeof(Head))
    library.first, library.stamp = 0, 1
    return 0


cdef inline void forget_all(Library* library, const Motifs* motifs) noexcept nogil:
    library.first = motifs.count
    library.stamp += 1


cdef void index_node(Library* library, const Picture* picture, const Seeds* seeds, Rect node) noexcept nogil:
    """List the owned seeds of this node, and no others."""
    cdef Rect cells = shrunk(node, 2)
    cdef Py_ssize_t y, cell
    library.stamp += 1
    for y in range(cells.bottom - 1, cells.top - 1, -1):
        for cell in range(y * picture.stride + cells.right - 1, y * picture.stride + cells.left - 1, -1):
            if seeds.group[cell] >= 0 and library.owner[cell] >= library.first:
                library.following[cell] = push_cell(&library.heads[seeds.group[cell]], library.stamp, cell)


cdef void learn(
    Library* library, const Picture* picture, const Seeds* seeds, const Motifs* motifs, int32_t index,
    Rect node,
) noexcept nogil:
    """Let a motif own its cells, and list the node's seeds that had no owner."""
    cdef Motif motif = motifs.items[index]
    cdef Rect cells = intersection(shrunk(motif.rect, 1), shrunk(node, 1)), seeded = shrunk(node, 2)
    cdef int32_t x, y, owner
    cdef Py_ssize_t cell
    for y in range(cells.top, cells.bottom):
        for x in range(cells.left, cells.right):
            cell = y * picture.stride + x
            owner = library.owner[cell]
            if owner < library.first:
                library.owner[cell] = index
                if seeds.group[cell] >= 0 and holds(seeded, x, y):
                    list_in_order(library, &library.heads[seeds.group[cell]], <int32_t>cell)
            elif motifs.items[owner].weight < motif.weight:
                library.owner[cell] = index


cdef inline void list_in_order(Library* library, Head* head, int32_t cell) noexcept nogil:
    """Each listed seed gives a match, so one that has TRIES before it would never be tried."""
    cdef int32_t _rank, before = first_cell(head[0], library.stamp)
    if before < 0 or cell < before:
        library.following[cell] = push_cell(head, library.stamp, cell)
        return
    for _rank in range(1, TRIES):
        if library.following[before] < 0 or cell < library.following[before]:
            library.following[cell], library.following[before] = library.following[before], cell
            return
        before = library.following[before]
