# Growing the library, one node at a time: each copy of the node's parse becomes a rule if it pays.
#
# Needs geometry.pxi, picture.pxi, seeds.pxi, library.pxi, matching.pxi and cover.pxi.

from libc.stdint cimport int32_t, int64_t
from libc.stdlib cimport qsort

from common.buffers cimport Buffer, release, reserve


cdef struct Rule:
    Copy copy
    int64_t price


cdef struct Learner:
    Coverer coverer
    Library library  # the rules of the current node, and of all the nodes within it
    Library level  # the rules that the earlier joins of the current level added
    bint level_has_rules
    Rect* parts  # of the current node
    Py_ssize_t part_count
    Rule* rules  # those that the current node added
    int32_t rule_count
    Buffer part_memory, rule_memory


cdef void release_learner(Learner* learner) noexcept nogil:
    release_coverer(&learner.coverer)
    release(&learner.library.memory)
    release(&learner.level.memory)
    release(&learner.part_memory)
    release(&learner.rule_memory)


cdef int begin_picture(
    Learner* learner, const int32_t* pixels, int32_t height, int32_t width, Py_ssize_t channels
) except -1 nogil:
    cdef Coverer* c = &learner.coverer
    load_picture(&c.picture, pixels, height, width, channels)
    prepare_coverer(c)
    prepare_library(&learner.library, &c.picture, &c.seeds)
    prepare_library(&learner.level, &c.picture, &c.seeds)
    learner.level_has_rules = False
    return 0


cdef inline Rect* reserve_parts(Learner* learner, Py_ssize_t count) except NULL nogil:
    """The array for the next node's parts, which the caller fills."""
    learner.parts, learner.part_count = <Rect*>reserve(&learner.part_memory, count * sizeof(Rect)), count
    return learner.parts


cdef int heaviest_first(const void* a, const void* b) noexcept nogil:
    cdef const Copy* first = <const Copy*>a
    cdef const Copy* second = <const Copy*>b
    return second.weight - first.weight if first.weight != second.weight else first.found - second.found


cdef int64_t find_candidates(Learner* learner, Rect node) except -1 nogil:
    """Parse a node, and return the cost of all of it."""
    cdef Coverer* c = &learner.coverer
    cdef int64_t cost = parse(c, node)
    if c.copy_count > 1:
        qsort(c.copies, c.copy_count, sizeof(Copy), heaviest_first)
    return cost


cdef bint within_one_part(const Learner* learner, const Copy* copy) noexcept nogil:
    cdef Py_ssize_t i
    for i in range(learner.part_count):
        if contains(learner.parts[i], copy.place) and contains(learner.parts[i], copy.source):
            return True
    return False


cdef int64_t add_rules(Learner* learner) except -1 nogil:
    """Learn the candidates that pay, and return the sum of their prices.

    A rule that the level's earlier joins make cheaper is learned all the same, at the lower price.
    """
    cdef Coverer* c = &learner.coverer
    cdef const Copy* copy
    cdef int32_t i, motif
    cdef int64_t cost, total = 0
    cdef bint indexed = False
    learner.rule_count = 0
    for i in range(c.copy_count):
        copy = &c.copies[i]
        if within_one_part(learner, copy) or is_straight(&c.picture, copy.source, c.node):
            continue
        if not indexed:
            index_node(&learner.library, &c.picture, &c.seeds, c.node)
            indexed = True
        cost = price(c, copy, &learner.library, NULL)
        if cost == 0:
            continue
        if learner.part_count and learner.level_has_rules:
            cost = min(cost, price(c, copy, &learner.library, &learner.level))
        total += cost
        learner.rules = <Rule*>reserve(&learner.rule_memory, (learner.rule_count + 1) * sizeof(Rule))
        learner.rules[learner.rule_count].copy, learner.rules[learner.rule_count].price = copy[0], cost
        learner.rule_count += 1
        add_motif(&c.motifs, copy.source, copy.weight)
        add_motif(&c.motifs, copy.place, copy.weight)
        for motif in range(c.motifs.count - 2, c.motifs.count):
            learn(&learner.library, &c.picture, &c.seeds, &c.motifs, motif, c.node)
    return total


cdef void share_with_level(Learner* learner) noexcept nogil:
    """Let the level's later joins see the rules that this node has just added."""
    cdef Coverer* c = &learner.coverer
    cdef int32_t motif
    for motif in range(c.motifs.count - 2 * learner.rule_count, c.motifs.count):
        learn(&learner.level, &c.picture, &c.seeds, &c.motifs, motif, c.node)
        learner.level_has_rules = True


cdef inline void end_level(Learner* learner) noexcept nogil:
    forget_all(&learner.level, &learner.coverer.motifs)
    learner.level_has_rules = False


cdef int64_t model_cost(Learner* learner) except -1 nogil:
    """The price of the current node's rules when nothing is known. This empties the library first."""
    forget_all(&learner.library, &learner.coverer.motifs)
    learner.part_count = 0
    return add_rules(learner)
