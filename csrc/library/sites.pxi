# A finished library as the one-fit estimator reads it. A rule cites only those of lower rank.
# Needs: forest.pxi, core/uses.pxi, core/refactoring.pxi.
#
# A use starts at its node, and is as long as its rule has terminals. Its arguments do not count, so all the
# uses of a rule are equally long, and those that nest still stand in reading order.

cdef struct Frame:
    # One use, while the library is expanded.
    int32_t slot  # that calls it
    int32_t parent  # the frame in which its arguments are read
    int32_t start


cdef struct Listing:
    Uses uses
    Citations citations
    Ints pairs
    Buffer rule_memory
    Buffer use_memory
    Buffer frame_memory


cdef void release_listing(Listing* listing) noexcept nogil:
    release(&listing.pairs.memory)
    release(&listing.rule_memory)
    release(&listing.use_memory)
    release(&listing.frame_memory)


cdef inline int32_t token_at(const Forest* f, int32_t rank) noexcept nogil:
    return f.order.at[f.order.size - 1 - rank]


cdef inline int64_t pooled_bits(const Forest* f, int32_t token) noexcept nogil:
    return log_of(f.total) - log_of(f.tokens[token].count) if token >= FREE_TOKENS else 0


cdef void code_length(Forest* f, double* model_bits, double* data_bits) noexcept nogil:
    cdef int32_t i
    cdef double bits
    cdef Token* token
    model_bits[0] = data_bits[0] = 0
    for i in range(f.residual_size):
        f.tokens[f.slots[i].token].tally += 1
    for i in range(f.token_count):
        token = f.tokens + i
        if token.count:
            bits = log2(<double>f.total / token.count)
            model_bits[0] += (token.count - token.tally) * bits
            data_bits[0] += token.tally * bits
        token.tally = 0


cdef int list_library(Listing* out, Forest* f) except -1 nogil:
    """Fill the uses and citations, whose arrays last until the next call."""
    cdef int32_t rank, count = f.order.size
    cdef Arena arena
    open_arena(&arena, &out.rule_memory, 4, (count + <size_t>1) * 24)
    cdef int64_t* names = <int64_t*>take_items(&arena, count, 8)
    out.uses.rule_count, out.uses.bits = count, <int64_t*>take_items(&arena, count, 8)
    out.uses.needed, out.uses.first = take(&arena, count), take(&arena, count + 1)
    emptied(&out.pairs, 0)
    for rank in range(count):
        rule_of(f, token_at(f, rank)).rank, names[rank] = rank, pooled_bits(f, token_at(f, rank))
        price_rule(out, f, rank)
    out.citations = Citations(out.pairs.size // 2, out.pairs.at, names)
    return place_uses(out, f, expand_library(out, f))


cdef int price_rule(Listing* out, Forest* f, int32_t rank) except -1 nogil:
    """Give it its bits, the sites that it needs, and a citation for each rule in its body."""
    cdef int32_t slot, cited, token = token_at(f, rank), before = out.pairs.size
    cdef const Rule* rule = rule_of(f, token)
    cdef int32_t stop = f.slots[rule.body].end
    cdef int64_t body = 0, sites = f.tokens[token].count - 1
    make_room(&out.pairs, 2 * (stop - rule.body))
    for slot in range(rule.body, stop):
        cited = f.slots[slot].token
        body += pooled_bits(f, cited)
        if cited >= f.first_rule and not f.tokens[cited].tally:
            f.tokens[cited].tally = 1
            append(&out.pairs, rank)
            append(&out.pairs, rule_of(f, cited).rank)
    for slot in range(rule.body, stop):
        f.tokens[f.slots[slot].token].tally = 0
    cdef int64_t owed = body + pooled_bits(f, token)
    out.uses.needed[rank] = <int32_t>max(2, owed * sites // (rule.gain + owed) + 1)
    out.uses.bits[rank] = 0 if out.pairs.size > before and is_loop(f, rule.root) else body
    return 0


cdef int is_loop(Forest* f, int32_t root) except -1 nogil:
    """Whether an expansion is periodic, with all parameters alike, and without seq, nil and a last one."""
    cdef int32_t v, symbol, length = 0, end = f.nodes[root].end
    cdef int32_t* word = emptied(&f.scratch, 2 * (end - root))
    for v in range(root, end - (f.nodes[end - 1].symbol < 0)):
        symbol = f.nodes[v].symbol
        if not 0 <= symbol < FREE_TOKENS:
            word[length], length = max(symbol, -1), length + 1
    return is_periodic(word, length, word + length)


cdef int32_t expand_library(Listing* out, Forest* f) except -1 nogil:
    """Write a frame for each use in reading order, and count them. The stack holds slots with frames."""
    cdef int32_t k, slot, frame, token, arity, depth, root = 0, position = 0, count = 0
    cdef int32_t* stack = emptied(&f.stack, 2 * <int64_t>f.length)
    cdef const Slot* slots = f.slots
    cdef Frame* frames = NULL
    while root < f.residual_size:
        stack[0], stack[1], depth, root = root, -1, 2, slots[root].end
        while depth:
            slot, frame = stack[depth - 2], stack[depth - 1]
            token = slots[slot].token
            if token >= f.first_rule:
                check_cancelled(f.cancelled)
                frames = <Frame*>room_for(&out.frame_memory, count + <int64_t>1, sizeof(Frame))
                frames[count] = Frame(slot, frame, position)
                stack[depth - 2], stack[depth - 1] = rule_of(f, token).body, count
                count += 1
            elif token >= f.first_hole:
                arity, slot = ~f.nodes[slots[slot].node].symbol, frames[frame].slot + 1
                for k in range(arity):
                    slot = slots[slot].end
                stack[depth - 2], stack[depth - 1] = slot, frames[frame].parent
            else:
                arity, slot, position = f.tokens[token].arity, slot + 1, position + 1
                depth += 2 * (arity - 1)
                for k in range(1, arity + 1):
                    stack[depth - 2 * k], stack[depth - 2 * k + 1] = slot, frame
                    slot = slots[slot].end
    return count


cdef int place_uses(Listing* out, Forest* f, int32_t count) except -1 nogil:
    """Sort the frames by rule. A rule's sites are its calls, in the order of the slots."""
    cdef int32_t i, rank, token, at = 0
    cdef const Rule* rule
    cdef const Frame* frames = <Frame*>out.frame_memory.data
    cdef int32_t* first = <int32_t*>memset(out.uses.first, 0, (f.order.size + 1) * sizeof(int32_t))
    cdef int32_t* site_of = emptied(&f.scratch, f.slot_count)
    out.uses.at = <Use*>room_for(&out.use_memory, count, sizeof(Use))
    for i in range(count):
        first[rule_of(f, f.slots[frames[i].slot].token).rank + 1] += 1
    for rank in range(f.order.size):
        token = token_at(f, rank)
        first[rank + 1], at = at, at + first[rank + 1]
        for i in range(f.tokens[token].count - 1):
            site_of[f.calls.at[rule_of(f, token).calls + i]] = i
    for i in range(count):
        rule, at = rule_of(f, f.slots[frames[i].slot].token), frames[i].start
        out.uses.at[first[rule.rank + 1]] = Use(at, at + rule.terminals, site_of[frames[i].slot])
        first[rule.rank + 1] += 1
    return 0
