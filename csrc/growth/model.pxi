# The grammar that a fit works on, and its code length under the paper's pooled code.
# Needs: common/buffers.pxd, common/cancel.pxd, common/bits.pxi.
#
# A terminal is its code, and rule r is ~r. `slots` holds a gap, then each body followed by a gap, then the
# residual and a last gap. A boundary is a gap within the residual, so no pattern can span one.

cdef enum:
    LEAST_GAIN = BIT >> 10  # above any rounding error, so a rule that gains exactly nothing is never kept
    REMEMBERED_COUNTS = 512


cdef struct Ints:
    # A list of integers. `make_room` comes before any writing.
    int32_t* at
    int32_t size
    Buffer memory


cdef struct Rule:
    int32_t start  # where one copy of its expansion stands in the text
    int32_t length  # of its expansion
    int32_t body  # its body's first slot


cdef struct Model:
    const int32_t* text
    const uint8_t* cuts  # per symbol of the text: whether a boundary stands before it; or NULL
    int32_t stop  # the model describes the text up to here
    int32_t gap  # the alphabet's size, which is no terminal
    Rule* rules
    int32_t rule_count
    Buffer rule_memory
    Ints slots
    int32_t residual  # its first slot
    Ints spare_slots  # a rewrite fills these, then swaps them with `slots`
    Ints terminals  # each one that occurs
    int64_t total  # the symbols in the pool: those of all slots, and each rule's name
    int64_t outside  # those of `total` that a history holds, and not these slots
    # Indexed by symbol, so also below 0. Between steps `tally` is all 0.
    int32_t* count
    int32_t* tally
    int64_t* cost
    Buffer tables  # holds those three
    int64_t[2 * REMEMBERED_COUNTS] large_counts  # (count, its x_log_x) by the count's remainder
    Buffer scratch
    CancelFlag cancelled


cdef inline int32_t* make_room(Ints* ints, int64_t more) except NULL nogil:
    """Let the list take `more` items, and give the place of the first. Earlier pointers into it are void."""
    if ints.size + more >= INT32_MAX:
        out_of_memory((ints.size + more) * sizeof(int32_t))
    ints.at = <int32_t*>reserve(&ints.memory, (ints.size + more) * sizeof(int32_t))
    return ints.at + ints.size


cdef inline void append(Ints* ints, int32_t value) noexcept nogil:
    ints.at[ints.size] = value
    ints.size += 1


cdef inline int extend(Ints* ints, const int32_t* values, int32_t count) except -1 nogil:
    memcpy(make_room(ints, count), values, count * sizeof(int32_t))
    ints.size += count
    return 0


cdef int size_tables(Model* m, int64_t rules, int32_t gap) except -1 nogil:
    """Give a new model its tables by symbol, for that many rules and for terminals below `gap`."""
    cdef size_t size = rules + gap + 1
    cdef int64_t* costs = <int64_t*>reserve_zeros(&m.tables, size, sizeof(int64_t) + 2 * sizeof(int32_t))
    m.gap, m.cost, m.count = gap, costs + rules, <int32_t*>(costs + size) + rules
    m.tally = m.count + size
    return 0


cdef inline int reserve_rules(Model* m, size_t count) except -1 nogil:
    m.rules = <Rule*>reserve(&m.rule_memory, count * sizeof(Rule))
    return 0


cdef inline int32_t length_of(const Model* m, int32_t symbol) noexcept nogil:
    """The symbols of the text that a slot stands for."""
    return m.rules[~symbol].length if symbol < 0 else symbol != m.gap


cdef inline int32_t body_size(const Model* m, int32_t rule) noexcept nogil:
    cdef int32_t following = m.rules[rule + 1].body if rule + 1 < m.rule_count else m.residual
    return following - m.rules[rule].body - 1


cdef inline int begin_rewrite(Model* m, int64_t slots) except -1 nogil:
    m.spare_slots.size = 0
    make_room(&m.spare_slots, slots + 1)
    append(&m.spare_slots, m.gap)
    return 0


cdef inline void end_rewrite(Model* m) noexcept nogil:
    m.slots, m.spare_slots = m.spare_slots, m.slots


