# Cancellation. A kernel is given an array of one int32, and another thread sets it to stop the kernel.

from libc.stdint cimport int32_t

ctypedef const volatile int32_t* CancelFlag


cdef inline CancelFlag cancel_flag(const int32_t[::1] cancelled) except NULL:
    """The flag in this array. The caller keeps the array alive."""
    if cancelled is None or cancelled.shape[0] == 0:
        raise ValueError("cancelled must be an array that holds one flag")
    return &cancelled[0]


cdef inline bint is_cancelled(CancelFlag cancelled) noexcept nogil:
    """For a function that cannot raise. It returns early, and its caller calls `check_cancelled`."""
    return cancelled[0] != 0


cdef inline int check_cancelled(CancelFlag cancelled) except -1 nogil:
    """Raise InterruptedError if the flag is set. Every loop that can run for long calls this."""
    if is_cancelled(cancelled):
        with gil:
            raise InterruptedError("the computation was cancelled")
    return 0
