# The one-fit estimator: find the stretches that pay for each rule, and charge the joins that hold them.
# docs/method.md defines it, and tests/naive/scales.py is the plain twin.
# Needs: uses.pxi, common/buffers.pxd, common/checks.pxd, common/bits.pxi.

cdef enum:
    POINTERS = 4  # the numbers that say "these two places are equal", each of log2(span) bits
    MOST_LEVELS = 32


cdef struct Witness:
    # A least stretch that holds uses from as many sites as its rule needs.
    int32_t start
    int32_t stop
    int32_t first  # of its uses, counted within its rule
    int32_t last


cdef struct Discovery:
    int32_t rule
    int32_t join
    int32_t start  # of the witness that sets its price
    int32_t stop
    int64_t bits


cdef struct Joins:
    # Where bits can go. With no cuts, to the levels of the balanced tree of this depth.
    int64_t length
    int64_t count
    int32_t depth
    # Otherwise to a tree's nodes, which stand deepest first. Leaf i stops at cuts[i + 1].
    int32_t leaf_count  # or 0
    const int64_t* cuts
    const int64_t* leaves
    const int64_t* owners  # a segment tree of maxima; its entry leaf_count + i is the node that makes cut i
    const int64_t* spans
    const int64_t* depths
    const int64_t* join_of  # or -1 for a leaf


cdef struct Estimator:
    Witness* witnesses  # of the current rule, in reading order
    int32_t witness_count
    int32_t* held  # per site: its uses in the current stretch. All are 0 between rules.
    int32_t* places  # per witness: its level or its node
    int32_t* order
    Buffer memory
    Discovery* found
    int32_t found_count
    Buffer found_memory
    Buffer all_memory  # for refactoring.pxi


cdef void release_estimator(Estimator* e) noexcept nogil:
    release(&e.memory)
    release(&e.found_memory)
    release(&e.all_memory)


cdef inline int64_t capped(int64_t bits, int64_t span) noexcept nogil:
    """The price of a rule whose body has these bits."""
    return min(bits, POINTERS * log_of(span))


cdef int start_estimate(Estimator* e, const Uses* uses) except -1 nogil:
    cdef int32_t rule, most = 0
    cdef Arena arena
    for rule in range(uses.rule_count):
        most = max(most, uses.first[rule + 1] - uses.first[rule])
    open_arena(&arena, &e.memory, 4, most * (sizeof(Witness) + 3 * sizeof(int32_t)))
    e.witnesses = <Witness*>take_items(&arena, most, sizeof(Witness))
    e.held, e.places, e.order = take(&arena, most), take(&arena, most), take(&arena, most)
    memset(e.held, 0, most * sizeof(int32_t))
    e.found_count = 0
    return 0


cdef void list_witnesses(Estimator* e, const Uses* uses, int32_t rule) noexcept nogil:
    """By two pointers over the rule's uses."""
    cdef const Use* own = uses.at + uses.first[rule]
    cdef int32_t count = uses.first[rule + 1] - uses.first[rule], needed = uses.needed[rule]
    cdef int32_t first = 0, last, sites = 0, found = 0
    cdef int32_t* held = e.held
    for last in range(count):
        sites += held[own[last].site] == 0
        held[own[last].site] += 1
        if sites < needed:
            continue
        while held[own[first].site] > 1:
            held[own[first].site] -= 1
            first += 1
        e.witnesses[found] = Witness(own[first].start, own[last].stop, first, last)
        held[own[first].site], sites, first, found = 0, sites - 1, first + 1, found + 1
    for last in range(first, count):
        held[own[last].site] = 0
    e.witness_count = found


cdef inline int32_t span_of(const Witness* witness) noexcept nogil:
    return witness.stop - witness.start


cdef inline const Witness* shortest(const Witness* witnesses, int32_t count) noexcept nogil:
    """The earliest of equals."""
    cdef const Witness* best = witnesses
    cdef int32_t i
    for i in range(1, count):
        if span_of(&witnesses[i]) < span_of(best):
            best = &witnesses[i]
    return best


