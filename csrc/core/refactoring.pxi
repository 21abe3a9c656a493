# The one-fit estimator's charge for a refactoring: two parts each pay for a rule, and only their join shows
# that one rule is written with the other. docs/method.md defines it, and tests/naive/scales.py is the twin.
# Needs: uses.pxi, scales.pxi.

cdef struct Citations:
    int32_t count
    const int32_t* pairs  # per citation: a rule, and one that its body names
    const int64_t* name_bits  # per rule


cdef struct Stretches:
    # None holds another, and they stand in reading order.
    const Witness* at
    int32_t count


cdef struct Witnessed:
    # The witnesses of all rules at once.
    Stretches* of_rule
    int64_t* depths  # per rule: that of its own level
    Witness* joint  # room for the stretches of one citation


cdef int witness_all(Estimator* e, const Uses* uses, Witnessed* out) except -1 nogil:
    """`start_estimate` comes first."""
    cdef int32_t rule
    cdef size_t count = uses.rule_count, total = uses.first[count], most = 0
    cdef Arena arena
    for rule in range(uses.rule_count):
        most = max(most, 2 * <size_t>(uses.first[rule + 1] - uses.first[rule]))
    open_arena(&arena, &e.all_memory, 4, count * (sizeof(Stretches) + 8) + (total + most) * sizeof(Witness))
    out.of_rule = <Stretches*>take_items(&arena, count, sizeof(Stretches))
    out.depths = <int64_t*>take_items(&arena, count, 8)
    out.joint = <Witness*>take_items(&arena, most, sizeof(Witness))
    cdef Witness* kept = <Witness*>take_items(&arena, total, sizeof(Witness))
    for rule in range(uses.rule_count):
        list_witnesses(e, uses, rule)
        memcpy(kept, e.witnesses, e.witness_count * sizeof(Witness))
        out.of_rule[rule] = Stretches(kept, e.witness_count)
        kept += e.witness_count
    return 0


cdef inline int32_t count_before(Stretches own, int64_t position, bint by_stop) noexcept nogil:
    """How many of them start, or else stop, before the position."""
    cdef int32_t middle, low = 0, high = own.count
    while low < high:
        middle = low + (high - low) // 2
        if (own.at[middle].stop if by_stop else own.at[middle].start) < position:
            low = middle + 1
        else:
            high = middle
    return low


cdef inline Stretches within(Stretches own, int64_t start, int64_t stop) noexcept nogil:
    cdef int32_t first = count_before(own, start, False)
    return Stretches(own.at + first, max(0, count_before(own, stop + 1, True) - first))


cdef Stretches joint_stretches(Stretches a, Stretches b, Witness* out) noexcept nogil:
    """The least stretches that hold one of each, by bisection, since one rule may have far more."""
    cdef int32_t i, j, stop, start = -1, count = 0
    while True:
        i, j = count_before(a, start + 1, False), count_before(b, start + 1, False)
        if i == a.count or j == b.count:
            return Stretches(out, count)
        stop = max(a.at[i].stop, b.at[j].stop)
        i, j = count_before(a, stop + 1, True) - 1, count_before(b, stop + 1, True) - 1
        start = min(a.at[i].start, b.at[j].start)
        out[count], count = Witness(start, stop, 0, 0), count + 1


cdef const Witness* narrowest(
    const Joins* joins, Stretches own, int64_t* depth, int64_t* join
) noexcept nogil:
    """The one that counts under `distinct`, with its level's depth and its join, which is -1 in a leaf."""
    cdef const Witness* best = shortest(own.at, own.count)
    cdef int32_t i, node
    cdef int64_t rank, best_rank = -1
    if not joins.leaf_count:
        depth[0], join[0] = halvings(joins, best), uncut_join(joins, best)
        return best
    for i in range(own.count):
        node = lowest_node(joins, own.at + i)
        rank = 2 * joins.depths[node] + (joins.join_of[node] >= 0)
        if rank > best_rank or (rank == best_rank and span_of(own.at + i) < span_of(best)):
            best, best_rank, depth[0], join[0] = own.at + i, rank, joins.depths[node], joins.join_of[node]
    return best


cdef bint is_in_a_part(const Joins* joins, Stretches own, int32_t node) noexcept nogil:
    """Whether one of the node's parts holds one of them."""
    cdef int32_t i
    own = within(own, joins.spans[2 * node], joins.spans[2 * node + 1])
    for i in range(own.count):
        if lowest_node(joins, own.at + i) != node:
            return True
    return False


cdef int discover_refactorings(
    Estimator* e, const Uses* uses, const Citations* citations, const Joins* joins, bint distinct
) except -1 nogil:
    """Add to what `discover` has found. The rule that cites is charged, for the name of the other."""
    cdef int32_t i, j, node, last, rule, cited
    cdef int64_t depth, join
    cdef Witnessed known
    cdef Stretches joint
    cdef const Witness* best
    if not citations.count:
        return 0
    witness_all(e, uses, &known)
    for rule in range(uses.rule_count):
        if known.of_rule[rule].count:
            narrowest(joins, known.of_rule[rule], &known.depths[rule], &join)
    for i in range(citations.count):
        rule, cited = citations.pairs[2 * i], citations.pairs[2 * i + 1]
        joint = joint_stretches(known.of_rule[rule], known.of_rule[cited], known.joint)
        if not (uses.bits[rule] and joint.count):
            continue
        if distinct or not joins.leaf_count:
            best = narrowest(joins, joint, &depth, &join)
            if join >= 0 and depth < min(known.depths[rule], known.depths[cited]):
                record(e, rule, join, best, citations.name_bits[cited])
            continue
        node = -1
        for j in range(joint.count):
            last, node = node, lowest_node(joins, joint.at + j)
            if (
                node != last
                and joins.join_of[node] >= 0
                and not is_in_a_part(joins, joint, node)
                and is_in_a_part(joins, known.of_rule[rule], node)
                and is_in_a_part(joins, known.of_rule[cited], node)
            ):
                record(e, rule, joins.join_of[node], joint.at + j, citations.name_bits[cited])
    return 0
