# Alignment in near-linear time, for the grammars of long sequences.
#
# Rules with equal expansions are paired first. Each of the part's other rules then takes the free rule
# that it saves most edits on, among a few that share symbols with it. Hashes only choose partners:
# the price is still the edits.
#
# Needs distance.pxi.

from libc.stdint cimport int32_t, uint64_t
from libc.stdlib cimport abs
from libc.string cimport memset

from common.buffers cimport Arena, Buffer, open_arena, take, take_items
from common.cancel cimport check_cancelled
from common.hashing cimport GOLDEN, extend_hash, scramble, table_slots
from grammar.rules cimport Rules, body, body_length


cdef enum:
    KEYED_SYMBOLS = 16  # a body is found by its leading symbols, as it can slide only so far
    MOST_KEYS = 2 * KEYED_SYMBOLS + 2
    TRIED_PER_KEY = 6


cdef struct RuleIndex:  # key → the whole's rules that have it, ascending; chained by slot
    uint64_t slot_mask
    int32_t* head
    int32_t* following
    int32_t* rule
    uint64_t* key
    int32_t size
    int32_t* taken  # per rule: whether it has a partner


cdef inline uint64_t key_of(int kind, uint64_t a, uint64_t b) noexcept nogil:
    return scramble(scramble(a * 8 + kind) + b)


cdef void hash_expansions(const Rules* rules, uint64_t* hashes, uint64_t* powers) noexcept nogil:
    """A polynomial hash of each rule's expansion, without expanding it."""
    cdef int32_t r, i, symbol
    for r in range(rules.count):
        hashes[r], powers[r] = 0, 1
        for i in range(rules.start[r], rules.start[r + 1]):
            symbol = rules.symbol[i]
            if symbol >= 0:
                hashes[r] = extend_hash(hashes[r], scramble(symbol + 1))
                powers[r] *= GOLDEN
            else:
                hashes[r] = hashes[r] * powers[~symbol] + hashes[~symbol]
                powers[r] *= powers[~symbol]


cdef inline int32_t body_keys(const int32_t* symbols, int32_t length, uint64_t* keys) noexcept nogil:
    """What a similar body is likely to share: an end and the length, a pair, or just a symbol."""
    cdef int32_t i, count = 2
    keys[0] = key_of(1, symbols[0], length)
    keys[1] = key_of(2, symbols[length - 1], length)
    for i in range(min(length, KEYED_SYMBOLS)):
        keys[count] = key_of(3, symbols[i], 0)
        count += 1
        if i:
            keys[count] = key_of(4, symbols[i - 1], symbols[i])
            count += 1
    return count


cdef inline void add_key(RuleIndex* index, uint64_t key, int32_t r) noexcept nogil:
    index.key[index.size] = key
    index.rule[index.size] = r
    index.following[index.size] = index.head[key & index.slot_mask]
    index.head[key & index.slot_mask] = index.size
    index.size += 1


cdef inline int32_t unpaired_rules(RuleIndex* index, uint64_t key, int32_t most, int32_t* out) noexcept nogil:
    """The first rules with this key that have no partner. Those that have one are unlinked on the way."""
    cdef int32_t* link = &index.head[key & index.slot_mask]
    cdef int32_t found = 0
    while link[0] >= 0 and found < most:
        if index.taken[index.rule[link[0]]]:
            link[0] = index.following[link[0]]
            continue
        if index.key[link[0]] == key:
            out[found] = index.rule[link[0]]
            found += 1
        link = &index.following[link[0]]
    return found


cdef int32_t nearest_unpaired(
    RuleIndex* index, const Rules* whole, const int32_t* symbols, int32_t length, int32_t least,
    const Metric* metric,
) noexcept nogil:
    """The free rule on which this body saves most, if that is `least` edits or more; else `whole.count`."""
    cdef uint64_t[MOST_KEYS] keys
    cdef int32_t[TRIED_PER_KEY] rules
    cdef int32_t k, i, saved, afresh, nearest = whole.count
    for k in range(body_keys(symbols, length, keys)):
        for i in range(unpaired_rules(index, keys[k], TRIED_PER_KEY, rules)):
            afresh = body_length(whole, rules[i])
            if afresh - abs(afresh - length) >= least:
                saved = afresh - distance(body(whole, rules[i]), afresh, symbols, length, metric)
                if saved >= least:
                    nearest, least = rules[i], saved + 1
    return nearest


cdef uint64_t* index_rules(
    RuleIndex* index, const Rules* whole, int32_t most, Buffer* memory
) except NULL nogil:
    """Index the whole's rules, all free. Returns scratch for the hashes and powers of `most` rules."""
    cdef int32_t r, k, n = whole.count
    cdef size_t entries = 2 * (<size_t>whole.start[n] + n), slots = table_slots(entries)
    cdef size_t size = (2 * most + entries) * sizeof(uint64_t) + (slots + 2 * entries + n) * sizeof(int32_t)
    cdef Arena arena
    open_arena(&arena, memory, 6, size)
    cdef uint64_t[MOST_KEYS] keys
    cdef uint64_t* hashes = <uint64_t*>take_items(&arena, 2 * most, sizeof(uint64_t))
    index.key = <uint64_t*>take_items(&arena, entries, sizeof(uint64_t))
    index.head = take(&arena, slots)
    index.following = take(&arena, entries)
    index.rule = take(&arena, entries)
    index.taken = take(&arena, n)
    index.slot_mask, index.size = slots - 1, 0
    memset(index.head, 0xFF, slots * sizeof(int32_t))
    memset(index.taken, 0, n * sizeof(int32_t))

    hash_expansions(whole, hashes, hashes + most)
    for r in range(n - 1, -1, -1):
        add_key(index, key_of(0, 0, hashes[r]), r)
        for k in range(body_keys(body(whole, r), body_length(whole, r), keys)):
            add_key(index, keys[k], r)
    return hashes


cdef int align_sparsely(
    const Rules* whole, const Rules* part, const Metric* metric, int32_t* renamed, int32_t* partner,
    Buffer* memory,
) except -1 nogil:
    """Give each rule of the part a partner; `whole.count` is none."""
    cdef int32_t j, k, length, least, n = whole.count, most = max(n, part.count)
    cdef RuleIndex index
    cdef uint64_t* hashes = index_rules(&index, whole, most, memory)

    hash_expansions(part, hashes, hashes + most)
    for j in range(part.count):
        partner[j] = n
        if unpaired_rules(&index, key_of(0, 0, hashes[j]), 1, &partner[j]):
            index.taken[partner[j]] = True

    for k in range(3):  # large savings choose first
        least = 4 >> k
        for j in range(part.count):
            length = body_length(part, j)
            if partner[j] == n and length >= least:
                check_cancelled(metric.cancelled)
                rename(body(part, j), length, partner, renamed)
                partner[j] = nearest_unpaired(&index, whole, renamed, length, least, metric)
                if partner[j] < n:
                    index.taken[partner[j]] = True
    return 0