cdef int discover(Estimator* e, const Uses* uses, const Joins* joins, bint distinct) except -1 nogil:
    """List in `e.found` what each join pays for, rule by rule."""
    cdef int32_t rule
    cdef const Witness* best
    start_estimate(e, uses)
    for rule in range(uses.rule_count):
        if not uses.bits[rule]:
            continue
        list_witnesses(e, uses, rule)
        if not e.witness_count:
            continue
        if joins.leaf_count:
            charge_nodes(e, uses, rule, joins, distinct)
        elif distinct or e.witness_count == 1:
            best = shortest(e.witnesses, e.witness_count)
            charge(e, uses, rule, uncut_join(joins, best), best)
        else:
            charge_chains(e, uses, rule, joins)
    return 0


cdef inline int charge(
    Estimator* e, const Uses* uses, int32_t rule, int64_t join, const Witness* witness
) except -1 nogil:
    return record(e, rule, join, witness, capped(uses.bits[rule], span_of(witness)))


cdef inline int record(
    Estimator* e, int32_t rule, int64_t join, const Witness* witness, int64_t bits
) except -1 nogil:
    e.found = <Discovery*>reserve(&e.found_memory, (e.found_count + <size_t>1) * sizeof(Discovery))
    e.found[e.found_count] = Discovery(rule, <int32_t>join, witness.start, witness.stop, bits)
    e.found_count += 1
    return 0


# With no cuts.

cdef inline int32_t halvings(const Joins* joins, const Witness* witness) noexcept nogil:
    """How far below the root the narrowest level lies that is at least as wide as the witness."""
    cdef int32_t count = 0
    while count + 1 < joins.depth and <int64_t>span_of(witness) << (count + 1) <= joins.length:
        count += 1
    return count


cdef inline int64_t uncut_join(const Joins* joins, const Witness* witness) noexcept nogil:
    """The join of the witness's level that holds its middle."""
    cdef int64_t blocks = <int64_t>1 << halvings(joins, witness)
    cdef int64_t middle = (<int64_t>witness.start + witness.stop) // 2
    return joins.count + 1 - 2 * blocks + ((middle + 1) * blocks - 1) // joins.length


cdef int charge_chains(Estimator* e, const Uses* uses, int32_t rule, const Joins* joins) except -1 nogil:
    """Go up the levels. Witnesses that share a use form a chain, which pays if all its uses are new."""
    cdef int32_t[MOST_LEVELS + 1] ends
    cdef int32_t i, level, use, first, last, at = 0
    cdef int32_t* is_known = e.held  # per use
    cdef const Witness* best
    cdef const Witness* witness
    cdef bint pays
    memset(ends, 0, (joins.depth + 1) * sizeof(int32_t))
    for i in range(e.witness_count):
        e.places[i] = joins.depth - 1 - halvings(joins, &e.witnesses[i])
        ends[e.places[i] + 1] += 1
    for level in range(joins.depth):
        ends[level + 1] += ends[level]
    for i in range(e.witness_count):
        e.order[ends[e.places[i]]] = i
        ends[e.places[i]] += 1

    for level in range(joins.depth):
        while at < ends[level]:
            best = &e.witnesses[e.order[at]]
            first, last, pays = best.first, best.last, True
            while at < ends[level] and e.witnesses[e.order[at]].first <= last:
                witness, at = &e.witnesses[e.order[at]], at + 1
                last = witness.last
                if span_of(witness) < span_of(best):
                    best = witness
            for use in range(first, last + 1):
                pays &= not is_known[use]
                is_known[use] = True
            if pays:
                charge(e, uses, rule, uncut_join(joins, best), best)
    memset(is_known, 0, (uses.first[rule + 1] - uses.first[rule]) * sizeof(int32_t))
    return 0


# On a tree.

cdef inline int32_t piece_at(const int64_t* cuts, int32_t pieces, int64_t position) noexcept nogil:
    """The last of the pieces that starts at or before the position."""
    cdef int32_t low = 0, half
    while pieces > 1:
        half = pieces // 2
        low += half * (cuts[low + half] <= position)
        pieces -= half
    return low


