# Many fits in one call: all the nodes of a tree, with their joins, or all the substrings of a sequence.
# Joins are priced through a Pricer, so any price of grammars can use this walk.
#
# The strings of a search have most of their small parts in common. So within one call, a piece that
# an earlier row has at the same place is not fitted again, and a join of the same rules is not priced again.
# The walk takes one node at a time through all rows, so that the tables for this stay in the cache.
#
# Needs fit/induction.pxi.

from libc.stdint cimport int32_t, int64_t, uint8_t, uint64_t
from libc.string cimport memcmp, memset

from common.buffers cimport AHEAD, Buffer, prefetch, release, reserve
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


cdef struct Node:
    int32_t start
    int32_t length
    int32_t parts
    int64_t join
    bint is_root
    size_t* offsets  # per row: where its rules begin in the walker's records; equal rules begin at one place
    size_t* part_offsets  # the same for its parts: (part, row)


cdef enum Table:  # hash tables for the node at hand: 1 + the first row with each of these, or 0
    PIECES
    RULES
    JOINS
    TABLES


cdef struct Walker:
    Inducer* inducer
    const Pricer* pricer
    Node node  # the one at hand
    Buffer records  # a record holds one fit's rules: their count, their starts, their symbols
    size_t used  # how many integers of `records` are filled
    Buffer offsets  # (node in the order fitted, row)
    Buffer seen  # the hash tables
    size_t slots  # in each
    Buffer depths  # per depth: its first node, and the one past its last
    Buffer parts  # the Rules of one join's parts


cdef void release_walker(Walker* walker) noexcept nogil:
    release(&walker.records)
    release(&walker.offsets)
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


