# Scratch memory that grows on demand and is then reused, so that a batch allocates nothing per object.
#
# A Buffer owns one block. It starts as all zeros, as the fields of a cdef class do, and its owner calls
# `release`. An Arena cuts such a block into arrays, and raises an error where one would pass its end:
#
#     cdef Arena arena
#     open_arena(&arena, &memory, 2, n * (sizeof(int32_t) + sizeof(double)))
#     counts = take(&arena, n)
#     bits = <double*>take_items(&arena, n, sizeof(double))

from libc.stdint cimport int32_t
from libc.stdlib cimport calloc, free, realloc


cdef extern from "common/large.h" nogil:
    void prefetch(const void* address)
    void prefer_huge_pages(void* data, size_t size)

cdef extern from "common/guards.h" nogil:
    enum: GAP_BYTES
    void forbid_bytes(const void* data, size_t size)
    void allow_bytes(const void* data, size_t size)


cdef enum:
    AHEAD = 16  # how many steps ahead a loop over scattered addresses prefetches
    ALIGNMENT = 8  # of each array in an arena, in bytes


cdef struct Buffer:
    void* data
    size_t capacity


cdef struct Arena:
    char* unused
    char* end


cdef inline int out_of_memory(size_t size) except -1 with gil:
    raise MemoryError(f"the coder could not get {size >> 20} MiB; measure something smaller")


cdef inline int grow(Buffer* buffer, size_t size) except -1 nogil:
    cdef size_t capacity = size + min(size // 2, <size_t>1 << 24) + 256
    cdef void* data = realloc(buffer.data, capacity) if capacity > size else NULL
    if data == NULL:
        out_of_memory(size)
    if capacity >= <size_t>1 << 22:
        prefer_huge_pages(data, capacity)
    buffer.data = data
    buffer.capacity = capacity
    return 0


cdef inline void* reserve(Buffer* buffer, size_t size) except NULL nogil:
    """Make the block hold at least `size` bytes. Its contents survive, but their address may change."""
    if size >= buffer.capacity:
        grow(buffer, size)
    allow_bytes(buffer.data, size)
    forbid_bytes(<char*>buffer.data + size, buffer.capacity - size)
    return buffer.data


cdef inline void release(Buffer* buffer) noexcept nogil:
    free(buffer.data)
    buffer.data = NULL
    buffer.capacity = 0


cdef inline void* reserve_zeros(Buffer* buffer, size_t count, size_t item_size) except NULL nogil:
    """Replace the block by `count` items of zeros. Pages that are never touched take no time or memory."""
    release(buffer)
    buffer.data = calloc(count if count else 1, item_size)
    if buffer.data == NULL:
        out_of_memory(count * item_size)
    buffer.capacity = count * item_size
    return buffer.data


cdef inline int open_arena(Arena* arena, Buffer* buffer, size_t arrays, size_t size) except -1 nogil:
    """Make room for that many arrays, of `size` bytes in all. Earlier arrays of this buffer are lost."""
    size += arrays * (ALIGNMENT + GAP_BYTES)
    size -= size % ALIGNMENT
    arena.unused = <char*>reserve(buffer, size)
    arena.end = arena.unused + size
    return 0


cdef inline void* take_items(Arena* arena, size_t count, size_t item_size) except NULL nogil:
    """Cut the next array off the arena. Its contents are undefined."""
    cdef char* array = arena.unused
    cdef size_t room = arena.end - array
    if count > room // item_size:
        with gil:
            raise SystemError("a kernel of compstruct overran its scratch memory; please report this bug")
    cdef size_t size = count * item_size
    cdef size_t padded = min(room, (size + ALIGNMENT - 1) // ALIGNMENT * ALIGNMENT + GAP_BYTES)
    forbid_bytes(array + size, padded - size)
    arena.unused += padded
    return array


cdef inline int32_t* take(Arena* arena, size_t count) except NULL nogil:
    """Cut an array of `count` integers off the arena."""
    return <int32_t*>take_items(arena, count, sizeof(int32_t))