cdef int32_t lowest_node(const Joins* joins, const Witness* witness) noexcept nogil:
    """The highest node that makes a cut within the witness, or else the leaf that holds it."""
    cdef int32_t first = piece_at(joins.cuts, joins.leaf_count, witness.start)
    cdef int64_t low = <int64_t>joins.leaf_count + first + 1, node = joins.leaves[first]
    cdef int32_t last = piece_at(joins.cuts, joins.leaf_count, witness.stop - 1)
    cdef int64_t high = <int64_t>joins.leaf_count + last + 1
    while low < high:
        if low & 1:
            node = max(node, joins.owners[low])
        if high & 1:
            node = max(node, joins.owners[high - 1])
        low, high = (low + 1) // 2, high // 2
    return <int32_t>node


cdef int charge_nodes(
    Estimator* e, const Uses* uses, int32_t rule, const Joins* joins, bint distinct
) except -1 nogil:
    """A node discovers the rule if it holds a witness and none of its parts does. Only a join is charged.

    With `distinct` only the deepest such node counts, and of equally deep ones a join before a leaf.
    """
    cdef int32_t i, node, first = 0, stop, count = e.witness_count, chosen = -1
    cdef int64_t rank, best_rank = -1
    cdef const Witness* witness
    cdef const Witness* best = NULL
    for i in range(count):
        e.places[i] = lowest_node(joins, &e.witnesses[i])
    while first < count:
        node, stop = e.places[first], first + 1
        while stop < count and e.places[stop] == node:
            stop += 1
        witness = shortest(e.witnesses + first, stop - first)
        if distinct:
            rank = 2 * joins.depths[node] + (joins.join_of[node] >= 0)
            if best == NULL or rank > best_rank or (rank == best_rank and span_of(witness) < span_of(best)):
                best, best_rank, chosen = witness, rank, node
        elif (
            joins.join_of[node] >= 0
            and (first == 0 or e.witnesses[first - 1].start < joins.spans[2 * node])
            and (stop == count or e.witnesses[stop].stop > joins.spans[2 * node + 1])
        ):
            charge(e, uses, rule, joins.join_of[node], witness)
        first = stop
    if distinct and joins.join_of[chosen] >= 0:
        charge(e, uses, rule, joins.join_of[chosen], best)
    return 0


@cython.final
@cython.internal
cdef class CheckedJoins:
    """`Joins` for a sequence's length, the number of its joins, and a tree's `CutIndex` or None."""

    cdef Joins joins
    cdef const int64_t[::1] cuts, leaves, owners, depths, join_of
    cdef const int64_t[:, ::1] spans

    def __cinit__(self, int64_t length, int64_t count, index):
        cdef Joins* joins = &self.joins
        cdef Py_ssize_t i, nodes, leaves
        require(0 < length < INT32_MAX and 0 <= count < INT32_MAX, "a size is out of range")
        joins.length, joins.count = length, count
        if index is None:
            while <int64_t>1 << joins.depth <= count:
                joins.depth += 1
            require(
                0 < count == (<int64_t>1 << joins.depth) - 1, "the joins are not those of a balanced tree"
            )
            return
        self.cuts, self.leaves, self.owners, self.spans, self.depths, self.join_of = index
        leaves, nodes = len(index[1]), len(index[3])
        require(
            0 < leaves == len(index[0]) - 1 < INT32_MAX // 2 and len(index[2]) == 2 * leaves
            and 0 < nodes == len(index[4]) == len(index[5]) < INT32_MAX and self.spans.shape[1] == 2,
            "the tree's arrays do not match",
        )
        for i in range(2 * leaves):
            require(0 <= self.leaves[i // 2] < nodes and self.owners[i] < nodes, "there is no such node")
        for i in range(nodes):
            require(self.join_of[i] < count and 0 <= self.depths[i] < nodes, "there is no such join")
        joins.leaf_count, joins.cuts, joins.leaves = <int32_t>leaves, &self.cuts[0], &self.leaves[0]
        joins.owners, joins.spans = &self.owners[0], &self.spans[0, 0]
        joins.depths, joins.join_of = &self.depths[0], &self.join_of[0]
