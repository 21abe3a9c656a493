# Lists, a hash table and a priority queue, all of which grow on demand and keep their memory.
# Needs: common/buffers.pxd, common/hashing.pxd.

cdef struct Ints:
    # A list of integers. `make_room` comes before any writing.
    int32_t* at
    int32_t size
    Buffer memory


cdef inline void* room_for(Buffer* memory, int64_t count, size_t item_size) except NULL nogil:
    """Let a block hold that many items, each with an index of 32 bits. Earlier pointers into it are void."""
    if count >= INT32_MAX:
        out_of_memory(count * item_size)
    return reserve(memory, count * item_size)


cdef inline int32_t* make_room(Ints* ints, int64_t more) except NULL nogil:
    """Let the list take `more` items, and give the place of the first."""
    ints.at = <int32_t*>room_for(&ints.memory, ints.size + more, sizeof(int32_t))
    return ints.at + ints.size


cdef inline int32_t* emptied(Ints* ints, int64_t room) except NULL nogil:
    ints.size = 0
    return make_room(ints, room)


cdef inline void append(Ints* ints, int32_t value) noexcept nogil:
    ints.at[ints.size] = value
    ints.size += 1


cdef struct Entry:
    uint64_t key
    int32_t value  # or -1 in an empty entry


cdef struct Table:
    # Open addressing, at most half full.
    Entry* entries
    size_t mask
    size_t used
    Buffer memory


cdef int clear_table(Table* table, size_t expected) except -1 nogil:
    cdef size_t slots = table_slots(2 * expected + 2)
    table.entries = <Entry*>memset(reserve(&table.memory, slots * sizeof(Entry)), 0xFF, slots * sizeof(Entry))
    table.mask, table.used = slots - 1, 0
    return 0


cdef inline Entry* entry_of(const Table* table, uint64_t key) noexcept nogil:
    """The entry that holds this key, or else the empty one where it belongs."""
    cdef size_t slot = scramble(key) & table.mask
    while table.entries[slot].value >= 0 and table.entries[slot].key != key:
        slot = (slot + 1) & table.mask
    return table.entries + slot


cdef inline int32_t set_default(Table* table, uint64_t key, int32_t value) except -1 nogil:
    """The key's value. A new key gets the given one."""
    cdef Entry* entry = entry_of(table, key)
    if entry.value >= 0:
        return entry.value
    entry.key, entry.value = key, value
    table.used += 1
    if 2 * table.used > table.mask:
        enlarge(table)
    return value


cdef int enlarge(Table* table) except -1 nogil:
    cdef Table larger
    cdef size_t slot
    larger.memory = Buffer(NULL, 0)
    clear_table(&larger, table.mask)
    for slot in range(table.mask + 1):
        if table.entries[slot].value >= 0:
            entry_of(&larger, table.entries[slot].key)[0] = table.entries[slot]
    larger.used = table.used
    release(&table.memory)
    table[0] = larger
    return 0


cdef struct Ranked:
    int64_t bits
    int32_t index


cdef struct Queue:
    # A binary heap. The most bits come first, and of equals the lowest index.
    Ranked* at
    int32_t size
    Buffer memory


cdef inline bint precedes(Ranked a, Ranked b) noexcept nogil:
    return a.bits > b.bits or (a.bits == b.bits and a.index < b.index)


cdef int push(Queue* queue, Ranked item) except -1 nogil:
    cdef int32_t i = queue.size
    queue.size += 1
    queue.at = <Ranked*>room_for(&queue.memory, queue.size, sizeof(Ranked))
    while i and precedes(item, queue.at[(i - 1) // 2]):
        queue.at[i] = queue.at[(i - 1) // 2]
        i = (i - 1) // 2
    queue.at[i] = item
    return 0


cdef Ranked pop(Queue* queue) noexcept nogil:
    cdef Ranked first = queue.at[0], last = queue.at[queue.size - 1]
    cdef int32_t i = 0, child
    queue.size -= 1
    while i < queue.size // 2:
        child = 2 * i + 1
        child += child + 1 < queue.size and precedes(queue.at[child + 1], queue.at[child])
        if not precedes(queue.at[child], last):
            break
        queue.at[i], i = queue.at[child], child
    queue.at[i] = last
    return first
