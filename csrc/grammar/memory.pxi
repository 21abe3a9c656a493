# Scratch memory that grows on demand and is then reused, so that a batch allocates nothing per string.

cdef extern from "large.h" nogil:
    void prefetch(const void* address)
    void prefer_huge_pages(void* data, size_t size)

cdef extern from "guards.h" nogil:
    enum: GAP_INTEGERS
    void forbid_bytes(const void* data, size_t size)
    void allow_bytes(const void* data, size_t size)


cdef enum:
    AHEAD = 16  # steps by which a loop over scattered places prefetches


cdef struct Buffer:
    void* data
    size_t capacity


cdef int grow(Buffer* buffer, size_t size) except -1 nogil:
    size += min(size // 2, <size_t>1 << 24) + 256
    cdef void* data = realloc(buffer.data, size)
    if data == NULL:
        with gil:
            raise MemoryError(f"the grammar coder could not get {size >> 20} MiB; measure a shorter sequence")
    if size >= <size_t>1 << 25:
        prefer_huge_pages(data, size)
    buffer.data = data
    buffer.capacity = size
    return 0


cdef inline void* reserve(Buffer* buffer, size_t size) except NULL nogil:
    """At least `size` bytes. The contents survive; their address may not."""
    if size >= buffer.capacity:
        grow(buffer, size)
    allow_bytes(buffer.data, size)
    forbid_bytes(<char*>buffer.data + size, buffer.capacity - size)
    return buffer.data


cdef inline int32_t* reserve_arrays(Buffer* buffer, size_t arrays, size_t size) except NULL nogil:
    """A block to `take` that many arrays from, of `size` bytes in all. Those of 8-byte items go first."""
    return <int32_t*>reserve(buffer, size + arrays * GAP_INTEGERS * sizeof(int32_t))


cdef inline int32_t* take(int32_t** unused, size_t count) noexcept nogil:
    """Cut the next `count` integers off a reserved block."""
    cdef int32_t* array = unused[0]
    forbid_bytes(array + count, GAP_INTEGERS * sizeof(int32_t))
    unused[0] += count + GAP_INTEGERS
    return array


cdef inline void* take_items(int32_t** unused, size_t count, size_t item_size) noexcept nogil:
    return take(unused, count * (item_size // sizeof(int32_t)))


cdef inline int poll(const volatile int32_t* cancelled) except -1 nogil:
    """Give up if another thread has asked for that. Every loop that can run for long calls this."""
    if cancelled[0]:
        with gil:
            raise InterruptedError("the computation was cancelled")
    return 0
