# The price of a join: the contexts and probabilities of the whole's tree that no part's tree supplies.
#
# Needs store.pxi.

from libc.math cimport log2
from libc.stdint cimport int32_t

from common.buffers cimport Arena, Buffer, open_arena, take, take_items
from common.cancel cimport CancelFlag, check_cancelled


cdef struct Joiner:
    CancelFlag cancelled
    int32_t* slot  # per code; all 0 between uses
    # Per context of the whole: the same context in the present part, or 0; and its least price so far.
    int32_t* match
    double* price
    Buffer memory


cdef inline double adaptation_bits(
    Model whole, int32_t c, Model part, int32_t t, int32_t* slot
) noexcept nogil:
    """The bits of context c's probabilities given t's: a share for new successors, plus a divergence."""
    cdef const Context* context = &whole.contexts[c]
    cdef const Successor* ours = whole.successors + context.first
    cdef const Successor* theirs = part.successors + part.contexts[t].first
    cdef int32_t i, shared = 0
    cdef double our_total = 0, their_total = 0, divergence = 0
    for i in range(part.contexts[t].kinds):
        slot[theirs[i].symbol] = theirs[i].count
    for i in range(context.kinds):
        if slot[ours[i].symbol]:
            shared += 1
            our_total += ours[i].count
            their_total += slot[ours[i].symbol]
    for i in range(context.kinds):
        if slot[ours[i].symbol]:  # the products are exact, so equal frequencies give exactly 0
            divergence += ours[i].count * log2(
                ours[i].count * their_total / (slot[ours[i].symbol] * our_total)
            )
    for i in range(part.contexts[t].kinds):
        slot[theirs[i].symbol] = 0
    return min(
        context.probability_bits,
        context.probability_bits * (context.kinds - shared) / context.kinds + max(0.0, divergence),
    )


cdef inline void mark_children(
    const Context* contexts, int32_t parent, int32_t* slot, bint on
) noexcept nogil:
    cdef int32_t child = parent + 1
    while child < parent + contexts[parent].size:
        slot[contexts[child].symbol] = child if on else 0
        child += contexts[child].size


cdef int offer_part(Joiner* joiner, Model whole, Model part) except -1 nogil:
    """Lower the price of each context that this part has too."""
    cdef int32_t child, c = 0
    joiner.match[0] = 0
    while c < whole.contexts[0].size:
        if c and not joiner.match[c]:
            c += whole.contexts[c].size
            continue
        check_cancelled(joiner.cancelled)
        if c:
            joiner.price[c] = min(
                joiner.price[c], adaptation_bits(whole, c, part, joiner.match[c], joiner.slot)
            )
        mark_children(part.contexts, joiner.match[c], joiner.slot, True)
        child = c + 1
        while child < c + whole.contexts[c].size:
            joiner.match[child] = joiner.slot[whole.contexts[child].symbol]
            child += whole.contexts[child].size
        mark_children(part.contexts, joiner.match[c], joiner.slot, False)
        c += 1
    return 0


cdef int begin_join(Joiner* joiner, Model whole) except -1 nogil:
    """Price every context afresh."""
    cdef int32_t c, size = whole.contexts[0].size
    cdef Arena arena
    open_arena(&arena, &joiner.memory, 2, size * (sizeof(int32_t) + sizeof(double)))
    joiner.match = take(&arena, size)
    joiner.price = <double*>take_items(&arena, size, sizeof(double))
    for c in range(size):
        joiner.price[c] = whole.contexts[c].context_bits + whole.contexts[c].probability_bits
    return 0


cdef double join_bits(const Joiner* joiner, Model whole) noexcept nogil:
    cdef double total = 0
    cdef int32_t c
    for c in range(whole.contexts[0].size):
        total += joiner.price[c]
    return total
