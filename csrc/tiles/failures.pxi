# The copies that gained nothing in the current cover. Every seed within one would grow much the same
# rectangle again, so those seeds skip its transform.
#
# This is an exact hash map. It drops a rectangle only once the scan has passed it, so it stays small.
#
# Needs geometry.pxi.

from libc.stdint cimport int32_t, uint64_t
from libc.string cimport memset

from common.buffers cimport Buffer, reserve
from common.hashing cimport GOLDEN


cdef enum:
    FEWEST_SLOTS = 512


cdef struct Failure:
    uint64_t key
    uint64_t stamp  # a slot is empty unless it has the current stamp
    Rect cells


cdef struct Failures:
    Failure* slots
    size_t size, used, zeroed
    uint64_t stamp
    Buffer memory, kept_memory


cdef inline uint64_t failure_key(const Transform* t, int32_t owner) noexcept nogil:
    """Sides are at most 2¹⁵, so 17 bits tell all shifts apart. The owner is -1 for the target itself."""
    cdef uint64_t shifts = <uint64_t>(t.shift_x & 0x1FFFF) << 17 | <uint64_t>(t.shift_y & 0x1FFFF)
    return (<uint64_t>(owner + 1) << 34 | shifts) << 3 | <uint64_t>t.orientation


cdef int clear_failures(Failures* failures, size_t size) except -1 nogil:
    if size > failures.zeroed:
        failures.slots = <Failure*>reserve(&failures.memory, size * sizeof(Failure))
        memset(failures.slots, 0, size * sizeof(Failure))
        failures.zeroed = size
    failures.size, failures.used = size, 0
    failures.stamp += 1
    return 0


cdef inline Failure* find_failure(const Failures* failures, uint64_t key) noexcept nogil:
    """The slot that has this key, or else the empty one where it belongs."""
    cdef size_t slot = <size_t>(key * GOLDEN >> 32) * <uint64_t>failures.size >> 32
    while failures.slots[slot].stamp == failures.stamp and failures.slots[slot].key != key:
        slot = (slot + 1) & (failures.size - 1)
    return &failures.slots[slot]


cdef inline bint failed_at(const Failures* failures, Failure* slot, int32_t x, int32_t y) noexcept nogil:
    return slot.stamp == failures.stamp and holds(slot.cells, x, y)


cdef inline int record_failure(
    Failures* failures, Failure* slot, uint64_t key, Rect cells, int32_t row
) except -1 nogil:
    """Fill the slot that `find_failure` gave. The scan is at `row`."""
    failures.used += slot.stamp != failures.stamp
    slot.key, slot.stamp, slot.cells = key, failures.stamp, cells
    if 2 * failures.used > failures.size:
        drop_passed(failures, row)
    return 0


cdef int drop_passed(Failures* failures, int32_t row) except -1 nogil:
    cdef Failure* kept = <Failure*>reserve(&failures.kept_memory, (failures.used + 1) * sizeof(Failure))
    cdef size_t i, count = 0
    for i in range(failures.size):
        kept[count] = failures.slots[i]
        count += (failures.slots[i].stamp == failures.stamp) & (failures.slots[i].cells.bottom > row)
    clear_failures(failures, failures.size * (2 if 6 * count > failures.size else 1))
    for i in range(count):
        kept[i].stamp = failures.stamp
        find_failure(failures, kept[i].key)[0] = kept[i]
    failures.used = count
    return 0
