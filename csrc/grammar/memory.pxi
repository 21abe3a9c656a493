# Scratch memory that grows on demand and is then reused, so that a batch allocates nothing per string.

cdef extern from "large.h" nogil:
    void prefetch(const void* address)
    void prefer_huge_pages(void* data, size_t size)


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
    return buffer.data


cdef inline int32_t* take(int32_t** unused, size_t count) noexcept nogil:
    """Cut the next `count` integers off a reserved block."""
    unused[0] += count
    return unused[0] - count


cdef inline int poll(const volatile int32_t* cancelled) except -1 nogil:
    """Give up if another thread has asked for that. Every loop that can run for long calls this."""
    if cancelled[0]:
        with gil:
            raise InterruptedError("the computation was cancelled")
    return 0
