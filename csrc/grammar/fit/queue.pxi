# A priority queue of candidates. An entry is never updated: a newer one is pushed, and the old one
# is recognised and dropped when it comes up.
#
# Needs code_length.pxi.

from libc.stdint cimport int32_t

from common.buffers cimport Buffer, reserve


cdef struct Entry:
    double merit
    int32_t position  # among equal merits the earlier goes first, as in the exact method
    int32_t candidate


cdef struct Queue:
    Entry* heap
    int32_t size
    Buffer memory


cdef inline bint precedes(const Entry* a, const Entry* b) noexcept nogil:
    return a.merit > b.merit + TIE or (a.merit >= b.merit - TIE and a.position < b.position)


cdef inline double top_merit(const Queue* queue) noexcept nogil:
    return queue.heap[0].merit if queue.size else 0


cdef inline int push(Queue* queue, Entry entry) except -1 nogil:
    cdef int32_t hole = queue.size
    queue.size += 1
    queue.heap = <Entry*>reserve(&queue.memory, queue.size * sizeof(Entry))
    while hole and precedes(&entry, &queue.heap[(hole - 1) // 2]):
        queue.heap[hole] = queue.heap[(hole - 1) // 2]
        hole = (hole - 1) // 2
    queue.heap[hole] = entry
    return 0


cdef inline Entry pop(Queue* queue) noexcept nogil:
    cdef Entry* heap = queue.heap
    cdef Entry top = heap[0]
    cdef int32_t hole = 0, child = 1
    queue.size -= 1
    while child < queue.size:
        child += child + 1 < queue.size and precedes(&heap[child + 1], &heap[child])
        if not precedes(&heap[child], &heap[queue.size]):
            break
        heap[hole] = heap[child]
        hole, child = child, 2 * child + 1
    heap[hole] = heap[queue.size]
    return top