cdef void forget_counts(Model* m) noexcept nogil:
    cdef int32_t i
    for i in range(m.terminals.size):
        m.count[m.terminals.at[i]] = 0
    for i in range(m.rule_count):
        m.count[~i] = 0


cdef inline void count_symbol(Model* m, int32_t symbol) noexcept nogil:
    """Count one more slot. There must be room for one more terminal."""
    m.terminals.at[m.terminals.size] = symbol
    m.terminals.size += m.count[symbol] == 0  # a rule's count starts at 1, for its name
    m.count[symbol] += 1
    m.total += 1


cdef void count_slots(Model* m) noexcept nogil:
    """Count the pool, after `forget_counts`."""
    cdef int32_t i
    cdef int32_t* count = m.count
    cdef const int32_t* slots = m.slots.at
    for i in range(m.slots.size):
        count[slots[i]] += 1
    for i in range(m.rule_count):
        count[~i] += 1
    m.total = m.slots.size - count[m.gap] + m.rule_count
    count[m.gap] = 0


cdef inline int64_t count_bits(Model* m, int64_t count) noexcept nogil:
    """`x_log_x`. A long text asks for the same few large counts millions of times, so they are remembered."""
    if count < TABLE_SIZE:
        return X_LOG2[count]
    cdef int64_t* kept = m.large_counts + 2 * (count % REMEMBERED_COUNTS)
    if kept[0] != count:
        kept[0], kept[1] = count, x_log_x(count)
    return kept[1]


cdef inline int64_t saving(
    Model* m, const int32_t* pattern, int32_t size, int64_t uses, int32_t sign
) noexcept nogil:
    """The bits that a rule with this body and that many uses saves.

    With sign 1 the rule is yet to be made, and with sign -1 it is in the model.
    """
    cdef int32_t i, symbol
    cdef int64_t total = m.total + sign * (size + 1 - uses * (size - 1))
    cdef int64_t bits = count_bits(m, m.total) - count_bits(m, total)
    for i in range(size):
        m.tally[pattern[i]] += 1
    for i in range(size):
        symbol = pattern[i]
        bits += count_bits(m, m.count[symbol] - sign * (uses - 1) * m.tally[symbol])
        bits -= count_bits(m, m.count[symbol])
        m.tally[symbol] = 0
    return sign * bits + x_log_x(uses + 1)


cdef inline void apply_counts(
    Model* m, const int32_t* pattern, int32_t size, int32_t uses, int32_t sign
) noexcept nogil:
    """Update the counts of a body's symbols, as its rule is made (sign 1) or written out (sign -1)."""
    cdef int32_t i
    for i in range(size):
        m.count[pattern[i]] -= sign * (uses - 1)
    m.total += sign * (size + 1 - <int64_t>uses * (size - 1))


cdef void code_length(Model* m, double* model_bits, double* data_bits) noexcept nogil:
    """The bits of the bodies and names, and those of the residual."""
    cdef int32_t i, symbol
    cdef double bits
    for i in range(m.residual, m.slots.size):
        m.tally[m.slots.at[i]] += 1
    model_bits[0] = data_bits[0] = 0
    for i in range(-m.rule_count, m.terminals.size):
        symbol = i if i < 0 else m.terminals.at[i]
        bits = log2(<double>m.total / m.count[symbol])
        model_bits[0] += (m.count[symbol] - m.tally[symbol]) * bits
        data_bits[0] += m.tally[symbol] * bits
        m.tally[symbol] = 0
    m.tally[m.gap] = 0


cdef int compare_keys(const void* a, const void* b) noexcept nogil:
    cdef int64_t left = (<const int64_t*>a)[0], right = (<const int64_t*>b)[0]
    return (left > right) - (left < right)


cdef void sort_keys(int64_t* keys, int32_t count) noexcept nogil:
    """Sort keys of the form `major << 32 | index`."""
    cdef int32_t i, j
    cdef int64_t key
    if count > 48:
        qsort(keys, count, sizeof(int64_t), compare_keys)
        return
    for i in range(1, count):
        key, j = keys[i], i
        while j and keys[j - 1] > key:
            keys[j] = keys[j - 1]
            j -= 1
        keys[j] = key
