# What is computed once for a picture: its symbols, the literal cost of its cells, and how straight it is.
#
# A cell is a pixel with its 3×3 window, and has the number y * stride + x. Costs count sixteenths of a bit,
# so ties are exact. Only the equality of pixels is ever read, so the names of colours cannot matter.
#
# Needs geometry.pxi.

from libc.stdint cimport int32_t, int64_t, uint8_t, uint64_t
from libc.string cimport memset

from common.buffers cimport Arena, Buffer, open_arena, prefer_huge_pages, release, reserve, take, take_items
from common.cancel cimport CancelFlag, check_cancelled
from common.hashing cimport extend_hash, scramble, table_slots


cdef enum:
    BIT = 16
    CACHED_CELLS = 1 << 16  # so small a picture stays in the cache, and gains nothing from prefetching

cdef uint8_t[10] WEIGHT_OF_COLOURS = [0, 0, 16, 25, 32, 37, 41, 45, 48, 51]  # log2 of their number
cdef int32_t[5] SMOOTHING = [1, 4, 6, 4, 1]
cdef int32_t[5] SLOPE = [-1, -2, 0, 2, 1]


cdef struct Tensor:
    int64_t xx, yy, xy  # the structure tensor: sums of products of the gradient's components


cdef struct Picture:
    int32_t height, width, colours
    Py_ssize_t stride, cells
    int32_t* symbols  # the colours, numbered by first appearance
    uint8_t* weights
    int32_t* weight_sums  # an integral image, with one more row and column
    Tensor* tensor_sums  # likewise, or NULL until it is worth building
    int64_t summed  # the cells whose tensors have been asked for
    int32_t* gradients  # scratch, for each colour
    Buffer memory, tensor_memory, table_memory
    CancelFlag cancelled


cdef void release_picture(Picture* picture) noexcept nogil:
    release(&picture.memory)
    release(&picture.tensor_memory)
    release(&picture.table_memory)


cdef inline void spare_page_faults(Buffer* buffer) noexcept nogil:
    """Call this before a block is first written. A grid of noise is so quick that its faults show."""
    if buffer.capacity >= <size_t>1 << 22:
        prefer_huge_pages(buffer.data, buffer.capacity)


cdef int load_picture(
    Picture* picture, const int32_t* pixels, int32_t height, int32_t width, Py_ssize_t channels
) except -1 nogil:
    cdef Arena arena
    picture.height, picture.width, picture.tensor_sums, picture.summed = height, width, NULL, 0
    # With a stride of a power of two, all of a column would fall into a few sets of the cache.
    picture.stride = width + (16 if width % 128 == 0 else 1)
    picture.cells = picture.stride * (height + 1)
    open_arena(&arena, &picture.memory, 4, picture.cells * (3 * sizeof(int32_t) + 1))
    spare_page_faults(&picture.memory)
    picture.symbols, picture.weight_sums = take(&arena, picture.cells), take(&arena, picture.cells)
    picture.weights = <uint8_t*>take_items(&arena, picture.cells, 1)
    number_colours(picture, pixels, channels)
    picture.gradients = take(&arena, picture.colours)
    memset(picture.gradients, 0, picture.colours * sizeof(int32_t))
    return weigh_cells(picture)


