# Many fits in one call: all the nodes of a tree, with their joins, or all the substrings of a sequence.
# Joins are priced through a Pricer, so any price of grammars can use this walk.
#
# The strings of a search have most of their small parts in common. So within one call, a piece that
# an earlier row has at the same place is not fitted again, and a join of the same rules is not priced again.
#
# Needs fit/induction.pxi.

from libc.stdint cimport int32_t, int64_t, uint8_t, uint64_t
from libc.string cimport memcmp, memset

from common.buffers cimport Buffer, release, reserve
from common.hashing cimport extend_hash, scramble, table_slots
from grammar.rules cimport Pricer, Rules


cdef struct Tree:
    # As core.Tree lays out a sequence's: deepest first, then from the left. So a subtree's nodes at
    # one depth are consecutive, and so are their parts.
    const int64_t* span  # node i covers span[2i]:span[2i + 1]
    const int64_t* first_part  # its parts are the nodes first_part[i]:first_part[i + 1]
    const int64_t* join  # if it has any, it is this join of the profile


cdef struct Rows:
    const int32_t* codes  # (row, length)
    const uint8_t* cuts
    double* bits  # (row, joins)
    size_t count
    size_t length
    size_t joins


cdef struct Walker:
    Inducer* inducer
    const Pricer* pricer
    Buffer records  # a record holds one fit's rules: their count, their starts, their symbols
    size_t used  # how many integers of `records` are filled
    Buffer offsets  # per row, and node in the order fitted: where its rules begin in `records`
    Buffer hashes  # per node of the current row
    Buffer seen  # per node, hash tables of its pieces and of its joins: 1 + the first row with each, or 0
    Buffer depths  # per depth: its first node, and the one past its last
    int64_t levels
    size_t nodes
    size_t slots  # in each hash table
    Buffer parts  # the Rules of one join's parts


cdef void release_walker(Walker* walker) noexcept nogil:
    release(&walker.records)
    release(&walker.offsets)
    release(&walker.hashes)
    release(&walker.seen)
    release(&walker.depths)
    release(&walker.parts)


cdef inline Rules recorded_rules(const int32_t* record) noexcept nogil:
    return Rules(record[0], record + 1, record + record[0] + 2)


cdef inline Rules stored_rules(const Walker* walker, size_t offset) noexcept nogil:
    return recorded_rules(<int32_t*>walker.records.data + offset)


cdef inline int64_t store_rules(Walker* walker, size_t offset) except -1 nogil:
    """Keep the rules of the last fit. Returns the next free offset."""
    cdef const Inducer* inducer = walker.inducer
    cdef int32_t r, symbols = inducer.start[inducer.rules]
    cdef size_t end = offset + 2 + inducer.rules + symbols
    cdef int32_t* record = <int32_t*>reserve(&walker.records, end * sizeof(int32_t)) + offset
    record[0] = inducer.rules
    for r in range(inducer.rules + 1):
        record[1 + r] = inducer.start[r]
    export(inducer, inducer.symbol, symbols, record + 2 + inducer.rules)
    return end


cdef int prepare_walk(Walker* walker, const Tree* tree, int64_t root, size_t rows) except -1 nogil:
    """Make room to walk that many rows, from `root` down."""
    cdef int64_t* depths
    cdef int64_t begin = root, end = root + 1
    walker.levels = walker.nodes = 0
    while begin < end:
        depths = <int64_t*>reserve(&walker.depths, 2 * (walker.levels + 1) * sizeof(int64_t))
        depths[2 * walker.levels], depths[2 * walker.levels + 1] = begin, end
        walker.levels += 1
        walker.nodes += end - begin
        begin, end = tree.first_part[begin], tree.first_part[end]

    walker.slots = table_slots(2 * rows)
    cdef size_t size = 2 * walker.nodes * walker.slots * sizeof(int32_t)
    memset(reserve(&walker.seen, size), 0, size)
    reserve(&walker.hashes, walker.nodes * sizeof(uint64_t))
    reserve(&walker.offsets, rows * walker.nodes * sizeof(size_t))
    memset(reserve(&walker.records, 2 * sizeof(int32_t)), 0, 2 * sizeof(int32_t))  # offset 0 has no rules
    walker.used = 2
    return 0


cdef inline size_t first_with_piece(
    Walker* walker, const Rows* rows, size_t row, size_t fitted, int32_t start, int32_t length
) noexcept nogil:
    """The first row, perhaps this one, that has this row's piece at the node being fitted."""
    cdef int32_t* table = <int32_t*>walker.seen.data + 2 * fitted * walker.slots
    cdef size_t slot = scramble((<uint64_t*>walker.hashes.data)[fitted]) & (walker.slots - 1)
    cdef const int32_t* pieces = rows.codes + start
    while table[slot] and memcmp(
        pieces + row * rows.length, pieces + (table[slot] - 1) * rows.length, length * sizeof(int32_t)
    ):
        slot = (slot + 1) & (walker.slots - 1)
    if table[slot] == 0:
        table[slot] = <int32_t>row + 1
    return table[slot] - 1


cdef inline size_t record_size(const int32_t* record) noexcept nogil:
    return 2 + record[0] + record[1 + record[0]]


