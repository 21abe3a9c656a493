# A hash index from short strings of symbols to the places where they stand, the latest first.
# Needs: model.pxi, common/hashing.pxd.
#
# It keeps 32 bits of each string's hash and forgets no place, so the caller compares what stands there.

cdef enum:
    LEAST_KEYS = 256


cdef struct Key:
    uint32_t digest
    int32_t latest  # its latest posting, or 0 in an empty bucket


cdef struct Index:
    Key* keys  # at most three quarters are in use
    uint32_t mask
    uint32_t used
    Buffer memory
    Ints postings  # posting p is the two integers before offset p: a place, and the posting before it or 0


cdef void release_index(Index* index) noexcept nogil:
    release(&index.memory)
    release(&index.postings.memory)


cdef int clear_index(Index* index) except -1 nogil:
    index.keys = <Key*>reserve_zeros(&index.memory, LEAST_KEYS, sizeof(Key))
    index.mask, index.used, index.postings.size = LEAST_KEYS - 1, 0, 0
    return 0


cdef inline uint32_t digest_of(const int32_t* symbols, int32_t count) noexcept nogil:
    cdef uint64_t digest = count
    cdef int32_t i
    for i in range(count):
        digest = extend_hash(digest, symbols[i])
    return <uint32_t>scramble(digest)


cdef inline Key* key_of(const Index* index, uint32_t digest) noexcept nogil:
    """The bucket that holds this digest, or else the empty one where it belongs."""
    cdef uint32_t bucket = digest & index.mask
    while index.keys[bucket].latest and index.keys[bucket].digest != digest:
        bucket = bucket + 1 & index.mask
    return &index.keys[bucket]


cdef int double_keys(Index* index) except -1 nogil:
    cdef Buffer larger = Buffer(NULL, 0)
    cdef const Key* old = index.keys
    cdef uint32_t i, count = index.mask + 1
    index.keys = <Key*>reserve_zeros(&larger, 2 * <size_t>count, sizeof(Key))
    index.mask = 2 * count - 1
    for i in range(count):
        if old[i].latest:
            key_of(index, old[i].digest)[0] = old[i]
    release(&index.memory)
    index.memory = larger
    return 0


cdef inline int post(Index* index, const int32_t* symbols, int32_t count, int32_t place) except -1 nogil:
    if index.used >= index.mask // 4 * 3:
        double_keys(index)
    make_room(&index.postings, 2)
    cdef uint32_t digest = digest_of(symbols, count)
    cdef Key* key = key_of(index, digest)
    index.used += key.latest == 0
    append(&index.postings, place)
    append(&index.postings, key.latest)
    key[0] = Key(digest, index.postings.size)
    return 0


cdef inline int32_t latest_posting(const Index* index, const int32_t* symbols, int32_t count) noexcept nogil:
    return key_of(index, digest_of(symbols, count)).latest


cdef inline int32_t next_place(const Index* index, int32_t* posting) noexcept nogil:
    """The posting's place. `posting` moves on to the one before, and is 0 after the earliest."""
    cdef const int32_t* pair = index.postings.at + posting[0] - 2
    posting[0] = pair[1]
    return pair[0]


cdef inline int32_t agreement(const int32_t* a, const int32_t* b, int32_t most) noexcept nogil:
    """How many symbols agree, up to `most`. It reads nothing beyond the first that differs."""
    cdef int32_t count = 0
    while count < most and a[count] == b[count]:
        count += 1
    return count
