# Checks of a kernel's arguments. Each function that Python can call makes them before it does any work,
# so that the code behind it can trust its input. Users' mistakes get fuller messages earlier, in Python.

from libc.stdint cimport int32_t, int64_t, uint8_t, uint32_t


cdef inline int require(bint holds, const char* message) except -1 nogil:
    if not holds:
        with gil:
            raise ValueError(message.decode())
    return 0


cdef inline int check_codes(const int32_t* codes, size_t count, int32_t alphabet) except -1 nogil:
    """Each code must be from 0 to alphabet − 1."""
    cdef size_t i
    cdef bint outside = False
    for i in range(count):  # without an early exit, this loop runs in vector instructions
        outside |= <uint32_t>codes[i] >= <uint32_t>alphabet
    return require(not outside, "a code is negative, or not below the alphabet's size")


cdef inline int view_cuts(const uint8_t[::1] cuts, Py_ssize_t length, const uint8_t** out) except -1:
    """Point `out` at the boundary flags of a sequence of that length. None becomes NULL."""
    out[0] = NULL
    if cuts is not None:
        require(cuts.shape[0] == length > 0, "cuts must hold one flag for each symbol")
        out[0] = &cuts[0]
    return 0


cdef inline int check_span(int64_t start, int64_t stop, int64_t length) except -1 nogil:
    return require(0 <= start < stop <= length, "a span is empty, or reaches outside its sequence")


cdef inline int begin_call(bint* busy) except -1:
    """Mark a workspace as busy. The caller clears the mark when it succeeds, and holds the GIL both times.

    So a second thread is refused, and so is any call after one that left the workspace half updated.
    """
    if busy[0]:
        raise RuntimeError("this workspace is in use, or an earlier call stopped midway; make a new one")
    busy[0] = True
    return 0