cdef inline uint64_t hash_rules(const Walker* walker, size_t offset, uint64_t digest) noexcept nogil:
    cdef const int32_t* record = <int32_t*>walker.records.data + offset
    cdef size_t i
    for i in range(record_size(record)):
        digest += <uint64_t>record[i] << (5 * i & 31)
    return scramble(digest)


cdef inline bint same_rules(const Walker* walker, size_t offset, size_t other) noexcept nogil:
    cdef const int32_t* records = <int32_t*>walker.records.data
    cdef size_t size = record_size(records + offset)
    return offset == other or (
        size == record_size(records + other)
        and memcmp(records + offset, records + other, size * sizeof(int32_t)) == 0
    )


cdef inline size_t first_with_join(
    Walker* walker, size_t row, size_t whole, size_t first_part, int32_t parts
) noexcept nogil:
    """The first row, perhaps this one, whose rules are this row's in the whole and in each part."""
    cdef int32_t* table = <int32_t*>walker.seen.data + (2 * whole + 1) * walker.slots
    cdef const size_t* own = <size_t*>walker.offsets.data + row * walker.nodes
    cdef const size_t* other
    cdef uint64_t digest = hash_rules(walker, own[whole], 0)
    cdef size_t part
    cdef bint same
    for part in range(first_part, first_part + parts):
        digest = hash_rules(walker, own[part], digest)
    cdef size_t slot = digest & (walker.slots - 1)
    while table[slot]:
        other = <size_t*>walker.offsets.data + (table[slot] - 1) * walker.nodes
        same = same_rules(walker, own[whole], other[whole])
        for part in range(first_part, first_part + parts):
            same = same and same_rules(walker, own[part], other[part])
        if same:
            return table[slot] - 1
        slot = (slot + 1) & (walker.slots - 1)
    table[slot] = <int32_t>row + 1
    return row


cdef inline bint may_have_rules(const Walker* walker, const int32_t* piece, int32_t length) noexcept nogil:
    if walker.inducer.settings.plain or length > SHORTEST_WITH_A_RULE:
        return True
    return length == SHORTEST_WITH_A_RULE and memcmp(piece, piece + 4, 4 * sizeof(int32_t)) == 0


cdef int walk_row(Walker* walker, const Tree* tree, const Rows* rows, size_t row) except -1 nogil:
    """Write the bits of the row's joins. The root's fit is left in the inducer."""
    cdef const int64_t* depths = <int64_t*>walker.depths.data
    cdef const int32_t* codes = rows.codes + row * rows.length
    cdef size_t* all_offsets = <size_t*>walker.offsets.data
    cdef size_t* offsets = all_offsets + row * walker.nodes
    cdef uint64_t* hashes = <uint64_t*>walker.hashes.data
    cdef double* bits = rows.bits + row * rows.joins
    cdef size_t first, fitted = 0, joined = 0  # parts are joined in the order in which they were fitted
    cdef int64_t depth, node
    cdef uint64_t digest
    cdef Rules* parts
    cdef Rules whole
    cdef int32_t i, start, length, count

    for depth in range(walker.levels - 1, -1, -1):
        for node in range(depths[2 * depth], depths[2 * depth + 1]):
            start = <int32_t>tree.span[2 * node]
            length = <int32_t>tree.span[2 * node + 1] - start
            count = <int32_t>(tree.first_part[node + 1] - tree.first_part[node])
            digest = 0
            for i in range(count):
                digest = scramble(digest) + hashes[joined + i]
            for i in range(0 if count else length):
                digest = extend_hash(digest, codes[start + i])
            hashes[fitted], offsets[fitted], first = digest, 0, row

            if depth == 0 or may_have_rules(walker, codes + start, length):
                if depth:
                    first = first_with_piece(walker, rows, row, fitted, start, length)
                if first == row:
                    load(walker.inducer, codes + start, rows.cuts + start if rows.cuts else NULL, length)
                    induce(walker.inducer)
                    if walker.inducer.rules:
                        offsets[fitted] = walker.used
                        walker.used = store_rules(walker, walker.used)
                else:
                    offsets[fitted] = all_offsets[first * walker.nodes + fitted]

            if count and offsets[fitted] and first == row and rows.count > 1:
                first = first_with_join(walker, row, fitted, joined, count)
            if count and offsets[fitted] == 0:
                bits[tree.join[node]] = 0
            elif count and first != row:
                bits[tree.join[node]] = rows.bits[first * rows.joins + tree.join[node]]
            elif count:
                parts = <Rules*>reserve(&walker.parts, count * sizeof(Rules))
                for i in range(count):
                    parts[i] = stored_rules(walker, offsets[joined + i])
                whole = stored_rules(walker, offsets[fitted])
                bits[tree.join[node]] = walker.pricer.join_bits(walker.pricer.state, &whole, parts, count)
            fitted += 1
            joined += count
    return 0


cdef int record_substrings(
    Walker* walker, const int32_t* codes, const int64_t* starts, const int64_t* stops, int64_t count,
    size_t* ends,
) except -1 nogil:
    """Fit substrings for the maximal tree (§B). Record i goes to walker.records[ends[i]:ends[i + 1]]."""
    cdef int64_t i
    ends[0] = 0
    for i in range(count):
        load(walker.inducer, codes + starts[i], NULL, <int32_t>(stops[i] - starts[i]))
        induce(walker.inducer)
        ends[i + 1] = store_rules(walker, ends[i])
    return 0