cdef int number_colours(Picture* picture, const int32_t* pixels, Py_ssize_t channels) except -1 nogil:
    cdef size_t slot, slots = table_slots(<size_t>picture.height * picture.width * 3 // 2 + 1)
    # A slot holds the first pixel of a colour, counted from 1, and then the colour's number.
    cdef int32_t* table = <int32_t*>reserve(&picture.table_memory, 2 * slots * sizeof(int32_t))
    cdef int32_t* numbers = table + slots
    cdef const int32_t* pixel = pixels
    cdef int32_t x, y
    cdef Py_ssize_t c
    cdef uint64_t digest
    spare_page_faults(&picture.table_memory)
    memset(table, 0, slots * sizeof(int32_t))
    picture.colours = 0
    for y in range(picture.height):
        check_cancelled(picture.cancelled)
        for x in range(picture.width):
            digest = 0
            for c in range(channels):
                digest = extend_hash(digest, <uint64_t>pixel[c])
            slot = scramble(digest) & (slots - 1)
            while table[slot] and not same_colour(pixel, pixels + (table[slot] - 1) * channels, channels):
                slot = (slot + 1) & (slots - 1)
            if not table[slot]:
                table[slot], numbers[slot] = y * picture.width + x + 1, picture.colours
                picture.colours += 1
            picture.symbols[y * picture.stride + x] = numbers[slot]
            pixel += channels
    return 0


cdef inline bint same_colour(const int32_t* a, const int32_t* b, Py_ssize_t channels) noexcept nogil:
    cdef Py_ssize_t c
    for c in range(channels):
        if a[c] != b[c]:
            return False
    return True


cdef int weigh_cells(Picture* picture) except -1 nogil:
    """A cell weighs log2 of the colours in its window. It weighs 0 on the border, and where the window's rows
    are all constant or its columns are, so flat areas and horizontal or vertical edges are free."""
    cdef Py_ssize_t x, y, stride = picture.stride, width = picture.width
    cdef const int32_t* row
    cdef int32_t* sums
    cdef uint8_t* weights
    cdef int32_t total
    memset(picture.weights, 0, picture.cells)
    memset(picture.weight_sums, 0, picture.cells * sizeof(int32_t))
    for y in range(1, picture.height):
        check_cancelled(picture.cancelled)
        row, weights = picture.symbols + y * stride, picture.weights + y * stride
        sums = picture.weight_sums + (y + 1) * stride + 1
        if y + 1 < picture.height:
            for x in range(1, width - 1):  # a loop of its own, so that it runs in vector instructions
                sums[x] = window_colours(row + x - 1 - stride, row + x - 1, row + x - 1 + stride)
        total = 0
        for x in range(width):
            weights[x] = WEIGHT_OF_COLOURS[sums[x]]
            total += weights[x]
            sums[x] = sums[x - stride] + total
    return 0


cdef inline int32_t window_colours(const int32_t* up, const int32_t* row, const int32_t* down) noexcept nogil:
    """The colours in a 3×3 window, or 0 if it is free."""
    cdef int32_t a = up[0], b = up[1], c = up[2], d = row[0], e = row[1], f = row[2]
    cdef int32_t g = down[0], h = down[1], i = down[2]
    cdef int32_t rows_vary = (a != b) | (b != c) | (d != e) | (e != f) | (g != h) | (h != i)
    cdef int32_t columns_vary = (a != d) | (d != g) | (b != e) | (e != h) | (c != f) | (f != i)
    cdef int32_t colours = 1 + <int32_t>(b != a)
    colours += (c != a) & (c != b)
    colours += (d != a) & (d != b) & (d != c)
    colours += (e != a) & (e != b) & (e != c) & (e != d)
    colours += (f != a) & (f != b) & (f != c) & (f != d) & (f != e)
    colours += (g != a) & (g != b) & (g != c) & (g != d) & (g != e) & (g != f)
    colours += (h != a) & (h != b) & (h != c) & (h != d) & (h != e) & (h != f) & (h != g)
    colours += (i != a) & (i != b) & (i != c) & (i != d) & (i != e) & (i != f) & (i != g) & (i != h)
    return colours & -(rows_vary & columns_vary)


cdef inline int32_t weight_in(const Picture* picture, Rect cells) noexcept nogil:
    if is_empty(cells):
        return 0
    cdef const int32_t* top = picture.weight_sums + cells.top * picture.stride
    cdef const int32_t* bottom = picture.weight_sums + cells.bottom * picture.stride
    return (bottom[cells.right] - bottom[cells.left]) - (top[cells.right] - top[cells.left])


cdef inline int32_t weight_of(const Picture* picture, Rect r) noexcept nogil:
    """The literal cost of a rectangle, which is that of its interior."""
    return weight_in(picture, shrunk(r, 1))


cdef int is_straight(Picture* picture, Rect r, Rect node) except -1 nogil:
    """Whether the rectangle holds only parallel straight lines: its gradients nearly share one direction.

    The staircase of an oblique line repeats at every scale, and must not count as a motif.
    """
    cdef Rect cells = intersection(shrunk(r, 1), shrunk(node, 2))
    if is_empty(cells):
        return False
    # Most pictures ask about a few small rectangles, so the integral image waits for a larger demand.
    picture.summed += area(cells)
    if picture.tensor_sums == NULL and 4 * picture.summed > picture.cells:
        sum_tensors(picture)
    cdef Tensor total = tensor_in(picture, cells)
    cdef double xx = <double>total.xx, yy = <double>total.yy, xy = <double>total.xy
    return 8 * (xx * yy - xy * xy) < (xx + yy) * (xx + yy)


cdef Tensor tensor_in(const Picture* picture, Rect cells) noexcept nogil:
    cdef Py_ssize_t x, y, stride = picture.stride
    cdef Tensor total
    if picture.tensor_sums == NULL:
        total.xx = total.yy = total.xy = 0
        for y in range(cells.top - 2, cells.bottom - 2):
            for x in range(cells.left - 2, cells.right - 2):
                add_tensor(&total, picture.symbols + y * stride + x, stride, picture.gradients)
        return total
    cdef const Tensor* a = picture.tensor_sums + cells.top * stride + cells.left
    cdef const Tensor* b = picture.tensor_sums + cells.top * stride + cells.right
    cdef const Tensor* c = picture.tensor_sums + cells.bottom * stride + cells.left
    cdef const Tensor* d = picture.tensor_sums + cells.bottom * stride + cells.right
    total.xx, total.yy = a.xx - b.xx - c.xx + d.xx, a.yy - b.yy - c.yy + d.yy
    total.xy = a.xy - b.xy - c.xy + d.xy
    return total


cdef int sum_tensors(Picture* picture) except -1 nogil:
    cdef Py_ssize_t x, y, stride = picture.stride
    cdef Tensor total
    cdef Tensor* sums
    picture.tensor_sums = <Tensor*>reserve(&picture.tensor_memory, picture.cells * sizeof(Tensor))
    memset(picture.tensor_sums, 0, 3 * stride * sizeof(Tensor))
    for y in range(2, picture.height - 2):
        check_cancelled(picture.cancelled)
        sums = picture.tensor_sums + (y + 1) * stride + 1
        memset(sums - 1, 0, 3 * sizeof(Tensor))
        total.xx = total.yy = total.xy = 0
        for x in range(2, picture.width - 2):
            add_tensor(&total, picture.symbols + (y - 2) * stride + x - 2, stride, picture.gradients)
            sums[x].xx = sums[x - stride].xx + total.xx
            sums[x].yy = sums[x - stride].yy + total.yy
            sums[x].xy = sums[x - stride].xy + total.xy
    return 0


cdef inline void add_tensor(
    Tensor* total, const int32_t* block, Py_ssize_t stride, int32_t* gradients
) noexcept nogil:
    """Add the tensor of a 5×5 block. Each colour is a channel of its own, which is 1 where that colour is.

    `gradients` is all zero before and after. Meanwhile it holds 256 gy + gx for each colour.
    """
    cdef int32_t i, j, both, gx, gy, xx = 0, yy = 0, xy = 0, varies = 0
    for i in range(5):
        for j in range(5):
            varies |= block[i * stride + j] ^ block[0]
    if not varies:
        return
    for i in range(5):
        for j in range(5):
            gradients[block[i * stride + j]] += 256 * SLOPE[i] * SMOOTHING[j] + SMOOTHING[i] * SLOPE[j]
    for i in range(5):
        for j in range(5):
            both = gradients[block[i * stride + j]] + 128 * 257
            gradients[block[i * stride + j]] = 0
            gx, gy = (both & 255) - 128, (both >> 8) - 128
            xx += gx * gx
            yy += gy * gy
            xy += gx * gy
    total.xx += xx
    total.yy += yy
    total.xy += xy