cdef inline size_t first_slot(const Walker* walker, const int32_t* values, size_t count) noexcept nogil:
    cdef uint64_t digest = <uint64_t>values[count - 1]
    cdef size_t i
    for i in range(count // 2):  # two at a time, since each step waits for the last one's product
        digest = extend_hash(digest, (<uint64_t>values[2 * i] << 32) + <uint64_t>values[2 * i + 1])
    return scramble(digest) & (walker.slots - 1)


cdef inline int32_t* table_of(const Walker* walker, Table table) noexcept nogil:
    return <int32_t*>walker.seen.data + table * walker.slots


cdef inline size_t claim(int32_t* slot, size_t row) noexcept nogil:
    """The row in this slot, which is the given one if the slot was empty."""
    if slot[0] == 0:
        slot[0] = <int32_t>row + 1
    return slot[0] - 1


cdef inline size_t first_with_piece(Walker* walker, const Rows* rows, size_t row) noexcept nogil:
    """The first row, perhaps this one, that has this row's piece."""
    cdef int32_t* table = table_of(walker, PIECES)
    cdef const int32_t* pieces = rows.codes + walker.node.start
    cdef const int32_t* own = pieces + row * rows.length
    cdef size_t length = walker.node.length, slot = first_slot(walker, own, length)
    while table[slot] and memcmp(own, pieces + (table[slot] - 1) * rows.length, length * sizeof(int32_t)):
        slot = (slot + 1) & (walker.slots - 1)
    return claim(table + slot, row)


cdef inline size_t record_size(const int32_t* record) noexcept nogil:
    return 2 + record[0] + record[1 + record[0]]


cdef inline size_t first_with_rules(Walker* walker, size_t row) noexcept nogil:
    """The first row, perhaps this one, that has the rules which this row has just stored."""
    cdef int32_t* table = table_of(walker, RULES)
    cdef const int32_t* own = <int32_t*>walker.records.data + walker.node.offsets[row]
    cdef const int32_t* other
    cdef size_t size = record_size(own), slot = first_slot(walker, own, size)
    while table[slot]:
        other = <int32_t*>walker.records.data + walker.node.offsets[table[slot] - 1]
        if size == record_size(other) and memcmp(own, other, size * sizeof(int32_t)) == 0:
            break
        slot = (slot + 1) & (walker.slots - 1)
    return claim(table + slot, row)


cdef inline size_t first_with_join(Walker* walker, const Rows* rows, size_t row) noexcept nogil:
    """The first row, perhaps this one, whose rules are this row's in the whole and in each part."""
    cdef int32_t* table = table_of(walker, JOINS)
    cdef const Node* node = &walker.node
    cdef uint64_t digest = node.offsets[row]
    cdef size_t part, other
    cdef bint same
    for part in range(<size_t>node.parts):
        digest = extend_hash(digest, node.part_offsets[part * rows.count + row])
    cdef size_t slot = scramble(digest) & (walker.slots - 1)
    while table[slot]:
        other = table[slot] - 1
        same = node.offsets[row] == node.offsets[other]
        for part in range(<size_t>node.parts):
            same &= node.part_offsets[part * rows.count + row] == node.part_offsets[part * rows.count + other]
        if same:
            break
        slot = (slot + 1) & (walker.slots - 1)
    return claim(table + slot, row)


cdef inline bint may_have_rules(const Walker* walker, const int32_t* piece, int32_t length) noexcept nogil:
    if walker.inducer.settings.plain or length > SHORTEST_WITH_A_RULE:
        return True
    return length == SHORTEST_WITH_A_RULE and memcmp(piece, piece + 4, 4 * sizeof(int32_t)) == 0


cdef inline int fit_piece(Walker* walker, const Rows* rows, size_t row) except -1 nogil:
    """Fit this row's piece, and set its offset."""
    cdef const Node* node = &walker.node
    cdef const uint8_t* cuts = rows.cuts + node.start if rows.cuts else NULL
    load(walker.inducer, rows.codes + row * rows.length + node.start, cuts, node.length)
    induce(walker.inducer)
    node.offsets[row] = 0
    if walker.inducer.rules == 0:
        return 0
    node.offsets[row] = walker.used
    cdef size_t end = store_rules(walker, walker.used)
    cdef size_t first = first_with_rules(walker, row) if rows.count > 1 else row
    if first == row:
        walker.used = end
    node.offsets[row] = node.offsets[first]
    return 0


cdef int visit_row(Walker* walker, const Rows* rows, size_t row) except -1 nogil:
    """Fit and price the node at hand, as was done for all earlier rows. A root's fit stays in the inducer."""
    cdef const Node* node = &walker.node
    cdef size_t first = row
    if row + AHEAD // 4 < rows.count:  # rows lie too far apart for the processor to foresee this
        prefetch(rows.codes + (row + AHEAD // 4) * rows.length + node.start)
        prefetch(rows.codes + (row + AHEAD // 4) * rows.length + node.start + node.length - 1)
    if rows.count > 1 and not node.is_root:
        first = first_with_piece(walker, rows, row)
    if first == row:
        fit_piece(walker, rows, row)
    node.offsets[row] = node.offsets[first]
    if node.parts == 0:
        return 0

    cdef double* bits = rows.bits + node.join
    if node.offsets[row] == 0:
        bits[row * rows.joins] = 0
        return 0
    if first == row and rows.count > 1:
        first = first_with_join(walker, rows, row)
    if first != row:
        bits[row * rows.joins] = bits[first * rows.joins]
        return 0
    cdef Rules whole = stored_rules(walker, node.offsets[row])
    cdef Rules* parts = <Rules*>reserve(&walker.parts, node.parts * sizeof(Rules))
    cdef int32_t i
    for i in range(node.parts):
        parts[i] = stored_rules(walker, node.part_offsets[i * rows.count + row])
    bits[row * rows.joins] = walker.pricer.join_bits(walker.pricer.state, &whole, parts, node.parts)
    return 0


cdef int walk_to_root(Walker* walker, const Tree* tree, const Rows* rows, int64_t root) except -1 nogil:
    """Write the bits of all joins below the root, and make the root the node at hand."""
    cdef int64_t* depths = NULL
    cdef int64_t depth, number, levels = 0, begin = root, end = root + 1
    cdef size_t row, nodes = 0
    while begin < end:
        depths = <int64_t*>reserve(&walker.depths, 2 * (levels + 1) * sizeof(int64_t))
        depths[2 * levels], depths[2 * levels + 1] = begin, end
        levels += 1
        nodes += end - begin
        begin, end = tree.first_part[begin], tree.first_part[end]

    walker.slots = table_slots(2 * rows.count)
    cdef size_t table_bytes = TABLES * walker.slots * sizeof(int32_t)
    reserve(&walker.seen, table_bytes)
    memset(reserve(&walker.records, 2 * sizeof(int32_t)), 0, 2 * sizeof(int32_t))  # offset 0 has no rules
    walker.used = 2
    cdef Node* node = &walker.node
    node.offsets = node.part_offsets = <size_t*>reserve(&walker.offsets, nodes * rows.count * sizeof(size_t))

    for depth in range(levels - 1, -1, -1):
        for number in range(depths[2 * depth], depths[2 * depth + 1]):
            node.start = <int32_t>tree.span[2 * number]
            node.length = <int32_t>tree.span[2 * number + 1] - node.start
            node.parts = <int32_t>(tree.first_part[number + 1] - tree.first_part[number])
            node.join, node.is_root = tree.join[number], depth == 0
            memset(walker.seen.data, 0, table_bytes)
            if node.is_root:
                break
            for row in range(rows.count):
                if may_have_rules(walker, rows.codes + row * rows.length + node.start, node.length):
                    visit_row(walker, rows, row)
                else:
                    node.offsets[row] = 0
                    if node.parts:
                        rows.bits[row * rows.joins + node.join] = 0
            node.offsets += rows.count
            node.part_offsets += node.parts * rows.count  # parts are joined in the order of their fits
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
